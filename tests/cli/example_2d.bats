#!/usr/bin/env bats
# The 2D example, on SDL's drivers that write frames and sound to files.

load common
load watch

EXAMPLE=$REPO/examples/2d

setup() {
    enter_scratch
    [[ -x $KE_BUILD/examples/meadow ]] || skip "the 2D example needs SDL2"
    export KE_ASSETS_CACHE=$BATS_FILE_TMPDIR/cache LANG=C
    unset LANGUAGE
    cp -r "$EXAMPLE/assets/." src
}

meadow() {
    "$PYTHON" "$REPO/tests/tools/meadow.py" "$@" 2>>game.log
}

@test "the 2D example looks like its screenshot, speaks the system's language, and plays music" {
    cook --warnings-as-errors
    meadow picture out en.png
    LANG=de_DE.UTF-8 meadow picture out de.png
    run -1 grep '^meadow:' game.log
    "$PYTHON" - "$EXAMPLE/screenshot.png" <<'END'
import sys
import numpy as np
from PIL import Image

english, german, kept = (np.asarray(Image.open(path).convert("RGB"), int) for path in ("en.png", "de.png", sys.argv[1]))
unlike = lambda a, b: (abs(a - b) > 96).any(-1).sum()
# Releases of FreeType differ at the edges of letters.
assert unlike(german, kept) < 300, unlike(german, kept)
assert unlike(english[:60], german[:60]) > 1000 and unlike(english[60:340], german[60:340]) < 300

# The tune starts on an E of 330 Hz.
sound = np.trim_zeros(np.fromfile("speaker.raw", "<i2"))[:4000]
assert abs((200 + abs(np.fft.rfft(sound, 22050))[200:].argmax()) - 330) < 4
END
}

@test "the fox shows each frame of its Aseprite file, and a save reaches the running game" {
    not_on_wine game
    start_watch
    meadow walk out
    run -0 meadow save out src 1
    saw 1 'reloaded fox.aseprite'
}

@test "the 2D example's art is what its script makes" {
    "$PYTHON" -B "$EXAMPLE/art/draw_art.py" made
    cmp made/music.wav src/music.wav
    cmp "$EXAMPLE/../game/assets/fonts/pebble.ttf" src/pebble.ttf
    cook
    mv out kept
    cp made/*.aseprite src # whose bytes follow the release of zlib
    cook
    diff -r kept/files out/files
}

@test "the guide's config and code are the 2D example's own" {
    awk '/^```/ { inside = /^```(c|json)$/; next } inside { sub(/^ */, ""); print }' "$REPO/man/2d.md" >quoted
    sed 's/^ *//' "$EXAMPLE"/src/*.c "$EXAMPLE/assets/ke-assets.json" >whole
    [[ -s quoted ]]
    run -1 grep -Fxvf whole quoted
}
