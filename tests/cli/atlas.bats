#!/usr/bin/env bats

load common
load data

check() {
    "$PYTHON" "$REPO/tests/tools/atlas_check.py" "$@"
}

sprites() {
    json "$1" '[.sprites[].name] | sort | join(" ")'
}

# Twenty sprites of noise; the first again, within a margin of hidden colour; and an empty one.
put_sprites() {
    mkdir -p src/ui
    "$PYTHON" - <<'PY'
import numpy as np
from PIL import Image
random = np.random.default_rng(1)
for n in range(20):
    pixels = random.integers(1, 256, (*random.integers(1, 30, 2), 4), np.uint8)
    Image.fromarray(pixels).save(f"src/ui/{n}.png")
first = np.asarray(Image.open("src/ui/0.png"))
framed = np.full((first.shape[0] + 7, first.shape[1] + 5, 4), (9, 9, 9, 0), np.uint8)
framed[3:-4, 2:-3] = first
Image.fromarray(framed).save("src/ui/Twin.tga")
Image.new("RGBA", (4, 6)).save("src/ui/empty.png")
PY
    put src/ui.keatlas '{"sprites": "ui"}'
}

@test "sprites are trimmed, shared, extruded and drawn exactly" {
    put_sprites
    cook --set texture.format=rgba8
    check ui.keatlas 1
    same "$(names)" 'ui.keatlas ui.keatlas#page/0'
    same "$(needs ui.keatlas)" 'ui.keatlas#page/0:preload'
    same "$(asset ui.keatlas#page/0 .info.usage)" sprite
    same "$(json ui.keatlas '.sprites | INDEX(.name) | [."ui/0.png", ."ui/twin.tga"] |
        [.[0].x == .[1].x, .[0].y == .[1].y, .[1].left, .[1].top]')" '[true,true,2,3]'
    same "$(json ui.keatlas '.sprites[] | select(.name == "ui/empty.png") | .width')" 0
}

@test "settings shape the pages, and keep the loose sprites" {
    put_sprites
    cook --set texture.format=rgba8 --set atlas.max_size=64 --set atlas.extrude=3 \
        --set atlas.trim=false --set atlas.power_of_two=true --set atlas.keep_sprites=true
    check ui.keatlas 3
    same "$(json ui.keatlas '[(.pages | length > 2), ([.pages[] | .width, .height] - [8, 16, 32, 64])]')" '[true,[]]'
    same "$(json ui.keatlas '.sprites[] | select(.name == "ui/empty.png") | [.id, .width]')" \
        "[\"$(asset ui/empty.png .id)\",4]"
}

@test "entries are folders and globs, from the root or from the file" {
    pixel "src/[old] ui/"{a.png,deep/b.png,wip/c.png} src/icons/{d.png,e.jpg} src/more/icons/f.png
    put src/icons/notes.txt a
    put "src/[old] ui/own.keatlas" '{}'
    put "src/[old] ui/some.keatlas" '{"sprites": [".", "!./wip", "..\\Icons\\*.png", "./a.png"],}'
    put src/more/root.keatlas '{"sprites": ["icons/"]}'
    cook
    same "$(sprites "[old] ui/own.keatlas")" '[old] ui/a.png [old] ui/deep/b.png [old] ui/wip/c.png'
    same "$(sprites "[old] ui/some.keatlas")" '[old] ui/a.png [old] ui/deep/b.png icons/d.png'
    same "$(sprites more/root.keatlas)" 'icons/d.png icons/e.jpg'
}

@test "an atlas follows its folder, and gives the same bytes as a clean cook" {
    put_sprites
    cook -j 1
    pixel src/ui/new.png src/ui/1.png
    rm src/ui/2.png
    cook -j 1
    same "$(json ui.keatlas '.sprites | INDEX(.name) | [."ui/new.png".width, ."ui/1.png".width, ."ui/2.png"]')" '[1,1,null]'
    ke-assets cook src -o clean --cache clean-cache -j 2
    cmp out/manifest.json clean/manifest.json
}

@test "a sprite that a level uses is still shipped, and a reference to another says why it is not" {
    pixel src/ui/tiles.png src/ui/button.png
    put src/ui/ui.keatlas '{}'
    put src/set.tsj '{"image": "ui/tiles.png", "tilewidth": 8, "type": "tileset"}'
    put src/menu.json "{\"\$asset\": \"ui/button.png\"}"
    fails
    same "$(needs set.tsj)" ui/tiles.png:preload
    says '"ui/button.png" is a sprite of ui/ui.keatlas'
    says 'atlas.keep_sprites'
}

@test "settings for sprites, which only their atlas can take, are pointed out" {
    pixel src/ui/a.png
    put src/one.keatlas '{"sprites": "ui"}'
    put src/ke-assets.json '{"rules": [{"match": "ui/*", "set": {"texture.premultiply": true}},
        {"match": "ui/*", "set": {"texture.usage": "sprite"}},
        {"match": "one.keatlas", "set": {"texture.format": "rgba8"}}]}'
    run -0 cook
    contains "$output" 'texture.premultiply has no effect, since ui/a.png only serves one.keatlas'
    same "${#lines[@]}" 1
}

@test "mistakes name the entry or the sprite" {
    put_sprites
    pixel src/a/icons/a.png
    put src/a/a.keatlas $'{"sprites": [\n"icons",\n"../../x"]}'
    put src/key.keatlas '{"padding": 2}'
    head -c 60 src/ui/3.png >src/cut.png
    put src/cut.keatlas '{"sprites": "cut.png"}'
    fails --set atlas.max_size=16
    says 'a.keatlas:2:1: error: "icons" matches no image; did you mean "./icons"?'
    says 'a.keatlas:3:1: error: "../../x" is not a path within the source tree'
    says 'key.keatlas:1:2: error: unexpected key "padding"'
    says 'cut.png: error:'
    says 'raise atlas.max_size'
}

@test "at least 85% of the area is used on the corpus's interface" {
    need_corpus game/ui
    cp -r "$KE_CORPUS/game/ui" src
    put src/ui.keatlas '{"sprites": "ui"}'
    cook --set texture.format=rgba8
    used=$(check ui.keatlas 1)
    ((used >= 85))
}

@test "rules reach an atlas's pages and its sprites, in a pool too" {
    pixel engine/ui/a.png engine/ui/b.png src/other.png
    put engine/ui.keatlas '{"sprites": "ui"}'
    put src/all.keatlas '{"sprites": ["engine:ui/a.*", "*.png"]}'
    put src/ke-assets.json '{"pools": {"engine": "../engine"}, "rules": [
        {"match": "all.keatlas", "set": {"texture.format": "bc7"}},
        {"match": "engine:ui/b.png", "set": {"type": "texture"}}]}'
    cook
    same "$(sprites engine:ui.keatlas)" 'engine:ui/a.png engine:ui/b.png'
    same "$(sprites all.keatlas)" 'engine:ui/a.png other.png'
    same "$(asset all.keatlas#page/0 .info.format)" bc7
    same "$(names)" \
        'all.keatlas all.keatlas#page/0 engine:ui.keatlas engine:ui.keatlas#page/0 engine:ui/b.png'
}

@test "a rule for the textures around an atlas neither shrinks nor cuts its pages" {
    put_sprites
    put src/ke-assets.json '{"rules": [{"match": "**", "set":
        {"texture.max_size": 16, "texture.shape": "array", "texture.columns": 2}}]}'
    cook
    check ui.keatlas 1
}

@test "sprites and references that are ignored get a note, and those that are missing get none" {
    local entry
    put src/ke-assets.json '{"ignore": ["raw art/**"]}'
    pixel 'src/raw art/a.png'
    for entry in 'raw art/*.png' 'raw art' './raw art/'; do
        put src/a.keatlas "{\"sprites\": \"$entry\"}"
        run -1 cook
        contains "$output" 'a.keatlas: note: "ignore" in ke-assets.json applies to raw'
    done
    put src/a.keatlas '{"sprites": "gone/*.png"}'
    put src/b.json "{\"\$asset\": \"raw art/a.png\"}"
    run -1 cook
    contains "$output" 'b.json: note: "ignore" in ke-assets.json applies to raw art/a.png'
    same "$(grep -c 'note:' <<<"$output")" 1
}

@test "an atlas may lie in a folder whose name looks like a glob" {
    put_sprites
    mv src/ui 'src/{a,b} [1]'
    put 'src/{a,b} [1]/all.keatlas' '{"sprites": "./1?.png"}'
    rm src/ui.keatlas
    cook
    same "$(asset '{a,b} [1]/all.keatlas' .info.sprites)" 10
}
