#!/usr/bin/env bats
# Faces, normals and materials of OBJ, PLY, STL and DAE.
# shellcheck disable=SC2154 # `run` sets stderr

load common
load model

CORNERS_OBJ=$'v 0 0 0\nv 1 0 0\nv 0 1 0\n'
ROOF=$'v 0 0 0\nv 0 0 1\nv 1 0 0\nv -1 0.5 0\n'
XYZ=$'property float x\nproperty float y\nproperty float z\n'

area() {
    decode "$1"
    files '
import math
total = 0
corners = Glb("'"$1"'").corners("POSITION")
for a, b, c in zip(corners[::3], corners[1::3], corners[2::3]):
    u, v = [q - p for p, q in zip(a, b)], [q - p for p, q in zip(a, c)]
    total += math.hypot(*(u[i - 1] * v[i] - u[i] * v[i - 1] for i in range(3))) / 2
print(f"{total:g}")'
}

values() {
    decode "$1"
    files "show(Glb('$1').corners(*'${*:2}'.split()))"
}

# materials NAME CODE: Python, with the decoded materials by name in m.
materials() {
    decode "$1"
    files "m = {it.get('name'): {**it, **it['pbrMetallicRoughness'], **it.get('extensions', {})} for it in Glb('$1').json['materials']}
$2"
}

# dae FACES: with the corners of an L.
dae() {
    echo '<COLLADA version="1.4.1"><library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="f" count="18">2 0 0 2 1 0 1 1 0 1 2 0 0 2 0 0 0 0</float_array><technique_common>
<accessor source="#f" count="6" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>'"$1"'</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>'
}

@test "an L-shaped face and a face with a hole are not filled in" {
    local points=('0 0 0' '2 0 0' '2 1 0' '1 1 0' '1 2 0' '0 2 0')
    put src/l.obj "$(printf 'v %s\n' "${points[@]}")"$'\nf 1 2 3 4 5 6\n'
    put src/l.ply $'ply\nformat ascii 1.0\nelement vertex 6\n'"$XYZ"$'element face 1\nproperty list uchar int vertex_index\nend_header\n'"$(printf '%s\n' "${points[@]}" '6 2 3 4 5 0 1')"
    put src/frame.obj "$(printf 'v %s 0\n' '0 0' '3 0' '3 3' '0 3' '1 1' '1 2' '2 2' '2 1')"$'\nf 1 2 3 4 1 \\\n5 6 7 8 5\n'
    cook
    same "$(area l.obj) $(area l.ply) $(area frame.obj)" '3 3 8'
}

@test "a DAE's faces are triangulated by us, and its XML must be whole" {
    grep -q KE_HAVE_ASSIMP "$BUILD_CONFIG" || skip "built without assimp"
    dae '<polylist count="1"><input semantic="VERTEX" source="#v" offset="0"/><vcount>6</vcount><p>0 1 2 3 4 5</p></polylist>' >src/l.dae
    { printf '\n<?xml version="1.0"?>'; cat src/l.dae; printf '\0'; } >src/padded.dae
    dae '<polygons count="1"><ph/></polygons>' >src/holes.dae
    head -c 500 src/l.dae >src/cut.dae
    sed 's,</vertices>,</vertex>,' src/l.dae >src/tag.dae
    run -1 --separate-stderr cook
    same "$(area l.dae) $(area padded.dae)" '3 3'
    refused holes.dae 'export it triangulated'
    refused cut.dae 'it is cut short'
    refused tag.dae 'tag.dae:5: error: not a valid .dae file: mismatched tag'
}

@test "a DAE's colour may start with blanks, and a lone transparency of 0 is opaque" {
    grep -q KE_HAVE_ASSIMP "$BUILD_CONFIG" || skip "built without assimp"
    local paint='<library_effects><effect id="e"><profile_COMMON><technique sid="t"><blinn>'
    paint+='<diffuse><color>  0.5 0.25 0 1 </color></diffuse><transparency><float>0</float></transparency>'
    paint+='</blinn></technique></profile_COMMON></effect></library_effects><library_materials>'
    paint+='<material id="m" name="m"><instance_effect url="#e"/></material></library_materials>'
    dae '<triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>' |
        sed "s,<library_geometries>,$paint&," >src/a.dae
    cook
    materials a.dae 'assert m["m"]["baseColorFactor"] == [0.5, 0.25, 0, 1] and m["m"]["alphaMode"] == "OPAQUE", m'
}

@test "a DAE's vertex follows its bones by their weights, or else its own node" {
    grep -q KE_HAVE_ASSIMP "$BUILD_CONFIG" || skip "built without assimp"
    dae '<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>' >plain.dae
    files '
def source(name, kind, values, count, type):
    return f"""<source id="{name}"><{kind}_array id="{name}s" count="{len(values.split())}">{values}</{kind}_array>
<technique_common><accessor source="#{name}s" count="{count}" stride="{len(values.split()) // count}">
<param name="{name}" type="{type}"/></accessor></technique_common></source>"""
skin = f"""<library_controllers><controller id="c"><skin source="#g">
<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>
{source("JOINT", "Name", "a b", 2, "name")}{source("WEIGHT", "float", "1 0.5", 2, "float")}
{source("TRANSFORM", "float", "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 " * 2, 2, "float4x4")}
<joints><input semantic="JOINT" source="#JOINT"/><input semantic="INV_BIND_MATRIX" source="#TRANSFORM"/></joints>
<vertex_weights count="6"><input semantic="JOINT" source="#JOINT" offset="0"/><input semantic="WEIGHT" source="#WEIGHT" offset="1"/>
<vcount>1 2 0 0 0 0</vcount><v>0 0 0 1 1 1</v></vertex_weights></skin></controller></library_controllers>"""
bones = "".join(f"<node id=\"{n}\" sid=\"{n}\" type=\"JOINT\"><translate>0 0 {z}</translate></node>" for n, z in (("a", 2), ("b", 8)))
text = open("plain.dae").read().replace("<library_visual_scenes>", skin + "<library_visual_scenes>")
text = text.replace("<node id=\"n\">", bones + "<node id=\"n\">").replace("instance_geometry url=\"#g", "instance_controller url=\"#c")
open("src/a.dae", "w").write(text)'
    sed -E 's/>([^<])/> \1/g' src/a.dae >src/blanks.dae
    cook
    same "$(drawn a.dae)" '1,1,0 2,0,2 2,1,5'
    same "$(drawn blanks.dae)" '1,1,0 2,0,2 2,1,5'
}

# slide ID AXIS TIMES VALUES: an animation that moves the node along one axis, by two keys.
slide() {
    local part name
    echo "<animation id=\"$1\">"
    for part in "in:$3" "out:$4"; do
        name=$1-${part%%:*}
        echo "<source id=\"$name\"><float_array id=\"$name-a\" count=\"2\">${part#*:}</float_array><technique_common>
<accessor source=\"#$name-a\" count=\"2\"><param name=\"X\" type=\"float\"/></accessor></technique_common></source>"
    done
    echo "<sampler id=\"$1-s\"><input semantic=\"INPUT\" source=\"#$1-in\"/><input semantic=\"OUTPUT\" source=\"#$1-out\"/></sampler>
<channel source=\"#$1-s\" target=\"n/at.$2\"/></animation>"
}

# clip ATTRIBUTES ID...
clip() {
    echo "<animation_clip $1>$(printf '<instance_animation url="#%s"/>' "${@:2}")</animation_clip>"
}

# animated CLIPS: a triangle, and the animations that the clips may hold.
animated() {
    local model
    model=$(dae '<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>' |
        sed 's,<node id="n">,&<translate sid="at">0 0 0</translate>,')
    echo "${model%</COLLADA>}<library_animation_clips>$1</library_animation_clips><library_animations>
<animation id=\"both\">$(slide x X '0 4' '0 40')$(slide y Y '0 4' '0 400')</animation>
$(slide z Z '0 4' '0 8')$(slide early Z '-2 2' '0 8')$(slide loose X '0 1' '0 6')</library_animations></COLLADA>"
}

@test "a DAE's clips keep their names, their ranges and their own animations" {
    grep -q KE_HAVE_ASSIMP "$BUILD_CONFIG" || skip "built without assimp"
    animated "$(clip 'name="walk" end="1"' x y)$(clip 'name="run" start="1" end="3"' x y)$(clip 'id="group"' both)
$(clip 'name="rise" start="2"' z)$(clip 'name="pose" start="1" end="1"' z)$(clip 'name="late" start="-1" end="1"' early)" >src/a.dae
    run -0 cook --set model.quantize=false
    same "$(jq -r '[.assets[] | select(.type == "animation") | "\(.name | sub(".*/"; "")) \(.info.duration + 0)"] | join(", ")' out/manifest.json)" \
        'animation 1, group 4, late 2, pose 0, rise 2, run 2, walk 1'
    same "$(drawn a.dae walk 1)" '11,101,0 12,100,0 12,101,0'
    same "$(drawn a.dae run 1)" '21,201,0 22,200,0 22,201,0'
    same "$(drawn a.dae group 4)" '41,401,0 42,400,0 42,401,0'
    same "$(drawn a.dae rise 1)" '1,1,6 2,0,6 2,1,6'
    same "$(drawn a.dae pose 0)" '1,1,2 2,0,2 2,1,2'
    same "$(drawn a.dae late 1)" '1,1,4 2,0,4 2,1,4'
    same "$(drawn a.dae animation 0.5)" '4,1,0 5,0,0 5,1,0'

    animated "$(clip 'name="lost"' none)" >src/lost.dae
    animated "$(clip 'name="back" start="2" end="1"' z)" >src/back.dae
    animated "$(clip 'start="soon"' z)" >src/word.dae
    run -1 --separate-stderr cook
    contains "$stderr" 'lost.dae: warning: clip "lost" names an animation that the file lacks'
    refused back.dae 'clip "back" ends before it starts'
    refused word.dae '"soon", is not a time'
}

@test "an OBJ's smoothing groups make its normals, unless it has its own or a setting says otherwise" {
    put src/two.obj "$ROOF"$'s 1\nf 1 2 3\ns 2\nf 2 1 4\n'
    put src/off.obj "$ROOF"$'s off\nf 1 2 3\nf 2 1 4\n'
    put src/sharp.obj $'v 0 0 0\nv 0 0 1\nv 1 0 0\nv 0 1 0\ns 7\nf 1 2 3\nf 2 1 4\n'
    put src/own.obj "$ROOF"$'vn 1 0 0\ns off\nf 1//1 2//1 3//1\nf 2 1 4\n'
    put src/gap.obj "$ROOF"$'vn 1 0 0\nvn 0 0 0\nf 1//2 2//2 3//2\nf 2//1 1//1 4//1\n'
    cook --set model.quantize=false --set model.missing_normals=flat
    same "$(values sharp.obj NORMAL)" '0 1 0; 1 0 0'
    same "$(values gap.obj NORMAL)" '0 1 0; 1 0 0'
    cook --set model.quantize=false
    same "$(values two.obj NORMAL)" '0 1 0; 0.447 0.894 0'
    same "$(values off.obj NORMAL)" '0 1 0; 0.447 0.894 0'
    same "$(values sharp.obj NORMAL)" '0 1 0; 0.707 0.707 0; 1 0 0'
    same "$(values own.obj NORMAL)" '0.447 0.894 0; 1 0 0'
    put src/ke-assets.json '{"rules": [{"match": "sharp.obj#mesh/*", "set": {"model.missing_normals": "flat"}}]}'
    cook --set model.quantize=false
    same "$(values sharp.obj NORMAL)" '0 1 0; 1 0 0'
}

@test "an OBJ may end in zero bytes, as ZBrush's do, and keeps its polypaint" {
    printf '%s\n\0' "$CORNERS_OBJ"$'#MRGB ffff0000ff00ff00\n#MRGB ff0000ff\nf 1 2 3' >src/a.obj
    { cat src/a.obj; echo 'f 3 2 1'; } >src/middle.obj
    cp src/a.obj src/copy.obj
    truncate -s 100000 src/copy.obj
    run -1 --separate-stderr cook
    same "$(drawn a.obj)" '0,0,0 1,0,0 0,1,0'
    same "$(values a.obj POSITION COLOR_0)" '0 0 0 1 0 0 1; 0 1 0 0 0 1 1; 1 0 0 0 1 0 1'
    refused middle.obj 'it has zero bytes'
    refused copy.obj 'cut short'
}

@test "objects and groups are meshes, which keep their labels" {
    put src/a.obj "$CORNERS_OBJ$(printf '%s\nf 1 2 3\n' '' 'o Big Rock' 'o Big Tree' 'g left arm' 'g leg' 'g left arm')"$'\nl 1 2 3\np 1 2\n'
    cook
    same "$(jq -r '[.assets[] | select(.type == "mesh" or .type == "material") | .name[6:]] | join(",")' out/manifest.json)" \
        'material/defaultmaterial,mesh/big,mesh/big tree,mesh/defaultobject,mesh/left arm,mesh/leg'
    same "$(asset 'a.obj#mesh/left arm' .info.triangles)" 2
    decode a.obj
    files '
glb = Glb("a.obj").json
arm, = [mesh["primitives"] for mesh in glb["meshes"] if mesh["name"] == "left arm"]
assert [(it.get("mode", 4), glb["accessors"][it["indices"]]["count"]) for it in arm] == [(4, 6), (1, 4), (0, 2)]'
}

@test "an MTL is read as Blender, Maya and the PBR extension mean it" {
    files 'for name in ("rough", "metal", "lumps"): write(f"src/{name}.png", png(9, 9, 9, 255))'
    uses() {
        printf '%s\nmtllib %s.mtl\n%s' "$2" "$1" "$CORNERS_OBJ"
        printf 'usemtl %s\nf 1 2 3\n' "${@:3}"
    }
    put src/b.mtl '# Blender MTL File: None
newmtl gold
Ns 225
Ka 0.75 0.75 0.75
Ks 0.5 0.5 0.5
illum 3
newmtl paint
Ns 0
Ka 1 1 1
Ks 0.25 0.25 0.25
illum 2
newmtl mapped
map_Bump lumps.png
map_Ns rough.png
refl metal.png'
    uses b '# Blender v2.93.1 OBJ File' gold paint mapped >src/v2.obj
    uses b '# Blender 4.1.0' gold >src/v4.obj
    uses b '# Blender v2.79 (sub 0) OBJ File' gold >src/old.obj
    put src/m.mtl $'newmtl pane\nillum 4\nTf 0.25 0.25 0.25\nnewmtl scan\nTr 1\nKs 0 0 0\nnewmtl car\nNs 900\nPr 0\nPm 0.5\nPc 1\nPcr 0.25\nPs 0.5\naniso 0.5'
    uses m '# This file uses centimeters as units for non-parametric coordinates.' pane scan car >src/maya.obj
    run -0 --separate-stderr cook
    [[ $stderr != *warning* ]]
    same "$(asset lumps.png .info.usage) $(dependencies v2.obj#material/mapped)" 'normal lumps.png metal.png rough.png'
    materials v2.obj '
assert (m["gold"]["roughnessFactor"], m["gold"]["metallicFactor"]) == (0.5, 0.75) and "extensions" not in m["gold"]
assert m["paint"]["metallicFactor"] == 0 and m["paint"]["KHR_materials_specular"]["specularFactor"] == 0.5'
    materials v4.obj 'assert round(m["gold"]["roughnessFactor"], 3) == 0.526'
    materials old.obj 'assert round(m["gold"]["roughnessFactor"], 3) == 0.306 and m["gold"]["metallicFactor"] == 0'
    materials maya.obj '
assert m["pane"]["baseColorFactor"][3] == 0.25 and m["scan"]["alphaMode"] == "OPAQUE"
assert m["scan"]["KHR_materials_specular"]["specularFactor"] == 0
car = m["car"]
assert (car["roughnessFactor"], car["metallicFactor"]) == (0, 0.5)
assert car["KHR_materials_clearcoat"] == {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.25}
assert car["KHR_materials_sheen"]["sheenColorFactor"] == [0.5] * 3
assert car["KHR_materials_anisotropy"]["anisotropyStrength"] == 0.5'
}

@test "Phong's specular colour is kept" {
    grep -q KE_HAVE_ASSIMP "$BUILD_CONFIG" || skip "built without assimp"
    put src/a.mtl $'newmtl brass\nKs 0.25 0.125 0'
    put src/a.obj $'mtllib a.mtl\n'"$CORNERS_OBJ"$'usemtl brass\nf 1 2 3\n'
    dae '<triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>' |
        sed 's|<library_geometries>|<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong><specular><color>0.25 0.125 0 1</color></specular></phong></technique></profile_COMMON></effect></library_effects><library_materials><material id="m" name="brass"><instance_effect url="#e"/></material></library_materials>&|
s|url="#g"/>|url="#g"><bind_material><technique_common><instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry>|' >src/a.dae
    cook
    for name in a.obj a.dae; do
        materials $name 'assert m["brass"]["KHR_materials_specular"] == {"specularFactor": 0.5, "specularColorFactor": [1, 0.5, 0]}'
    done
}

@test "a UV that is not a number is read as 0, with a warning" {
    put src/a.obj "$CORNERS_OBJ"$'vt 1 0.5\nvt nan nan\nvt -nan(ind) inf\nf 1/1 2/2 3/3\n'
    files 'g.mesh("m", TEXCOORD_0=[(1, 0.5), (math.nan, 0), (0, math.inf)])
g.save("src/a.glb")'
    run -0 --separate-stderr cook
    for name in a.obj a.glb; do
        contains "$(grep "^src/$name.*warning" <<<"$stderr")" 'NaN or infinity'
        same "$(values $name TEXCOORD_0)" '0 0; 1 0.5'
    done
}

@test "a DAE's shear and splines are left out with a warning" {
    grep -q KE_HAVE_ASSIMP "$BUILD_CONFIG" || skip "built without assimp"
    dae '<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>' |
        sed 's|<node id="n">|&<matrix>1 0.5 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix>|
s|</library_geometries>|<geometry id="c"><spline/></geometry>&|' >src/a.dae
    run -0 --separate-stderr cook
    contains "$stderr" 'the matrix of node "n" has a shear'
    contains "$stderr" 'its curves and curved surfaces are left out'
}

@test "what an OBJ shows and we leave out is a warning" {
    files 'write("src/a.png", png(9, 9, 9, 255))'
    put src/a.mtl $'newmtl m\nmap_Kd -mm 0.2 1 a.png\nmap_Ka a.png\nrefl sky.png\nKs spectral gold.rfl'
    put src/a.obj $'mtllib a.mtl\n'"$CORNERS_OBJ"$'f 1 2 3\ncurv 0 1 1 2 3\n'
    put src/far.obj $'v 4000000.1 0 0\nv 4000009.2 0 0\nv 4000000.3 7 0\nf 1 2 3\n'
    run -0 --separate-stderr cook
    contains "$stderr" 'a.mtl:2: warning: the -mm of the map "a.png" of material "m" is left out'
    contains "$stderr" 'a.mtl:4: warning: the map "sky.png" of material "m" is left out'
    contains "$stderr" 'a.mtl:5: warning: the Ks of material "m" is not a plain number'
    contains "$stderr" 'a.obj:6: warning: its curves'
    contains "$stderr" 'far.obj: warning: it lies 4000009 units from the origin'
    same "$(grep -c warning <<<"$stderr")" 5
}

@test "a material's normal map whose name says DirectX gets glTF's green, unless a rule says no" {
    local flipped=(Rock_NormalDX rock_nor_dx_1k Rock_Normal_DirectX) kept=(dx7_normal redx_normal ruled_n_dx) name
    for name in "${flipped[@]}" "${kept[@]}"; do
        files "write('src/$name.png', png(128, 204, 230, 255))"
        put "src/$name.mtl" $'newmtl m\nnorm '"$name.png"
        put "src/$name.obj" "mtllib $name.mtl"$'\n'"${CORNERS_OBJ}f 1 2 3"
    done
    files '
write("src/gltf_normal_dx.png", png(128, 204, 230, 255))
g.add("images", uri="gltf_normal_dx.png")
g.add("materials", normalTexture={"index": g.add("textures", source=0)})
g.save("src/a.glb")'
    put src/ke-assets.json '{"rules": [{"match": "ruled*.png", "set": {"texture.flip_green": false}}]}'
    cook --set texture.format=rgba8
    green() {
        decode "${1,,}.png"
        "$PYTHON" -c 'import glob, sys; from PIL import Image
print(Image.open(glob.glob(sys.argv[1] + "*")[0]).getpixel((0, 0))[1] > 128)' "decoded/${1,,}.png"
    }
    for name in "${flipped[@]}" gltf_normal_dx; do
        same "$name $(green "$name")" "$name False"
    done
    for name in "${kept[@]}"; do
        same "$name $(green "$name")" "$name True"
    done
}

@test "a PLY keeps strips, loose edges, the colours and UVs of faces, and several textures" {
    local square=$'0 0 0\n1 0 0\n0 1 0\n1 1 0\n' start=$'ply\nformat ascii 1.0\nelement vertex 4\n'"$XYZ"
    local indices=$'property list uchar int vertex_indices\n'
    files 'for name in "ab": write(f"src/{name}.png", png(9, 9, 9, 255))'
    put src/strip.ply "$start"$'element tristrips 1\n'"${indices}end_header"$'\n'"${square}5 0 1 2 3 -1"
    put src/edges.ply "$start"$'element face 1\n'"$indices"$'element edge 2\nproperty int vertex1\nproperty int vertex2\nend_header\n'"$square"$'3 0 1 2\n1 0\n2 3\n'
    put src/scan.ply "$start"$'comment TextureFile a.png\ncomment TextureFile b.png\nelement face 2\n'"$indices"$'property list uchar float texcoord\nproperty int texnumber\n'"$(printf 'property uchar %s\n' red green blue)"$'\nend_header\n'"$square"$'3 0 1 2 6 0 0 1 0 0 1 0 255 0 0\n3 2 1 3 6 0 0 0 0 0 0 1 0 0 255\n'
    put src/more.ply "${start}end_header"$'\n'"$square$square"
    run -0 --separate-stderr cook
    same "$(grep warning <<<"$stderr")" 'src/more.ply: warning: it holds more than its header lists, and the rest is left out'
    same "$(drawn strip.ply)" '0,0,0 1,0,0 0,1,0; 0,1,0 1,0,0 1,1,0'
    same "$(dependencies scan.ply#material/unnamed) $(dependencies scan.ply#material/b.png)" 'a.png b.png'
    same "$(values scan.ply TEXCOORD_0 COLOR_0)" '0 0 1 0 0 1; 0 1 1 0 0 1; 1 1 1 0 0 1'
    decode edges.ply
    files '
glb = Glb("edges.ply").json
assert [(it.get("mode", 4), glb["accessors"][it["indices"]]["count"]) for it in glb["meshes"][0]["primitives"]] == [(4, 3), (1, 2)]'
}

@test "an STL keeps its solids and colours, and a wrong normal gives way to the winding" {
    solid() {
        printf 'SOLID %s\nFACET NORMAL 1 0 0\nOUTER LOOP\nVERTEX 0 0 0\nVERTEX 1 0 0\nVERTEX 0 1 0\nENDLOOP\nENDFACET\nENDSOLID\n' "$1"
    }
    { solid lid; solid box; } >src/two.stl
    files '
def stl(name, comment, code, count=1):
    write(name, comment.ljust(80) + struct.pack("<I12fH", count, 0, 0, 1, *sum(TRIANGLE, ()), code))
stl("src/viscam.stl", b"", 0x801F)
stl("src/magics.stl", b"COLOR=\0\xff\0\xff", 0x001F)
stl("src/plain.stl", b"COLOR=\0\xff\0\xff", 0x8000)
stl("src/uncounted.stl", b"", 0, 0)'
    run -1 --separate-stderr cook
    same "$(asset two.stl#mesh/lid .info.triangles) $(values two.stl NORMAL)" '1 0 0 1'
    same "$(values viscam.stl COLOR_0), $(values magics.stl COLOR_0)" '0 0 1 1, 1 0 0 1'
    materials plain.stl 'assert m["DefaultMaterial"]["baseColorFactor"] == [0, 1, 0, 1]'
    refused uncounted.stl 'its header counts 0 facets, but it holds 1'
}

@test "a face's corners, an element's properties and a material's maps end at their limits" {
    files '
for name, corners in ("full", 100000), ("over", 100001):
    write(f"src/{name}.obj", b"v 0 0 0\nf" + b" 1" * corners + b"\n")
write("src/wide.ply", b"ply\nelement vertex 0\n" + b"property float x\n" * 1025 + b"end_header\n")
write("src/maps.mtl", b"newmtl m\n" + b"".join(b"map_%d a.png\n" % i for i in range(65)))'
    put src/maps.obj $'mtllib maps.mtl\n'"${CORNERS_OBJ}f 1 2 3"
    run -1 --separate-stderr cook
    contains "$(asset full.obj#mesh/defaultobject .info.noLodsWhy)" 'triangles meet at one vertex'
    same "$(asset full.obj#mesh/defaultobject .info.triangles)" 99998
    refused over.obj 'has 100001 corners, and the limit is 100000'
    refused wide.ply 'more properties than the limit of 1024'
    contains "$stderr" 'maps.mtl:66: error: a material has more maps than the limit of 64'
}
