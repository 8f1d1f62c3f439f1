#!/usr/bin/env bats
# What release 2 wrote still opens whole. tests/fixtures/release-2/README.md has the rules.

load common
load bundling

old=$REPO/tests/fixtures/release-2
KEYS=(--public-key "$old/keys/test.pub" --decrypt "$old/keys/test.secret")

setup_file() {
    ke-assets extract "$old/bundles" -o "$BATS_FILE_TMPDIR/files" --decode
}

# decoded NAME FILTER: a jq filter applied to a product, as `extract --decode` gave it.
decoded() {
    jq -c "$2" "$BATS_FILE_TMPDIR/files/$1.json"
}

# stored NAME: the path of a product in the cooked folder.
stored() {
    echo "$old/cooked/$(jq -r --arg name "$1" '.assets[] | select(.name == $name).path' "$old/cooked/manifest.json")"
}

# looks_like IMAGE SOURCE ERROR: their samples differ by at most so much, on average.
looks_like() {
    "$PYTHON" -c 'import sys, numpy
from PIL import Image
a, b = (numpy.asarray(Image.open(path).convert("RGBA"), float) for path in sys.argv[1:3])
assert a.shape == b.shape and abs(a - b).mean() <= float(sys.argv[3]), abs(a - b).mean()' "$@"
}

@test "every bundle, patch and seal verifies without a word" {
    {
        ke-assets verify --json "$old"/bundles/*.keb
        ke-assets verify --json "$old/cooked"
        ke-assets verify --json "$old/stripped/assets.keb"
        ke-assets verify --json "$old"/{bundles,patches}/*.keb
        ke-assets verify --json "$old"/{bundles,patches}/assets*.keb --release "$old/folded"
        ke-assets verify --json "$old"/sealed/{assets,assets.patch,ice-signed}.keb "${KEYS[@]}"
        ke-assets verify --json "$old/bundles/assets.keb" "$old/sealed/ice-encrypted.keb" "${KEYS[@]:2}"
    } >results.json
    same "$(jq -sc 'map([.ok, .messages]) | [length, unique]' results.json)" '[7,[[true,[]]]]'
    same "$(by_spec "$old"/{bundles,patches}/assets*.keb | head -n 2 | xargs)" 'filters 0 7 8 9 codecs 0 1 3'
}

@test "the bundles give each product's bytes, sealed or not" {
    ke-assets extract "$old/cooked" -o loose
    ke-assets extract "$old/bundles" -o shipped
    ke-assets extract "$old/sealed/assets.keb" -o sealed "${KEYS[@]}"
    ke-assets extract "$old/sealed/ice-encrypted.keb" -o sealed "${KEYS[@]:2}"
    diff -r loose shipped
    diff -r loose sealed
    same "$(read_bundle names "$old/bundles/assets.keb" | wc -w)" 52
    same "$(read_bundle cat "$old/stripped/assets.keb" notes.txt)" 'Hello from release 2.'
    ke-assets fold "$old/bundles/ice.keb" -o signed.keb --sign "$old/keys/test.key"
    ke-assets verify "$old/sealed/assets.keb" signed.keb "${KEYS[@]}"
}

@test "the patches and the folded bundle give the later build, and the DLC loads beside it" {
    ke-assets extract "$old/folded/assets.keb" -o folded --decode
    ke-assets extract "$old/patches/assets.patch.keb" --base "$old/bundles/assets.keb" -o patched --decode
    ke-assets extract "$old/sealed/assets.patch.keb" --base "$old/sealed/assets.keb" -o sealed --decode "${KEYS[@]}"
    diff -r folded patched
    diff -r folded sealed
    [[ $(<patched/news.txt) == Patched. && ! -e patched/notes.txt ]]
    looks_like 'patched/ui.keatlas#sprite/sprites/tiles.png' "$old/source/levels/tiles.png" 0
    looks_like 'patched/ui.keatlas#sprite/sprites/noise3.png' "$old/source/sprites/noise3.png" 0
    load_assets "$old"/{bundles/assets,patches/assets.patch,bundles/ice}.keb -- ice/map.json
}

@test "textures and the sky's light are what their sources say" {
    cd "$BATS_FILE_TMPDIR/files/textures"
    for name in photo smoke wood; do
        looks_like $name.png "$old/source/textures/$name.png" 3
    done
    looks_like slices.png "$old/source/textures/slices.png" 0
    same "$(load_textures 15 0 "$old/bundles/assets.keb" | grep -cE '^textures/(photo|smoke).png bc7')" 2
    # A sky of (1, 0.5, 0.25) all round gives only the first term: that times 2 pi sqrt(pi).
    same "$(decoded 'textures/sky.hdr#irradiance' '[.coefficients[0, 2][] | . * 10 | round | fabs]')" '[111,56,28,0,0,0]'
}

@test "levels, sprites, fonts and strings have their sources' values" {
    same "$(tilemap_quads "$(stored levels/room.tmx)" - Floor | wc -l)" 4
    same "$(decoded levels/room.tmx '.levels[] | [.background, .bounds, .properties]')" \
        '["#10203080",[0,0,24,16],{"dark":true,"title":"Café &\nbar"}]'
    same "$(decoded levels/keep.ldtk '[.levels[].name, .layers[0].integers]')" '["Hall","Tower",[[1,0,3]]]'
    same "$(decoded sprites/hero.aseprite '.clips[] | select(.repeats == 3) | [.direction, .durations]')" \
        '["pingpong",[100,110]]'
    same "$(decoded sprites/hero.aseprite '.sprites[0].slices[0] | [.name, .x, .width, .pivot]')" '["Feet",1,2,[1,2]]'
    same "$(decoded fonts/converted.fnt '.glyphs[] | select(.codepoint == 65) | [.advance, .kerning]')" '[6,{"86":-2}]'
    same "$(decoded fonts/blocks.ttf '[.kind, (.glyphs[] | select(.codepoint == 65) | .advance, .kerning)]')" \
        '["msdf",4.8,{"86":-0.8}]'
    same "$(translate "$old/bundles/assets.keb" text/menu.csv de <<<$'1\tstart')" 'Los 0'
    same "$(translate "$old/bundles/assets.keb" text/game.po de <<<$'1\tkey 1')" 'Wort 0'
}

@test "clips play as their sources do, and collision has its shapes" {
    "$PYTHON" "$REPO/tests/tools/clip_kit.py" "
old = '$old'
tail, plain = (Source(f'{old}/source/models/{name}.glb') for name in ('tail', 'plain'))
assert skin_error(tail, 'sway', f'{old}/cooked', 'models/tail.glb', 'out', 0.25, count=20) <= 0.11
assert skin_error(plain, 'sway', f'{old}/bundles/assets.keb', 'models/plain.glb', count=20) <= 0.11"
    contains "$(model_states "$old/cooked" models/plain.glb#animation/fade 0.5)" 0.625
    same "$(model_shapes "$(stored models/rock.glb#collision/ubx_rock)" | jq -r .kind)" box
    same "$(model_shapes "$(stored models/crate.obj#collision/crate)" | jq -c '[.kind, (.positions | length / 3)]')" '["hull",4]'
}

@test "the source tree needs no import, keeps its identities, and patches the sealed bundle" {
    cp -r "$old/source/." src
    cp -r "$old/cooked" out
    ke-assets import src --check
    put src/notes.txt today
    bundle --warnings-as-errors --patch-from "$old/sealed/assets.keb" \
        --sign "$old/keys/test.key" --encrypt "$old/keys/test.secret"
    local identities='.assets[] | [.name, .id, .uuid, .subId, .type, .locale, [.dependencies[] | .name, .load]]'
    diff <(jq -c "$identities" out/manifest.json) <(jq -c "$identities" "$old/cooked/manifest.json")
    local keys='[paths | map(select(type == "string")) | join(".")] | unique[]'
    same "$(comm -13 <(jq -r "$keys" out/manifest.json | sort) <(jq -r "$keys" "$old/cooked/manifest.json" | sort))" ''
    ke-assets verify "$old"/sealed/{assets,ice-signed}.keb out/assets.patch.keb "${KEYS[@]}"
}
