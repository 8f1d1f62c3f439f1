#!/usr/bin/env bats
# The asset manager on what `ke-assets bundle` writes, and the runtime as one file.
# shellcheck disable=SC2016  # "$asset" is JSON

load common
load runtime

setup_file() {
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR enter_scratch
    bundle_every_type
    load_assets out/assets.keb >loaded
}

setup() {
    enter_scratch
    GAME=$BATS_FILE_TMPDIR
}

need_zip() {
    grep -q KE_HAVE_LIBARCHIVE "$KE_BUILD/gen/build_config.h" || skip "built without libarchive"
}

# zip_of FILE [NAME SOURCE]...
zip_of() {
    "$PYTHON" -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as archive:
    for name, source in zip(sys.argv[2::2], sys.argv[3::2]):
        archive.write(source, name)' "$@"
}

@test "every type loads with its view and its size, from a bundle or a folder" {
    same "$(grep -oP ' \K[a-z]+(?= \d+ [0-9a-f]{8})' "$GAME/loaded" | sort -u | xargs)" \
        "animation atlas audio collision data font irradiance material mesh model prefab raw scene shader skeleton texture"
    jq -r '.assets[] | "\(.name) \(.type) \(.size) "' "$GAME/out/manifest.json" >expected
    same "$(grep -cFf expected "$GAME/loaded")" "$(wc -l <expected)"
    same "$(load_assets --no-threads "$GAME/out" | sort)" "$(sort "$GAME/loaded")"
}

@test "an asset brings its dependencies, in the locale that was asked for" {
    same "$(load_assets "$GAME/out/assets.keb" -- loot.json | tail -1)" "loaded 2"
    contains "$(load_assets --locale de-CH "$GAME/out/assets.keb" -- title.txt)" "title.de.txt raw 5"
}

@test "a texture's small mips load without its large ones" {
    read -r _ _ whole _ _ _ _ last < <(grep '^textures/penguin.png ' "$GAME/loaded")
    load_assets --texture-size 8 "$GAME/out/assets.keb" -- textures/penguin.png >small
    read -r _ _ size _ pixels levels _ small_last <small
    same "$pixels $levels $small_last" "8x8 levels=4 $last"
    ((size < 400 && whole > 10000))
}

@test "a streamed sound loads as its facts alone" {
    cp "$GAME/src/sounds/chirp.wav" src
    cook --set audio.stream=true
    frames=$(asset chirp.wav .info.frames)
    contains "$(load_assets out)" "chirp.wav audio 0 811c9dc5 frames=$frames"
}

@test "each allocation and each read may fail" {
    run -0 load_assets --no-threads --faults "$GAME/out/assets.keb" -- \
        scene:winter font:caption title.txt ui.keatlas
    ((${output//[^0-9]/} > 150))
    run -0 load_assets --texture-size 8 --faults "$GAME/out/assets.keb" -- loot.json title.txt
}

@test "a bundle is refused beside a build that lacks what it needs, even halfway through patches" {
    put src/ke-assets.json '{"bundles": {"a": {"roots": "a.json"}, "b": {"roots": "b.json"}}}'
    put src/a.json '[{"$asset": "common.txt"}]'
    cp src/a.json src/b.json
    put src/common.txt old
    ke-assets bundle src -o old
    mv src/common.txt src/fresh.txt
    sed -i s/common/fresh/ src/[ab].json
    ke-assets bundle src -o out --patch-from old
    run -1 load_assets old/a.keb out/shared.keb
    contains "$output" "different build"
    run -1 load_assets old/a.keb old/shared.keb out/shared.patch.keb
    contains "$output" "different build"
    run -0 load_assets old/{a,shared}.keb out/{shared,a}.patch.keb -- a.json fresh.txt
    contains "$output" "fresh.txt raw 3"
}

@test "a bundle that is new in a release is told to wait for the patches" {
    put src/ke-assets.json '{"bundles": {"shared": {"roots": "*.txt"}}}'
    put src/t.txt plain
    ke-assets bundle src -o old
    put src/ke-assets.json '{"bundles": {"shared": {"roots": "*.txt"}, "ice": {"roots": "ice.json"}}}'
    put src/ice.json '[{"$asset": "n.txt"}]'
    put src/n.txt new
    ke-assets bundle src -o out --patch-from old
    run -1 load_assets old/shared.keb out/ice.keb out/shared.patch.keb
    contains "$output" "than old/shared.keb; if it is new in a release, mount the patches first"
    load_assets old/shared.keb out/shared.patch.keb out/ice.keb -- ice.json
}

@test "a ZIP of a build loads as its bundle does" {
    need_zip
    KE_ASSETS_CACHE=$GAME/cache ke-assets bundle "$GAME/src" -o out --format zip
    mapfile -t all < <(grep -oP '^.*(?= [a-z]+ \d+ [0-9a-f]{8})' "$GAME/loaded")
    same "$(LC_ALL=C load_assets out/assets.zip -- "${all[@]}")" "$(cat "$GAME/loaded")"
    same "$(load_assets out/assets.zip -- models/penguin.glb)" \
        "$(load_assets "$GAME/out" -- models/penguin.glb)"
    same "$(load_assets --texture-size 8 out/assets.zip -- textures/ice.png)" \
        "$(load_assets --texture-size 8 "$GAME/out" -- textures/ice.png)"
    contains "$(load_assets --locale de "$GAME/out" out/assets.zip -- title.txt)" title.de.txt
    contains "$(load_assets --list models/ out/assets.zip)" 'models/penguin.glb model'
    same "$(load_assets --list models/ out/assets.zip)" "$(load_assets --list models/ "$GAME/out")"
}

@test "a compact texture in a ZIP is a texture, under its asset's name" {
    need_zip
    cp "$GAME/src/textures/shadow.png" src
    ke-assets bundle src -o out --format zip --set texture.delivery=compact --set texture.usage=color
    grep -q shadow.png.kecx out/assets.zip
    same "$(load_assets --list '' out/assets.zip)" 'shadow.png texture'
}

@test "a bundle without names cannot be listed" {
    put src/a.txt a
    ke-assets bundle src -o out --strip-names
    run -1 load_assets --list '' out/assets.keb
    contains "$output" 'has had its names stripped'
}

@test "a mod replaces what it names, and a damaged one is an error" {
    need_zip
    put text 'a longer title'
    zip_of mod.zip Title.TXT text textures/ice.png.json text
    run -0 load_assets "$GAME/out" mod.zip -- title.txt textures/ice.png
    contains "${lines[0]}" "title.txt raw 14"
    contains "${lines[1]}" "textures/ice.png texture"

    LC_ALL=C sed 's/longer/LONGER/' mod.zip >damaged.zip
    run -1 load_assets damaged.zip -- title.txt
    contains "$output" "title.txt: damaged.zip: ZIP bad CRC"
    head -c 100 mod.zip >cut.zip
    run -1 load_assets cut.zip -- title.txt
    same "$output" "cut.zip: this is not a whole ZIP file"
}

@test "a ZIP loads whether its sizes come before or after its files, and behind a stub" {
    need_zip
    zip_of inner.zip title.txt "$GAME/loaded"
    "$PYTHON" -c 'import sys, zipfile
sys.stdout.buffer.write(b"#!/bin/sh\n")
with zipfile.ZipFile(sys.stdout.buffer, "w") as archive:
    for name, method, large in ("a", 0, False), ("b", 8, False), ("c", 0, True), ("d", 8, True):
        archive.compression = method
        with archive.open(name, "w", force_zip64=large) as file:
            file.write(open("inner.zip", "rb").read() + b"PK\7\x08" + bytes(40))
    archive.writestr("empty", "")' | cat >piped.zip
    "$PYTHON" -m zipfile -e piped.zip files
    zip_of plain.zip a files/a b files/b c files/c d files/d empty files/empty
    load_assets plain.zip -- a b c d empty >expected
    load_assets piped.zip -- a b c d empty | diff expected -
}

@test "the one-file runtime builds by itself, and its header serves C++" {
    write_dist
    "${CC:-cc}" -std=c11 -Wall -Wextra -Wpedantic -Werror -Idist -DWITHOUT_ZIP -o game \
        dist/ke_assets.c "$REPO/tests/tools/load_assets.c" -lzstd -lxxhash -lpthread -lm
    same "$(./game "$GAME/out/assets.keb")" "$(cat "$GAME/loaded")"

    put use.cpp '#include "ke_assets.h"
        const VIEW *use(ke_assets *assets) { return GET(assets, ke_texture_load(assets, 1)); }'
    cxx=("${CXX:-c++}" -std=c++17 -Wall -Wextra -Wpedantic -Werror -Idist -fsyntax-only use.cpp)
    "${cxx[@]}" -DVIEW=ke_texture -DGET=ke_texture_get
    run -1 "${cxx[@]}" -DVIEW=ke_audio -DGET=ke_audio_get
    contains "$output" ke_audio_handle
}

@test "the headers name each pkg-config module, and the setting that gives data a root" {
    cd "$REPO/lib/include/ke"
    mapfile -t modules < <(grep -oP '^\| `\Kke-(runtime|cook)[a-z0-9-]*' "$REPO/man/installing.md")
    ((${#modules[@]} > 1))
    for module in "${modules[@]}"; do
        grep -qP " $module(?![\w-])" ./*.h || same "" "$module"
    done
    same "$(grep -l data.format=tree assets.h data.h | xargs)" "assets.h data.h"
}
