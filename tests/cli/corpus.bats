#!/usr/bin/env bats
# A real game's tree, from end to end.

load common

@test "a game's tree bundles with no configuration, verifies, and reads back from C" {
    need_corpus game
    ke-assets bundle "$KE_CORPUS/game" -o out --json >result.json
    same "$(jq -c '[.failed, .cooked + .cached > 800]' result.json)" '[0,true]'
    ke-assets verify out/assets.keb
    cc_runtime "$REPO/tests/fixtures/read_by_name.c" -o read_by_name
    jq -r '.assets[] | .name, "out/" + .path' out/manifest.json | ./read_by_name out/assets.keb >count
    same "$(cat count)" "$(jq .assets result.json)"

    cp -r "$KE_CORPUS/game" copy
    chmod -R u+w copy
    ke-assets bundle copy -o again --json -j1 >result.json
    same "$(jq '.cooked - .copied' result.json)" 0
    cmp out/assets.keb again/assets.keb
}

@test "one core, two cores and the scalar kernels give the same bundle" {
    need_corpus game
    local tree=$KE_CORPUS/game/models/nature
    ke-assets bundle "$tree" -o one --cache cache1 -j1
    ke-assets bundle "$tree" -o two --cache cache2 -j2
    KE_ASSETS_SIMD=scalar LC_ALL=C TZ=Asia/Tokyo ke-assets bundle "$tree" -o scalar --cache cache3
    cmp one/assets.keb two/assets.keb
    cmp one/assets.keb scalar/assets.keb
}
