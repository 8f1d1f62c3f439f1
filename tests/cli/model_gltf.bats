#!/usr/bin/env bats
# What the glTF reader makes of each part of the format.
# shellcheck disable=SC2154 # `run` sets stderr

load common
load model

TRIANGLE='0,0,0 1,0,0 0,1,0'

@test "a GLB, a data URI and an escaped URI give the same mesh" {
    files 'g.mesh("m"); g.save("src/a.glb"); g.save("src/b.gltf"); g.save("src/c.gltf", "My%20Data.bin")'
    { printf '\xef\xbb\xbf'; sed 's/$/\r/' src/b.gltf; } >src/bom.gltf
    iconv -t UTF-16 src/b.gltf >src/wide.gltf
    cook
    same "$(drawn a.glb)" "$TRIANGLE"
    for name in b c bom wide; do
        same "$(asset $name.gltf#mesh/m .hash)" "$(asset a.glb#mesh/m .hash)"
    done
    [[ $(names) != *.bin* ]]
}

@test "strips, fans and loops become lists that keep their winding" {
    files '
for mode in range(7):
    g = Gltf()
    g.mesh(POSITION=[(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)][:3 if mode == 4 else 4], mode=mode)
    g.save(f"src/{mode}.glb")'
    cook
    same "$(CORNERS=1 drawn 0.glb)" '0,0,0; 0,1,0; 1,0,0; 1,1,0'
    same "$(CORNERS=2 drawn 1.glb)" '0,0,0 1,0,0; 0,1,0 1,1,0'
    same "$(CORNERS=2 drawn 2.glb)" '0,0,0 1,0,0; 0,0,0 1,1,0; 0,1,0 1,0,0; 0,1,0 1,1,0'
    same "$(CORNERS=2 drawn 3.glb)" '0,0,0 1,0,0; 0,1,0 1,0,0; 0,1,0 1,1,0'
    same "$(drawn 4.glb)" "$TRIANGLE"
    same "$(drawn 5.glb)" "$TRIANGLE; 0,1,0 1,0,0 1,1,0"
    same "$(drawn 6.glb)" '0,0,0 0,1,0 1,1,0; 0,0,0 1,0,0 0,1,0'
}

@test "sparse, interleaved and normalised accessors, and several sets" {
    files '
both = g.view(b"".join(struct.pack("<3hxx2B2x", *p, *uv) for p, uv in
                       [((0, 0, 0), (0, 255)), ((-32768, 0, 0), (51, 0)), ((0, 0, 0), (0, 102))]), byteStride=12)
sparse = {"count": 1, "indices": {"bufferView": g.view(b"\2"), "componentType": 5121},
          "values": {"bufferView": g.view(struct.pack("<3h", 0, 32767, 0))}}
common = {"bufferView": both, "count": 3, "normalized": True}
g.mesh(POSITION=g.add("accessors", componentType=5122, type="VEC3", sparse=sparse, **common),
       TEXCOORD_0=UVS, TEXCOORD_1=g.add("accessors", componentType=5121, type="VEC2", byteOffset=8, **common),
       COLOR_0=[(1, 0, 0)] * 3, COLOR_1=[(0.1, 0.2, 0.3, 0.4)] * 3, _HEAT=[7, 8, 9])
g.json["extensionsRequired"] = ["KHR_mesh_quantization"]
g.save("src/a.glb")'
    cook
    decode a.glb
    same "$(files 'show(Glb("a.glb").corners("POSITION", "TEXCOORD_1", "_HEAT"))')" \
        '-1 0 0 0.2 0 8; 0 0 0 0 1 7; 0 1 0 0 0.4 9'
    same "$(files 'show(Glb("a.glb").corners("COLOR_0", "COLOR_1"))')" '1 0 0 1 0.1 0.2 0.3 0.4'
}

@test "EXT_meshopt_compression, as gltfpack writes it" {
    command -v gltfpack >/dev/null || skip "gltfpack is missing"
    files 'g.mesh(POSITION=[(0, 0, 0), (2, 0, 0), (0, 2, 0)], NORMAL=[(0, 0.6, 0.8)] * 3); g.save("./plain.glb")'
    gltfpack -cc -i plain.glb -o src/a.glb
    cook
    same "$(drawn a.glb)" '0,0,0 2,0,0 0,2,0'
    decode a.glb
    same "$(files 'show(Glb("a.glb").corners("NORMAL"), 1)')" '0 0.6 0.8'
}

@test "Draco gives what the plain file does" {
    grep -q KE_HAVE_DRACO "$BUILD_CONFIG" || skip "built without Draco"
    need_corpus gltf/Box
    cp -r "$KE_CORPUS"/gltf/Box/glTF-{Draco,Binary} src
    cook
    same "$(drawn gltf-draco/box.gltf)" "$(drawn gltf-binary/box.glb)"
}

@test "node trees, matrices, mirrors, instances and the default scene" {
    files '
mirrored = g.mesh(node={"matrix": [-2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 1, 0, 0, 1]})
parent = g.add("nodes", children=[mirrored], translation=[0, 0, 5], extras={"solid": True})
moves = {"TRANSLATION": g.accessor([(10, 0, 0), (20, 0, 0)])}
many = g.add("nodes", mesh=0, extensions={"EXT_mesh_gpu_instancing": {"attributes": moves}})
g.json["scenes"] = [{"nodes": [g.add("nodes", mesh=0)]}, {"nodes": [parent, many]}]
g.json["scene"] = 1
g.save("src/a.glb")'
    cook
    same "$(drawn a.glb)" '-1,0,5 1,0,5 1,2,5; 10,0,0 11,0,0 10,1,0; 20,0,0 21,0,0 20,1,0'
    decode a.glb
    same "$(files 'j = Glb("a.glb").json; print(len(j["scenes"]), j["nodes"][0]["extras"])')" "2 {'solid': True}"
}

@test "linear, step and cubic animations are sampled as glTF says" {
    files '
node = g.mesh()
g.animation("linear", node, "translation", [1, 3], [(0, 0, 0), (4, 0, 0)])
g.animation("step", node, "scale", [0, 1, 2], [(1, 1, 1), (2, 2, 2), (3, 3, 3)], "STEP")
g.animation("cubic", node, "translation", [0, 2], [(0, 0, z) for z in (9, 0, 4, 0, 1, 9)], "CUBICSPLINE")
g.animation("turn", node, "rotation", [0, 1], [(0, 0, 0, 1), (0, 0, -math.sin(math.pi / 3), -0.5)])
g.save("src/a.glb")'
    cook
    same "$(drawn a.glb linear 0)" "$TRIANGLE"
    same "$(drawn a.glb linear 1.5)" '1,0,0 2,0,0 1,1,0'
    same "$(drawn a.glb linear 9)" '4,0,0 5,0,0 4,1,0'
    same "$(drawn a.glb step 1.99)" '0,0,0 2,0,0 0,2,0'
    same "$(drawn a.glb cubic 1)" '0,0,1.5 1,0,1.5 0,1,1.5'
    same "$(drawn a.glb turn 0.25)" '-0.5,0.866,0 0,0,0 0.866,0.5,0'
}

@test "a skin with more than four untidy weights, and morph targets" {
    files '
joints = [g.add("nodes", translation=[0, 0, 1]) for _ in range(5)]
skin = g.add("skins", name="rig", joints=joints, inverseBindMatrices=g.accessor([translation(0, 0, -1)] * 5))
g.mesh(node={"skin": skin, "translation": [50, 0, 0]},
       JOINTS_0=[(0, 9, 9, 9), (4, 4, 0, 0), (0, 1, 2, 3)], WEIGHTS_0=[(2, 0, 0, 0), (0.25, 0.25, 0.5, 0), (1, 1, 1, 1)],
       JOINTS_1=[(4, 0, 0, 0)] * 3, WEIGHTS_1=[(0, 0, 0, 0), (0, 0, 0, 0), (1, 0, 0, 0)])
g.animation("lift", joints[4], "translation", [0, 1], [(0, 0, 1), (0, 0, 11)])
g.save("src/skin.glb")
g = Gltf()
node = g.mesh(node={"weights": [0.5] + [0] * 19},
              targets=[{"POSITION": g.accessor([(0, 0, i + 1), (0, 0, 0), (0, 0, 0)])} for i in range(20)])
g.animation("last", node, "weights", [0, 1], [0] * 39 + [1])
g.save("src/morph.glb")'
    cook
    same "$(drawn skin.glb)" "$TRIANGLE"
    same "$(drawn skin.glb lift 1)" '0,0,0 1,0,5 0,1,2'
    same "$(drawn morph.glb)" '0,0,0.5 1,0,0 0,1,0'
    same "$(drawn morph.glb last 0.5)" '0,0,10 1,0,0 0,1,0'
}

@test "materials, cameras and lights come back from the decoded GLB" {
    files '
moved = {"KHR_texture_transform": {"offset": [0.25, 0.5], "rotation": 1.5, "scale": [2, 3]}}
color = {**g.texture(png(200, 10, 10, 255), sampler=g.add("samplers", wrapS=33648, magFilter=9728)), "extensions": moved}
more = {"KHR_materials_clearcoat": {"clearcoatFactor": 0.7}, "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_sheen": {"sheenColorFactor": [0.1, 0.2, 0.3]}, "KHR_materials_unlit": {}}
g.mesh(TEXCOORD_0=UVS, material=g.material("paint", color, alphaMode="MASK", alphaCutoff=0.3, doubleSided=True, extensions=more))
g.add("nodes", camera=g.add("cameras", type="perspective", perspective={"yfov": 0.8, "znear": 0.1}),
      extensions={"KHR_lights_punctual": {"light": 0}})
g.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "color": [1, 0.5, 0], "intensity": 40}]}}
g.save("src/a.gltf")'
    cook
    decode a.gltf
    files '
before, after = json.load(open("src/a.gltf")), Glb("a.gltf")
for key in ("materials", "cameras", "extensions"):
    assert before[key] == after.json[key], after.json[key]
assert after.json["samplers"] == [{"magFilter": 9728, "minFilter": 9987, "wrapS": 33648, "wrapT": 10497}]
assert after.data[after.json["bufferViews"][after.json["images"][0]["bufferView"]]["byteOffset"]:][:4] == b"\x89PNG"'
}

@test "each fault is an error that names it, and stops no other model" {
    files '
def broken(name, change=lambda g: None, uri=None, **mesh):
    g = Gltf()
    g.mesh("m", **mesh)
    change(g)
    g.save(f"src/{name}", uri)
broken("good.glb")
broken("extension.gltf", lambda g: g.json.update(extensionsRequired=["ACME_voxels"]))
broken("index.glb", indices=[0, 1, 3])
broken("nan.glb", POSITION=[(0, 0, 0), (math.nan, 0, 0), (0, 1, 0)])
broken("material.gltf", material=4)
broken("cycle.glb", node={"children": [0]})
broken("overrun.glb", lambda g: g.json["accessors"][0].update(count=4))
broken("counts.glb", NORMAL=[(0, 0, 1)] * 2)
broken("joint.glb", lambda g: g.add("skins", joints=[0]), node={"skin": 0},
       JOINTS_0=[(1, 0, 0, 0)] * 3, WEIGHTS_0=[(1, 0, 0, 0)] * 3)
broken("time.glb", lambda g: g.animation("a", 0, "scale", [1, 0], [(1, 1, 1)] * 2))
broken("old.gltf", lambda g: g.json["asset"].update(version="1.0"))
broken("escape.gltf", uri="../secret.bin")
broken("missing.gltf", uri="missing.bin")
broken("short.gltf", uri="short.bin")'
    rm src/missing.bin
    truncate -s 10 src/short.bin
    head -c 100 src/good.glb >src/cut.glb
    run -1 --separate-stderr cook
    same "$(names)" 'good.glb good.glb#mesh/m'
    refused extension.gltf 'the required extension ACME_voxels is not supported'
    refused index.glb 'vertex index 3 of mesh "m" is out of range'
    refused nan.glb 'POSITION (accessor 0) has NaN or infinity in element 1'
    refused material.gltf 'material index 4 is out of range'
    refused cycle.glb 'form a cycle'
    refused overrun.glb 'accessor 0 runs past the end'
    refused counts.glb 'NORMAL of mesh "m" has 2 elements, and POSITION has 3'
    refused joint.glb 'joint index 1 of mesh "m" is out of range'
    refused time.glb 'goes backwards'
    refused old.gltf 'export it as glTF 2.0'
    refused escape.gltf 'outside the source tree'
    refused missing.gltf '"missing.bin" is missing'
    refused short.gltf '(short.bin) is cut short'
    refused cut.glb 'cut short'
}

@test "an optional extension that is not supported is a warning" {
    files 'g.mesh(); g.json["extensionsUsed"] = ["KHR_interactivity"]; g.save("src/a.glb")'
    run -0 --separate-stderr cook
    contains "$stderr" 'warning: the extension KHR_interactivity is not supported'
}
