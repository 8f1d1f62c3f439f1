# shellcheck disable=SC2154,SC2016 # bats sets $stderr; JSON has "$asset"

load common
load report

two_files() {
    noise src/first.dat 70000 1
    noise src/second.dat 70000 2
}

# Two levels that share an asset, so that each needs a third bundle.
two_levels() {
    put src/a.json '{"uses": {"$asset": "common.txt"}}'
    put src/b.json '{"also": {"$asset": "common.txt"}}'
    put src/common.txt "$1"
    put src/ke-assets.json '{"bundles": {"a": {"roots": ["a.json"]}, "b": {"roots": ["b.json"]}}}'
}

@test "damage names its asset and its offset, and no other asset" {
    two_files
    bundle
    start=$(offset_of src/second.dat out/assets.keb)
    flip out/assets.keb $((start + 10))
    run -1 --separate-stderr ke-assets verify out/assets.keb --json
    same "$(jq -c '[.ok, [.errors[] | [.asset, .offset]]]' <<<"$output")" \
        "[false,[[\"second.dat\",$start]]]"
    contains "$stderr" "out/assets.keb: error: second.dat: "
    contains "$stderr" "(at offset $start)"
}

@test "every damaged asset is named, by its id where names were stripped" {
    two_files
    bundle --strip-names
    flip out/assets.keb "$(offset_of src/first.dat out/assets.keb)"
    flip out/assets.keb "$(offset_of src/second.dat out/assets.keb)"
    run -1 --separate-stderr ke-assets verify out/assets.keb
    contains "$stderr" "error: $(asset first.dat .id): "
    contains "$stderr" "error: $(asset second.dat .id): "
}

@test "what is no bundle fails by name, and the other paths are still checked" {
    two_files
    bundle
    head -c 100000 out/assets.keb >cut.keb
    cat out/assets.keb src/first.dat >long.keb
    : >empty.keb
    run -1 --separate-stderr ke-assets verify cut.keb long.keb empty.keb absent.keb src/first.dat \
        src out/assets.keb
    for path in cut.keb long.keb empty.keb absent.keb src/first.dat src; do
        contains "$stderr" "$path: error: "
    done
    contains "$output" "out/assets.keb: ok"
    run -2 ke-assets verify
}

@test "a cooked file that is changed, cut or gone is named" {
    two_files
    put src/third.txt third
    put src/fourth.txt fourth
    cook
    flip "$(product first.dat)" 500
    chmod u+w "$(product second.dat)"
    truncate -s 10 "$(product second.dat)"
    rm -f "$(product third.txt)"
    run -1 --separate-stderr ke-assets verify out --json
    same "$(jq -c '[.errors[].asset] | sort' <<<"$output")" '["first.dat","second.dat","third.txt"]'
}

@test "a manifest is held against the catalog" {
    two_files
    cook
    mv out/manifest.json good.json
    for edit in '.assets[0].size += 1' '.assets[0].type = "font"' 'del(.assets[0])' \
        '.assets[0].subId = 1' '.assets[0].id = "0000000000000001"' \
        '.assets[0].path = "../src/first.dat"' \
        '.assets[0].dependencies = [{"name": "second.dat", "load": "none"}]'; do
        jq "$edit" good.json >out/manifest.json
        run -1 --separate-stderr ke-assets verify out
        contains "$stderr" "out/manifest.json"
        contains "$stderr" "first.dat"
    done
    rm out/manifest.json
    run -1 ke-assets verify out
    jq . good.json >out/manifest.json
    ke-assets verify out
}

@test "a stray file and an outdated bundle are warnings" {
    two_files
    bundle
    noise src/first.dat 100 3
    cook
    put out/files/00/stray.bin stray
    run -0 --separate-stderr ke-assets verify out
    contains "$stderr" "out/files: warning: holds 1 file that the manifest does not list"
    contains "$stderr" "out/assets.keb: warning: older than the manifest"
}

@test "a dependency that no bundle holds fails" {
    forge-bundle forged.keb 'a|raw|one|b' 'b|raw|two|gone'
    run -1 --separate-stderr ke-assets verify forged.keb --json
    same "$(jq -c '[.errors[].asset]' <<<"$output")" '["b"]'
    contains "$stderr" "depends on the asset "
}

@test "a patch is checked as mounted, and refused over another build" {
    two_files
    bundle
    cp -r out old
    noise src/second.dat 70000 3
    bundle --patch-from old

    run -0 ke-assets verify out/assets.patch.keb old/assets.keb
    contains "$output" "out/assets.patch.keb over old/assets.keb: ok (2 assets"
    run -1 ke-assets verify out/assets.keb out/assets.patch.keb
    contains "$output" "another build"
    run -0 ke-assets verify out/assets.patch.keb
    contains "$output" "warning: only the patch's own bytes are checked"
    run -0 --separate-stderr ke-assets verify out
    same "$stderr" ""

    flip old/assets.keb "$(offset_of src/first.dat old/assets.keb)"
    run -1 ke-assets verify old/assets.keb out/assets.patch.keb
    contains "$output" "old/assets.keb: error: first.dat: "
}

@test "--reproducible names what differs, is gone or is new" {
    two_files
    put src/same.txt same
    bundle
    noise src/first.dat 70000 3
    mv src/second.dat src/third.dat
    run -1 --separate-stderr ke-assets verify out --reproducible src --json
    same "$(jq -c '[.errors[].asset]' <<<"$output")" '["first.dat","second.dat","third.dat"]'
}

@test "--reproducible with no PATH compares two fresh cooks" {
    two_files
    run -0 ke-assets verify --reproducible src
    contains "$output" "ok (2 assets"
    run -2 ke-assets verify --reproducible src --profile nonesuch
}
