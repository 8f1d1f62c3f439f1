#!/usr/bin/env bats
# type=tilemap. tests/interop/tilemap.bats compares pictures with Tiled's.

load common
load data

setup() {
    enter_scratch
    put src/ke-assets.json '{"rules": [{"match": ["*.tmx", "*.tmj", "*.world", "*.ldtk"], "set": {"type": "tilemap"}}]}'
}

# sample FILE...: those of tests/data/levels, with the image and the file that they name.
sample() {
    (cd "$REPO/tests/data/levels" && cp -r tiles.png creak.txt "$@" "$OLDPWD/src")
}

tiled_sample() {
    sample room.tmx tiles.tsx door.tx game.tiled-project "$@"
}

# quads NAME ARGUMENT...: what tilemap_quads prints, without the textures.
quads() {
    tilemap_quads "$(product "$1")" "${@:2}" | cut -d' ' -f2-
}

# small_map PATH LAYER: a map of two cells over the sample's tileset.
small_map() {
    put "$1" "<map orientation=\"orthogonal\" width=\"2\" height=\"1\" tilewidth=\"8\" tileheight=\"8\">
<tileset firstgid=\"1\" source=\"tiles.tsx\"/>
$2</map>"
}

@test "a map takes in its tilesets and templates, and needs only its images and files" {
    tiled_sample
    cook --warnings-as-errors
    same "$(names)" 'creak.txt room.tmx tiles.png'
    same "$(needs room.tmx)" 'creak.txt:none tiles.png:preload'
    same "$(asset tiles.png .info.format)" rgba8
    same "$(json room.tmx '.levels[] | [.name, .background, .bounds, .properties]')" \
        '["room","#10203080",[0,0,24,16],{"dark":true,"title":"Café &\nbar"}]'
    same "$(json room.tmx '[.layers[] | [.name, .kind, .parent]]')" \
        '[["Sky",3,null],["Near",4,null],["Floor",0,1],["Things",2,null]]'
    ke-assets verify out
}

@test "tiles are drawn with their flips, their frames, and their groups' offset and tint" {
    tiled_sample
    cook
    same "$(quads room.tmx room Floor)" '0 0 8 8 3 0 11 0 11 8 3 8 1 0 0 0.5
8 0 16 8 27 0 19 0 19 8 27 8 1 0 0 0.5
2 1 7 7 3 10 8 10 8 16 3 16 1 0 0 0.5
8 8 16 16 11 8 19 8 19 16 11 16 1 0 0 0.5'
    same "$(quads room.tmx room Floor 0 0 4 4 0.12)" '0 8 8 16 3 0 11 0 11 8 3 8 1 0 0 0.5'
    same "$(quads room.tmx room Floor 0 0 4 4 0.16)" '0 0 8 8 3 0 11 0 11 8 3 8 1 0 0 0.5'
    # The camera's centre is at 110, so the repeated sky has moved by 55.
    same "$(quads room.tmx room Sky 100 0 20 8 0 | cut -d' ' -f5 | paste -sd' ')" '87 103 119'
}

@test "an object has what its class, its tile and its template give, in that order" {
    tiled_sample
    cook
    same "$(json room.tmx '.objects[] | select(.name == "door")
        | [.class_name, .x, .y, .width, .height, .pivot, .properties.glow, .properties.weight, .properties.lock.pins]')" \
        '["Door",8,16,8,16,[0,1],"#112233ff",2,5]'
    same "$(json room.tmx '.objects[.objects[].properties.leads["\u0024object"] | numbers].name')" fence
    same "$(json room.tmx '[.points[] | [.x, .y]]')" '[[0,0],[4,-1.5],[3,2]]'
    same "$(json room.tmx '.objects[] | select(.name == "sign").details | [.text, .bold, .color]')" \
        '["Hi",true,"#00ff00ff"]'
    same "$(json room.tmx '.objects[.tiles[] | select(.id == 3).shapes.first] | [.shape, .x, .y, .width, .height]')" \
        '[1,1,2,6,4]'

    sed -i 's/"value": 5/"value": 6/' src/game.tiled-project
    sed -i 's/value="2"/value="3"/' src/door.tx
    cook
    same "$(json room.tmx '.objects[] | select(.name == "door").properties | [.weight, .lock.pins]')" '[3,6]'
}

@test "XML, JSON, and XML in another encoding give the same tilemap" {
    tiled_sample twin.tmj
    sed -Ei 's/("id": ?[0-9]+)/\1.0/g' src/twin.tmj # as a script may write it
    grep -q '"id": *[0-9]*\.0' src/twin.tmj
    sed 's/UTF-8/UTF-16/; s/$/\r/' src/room.tmx | iconv -t UTF-16 >src/wide.tmx
    cook
    for name in twin.tmj wide.tmx; do
        same "$(json "$name" 'del(.levels[].name)')" "$(json room.tmx 'del(.levels[].name)')"
    done
}

@test "every encoding of cells gives the same cells" {
    sample tiles.tsx
    cells() { printf '\2\0\0\0\4\0\0\100'; }
    layer() { small_map "src/$1.tmx" "<layer width=\"2\" height=\"1\"><data $2>$3</data></layer>"; }
    layer csv 'encoding="csv"' '2.0, 1073741828'
    layer xml '' '<tile gid="2"/><tile gid="1073741828"/>'
    layer plain 'encoding="base64"' " $(cells | base64) "
    layer gzip 'encoding="base64" compression="gzip"' "$(cells | gzip | base64)"
    layer zstd 'encoding="base64" compression="zstd"' "$(cells | zstd | base64)"
    layer zlib 'encoding="base64" compression="zlib"' eJxjYmBgYGFgcAAAAGgARw==
    cook
    for name in csv xml plain gzip zstd zlib; do
        same "$(quads $name.tmx -)" $'8 0 16 8 0 0 8 0 8 8 0 8 1 1 1 1\n8 8 16 16 8 8 16 8 16 0 8 0 1 1 1 1'
    done
}

@test "a world holds its maps, or names those that are tilemaps of their own" {
    sample tiles.tsx
    small_map src/start.tmx '<objectgroup name="a"/>'
    small_map src/m_2_-1.tmx '<objectgroup name="b"/>'
    put src/all.world '{"type": "world", "maps": [{"fileName": "start.tmx", "x": 5, "y": 6}],
        "patterns": [{"regexp": "m_(\\d+)_(-?\\d+)\\.tmx", "multiplierX": 16, "multiplierY": 8, "offsetX": 1}]}'
    cook
    same "$(needs all.world)" 'm_2_-1.tmx:none start.tmx:none'
    same "$(json all.world '[.levels[] | [.name, .position, .layers.count]]')" '[["start",[5,6],0],["m_2_-1",[33,-8],0]]'
    same "$(json all.world '.levels[0].asset')" "$(asset start.tmx .id)"

    put src/ke-assets.json '{"rules": [{"match": "*.world", "set": {"type": "tilemap"}}]}'
    sample door.tx
    small_map src/m_3_0.tmx '<objectgroup name="c"><object template="door.tx"/></objectgroup>'
    cook
    same "$(names)" 'all.world creak.txt tiles.png'
    same "$(json all.world '[.layers[] | [.name, .level]]')" '[["a",0],["b",1],["c",2]]'
}

@test "an LDtk project has its levels, integer grids, stacked tiles and entities" {
    sample keep.ldtk keep
    cook --warnings-as-errors
    same "$(names)" 'creak.txt keep.ldtk tiles.png'
    same "$(json keep.ldtk '[.levels[] | [.name, .position, .details.neighbours]]')" \
        '[["Hall",[0,0],[{"level":"t","side":"e"}]],["Tower",[16,0],[]]]'
    same "$(json keep.ldtk '.layers[0] | [.name, .integers, .details]')" '["Walls",[[1,0,3]],{"wall":3}]'
    same "$(quads keep.ldtk Hall)" $'0 0 8 8 8 2 16 2 16 10 8 10 1 1 1 1\n8 0 16 8 16 2 8 2 8 10 16 10 1 1 1 0.2'
    same "$(quads keep.ldtk Tower)" '0 8 8 16 0 8 8 8 8 0 0 0 1 1 1 1'
    same "$(json keep.ldtk '.objects[0] | [.class_name, .pivot, .details.tags, .properties.tints]')" \
        '["Lever",[0.5,1],["switch"],["#ff8000ff",null]]'
    same "$(json keep.ldtk '.objects[.objects[0].properties.opens["\u0024object"]].class_name')" Gate
    same "$(json keep.ldtk '.tiles[] | select(.id == 1).properties | [.tags, .data]')" '[["Icy"],"slip"]'
}

@test "a separate LDtk level with the type is loaded by itself" {
    sample keep.ldtk keep
    sed -Ei 's/("uid": ?[0-9]+)/\1.0/g' src/keep.ldtk # as a script may write it
    grep -q '"uid": *1\.0' src/keep.ldtk
    put src/keep/Tower.ldtkl.kemeta '{"set": {"type": "tilemap"}}'
    cook --warnings-as-errors
    same "$(json keep.ldtk '.levels[1] | [.asset, .layers.count]')" "[\"$(asset keep/tower.ldtkl .id)\",0]"
    same "$(needs keep/tower.ldtkl)" tiles.png:preload
    same "$(quads keep/tower.ldtkl Tower)" '0 8 8 16 0 8 8 8 8 0 0 0 1 1 1 1'
}

@test "an Aseprite file is the image of either editor's tileset, with or without the type" {
    tiled_sample keep.ldtk keep
    cp "$REPO/examples/2d/assets/tiles.aseprite" src
    sed -i 's/tiles\.png" width="16" height="16"/tiles.aseprite"/; s/tiles\.png/tiles.aseprite/' src/*.t?x src/*.ldtk
    cook --warnings-as-errors
    same "$(json room.tmx '[.images[] | [.width, .height]]')" '[[128,64]]'
    same "$(json keep.ldtk '.images[].texture')" "$(asset tiles.aseprite .id)"
    same "$(asset tiles.aseprite '"\(.type) \(.info.format)"')" 'texture rgba8'

    rm src/ke-assets.json
    cook --warnings-as-errors
    same "$(needs tiles.tsx)" tiles.aseprite:preload
    contains "$(needs keep.ldtk)" tiles.aseprite:preload
    same "$(asset tiles.aseprite '"\(.type) \(.info.format)"')" 'texture rgba8'
}

@test "a tileset whose image has another width now is cut as it is, with a warning" {
    sample tiles.tsx
    sed -i 's/ width="16"/ width="32"/' src/tiles.tsx
    small_map src/a.tmx '<layer width="2" height="1"><data encoding="csv">3,9</data></layer>'
    cook 2>messages
    contains "$(cat messages)" 'tiles.tsx:3:16: warning: the image was 32 pixels wide and is now 16'
    contains "$(cat messages)" 'has no picture for its tile 8'
    same "$(quads a.tmx -)" '0 8 8 16 0 0 8 0 8 8 0 8 1 1 1 1'
}

@test "a damaged level, or one past a limit, is refused with its place and the cause" {
    sample tiles.tsx
    put src/a.tiled-project '{"propertyTypes": [{"name": "A", "members": [{"name": "a", "type": "class", "propertyType": "A"}]}]}'
    small_map src/few.tmx '<layer width="2" height="1"><data encoding="csv">1</data></layer>'
    small_map src/word.tmx '<layer width="2" height="1"><data encoding="csv">1,1.5</data></layer>'
    small_map src/zlib.tmx '<layer width="2" height="1"><data encoding="base64" compression="zlib">AAAA</data></layer>'
    small_map src/open.tmx '<layer>'
    small_map src/comma.tmx '<layer opacity="0,5"/>'
    small_map src/lost.tmx '<objectgroup><object template="gone.tx"/></objectgroup>'
    small_map src/loop.tmx '<objectgroup class="A"/>'
    small_map src/huge.tmx '<layer width="16384" height="8193"><data encoding="csv">1</data></layer>'
    small_map src/far.tmx '<layer><data encoding="csv"><chunk x="16777216" width="1" height="1">1</chunk></data></layer>'
    small_map src/deep.tmx "$(printf '<group>%.0s' {1..256})"
    put src/entity.tmx '<!DOCTYPE map [<!ENTITY a "b">]><map/>'
    put src/old.ldtk '{"jsonVersion": "0.6.0", "defs": {}}'
    put src/other.tmj '{"a": 1}'
    fails
    same "$(jq .failed result.json)" 13
    says 'few.tmx:3:29: error: there are too few cells for 2 columns and 1 rows'
    says 'word.tmx:3:29: error: cell 2 is not a whole number'
    says 'zlib.tmx:3:29: error: the compressed cells are damaged'
    says 'open.tmx:3:10: error: '
    says 'comma.tmx:3:16: error: "opacity" must be a number'
    says 'lost.tmx:3:31: error: there is no asset "gone.tx"'
    says 'a class holds itself'
    says 'more than the limit of 134217728 cells'
    says 'further from the origin than the limit of 16777216'
    says 'limit of 256'
    says 'entity.tmx:1:'
    says 'this is from LDtk 0.6.0; save it with 0.8 or later'
    says 'this is no map, world or tileset of Tiled'
}
