#!/usr/bin/env bats
# The example game's tree and its demo program. tests/interop/example.bats runs the game itself.
load common

ASSETS=$BATS_TEST_DIRNAME/../../examples/game/assets

setup_file() {
    export BUNDLE=$BATS_FILE_TMPDIR/out/game.keb
    ke-assets bundle "$ASSETS" -o "$BATS_FILE_TMPDIR/out" --cache "$BATS_FILE_TMPDIR/cache" \
        --warnings-as-errors
}

@test "the example's bundle is sound" {
    ke-assets verify "$BUNDLE"
}

@test "the demo lists the whole bundle and reads assets by name" {
    run -0 "$KE_BUILD/examples/demo" "$BUNDLE"
    same "$(awk 'NF == 3 { print $3 }' <<<"$output" | sort)" \
        "$(jq -r '.assets[].name' "${BUNDLE%/*}/manifest.json" | sort)"
    contains "$output" "textures/penguin.png is 512 x 512, bc7, with 10 mips"
    contains "$output" "models/penguin.glb has 12 nodes, 2 meshes and 2 animations"
    contains "$output" "audio:chirp lasts 0.25 s at 22050 Hz"
}

@test "the demo says why it cannot read a bundle" {
    head -c 5000 "$BUNDLE" >cut.keb
    run -1 "$KE_BUILD/examples/demo" cut.keb
    contains "$output" "demo: cut.keb: "
}

@test "the example's own profile makes a smaller bundle" {
    ke-assets bundle "$ASSETS" -o out --cache "$BATS_FILE_TMPDIR/cache" --profile small
    run -0 "$KE_BUILD/examples/demo" out/game.keb
    contains "$output" "textures/penguin.png is 128 x 128"
    (($(stat -c %s out/game.keb) < $(stat -c %s "$BUNDLE")))
}

@test "the art that is checked in is what its script makes" {
    "$PYTHON" -B "$ASSETS/../art/make_art.py" made
    for file in made/models/* made/sounds/*; do
        cmp "$file" "$ASSETS/${file#made/}"
    done
    # The bytes of these follow the release of the library that wrote them.
    "$PYTHON" - "$ASSETS" <<'END'
import sys
from pathlib import Path
from fontTools.ttLib import TTFont
from PIL import Image, ImageChops, ImageStat

kept = Path(sys.argv[1])
for path in (kept / "textures").iterdir():
    difference = ImageChops.difference(Image.open(path), Image.open(f"made/textures/{path.name}"))
    assert max(ImageStat.Stat(difference).mean) < 0.1, path

def outlines(path):
    font = TTFont(path)
    return {code: (font["hmtx"][name], list(font["glyf"][name].getCoordinates(font["glyf"])[0]))
            for code, name in font.getBestCmap().items()}

assert outlines(kept / "fonts/pebble.ttf") == outlines("made/fonts/pebble.ttf")
END
}
