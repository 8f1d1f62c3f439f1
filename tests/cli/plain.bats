#!/usr/bin/env bats
# The profile `plain`. tests/interop/plain.bats has LÖVE and PixiJS draw its files.

load common

plain() {
    cook --profile plain --mirror loose "$@"
}

# pillow STATEMENTS
pillow() {
    "$PYTHON" -c "from PIL import Image
import json, random
random.seed(1)
def noise(mode, size): return Image.frombytes(mode, size, random.randbytes(size[0] * size[1] * 4))
def pixels(image): return image.convert('RGBA').tobytes()
$1"
}

@test "a PNG has its source's pixels in as few channels as hold them, whatever the rules for GPUs" {
    pillow "
for mode in 'L', 'LA', 'RGB', 'RGBA', 'I;16':
    noise(mode, (37, 21)).save(f'src/{mode.replace(\";\", \"\")}.png')
noise('RGB', (37, 21)).quantize(3).convert('RGB').save('src/few.tga')
noise('RGB', (8, 8)).save('src/rock_normal.png')"
    put src/ke-assets.json '{"rules": [{"match": "RGB.png", "set": {"texture.format": "bc1", "texture.mips": true}},
        {"match": "rock*", "set": {"texture.usage": "normal"}}]}'
    plain
    pillow "
for name, mode in ('L', 'L'), ('LA', 'LA'), ('RGB', 'RGB'), ('RGBA', 'RGBA'), ('I16', 'I'), ('rock_normal', 'P'):
    source, got = Image.open(f'src/{name}.png'), Image.open(f'loose/{name.lower()}.png')
    assert got.mode.startswith(mode), (name, got.mode)
    assert got.convert(source.mode).tobytes() == source.tobytes(), name
assert pixels(Image.open('loose/few.tga.png')) == pixels(Image.open('src/few.tga'))"
}

@test "what PNG cannot hold stays KTX2, with a warning" {
    printf '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\200\200\200\204' >src/sun.hdr
    plain
    contains "$(cat result.json)" 'PNG cannot hold rgba16f'
    [[ -f loose/sun.hdr.ktx2 ]]
    ke-assets verify out
}

@test "sheets and their pages give back every sprite, and say what the table does" {
    mkdir src/ui
    pillow "
for i in range(5):
    image = Image.new('RGBA', (30, 26))
    image.paste(noise('RGB', (24, 20)), (i, 3))
    image.save(f'src/ui/run_{i}.png')"
    put 'src/ui/100% ui.keatlas' '{"pivots": {"ui/run_1.png": [0.5, 1]}, "borders": {"ui/run_2.png": [1, 2, 3, 4]},
        "clips": {"ui/run*": {"direction": "pingpong"}}}'
    plain --set atlas.max_size=56 --set texture.container=dds
    pillow "
import os
def sheets(path):
    sheet = json.load(open(path))
    yield sheet, Image.open(os.path.join(os.path.dirname(path), sheet['meta']['image']))
    for other in sheet['meta'].get('related_multi_packs', []):
        yield from sheets(os.path.join(os.path.dirname(path), other))
found = list(sheets('loose/ui/100~ ui.keatlas.json'))
frames = {}
for sheet, page in found:
    for name, frame in sheet['frames'].items():
        x, y, w, h = frame['frame'].values()
        image = Image.new('RGBA', tuple(frame['sourceSize'].values()))
        image.paste(page.convert('RGBA').crop((x, y, x + w, y + h)), tuple(frame['spriteSourceSize'].values())[:2])
        source = Image.open(f'src/{name}')
        black = Image.new('RGBA', source.size, 'black')
        assert pixels(Image.alpha_composite(black, image)) == pixels(Image.alpha_composite(black, source)), name
        frames[name] = frame
assert len(found) > 1 and len(frames) == 5
assert frames['ui/run_1.png']['anchor'] == {'x': 0.5, 'y': 1}
assert frames['ui/run_2.png']['scale9Borders'] == {'x': 1, 'y': 2, 'w': 26, 'h': 20}
assert [f'ui/run_{i}.png' for i in (0, 1, 2, 3, 4, 3, 2, 1)] in found[0][0]['animations'].values()"
}

@test "a BMFont, as text or XML, reads back as the font that it was made from" {
    cp "$REPO/examples/2d/assets/pebble.ttf" src
    glyphs() {
        rm -rf decoded
        ke-assets extract "$1" --decode -o decoded >/dev/null
        jq -c '[.glyphs[] | [.codepoint, (.advance | round), .left, .top, .width, .height]]' decoded/pebble*.json
    }
    cook --set font.size=20 --set font.ranges=ascii
    wanted=$(glyphs out)
    for format in bmfont bmfont-xml; do
        plain --set font.size=20 --set font.ranges=ascii --set font.page_size=64 --set font.format=$format
        rm -rf again && mkdir again && cp -r loose/* again
        put again/ke-assets.json '{"rules": [{"match": "*.fnt", "set": {"type": "font"}}]}'
        ke-assets cook again -o back
        same "$(glyphs back)" "$wanted"
        pillow "import glob; assert {Image.open(p).size for p in glob.glob('loose/*/*.png')} == {(64, 64)}"
    done
}

@test "a ZIP, a mirror and extract give the same files, which verify and stats accept" {
    cp "$REPO"/examples/2d/assets/{fox.aseprite,pebble.ttf} src
    options=(--profile plain --set font.size=12)
    ke-assets bundle src -o zipped "${options[@]}" --format zip --mirror loose
    ke-assets bundle src -o out "${options[@]}"
    ke-assets verify out
    ke-assets stats out --html report.html
    contains "$(cat report.html)" iVBORw0KGgo
    ke-assets extract out/assets.keb --decode -o extracted
    "$PYTHON" -m zipfile -e zipped/assets.zip unzipped
    diff -r -x '.ke-*' loose unzipped
    diff -r -x '.ke-*' loose extracted
}

@test "a file in a page's way is an error" {
    cp "$REPO/examples/2d/assets/fox.aseprite" src
    put 'src/fox.aseprite~page/0.png' ''
    put src/ke-assets.json '{"rules": [{"match": "*.png", "set": {"type": "raw"}}]}'
    run ! plain
    contains "$(cat result.json)" 'needs the path fox.aseprite~page/0.png'
}

@test "TypeScript and Lua get names and paths, of sprites too, and are rewritten" {
    not_on_wine files
    cp "$REPO/examples/2d/assets/fox.aseprite" src
    plain --emit assets.ts --emit assets.lua --emit-split
    put 'src/2 "é".dat' 1
    plain --emit assets.ts --emit assets.lua --emit-split
    same "$(echo assets.*)" 'assets.lua assets.ts'
    contains "$(cat assets.ts)" '_2_E_DAT: "2 \u{22}\u{e9}\u{22}.dat",'
    contains "$(cat assets.lua)" '_2_E_DAT = "2 %22\195\169%22.dat",'
    contains "$(cat assets.lua)" 'FOX_ASEPRITE = "fox.aseprite.json",'
    contains "$(cat assets.ts)" 'FOX_ASEPRITE_FRAME_0: "fox.aseprite#frame/0",'
}
