# shellcheck disable=SC2154 # bats sets $stderr

load common
load report

files_in() {
    (cd "$1" && find . ! -type d -printf '%P\n' | LC_ALL=C sort | paste -sd' ')
}

@test "a bundle and a cooked folder give the same files, which are the products" {
    small_game
    rm src/ke-assets.json
    noise src/long.dat 9000000 3
    : >src/empty
    bundle
    run -0 ke-assets extract out/assets.keb -o from_bundle
    contains "$output" "9 files, "
    ke-assets extract out -o from_folder --json >result.json
    diff -r from_bundle from_folder
    same "$(find from_bundle -name '.*')" ""
    same "$(jq -r '.files[] | select(.name == "wood.png").path' result.json)" wood.png.ktx2
    cmp from_bundle/wood.png.ktx2 "$(product wood.png)"
    cmp from_bundle/long.dat src/long.dat
    cmp from_bundle/empty src/empty
    diff -r from_bundle/blobs src/blobs
}

@test "names, ids and globs choose, and an unknown name does not stop the rest" {
    small_game
    bundle
    ke-assets extract out 'Blobs\Small.DAT' "$(asset spare.txt .id)" -o some
    same "$(files_in some)" "blobs/small.dat spare.txt"
    ke-assets extract out 'blobs/[cl]*' -o globbed
    same "$(files_in globbed)" "blobs/copy.dat blobs/large.dat"
    run -1 ke-assets extract out spare.text blobs/copy.dat -o partly
    contains "$output" 'out: error: no asset is called "spare.text"; did you mean "spare.txt"?'
    same "$(files_in partly)" blobs/copy.dat
    ke-assets extract out/manifest.json "$(asset spare.txt .uuid)" -o by_uuid
    same "$(files_in by_uuid)" spare.txt
    run -1 ke-assets extract out large.dat blobs 'sfx/*' -o none
    contains "$output" 'did you mean "blobs/large.dat"?'
    contains "$output" 'did you mean "blobs/"?'
    contains "$output" 'no asset matches "sfx/*"'
    [[ ! -e none ]]
    run -2 ke-assets extract out
}

@test "--decode gives the picture and the data back" {
    small_game
    bundle --set texture.format=rgba8
    mkdir shipped
    cp out/*.keb shipped
    ke-assets extract shipped -o decoded --decode
    "$PYTHON" -c 'from PIL import Image
decoded, source = (Image.open(path).convert("RGB") for path in ("decoded/wood.png", "src/wood.png"))
assert decoded.size == source.size and decoded.tobytes() == source.tobytes()'
    same "$(jq -r '.props[0].load' decoded/level.json)" queue
    diff -r decoded/blobs src/blobs
}

@test "a damaged asset is named and leaves no file, and the others are written" {
    noise src/first.dat 70000 1
    noise src/second.dat 70000 2
    bundle
    flip out/assets.keb $(($(offset_of src/first.dat out/assets.keb) + 60000))
    run -1 --separate-stderr ke-assets extract out/assets.keb -o files
    contains "$stderr" "out/assets.keb: error: first.dat: "
    same "$(files_in files)" second.dat
    bundle --strip-names
    flip out/assets.keb $(($(offset_of src/first.dat out/assets.keb) + 60000))
    run -1 ke-assets extract out/assets.keb -o nameless
    contains "$output" "out/assets.keb: error: $(asset first.dat .id): at offset "

    forge-bundle forged.keb 'wood.png|texture|no KTX2 at all'
    run -1 ke-assets extract forged.keb -o undecodable --decode
    same "$(files_in undecodable)" ""
}

@test "no name leaves the folder, and no two share a file" {
    mkdir -p box/inner
    names=(../escaped ../../escaped "$PWD/box/absolute" 'a/../../escaped' '..\escaped' .. . a//b
        c:/windows con dir dir/file x.ktx2 .hidden "$(printf 'long%.0s' {1..200})" $'\xff\n')
    entries=('x|texture|x')
    for name in "${names[@]}"; do
        entries+=("$name|raw|$name")
    done
    forge-bundle forged.keb "${entries[@]}"
    ke-assets extract forged.keb -o box/inner/files
    same "$(find box ! -type d ! -path 'box/inner/files/*')" ""
    same "$(find box -type f -exec cksum {} + | cut -d' ' -f1 | sort -u | wc -l)" "${#entries[@]}"
}

@test "a file with other bytes is replaced only with --overwrite" {
    put src/data.json '[1, 2] // as it was written'
    put src/same.txt same
    bundle
    run -1 ke-assets extract out -o src
    contains "$output" "src: error: data.json: its file is there already with other bytes; pass --overwrite"
    contains "$output" "1 file, "
    same "$(cat src/data.json)" '[1, 2] // as it was written'
    ke-assets extract out -o src --overwrite
    same "$(cat src/data.json) $(files_in src)" '[1,2] data.json same.txt'
}

@test "links that lie in the folder are not followed" {
    not_on_wine links
    put src/linked/file.txt new
    put src/plain.txt new
    put src/hard.txt new
    bundle
    put outside/plain.txt old
    put outside/hard.txt old
    mkdir files
    ln -s ../outside files/linked
    ln -s ../outside/plain.txt files/plain.txt
    ln outside/hard.txt files/hard.txt
    run -1 ke-assets extract out -o files --overwrite
    contains "$output" "linked is a symbolic link"
    same "$(files_in outside) $(cat outside/*)" "hard.txt plain.txt oldold"
    same "$(cat files/plain.txt files/hard.txt)" newnew
}

@test "a patch is extracted over its base" {
    put src/kept.txt kept
    put src/gone.txt gone
    bundle
    cp -r out old
    rm src/gone.txt
    put src/new.txt new
    bundle --patch-from old
    ke-assets extract out/assets.patch.keb --base old/assets.keb -o files
    diff -r src files
    ke-assets extract out/assets.patch.keb --base old -o by_folder
    diff -r src by_folder
    run -2 ke-assets extract out/assets.patch.keb -o none
    contains "$output" "--base"
    run -1 ke-assets extract out/assets.patch.keb --base out/assets.keb -o none
}

@test "a folder of bundles is read with its patches mounted" {
    noise src/kept.dat 3000 1
    noise src/gone.dat 5000 2
    put src/edited.txt old
    ke-assets bundle src -o v0
    rm src/gone.dat
    put src/edited.txt new
    ke-assets bundle src -o v1 --patch-from v0
    cp "$REPO/examples/game/assets/textures/shadow.png" src
    ke-assets bundle src -o v2 --patch-from v1
    mkdir game
    cp v0/assets.keb game
    cp v2/assets.patch.keb game/a.patch.keb

    run -0 ke-assets extract game -o early
    contains "$output" "game/a.patch.keb: warning: this patch is left out"
    contains "$(ke-assets stats game 2>&1)" "game/a.patch.keb: this patch is left out"

    cp v1/assets.patch.keb game/b.patch.keb
    ke-assets extract game -o files
    ke-assets extract v2/assets.keb -o wanted
    diff -r wanted files
    ke-assets verify game --reproducible src
    same "$(ke-assets stats game --diff v2/assets.keb --json | jq .unchanged)" 3
    same "$(ke-assets stats game --json | jq '.bundles[] | .shippedSize + .indexSize + .paddingSize')" \
        "$(cat game/*.keb | wc -c)"
    ke-assets stats game --html report.html
    grep -q iVBORw0KGgo report.html # the thumbnail of a texture that only a patch has

    put src/edited.txt other
    ke-assets bundle src -o fork --patch-from v0
    cp fork/assets.patch.keb game/c.patch.keb
    run ! ke-assets extract game -o forked
    contains "$output" "this and game/b.patch.keb patch the same build"
}

@test "decoded images have the same bytes in every run" {
    for _ in {1..60}; do
        ke-assets extract "$REPO/tests/fixtures/release-2/folded" sprites/hero.aseprite -o files --decode
    done
}
