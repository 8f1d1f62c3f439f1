#!/usr/bin/env bats
# A model's products: their labels, their textures, and when they are cooked again.
# shellcheck disable=SC2154 # `run` sets stderr

load common
load model

@test "a model depends on its parts, a mesh on its material, and that on its textures" {
    files '
write("src/Normal Map.png", png(128, 128, 255, 255))
paint = g.material("Paint", g.texture(png(9, 9, 9, 255), "Skin"), normalTexture=g.texture("Normal%20Map.png"))
bone = g.add("nodes")
g.mesh("Body", {"skin": g.add("skins", name="Rig", joints=[bone])}, material=paint, TEXCOORD_0=UVS,
       JOINTS_0=[(0, 0, 0, 0)] * 3, WEIGHTS_0=[(1, 0, 0, 0)] * 3)
g.animation("Run/Fast", bone, "scale", [0], [(1, 1, 1)])
g.save("src/Fox.glb")'
    cook
    same "$(jq -r '[.assets[].type] | join(" ")' out/manifest.json)" 'model animation texture material mesh skeleton texture'
    same "$(dependencies fox.glb)" \
        'fox.glb#animation/run_fast fox.glb#material/paint fox.glb#mesh/body fox.glb#skeleton/rig'
    same "$(dependencies fox.glb#mesh/body)" 'fox.glb#material/paint'
    same "$(dependencies fox.glb#material/paint)" 'fox.glb#image/skin normal map.png'
    ke-assets verify out
}

@test "labels, sub-ids and bytes survive a re-export in another order" {
    local model='
parts = [("Rock", "a"), ("rock", "b"), ("Twin", ""), ("Twin", ""), ("", "Door"), ("", ""), ("", ""), ("Door", "")]
for i, (mesh, node) in list(enumerate(parts))[::STEP]:
    material = g.material("", g.texture(png(i, 0, 0, 255)), emissiveFactor=[i / 10, 0, 0])
    at = g.mesh(mesh, {"name": node}, POSITION=[(0, 0, i), (1, 0, 0), (0, 1, 0)], TEXCOORD_0=UVS, material=material)
g.save("src/a.glb")'
    local parts='[.assets[] | select(.subId != 0) | [.name, .subId, .hash]]'
    files "${model/STEP/1}"
    cook
    before=$(jq -c "$parts" out/manifest.json)
    files "${model/STEP/-1}"
    cook
    same "$(jq -c "$parts" out/manifest.json)" "$before"
    same "$(jq length <<<"$before")" 24
    contains "$(names)" 'a.glb#mesh/rock~a a.glb#mesh/rock~b'
    contains "$(names)" 'a.glb#mesh/door '
}

@test "items that are alike in everything still get a label each" {
    files 'g.mesh("m"); g.mesh("m"); g.animation("", 0, "scale", [0], [(1, 1, 1)]); g.save("src/a.glb")'
    cook
    [[ $(names) =~ ^a.glb\ a.glb#animation/unnamed\ a.glb#mesh/m~[0-9a-f]{8}~1\ a.glb#mesh/m~[0-9a-f]{8}~2$ ]]
}

@test "a slot says what an image is for, and conflicting uses each get a product" {
    files '
for name in ("a", "packed", "shade", "wood"):
    write(f"src/{name}.png", png(200, 120, 90, 255))
packed = g.texture("packed.png")
g.material("bumpy", normalTexture=g.texture("wood.png"), orm=packed, occlusionTexture=packed)
g.material("dim", normalTexture=g.texture("a.png"), occlusionTexture=g.texture("shade.png"))
g.save("src/m.glb")
g = Gltf()
inner = g.texture(png(1, 2, 3, 255), "inner")
g.material("plain", g.texture("wood.png"), normalTexture=inner, emissiveTexture=inner)
g.save("src/z.glb")'
    cook
    same "$(jq -r '[.assets[] | select(.type == "texture") | "\(.name)=\(.info.usage)"] | join(" ")' out/manifest.json)" \
        'a.png=normal packed.png=data shade.png=mask wood.png=color wood.png#normal=normal z.glb#image/inner=color z.glb#image/inner#normal=normal'
    same "$(dependencies m.glb#material/bumpy)" 'packed.png wood.png#normal'

    rm src/z.glb
    cook
    same "$(asset wood.png .info.usage)" normal
    same "$(dependencies m.glb#material/bumpy)" 'packed.png wood.png'
}

@test "colour under zero alpha is kept, unless some material blends or cuts by that alpha" {
    "$PYTHON" -c '
from PIL import Image
image = Image.new("RGBA", (512, 512), (0, 200, 0, 0))
image.paste((200, 0, 0, 255), (256, 0, 512, 512))
for name in ("solid", "glow", "leaf", "both"):
    image.save(f"src/{name}.png")'
    files '
g.material("solid", g.texture("solid.png"))
g.material("trunk", g.texture("both.png"))
g.material("leaf", g.texture("leaf.png"), alphaMode="BLEND", emissiveTexture=g.texture("glow.png"))
g.save("src/z.glb")
g = Gltf()
g.material("crown", g.texture("both.png"), alphaMode="MASK")
g.save("src/a.glb")'
    cook
    decode solid.png glow.png leaf.png both.png
    same "$("$PYTHON" -c '
from PIL import Image
print(*(Image.open(f"decoded/{name}.png").getpixel((9, 9))[1] > 190 for name in ("solid", "glow", "leaf", "both")))')" \
        'True True False False'
}

@test "an image that is embedded in two models is stored once" {
    files '
for name in "ab":
    g = Gltf()
    g.material(name, g.texture(png(5, 6, 7, 255), name))
    g.save(f"src/{name}.glb")'
    cook
    same "$(product a.glb#image/a)" "$(product b.glb#image/b)"
}

@test "editing a .bin cooks its model again, and editing a texture does not" {
    files '
write("src/skin.png", png(1, 1, 1, 255))
g.mesh(material=g.material("m", g.texture("skin.png")))
g.save("src/a.gltf", "a.bin")'
    cook
    files 'write("src/skin.png", png(90, 1, 1, 255))'
    cook
    same "$(counts)" '1 0 1 0'
    files 'write("src/a.bin", struct.pack("<9f", 0, 0, 0, 3, 0, 0, 0, 1, 0))'
    cook
    same "$(counts)" '1 0 1 0'
    same "$(drawn a.gltf)" '0,0,0 3,0,0 0,1,0'
}

@test "an artist's absolute path finds the nearest file of that name, or warns" {
    files '
for folder in ("props/crate/maps", "props/other", "."):
    write(f"src/{folder}/Wood.png", png(1, 1, 1, 255))
g.material("m", g.texture("C:\\Users\\Zo\u00eb\\Desktop\\WOOD.png"), emissiveTexture=g.texture("D:/lost/Glow.png"))
g.save("src/props/crate/a.glb")'
    run -0 --separate-stderr cook
    same "$(dependencies props/crate/a.glb#material/m)" props/crate/maps/wood.png
    contains "$stderr" 'warning: the texture "D:/lost/Glow.png" is missing'

    cp src/Wood.png src/props/glow.png
    cook
    same "$(dependencies props/crate/a.glb#material/m)" 'props/crate/maps/wood.png props/glow.png'
}

@test "the bytes do not depend on the number of threads" {
    files 'g.mesh(**hills(101)); g.save("src/a.glb")'
    cook -j 1 --set model.tangents=always --set model.meshlets=true
    ke-assets cook src -o again -j 4 --cache other --set model.tangents=always --set model.meshlets=true
    cmp out/manifest.json again/manifest.json
    ke-assets verify out
}
