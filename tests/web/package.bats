#!/usr/bin/env bats
# The npm package, as its tarball installs, in Node and in Chromium.

load ../cli/common
load web

setup_file() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR enter_scratch
    cp "$REPO"/examples/2d/assets/{fox.aseprite,text.csv} src
    (cd "$REPO/examples/game/assets" && cp --parents models/penguin.glb textures/{penguin,shadow}.png "$OLDPWD/src")
    "$PYTHON" "$BATS_TEST_DIRNAME/sources.py"
    cp src/tone.wav src/music.wav
    cp src/tone.wav src/speech.wav
    put src/Grüße.txt 'hello'
    put src/empty.txt ''
    # shellcheck disable=SC2016
    put src/text.json '{"__proto__": [1.5, "\ufeffé", null, true], "to": {"$asset": "odd.png"}}'
    cp src/text.json src/tree.json
    put src/ke-assets.json '{"locales": ["en", "de"], "rules": [
        {"match": "text.csv", "set": {"type": "strings"}},
        {"match": "tree.json", "set": {"data.format": "tree"}},
        {"match": "*.wav", "set": {"audio.loop": "1000-5000"}},
        {"match": "music.wav", "set": {"audio.format": "vorbis"}},
        {"match": "channels*.wav", "set": {"audio.format": "vorbis"}},
        {"match": "speech.wav", "set": {"audio.format": "opus"}},
        {"match": "*.png", "set": {"texture.usage": "color"}},
        {"match": "cube.png", "set": {"texture.shape": "cube"}},
        {"match": "array.png", "set": {"texture.shape": "array"}},
        {"match": "volume.png", "set": {"texture.shape": "3d"}}]}'
    ke-assets bundle src -o out --profile web
    ke-assets bundle src -o desktop
    ke-assets keygen game
}

# scenarios FILE: runs a file of node:test, in the folder that was cooked.
scenarios() {
    cd "$BATS_FILE_TMPDIR" && node --test-reporter=spec "$1"
}

@test "it installs from its tarball with nothing else, and loads every type in Node" {
    cd "$BATS_FILE_TMPDIR"
    put package.json '{"type": "module"}'
    npm install --offline --no-audit --no-fund "$KE_BUILD"/web/ke-assets-*.tgz
    same "$(ls node_modules)" ke-assets
    cp "$BATS_TEST_DIRNAME/node.mjs" .
    scenarios node.mjs
}

@test "it fetches, caches, uploads and reloads in Chromium" {
    need_chromium
    scenarios "$BATS_TEST_DIRNAME/browser.mjs"
}
