#!/usr/bin/env bats
# Aseprite files, clips, exported sheets, and atlases of what other cookers make.
# shellcheck disable=SC2016,SC2154

load common
load data

# draw: runs Python, with the functions of tests/tools/aseprite.py.
draw() {
    PYTHONPATH="$REPO/tests/tools" "$PYTHON" -B -c "from aseprite import *
$(cat)"
}

hero() {
    draw <<<"for path in '$*'.split(): hero(path)"
}

# pictures NAME...: sprites as `extract --decode` writes them. A row is a letter for each pixel that
# is red, green or blue, a dot for one that is clear, and else its bytes.
pictures() {
    ke-assets extract out --decode --overwrite -o x --json >extracted.json
    draw <<PY
import json
from PIL import Image
paths = {file["name"]: file["path"] for file in json.load(open("extracted.json"))["files"]}
letters = {RED: "r", GREEN: "g", BLUE: "b", CLEAR: "."}
for name in "$*".split():
    image = Image.open("x/" + paths[name]).convert("RGBA")
    pixels = [bytes(pixel) if pixel[3] else CLEAR for pixel in image.getdata()]
    text = [letters.get(pixel, f"<{pixel.hex()}>") for pixel in pixels]
    print("/".join("".join(text[at:at + image.width]) for at in range(0, len(text), image.width)),
          end=" ")
PY
}

# clip ATLAS NAME: its direction, repeats, durations and frames.
clip() {
    json "$1" ".clips[] | select(.name == \"$2\") | [.direction, .repeats, .durations[], .frames[]] |
        map(tostring) | join(\" \")"
}

@test "an Aseprite file is an atlas of its frames, with clips, slices and a pivot" {
    hero src/h.aseprite src/short.ase
    cook
    same "$(names)" 'h.aseprite h.aseprite#page/0 short.ase short.ase#page/0'
    same "$(pictures h.aseprite#frame/{0,1,2})" 'r.../.... ..../.gg. r.../.... '
    same "$(asset h.aseprite '[.type, .info.sprites, .info.frames]')" '["atlas",3,2]'
    same "$(clip h.aseprite h.aseprite#walk)" 'pingpong 3 100 110 h.aseprite#frame/0 h.aseprite#frame/1'
    same "$(clip h.aseprite h.aseprite#die)" 'forward 1 120 h.aseprite#frame/2'
    same "$(json h.aseprite '.sprites | sort_by(.name) | map([(.pivot | map(floor)), .slices[].name])')" \
        '[[[2,2],"Feet"],[[2,2],"Feet"],[[2,2],"Feet","hit"]]'
    ke-assets verify out --reproducible src
}

@test "a declared Aseprite file is named after what it becomes" {
    hero src/h.aseprite
    put src/assets.ad $'hero: h.aseprite\nhero: h.aseprite, aseprite.as=texture'
    cook
    same "$(asset atlas:hero .type) $(asset texture:hero .type)" 'atlas texture'
}

@test "colour modes, groups, opacity, z-indices and tilemaps are drawn" {
    draw <<'PY'
save("src/grey.ase", 2, 1, [[layer("a"), cel(0, 2, 1, b"\x40\xff\x80\x80")]], bits=16)
indices = [palette(GREEN, RED), cel(0, 2, 1, b"\0\1")]
save("src/index.ase", 2, 1, [[layer("a"), *indices]], bits=8)
save("src/back.ase", 2, 1, [[layer("a", VISIBLE | BACKGROUND), *indices]], bits=8)
save("src/hide.ase", 3, 1, [[
    layer("g", 0, GROUP), layer("in", depth=1), layer("trace", VISIBLE | REFERENCE), layer("top"),
    cel(1, 1, 1, RED), cel(2, 1, 1, RED, x=1), cel(3, 2, 2, RED * 2 + BLUE + RED, x=2, y=-1)]])
save("src/half.ase", 1, 1, [[layer("a", opacity=128), cel(0, 1, 1, RED, opacity=128)]])
pair = [layer("g", kind=GROUP, opacity=128), layer("a", depth=1), layer("b", depth=1),
        cel(1, 1, 1, RED), cel(2, 1, 1, BLUE)]
save("src/group.ase", 1, 1, [pair], flags=3)
save("src/old.ase", 1, 1, [pair])
save("src/z.ase", 1, 1, [[layer("a"), layer("b"), cel(0, 1, 1, RED, z=1), cel(1, 1, 1, BLUE)]])
save("src/map.ase", 10, 2, [[
    tileset(2, 2, 2, CLEAR * 4 + RED + GREEN + BLUE + CLEAR), layer("a", kind=TILEMAP),
    tiles(0, 5, 1, [1, 0, 1 | FLIP_X, 1 | FLIP_Y, 1 | FLIP_DIAGONAL])]])
PY
    cook
    same "$(pictures {grey,index,back,hide,half,group,old,z,map}.ase#sprite)" \
        '<404040ff><80808080> .r gr ..b <ff000040> <0000ff80> b r rg..grb.rb/b....brgg. '
}

@test "each blend mode follows its formula" {
    draw <<'PY'
under, over = bytes([200, 100, 50, 255]), bytes([60, 120, 220, 255])
save("src/a.ase", 19, 1, [[layer("under"), cel(0, 19, 1, under * 19),
                           *[layer("over", blend=mode) for mode in range(19)],
                           *[cel(mode + 1, 1, 1, over, x=mode) for mode in range(19)]]])
PY
    cook
    # From the W3C's Compositing and Blending, in real numbers. Aseprite rounds in its own way.
    draw <<PY
import re
b, s = [c / 255 for c in (200, 100, 50)], [c / 255 for c in (60, 120, 220)]
def hard(b, s): return 2 * b * s if s <= .5 else 1 - 2 * (1 - b) * (1 - s)
def soft(b, s):
    d = ((16 * b - 12) * b + 4) * b if b <= .25 else b ** .5
    return b - (1 - 2 * s) * b * (1 - b) if s <= .5 else b + (2 * s - 1) * (d - b)
def each(*functions): return [list(map(f, b, s)) for f in functions]
def lum(c): return .3 * c[0] + .59 * c[1] + .11 * c[2]
def sat(c): return max(c) - min(c)
def with_lum(c, of): return [v + lum(of) - lum(c) for v in c]
def with_sat(c, of): return [(v - min(c)) * sat(of) / sat(c) for v in c]
modes = each(lambda b, s: s, lambda b, s: b * s, lambda b, s: b + s - b * s, lambda b, s: hard(s, b),
             min, max, lambda b, s: b / (1 - s), lambda b, s: 1 - (1 - b) / s, hard, soft,
             lambda b, s: abs(b - s), lambda b, s: b + s - 2 * b * s)
modes += [with_lum(with_sat(s, b), b), with_lum(with_sat(b, s), b), with_lum(s, b), with_lum(b, s)]
modes += each(lambda b, s: b + s, lambda b, s: b - s, lambda b, s: b / s)
drawn = re.findall("<(.*?)>", "$(pictures a.ase#sprite)")
for mode, (pixel, expected) in enumerate(zip(drawn, modes, strict=True)):
    for got, real in zip(bytes.fromhex(pixel), expected):
        assert abs(got - 255 * min(max(real, 0), 1)) < 1.5, (mode, pixel, expected)
PY
}

@test "settings choose the layers, within an atlas too" {
    hero src/{both,hat,packed}.aseprite
    put src/all.keatlas '{"sprites": "packed.aseprite"}'
    put src/ke-assets.json '{"rules": [{"match": "both.*", "set": {"aseprite.layers": ["*"]}},
        {"match": ["hat.*", "packed.*"], "set": {"aseprite.layers": ["*", "!body"]}}]}'
    run -0 cook
    same "$output" ''
    same "$(pictures {both,hat,all.keatlas#sprite/packed}.aseprite#frame/0)" 'r..b/.... ...b/.... ...b/.... '
    same "$(asset all.keatlas .info.clips)" 3
    [[ $(names) != *packed* ]]
    rm src/ke-assets.json
    fails --set aseprite.layers=cape
    says 'there is no layer "cape"'
}

@test "a file beside its export ships only while something refers to it" {
    hero src/h.aseprite
    pixel src/h.png
    cook
    same "$(names)" h.png
    put src/a.json "{\"\$asset\": \"h.aseprite\"}"
    cook
    same "$(names)" 'a.json h.aseprite h.aseprite#page/0 h.png'
    put src/a.json '{}'
    cook
    same "$(names)" 'a.json h.png'
    put src/a.keatlas '{}'
    cook
    same "$(json a.keatlas '[.sprites[].name]')" '["h.png"]'
    put src/a.keatlas '{"sprites": "h.aseprite"}'
    cook
    same "$(json a.keatlas '.sprites | length')" 3
    rm src/a.keatlas src/h.png
    cook
    same "$(names)" 'a.json h.aseprite h.aseprite#page/0'
}

@test "the image of a tileset is a texture of the first frame" {
    hero src/tiles.aseprite
    pixel src/tiles.png
    put src/set.tsj '{"image": "tiles.aseprite", "tilewidth": 2, "type": "tileset"}'
    cook
    same "$(needs set.tsj)" tiles.aseprite:preload
    same "$(asset tiles.aseprite '[.type, .info.format]')" '["texture","rgba8"]'
    same "$(pictures tiles.aseprite)" 'r.../.... '
}

@test "damaged and oversized files are refused by name, and once" {
    hero src/h.aseprite
    head -c 200 src/h.aseprite >src/cut.aseprite
    put src/a.keatlas '{"sprites": "cut.aseprite"}'
    draw <<'PY'
save("src/huge.ase", 16384, 16384, [[layer("a")]] + [[]] * 4)
save("src/link.ase", 1, 1, [[layer("a"), linked(0, 0)]])
save("src/short.ase", 2, 2, [[layer("a"), cel(0, 2, 2, RED)]])
PY
    fails
    says 'cut.aseprite: error: damaged Aseprite file'
    same "$(grep -c 'cut.aseprite: error' <<<"$errors")" 1
    says 'huge.ase: error: its frames have more than the limit'
    says 'link.ase: error: damaged Aseprite file: a cel is linked to none'
    says 'frame 1: an image does not decompress'
}

@test "numbered files make clips, and an atlas gives times, pivots and borders" {
    pixel src/s/{run_2,run_10,run_01,jump/1,jump/2,one1}.png
    draw <<<'save("src/s/box.ase", 4, 4, [[layer("a"), cel(0, 1, 1, RED, x=1, y=1)]])'
    put src/a.keatlas '{"sprites": "s", "pivots": {"s/box.ase": [0.5, 1]},
        "borders": {"s/box.*": [1, 0, 2, 1]},
        "clips": {"s/jump": {"durations": [30, 40], "repeats": 1, "direction": "reverse"}}}'
    cook --set atlas.fps=20
    same "$(json a.keatlas '[.clips[].name] | sort')" '["s/box.ase","s/jump","s/run"]'
    same "$(clip a.keatlas s/run)" 'forward 0 50 50 50 s/run_01.png s/run_2.png s/run_10.png'
    same "$(clip a.keatlas s/jump)" 'reverse 1 30 40 s/jump/1.png s/jump/2.png'
    same "$(json a.keatlas '.sprites[] | select(.pivot) | [.pivot[], .borders[], .width] | map(floor)')" \
        '[2,4,1,0,2,1,4]'
    put src/a.keatlas '{"sprites": "s", "clips": {"s/walk": {"fps": 1}}}'
    put src/b.keatlas '{"sprites": "s", "borders": {"s/box.*": [3, 0, 2, 0]}}'
    fails
    says '"s/walk" matches no clip'
    says 'the borders of s/box.ase do not fit'
}

@test "an exported sheet gives its frames and tags" {
    mkdir src/s
    draw <<'PY'
from PIL import Image
Image.frombytes("RGBA", (3, 2), RED + GREEN + RED + CLEAR * 2 + BLUE).save("src/s/h.png")
PY
    put src/s/h.json '{"frames": [
        {"filename": "A", "frame": {"x": 0, "y": 0, "w": 2, "h": 1}, "duration": 70,
         "spriteSourceSize": {"x": 1, "y": 1, "w": 2, "h": 1}, "sourceSize": {"w": 3, "h": 2}},
        {"filename": "b", "frame": {"x": 2, "y": 0, "w": 2, "h": 1}, "rotated": true, "duration": 80}],
      "meta": {"app": "https://www.aseprite.org/", "image": "h.png",
        "frameTags": [{"name": "Go", "from": 0, "to": 1, "direction": "reverse", "repeat": "2"}]}}'
    put src/a.keatlas '{"sprites": "s/h.json"}'
    cook
    same "$(names)" 'a.keatlas a.keatlas#page/0'
    same "$(pictures a.keatlas#sprite/s/h.json#{a,b})" '.../.rg rb '
    same "$(clip a.keatlas s/h.json#go)" 'reverse 2 70 80 s/h.json#a s/h.json#b'
    pixel src/s/h.png
    fails
    says 'h.json:2:9: error: this frame lies outside'
}

@test "a command's output is packed, and followed" {
    pixel one.png src/s/plain.png
    base64 one.png >src/s/a.b64
    put src/a.keatlas '{"sprites": "s"}'
    put src/ke-assets.json '{"rules": [{"match": "*.b64", "set": {"type": "command",
        "command.run": ["sh", "-c", "base64 -d \"$0\" >\"$1\"", "{input}", "{output}"],
        "command.output": "png"}}]}'
    fails
    says --allow-commands
    cook --allow-commands
    same "$(names)" 'a.keatlas a.keatlas#page/0'
    same "$(json a.keatlas '[.sprites[].name] | sort')" '["s/a.b64","s/plain.png"]'
    hero h.aseprite
    base64 h.aseprite >src/s/a.b64
    cook --allow-commands
    same "$(asset a.keatlas .info.sprites)" 4
    ke-assets cook src -o clean --cache clean-cache --allow-commands
    cmp out/manifest.json clean/manifest.json
}

@test "atlases that pack each other's pages are an error" {
    pixel src/a.png
    put src/a.keatlas '{"sprites": "a.png"}'
    put src/b.keatlas '{"sprites": "a.keatlas#page/0"}'
    cook
    same "$(json b.keatlas '.sprites[].name')" a.keatlas#page/0
    put src/a.keatlas '{"sprites": "b.keatlas#page/0"}'
    fails
    says 'need each other'
}

@test "the corpus's Aseprite file has the frames that its author exported" {
    need_corpus game/sprites/deliveryman
    cp "$KE_CORPUS"/game/sprites/deliveryman/16x16Deliveryman.* src
    put src/own.keatlas '{"sprites": "*.aseprite"}'
    put src/sheet.keatlas '{"sprites": "*.json"}'
    cook
    same "$(asset own.keatlas#page/0 .hash)" "$(asset sheet.keatlas#page/0 .hash)"
    local tags='[.clips[] | [(.name | sub("^[^#]*"; "")), .direction, .durations]] | sort'
    same "$(json own.keatlas "$tags")" "$(json sheet.keatlas "$tags")"
}
