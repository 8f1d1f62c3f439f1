#!/usr/bin/env bats
# OBJ, FBX, DAE, PLY and STL.
# shellcheck disable=SC2154 # `run` sets stderr

load common
load model

TRIANGLE='0,0,0 1,0,0 0,1,0'
CORNERS_OBJ=$'v 0 0 0\nv 1 0 0\nv 0 1 0\n'

# fbx SETTINGS PROPERTIES [OBJECTS CONNECTIONS]: a triangle of 100 units in the XY plane, and those lines.
fbx() {
    cat <<EOT
; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXHeaderVersion: 1003
    FBXVersion: 7400
}
GlobalSettings: {
    Version: 1000
    Properties70: {
$1
    }
}
Objects: {
    Geometry: 1, "Geometry::Shape", "Mesh" {
        Vertices: *9 {
            a: 0,0,0,100,0,0,0,100,0
        }
        PolygonVertexIndex: *3 {
            a: 0,1,-3
        }
    }
    Model: 2, "Model::Thing", "Mesh" {
        Version: 232
        Properties70: {
$2
        }
    }
${3-}
}
Connections: {
${4-}
    C: "OO",2,0
    C: "OO",1,2
}
EOT
}

@test "an OBJ with negative indices, a concave n-gon, CRLF and no MTL" {
    printf '%s\r\n' 'mtllib gone.mtl' 'usemtl Stone' 'v 0 0 0' 'v 2 1 0' 'v 0 2 0' 'v 1 1 0' 'f -4 -3 -2 -1' >src/a.obj
    run -0 --separate-stderr cook
    contains "$stderr" 'a.obj:1: warning: the material file "gone.mtl" is missing'
    same "$(drawn a.obj)" '0,0,0 2,1,0 1,1,0; 0,2,0 1,1,0 2,1,0'
    [[ $stderr != *Stone* ]]
    put src/gone.mtl 'newmtl Stone'
    run -0 --separate-stderr cook
    [[ $stderr != *warning* ]]
}

@test "a material that an OBJ uses and no MTL file has is warned of once" {
    put src/a.mtl $'newmtl Old Oak \r\nKd 1 0 0'
    put src/a.obj "$CORNERS_OBJ$(printf 'usemtl %s\nf 1 2 3\n' 'Old Oak' Slate '(null)' Slate)"$'\nusemtl Unused\nmtllib a.mtl'
    run -0 --separate-stderr cook
    same "$(grep warning <<<"$stderr")" \
        'src/a.obj:6: warning: the material "Slate" is in none of its MTL files, so it is plain grey'
}

@test "an OBJ gives the same mesh in any encoding and with any line ends" {
    put src/plain.obj "o Caf"$'\xc3\xa9\n'"${CORNERS_OBJ}f 1 2 3"
    iconv -f UTF-8 -t UTF-16 src/plain.obj >src/wide.obj
    iconv -f UTF-8 -t LATIN1 src/plain.obj >src/latin.obj
    tr '\n' '\r' <src/plain.obj >src/mac.obj
    { printf '\xef\xbb\xbf'; sed 's/^/  /; s/\([0-9]\) /\1\t/g; s/[0-9]$/& # 7/' src/plain.obj; } >src/loose.obj
    cook
    for name in wide latin mac loose; do
        same "$(drawn $name.obj)" "$TRIANGLE"
        asset "$name.obj#mesh/café" .name
    done
}

@test "an OBJ's vertices keep their places and colours, however their numbers are spelt" {
    local rest=$'\nv 0 1 0\nv 5 5 5\nf 1 2 3\n'
    put src/point.obj $'v .0 0 -.0\nvt .5\nv .1e1 0. +0'"$rest"
    put src/alpha.obj $'v 0 0 0 1 1 1 0.5\nv 1 0 0 1 1 1 1'"$rest"
    put src/tinted.obj $'v 0 0 0 1\nv 1 0 0 0 1 0'"$rest"
    put src/word.obj $'v 0 0 0\nv 1 x 0'"$rest"
    put src/five.obj $'v 0 0 0\nv 1 0 0 1 1'"$rest"
    put src/windows.obj $'v 0 0 0\nv -1.#IND00 0 0'"$rest"
    run -1 --separate-stderr cook
    for name in point alpha tinted; do
        same "$(drawn $name.obj)" "$TRIANGLE"
    done
    contains "$stderr" 'word.obj:2: error: "x" is not a number'
    refused five.obj 'a vertex cannot have 5 numbers'
    refused windows.obj NaN
    decode tinted.obj alpha.obj
    same "$(files 'show(Glb("alpha.obj").corners("COLOR_0"))')" '1 1 1 0.5; 1 1 1 1'
    same "$(files 'show(Glb("tinted.obj").corners("POSITION", "COLOR_0"))')" '0 0 0 1 1 1 1; 0 1 0 1 1 1 1; 1 0 0 0 1 0 1'
}

@test "vertex colours from 0 to 255 equal those from 0 to 1" {
    put src/bytes.obj $'v 0 0 0 255 51 0\nv 1 0 0 0 0 0\nv 0 1 0 102 0 0\nf 1 2 3\n'
    put src/shares.obj $'v 0 0 0 1 0.2 0\nv 1 0 0 0 0 0\nv 0 1 0 0.4 0 0\nf 1 2 3\n'
    cook
    decode bytes.obj shares.obj
    files 'assert Glb("bytes.obj").corners("COLOR_0") == Glb("shares.obj").corners("COLOR_0")'
}

@test "an MTL gives factors and textures, is not shipped, and cooks its model when edited" {
    files 'for name in ("wood", "wood_normal", "lumps"): write(f"src/maps/{name}.png", png(9, 9, 9, 255))'
    put src/a.obj $'mtllib My Paints.mtl\n'"$CORNERS_OBJ"$'vt 0 0\nvt 1 0\nvt 0 0.75\nusemtl Wood\nf 1/1 2/2 3/3\nusemtl Glass\nf 1/1 3/3 2/2\n'
    put 'src/My Paints.mtl' 'newmtl Wood
Kd 0 0 0
map_Kd C:\art\Wood.png
map_Bump -bm 1.0 maps/wood_normal.png
newmtl Glass
Kd 0.25 0.5 1
d 0.5
bump maps\lumps.png
newmtl Unused
map_Kd lost.png
'
    run -0 --separate-stderr cook
    [[ $stderr != *warning* && $(names) != *.mtl* ]]
    same "$(dependencies a.obj#material/wood)" 'maps/wood.png maps/wood_normal.png'
    same "$(asset maps/wood_normal.png .info.usage) $(asset maps/lumps.png .info.usage)" 'normal mask'
    decode a.obj
    files '
glb = Glb("a.obj")
wood, glass = glb.json["materials"]
assert "baseColorFactor" not in wood["pbrMetallicRoughness"]
assert glass["alphaMode"] == "BLEND" and glass["pbrMetallicRoughness"]["baseColorFactor"] == [0.25, 0.5, 1, 0.5]'
    same "$(files 'show(Glb("a.obj").corners("POSITION", "TEXCOORD_0"))')" '0 0 0 0 1; 0 1 0 0 0.25; 1 0 0 1 1'

    before=$(asset a.obj#material/glass .hash)
    sed -i 's/^d 0.5/d 0.4/' 'src/My Paints.mtl'
    cook
    same "$(counts)" '1 0 3 0'
    [[ $(asset a.obj#material/glass .hash) != "$before" ]]
}

@test "MTL maps keep their options, and each file's paths start from its own folder" {
    files 'for name in ("my wood", "a_norm", "enormous_north", "skin", "more/skin"): write(f"src/{name}.png", png(9, 9, 9, 255))'
    put src/a.obj $'mtllib a.mtl more/b.mtl\n'"$CORNERS_OBJ$(printf 'usemtl %s\nf 1 2 3\n' tiled grey near far)"
    put src/a.mtl 'newmtl tiled
map_Kd -s 2 3 -o 0.5 0.25 0 -clamp on "my wood.png" # oak
bump a_norm.png -bm 0.5
newmtl grey
Kd 0.5
d 1
Tr 1
bump enormous_north.png
newmtl near
map_Kd skin.png'
    put src/more/b.mtl $'newmtl far\nTr 0.25\nmap_Kd skin.png'
    run -0 --separate-stderr cook
    [[ $stderr != *warning* ]]
    same "$(dependencies a.obj#material/near) $(dependencies a.obj#material/far)" 'skin.png more/skin.png'
    same "$(asset enormous_north.png .info.usage)" mask
    decode a.obj
    files '
glb = Glb("a.obj").json
tiled, grey, near, far = glb["materials"]
wood = tiled["pbrMetallicRoughness"]["baseColorTexture"]
assert wood["extensions"]["KHR_texture_transform"]["scale"] == [2, 3]
assert wood["extensions"]["KHR_texture_transform"]["offset"] == [0.5, -2.25]
assert glb["samplers"][glb["textures"][wood["index"]]["sampler"]]["wrapS"] == 33071
assert tiled["normalTexture"]["scale"] == 0.5
assert grey["pbrMetallicRoughness"]["baseColorFactor"] == [0.5, 0.5, 0.5, 1]
assert far["pbrMetallicRoughness"]["baseColorFactor"][3] == 0.75'
}

@test "FBX in centimetres, Z up or mirrored comes out in metres, Y up, facing the right way" {
    local z_up='P: "UpAxis", "int", "Integer", "",2
P: "FrontAxis", "int", "Integer", "",1
P: "FrontAxisSign", "int", "Integer", "",-1'
    fbx '' '' >src/plain.fbx
    fbx "$z_up" 'P: "Lcl Translation", "Lcl Translation", "", "A",0,0,300' >src/z.fbx
    fbx 'P: "UnitScaleFactor", "double", "Number", "",2.54' '' >src/inches.fbx
    fbx '' 'P: "Lcl Scaling", "Lcl Scaling", "", "A",-2,2,2' >src/mirror.fbx
    cook
    same "$(drawn plain.fbx)" "$TRIANGLE"
    same "$(drawn z.fbx)" '0,3,-1 0,3,0 1,3,0'
    same "$(drawn inches.fbx)" '0,0,0 2.54,0,0 0,2.54,0'
    same "$(drawn mirror.fbx)" '-2,0,0 0,0,0 0,2,0'
    decode plain.fbx
    same "$(files 'show(Glb("plain.fbx").corners("POSITION"))')" '0 0 0; 0 1 0; 1 0 0'
}

@test "an FBX animation moves a node in metres, and drives a blend shape" {
    curve() {
        printf 'AnimationCurve: %d, "AnimCurve::", "" {\nKeyTime: *2 {\na: 0,46186158000\n}\n' "$1"
        printf 'KeyValueFloat: *2 {\na: 0,%d\n}\n}\n' "$2"
    }
    fbx 'P: "TimeMode", "enum", "", "",11' '' 'Geometry: 3, "Geometry::Bent", "Shape" {
Indexes: *1 {
a: 2
}
Vertices: *3 {
a: 0,0,100
}
Normals: *3 {
a: 0,0,0
}
}
Deformer: 4, "Deformer::", "BlendShape" {
}
Deformer: 5, "SubDeformer::Bent", "BlendShapeChannel" {
DeformPercent: 0
}
AnimationStack: 6, "AnimStack::Go", "" {
}
AnimationLayer: 7, "AnimLayer::Base", "" {
}
AnimationCurveNode: 8, "AnimCurveNode::T", "" {
}
AnimationCurveNode: 9, "AnimCurveNode::DeformPercent", "" {
}'"
$(curve 10 400)
$(curve 11 100)" "$(printf 'C: "OO",%s\n' 3,5 5,4 4,1 7,6 8,7 9,7
        printf 'C: "OP",%s\n' '8,2, "Lcl Translation"' '9,5, "DeformPercent"' '10,8, "d|X"' '11,9, "d|DeformPercent"')" >src/a.fbx
    cook
    same "$(drawn a.fbx)" "$TRIANGLE"
    same "$(drawn a.fbx Go 0.5)" '2,0,0 3,0,0 2,1,0.5'
}

@test "a DAE's own unit and axis, and the settings for a file that states none" {
    grep -q KE_HAVE_ASSIMP "$BUILD_CONFIG" || skip "built without assimp"
    put src/a.dae '<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="f" count="9">0 0 0 100 0 0 0 0 100</float_array><technique_common>
<accessor source="#f" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>'
    put src/cad/b.obj $'v 0 0 0\nv 100 0 0\nv 0 0 100\nf 1 2 3\n'
    files 'g.animation("a", g.mesh(POSITION=[(0, 0, 0), (100, 0, 0), (0, 0, 100)]), "translation", [0], [(0, 0, 100)])
g.save("src/cad/c.glb")'
    put src/ke-assets.json '{"rules": [{"match": "cad/**", "set": {"model.scale": 0.01, "model.up": "z"}}]}'
    cook
    same "$(drawn a.dae)" "$TRIANGLE"
    same "$(drawn cad/b.obj)" "$TRIANGLE"
    same "$(drawn cad/c.glb a 0)" '0,1,0 1,1,0 0,2,0'
}

write_ply_and_stl() {
    files '
header = ("ply\nformat %s 1.0\nelement vertex 3\n" + "".join(f"property float {c}\n" for c in "xyz")
          + "".join(f"property uchar {c}\n" for c in ("red", "green", "blue"))
          + "element face 1\nproperty list uchar int vertex_indices\nend_header\n")
write("src/text.ply", (header % "ascii" + "".join("%d %d %d 255 128 0\n" % p for p in TRIANGLE) + "3 0 1 2\n").encode())
write("src/binary.ply", (header % "binary_big_endian").encode()
      + b"".join(struct.pack(">3f3B", *p, 255, 128, 0) for p in TRIANGLE) + struct.pack(">B3i", 3, 0, 1, 2))
write("src/binary.stl", b"solid".ljust(80) + struct.pack("<I12fH", 1, 0, 0, 0, *sum(TRIANGLE, ()), 0))
write("src/text.stl", ("solid t\nfacet normal 0 0 1\nouter loop\n" + "".join("vertex %d %d %d\n" % p for p in TRIANGLE)
                       + "endloop\nendfacet\nendsolid t\n").encode())'
}

@test "PLY and STL, as text and as binary" {
    write_ply_and_stl
    cook
    for name in {text,binary}.{ply,stl}; do
        same "$(drawn "$name")" "$TRIANGLE"
    done
    decode text.ply binary.stl
    same "$(files 'show(Glb("text.ply").corners("COLOR_0"))')" '1 0.216 0 1'
    same "$(files 'show(Glb("binary.stl").corners("NORMAL"))')" '0 0 1'
}

@test "a cut or wrong file is an error, never part of a model" {
    write_ply_and_stl
    sed 's/float y/float why/' src/text.ply >src/axis.ply
    sed 's/^1 0 0/one 0 0/' src/text.ply >src/word.ply
    truncate -s -3 src/text.ply src/binary.ply src/binary.stl
    truncate -s -12 src/text.stl
    fbx '' '' | head -c 330 >src/cut.fbx
    put src/face.obj "$CORNERS_OBJ"$'f 1 2 3\nf 1 2'
    put src/vertex.obj "${CORNERS_OBJ}v 1 2"
    put src/faceless.obj "$CORNERS_OBJ"$'vt 0 0\n'
    put src/index.obj "$CORNERS_OBJ"$'f 1 2 4\n'
    put src/nan.obj $'v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n'
    run -1 --separate-stderr cook
    same "$(names)" ''
    for name in {text,binary}.{ply,stl} {face,vertex,faceless}.obj; do
        refused "$name" 'cut short'
    done
    refused axis.ply 'x, y and z'
    refused word.ply 'word.ply:14: error: "one" is not a number'
    refused cut.fbx 'not a valid .fbx file'
    refused index.obj 'index.obj:4: error: vertex index 4 is out of range: the file has 3'
    refused nan.obj 'is NaN or infinity'
}
