#!/usr/bin/env bats
# A live game: patches from shipped files, folding them, DLC, and telling one release from another.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; JSON has "$asset"

load common
load bundling

# release NUMBER [ARGUMENT]...: bundles into that folder, which then keeps only what ships.
release() {
    bundle "${@:2}"
    mkdir "$1"
    cp out/*.keb "$1"
}

# paint NAME SEED: a sprite.
paint() {
    "$PYTHON" -c 'import random, sys; from PIL import Image
Image.frombytes("RGBA", (24, 24), random.Random(sys.argv[2]).randbytes(2304)).save(sys.argv[1])' "$@"
}

three_releases() {
    put src/ke-assets.json '{"locales": ["en", "de"]}'
    mkdir src/sprites
    for number in {1..6}; do
        paint "src/sprites/$number.png" "$number"
        put "src/$number.txt" "$(yes "line $number" | head -50)"
    done
    put src/all.keatlas '{"sprites": "sprites"}'
    put src/1.de.txt eins
    put src/empty.txt ''
    put src/licensed.txt 'a licence that has run out'
    noise 900000 1 >src/large.dat
    release 1
    rm src/licensed.txt
    mv src/2.txt src/moved.txt
    echo more >>src/large.dat
    paint src/sprites/3.png 9
    release 2 --patch-from 1/assets.keb
    put src/4.txt changed
    cp src/large.dat src/twin.dat
    release 3 --patch-from 2/assets.patch.keb --patch-from 1/assets.keb
}

@test "patches are made from shipped files, and fold into a bundle that takes the next" {
    three_releases
    (($(wc -c <3/assets.patch.keb) < 3000))
    read_bundle check 1/assets.keb+2/assets.patch.keb+3/assets.patch.keb
    ke-assets fold 3/assets.patch.keb 1/assets.keb 2/assets.patch.keb -o folded
    ke-assets verify folded --release 3
    by_spec folded/assets.keb
    diff <(read_bundle list folded/assets.keb) <(read_bundle list 3/assets.keb)
    (($(wc -c <folded/assets.keb) < $(wc -c <3/assets.keb) + 3000))

    mkdir game
    cp 1/assets.keb 2/assets.patch.keb game
    ke-assets fold game -o game/assets.keb
    read_bundle check game/assets.keb+3/assets.patch.keb
    ke-assets verify game --release 2
    run -1 ke-assets fold 1/assets.keb 3/assets.patch.keb -o other
    contains "$output" "3/assets.patch.keb: error: the build that this patches is not given"
    put mine.keb mine
    run -2 ke-assets fold game -o mine.keb
    same "$(cat mine.keb)" mine
}

@test "folding leaves out the bytes that a patch removed, and refuses damaged ones" {
    noise 500 1 >src/kept.dat
    { noise 500 2 && printf 'run out'; } >src/licensed.dat
    release 1 --strip-names
    rm src/licensed.dat
    release 2 --strip-names --patch-from 1
    grep -q 'run out' 1/assets.keb
    ke-assets fold 1 2/assets.patch.keb -o folded.keb
    run -1 grep -q 'run out\|kept.dat' folded.keb
    flip 1/assets.keb 800
    run -1 ke-assets fold 1 2/assets.patch.keb -o damaged.keb
    [[ ! -e damaged.keb ]]
}

base_game() {
    put src/ke-assets.json "{\"bundles\": {$1}}"
    put src/menu.json '[{"$asset": "shader.txt"}]'
    put src/shader.txt old
    put src/by-code.txt 1
}

ICE='"ice": {"roots": "ice/**", "dlc": true}'

add_ice() {
    put src/ice/level.json '[{"$asset": "../shader.txt"}, {"$asset": "../by-code.txt"}, {"$asset": "./snow.txt"}]'
    put src/ice/snow.txt snow
}

@test "adding a DLC rewrites nothing, and it outlasts patches while its assets are there" {
    base_game ''
    release 1
    base_game "$ICE"
    add_ice
    release dlc
    same "$(written) $(read_bundle needs out/ice.keb)" 'ice.keb assets'
    put src/shader.txt fixed
    release 2 --patch-from 1
    same "$(written)" 'assets.keb assets.patch.keb'
    run -0 load_assets 1/assets.keb dlc/ice.keb 2/assets.patch.keb -- ice/level.json shader.txt
    contains "$output" 'shader.txt raw 5'
    run -0 --separate-stderr ke-assets verify 1/assets.keb 2/assets.patch.keb dlc/ice.keb --release out
    same "$stderr" ''

    base_game ''
    rm -r src/by-code.txt src/ice
    release 3
    run -1 ke-assets verify 3/assets.keb dlc/ice.keb
    contains "$output" 'dlc/ice.keb: error: ice/level.json: depends on the asset'
    load_assets 3/assets.keb dlc/ice.keb -- ice/snow.txt
    run -1 load_assets 3/assets.keb dlc/ice.keb -- ice/level.json
    contains "$output" 'no mount has it'
    # The old base lies beside the DLC, and has the asset.
    run -1 ke-assets verify 3 dlc/ice.keb
    contains "$output" 'dlc/ice.keb: error: ice/level.json: depends on the asset'
}

@test "a DLC outlasts the move of its assets to other bundles" {
    base_game "$ICE"', "a": {"roots": "/*.txt"}'
    add_ice
    release 1
    base_game "$ICE"', "a": {"roots": "/*.txt"}, "b": {"roots": "menu.json"}'
    release shared
    load_assets shared/a.keb 1/ice.keb shared/shared.keb -- ice/level.json
    run -0 --separate-stderr ke-assets verify shared 1/ice.keb
    same "$stderr" ''

    base_game "$ICE"', "b": {}'
    release renamed
    load_assets renamed/b.keb 1/ice.keb -- ice/level.json
    run -0 ke-assets verify renamed 1/ice.keb
    contains "$output" '1/ice.keb: warning: it now needs renamed/b.keb too'

    base_game "$ICE"', "b": {"roots": "menu.json"}'
    release only-in-the-new-dlc
    run -1 ke-assets verify only-in-the-new-dlc 1/ice.keb
    contains "$output" '1/ice.keb: error: ice/level.json: depends on the asset'
}

# update NUMBER [ARGUMENT]...: a folder of only the patches.
update() {
    bundle "${@:2}"
    mkdir "$1"
    cp out/*.patch.keb "$1"
}

@test "verify lays each release's folder over those before it, and checks their DLC again" {
    base_game ''
    release 1
    base_game "$ICE"
    add_ice
    bundle
    mkdir dlc
    cp out/ice.keb dlc
    put src/shader.txt fixed
    update 2 --patch-from 1
    put src/shader.txt 'fixed again'
    update 3 --patch-from 1 --patch-from 2
    run -0 --separate-stderr ke-assets verify 1 dlc 2 3 --release out
    contains "$output" '3/assets.patch.keb over 2/assets.patch.keb: ok'
    same "$stderr" ''

    rm -r src/by-code.txt src/ice/level.json
    update 4 --patch-from 1 --patch-from 2 --patch-from 3
    run -1 ke-assets verify 1 dlc 2 3 4
    contains "$output" 'dlc/ice.keb: error: ice/level.json: depends on the asset'
}

@test "patches that undo each other fold in any order" {
    put src/x.txt first
    release 1
    put src/x.txt second
    update b --patch-from 1
    put src/x.txt first
    update a --patch-from 1 --patch-from b
    put src/x.txt second
    update c --patch-from 1 --patch-from b --patch-from a
    ke-assets fold 1 b c a -o folded
    ke-assets verify folded --release out
}

@test "DLCs need each base bundle that they use, and never each other" {
    local base='"menu": {"roots": "menu.json"}, "code": {"roots": "by-code.txt"}'
    base_game "$base"
    release 1
    base_game "$ICE, $base"
    add_ice
    bundle
    same "$(written) $(read_bundle needs out/ice.keb | xargs)" 'ice.keb menu code'
    base_game '"fire": {"roots": "fire.json", "dlc": true}, '"$ICE, $base"
    put src/fire.json '[{"$asset": "ice/snow.txt"}]'
    bundle --warnings-as-errors
    same "$(written) $(read_bundle names out/fire.keb | xargs)" 'fire.keb fire.json ice/snow.txt'
    run -0 --separate-stderr ke-assets verify out
    same "$stderr" ''
    ke-assets stats out
    base_game '"ice": {"dlc": true}'
    run -2 bundle
    contains "$output" 'dlc is only for a bundle of your own that has roots'
}

@test "verify tells whether a set is exactly one release, by its files or its id" {
    base_game '"menu": {"roots": "menu.json"}, "rest": {}'
    release 1
    put src/by-code.txt 2
    release 2 --patch-from 1
    local id
    id=$(result .release)
    ke-assets verify 1/{menu,rest}.keb 2/rest.patch.keb --release "$id"
    run -1 ke-assets verify 1 --release "$id"
    contains "$output" "not $id"
    run -1 ke-assets verify 2/menu.keb 1/rest.keb --release 2
    contains "$output" "1/rest.keb: error: it is another build than the release's 2/rest.keb"
    run -1 ke-assets verify 2/menu.keb --release 2
    contains "$output" "the release's 2/rest.keb is missing"
    run -1 ke-assets verify 2 --release 2/menu.keb
    contains "$output" "2/rest.keb: error: the release has no such bundle"
}
