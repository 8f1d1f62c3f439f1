#!/usr/bin/env bats
# --strip-names, within products.
# shellcheck disable=SC2016,SC2154

load common

setup() {
    enter_scratch
    mkdir src/sprites
    base64 -d >src/sprites/spoiler.png <<<'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='
    put src/ui.keatlas '{"sprites": ["sprites"]}'
    put src/spoiler.txt a
    put src/a.mtl $'newmtl spoiler\nKd 1 0 0\n'
    put src/a.obj $'mtllib a.mtl\no Crate\nusemtl spoiler\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n'
    put src/a.json '[{"$asset": "spoiler.txt"}, "{\"$asset\":\"text", {"$asset": "spoiler.txt", "load": "none"}]'
    put src/spoiler.keprefab '{"root": {"components": {"a": {"$asset": "spoiler.txt"}}}}'
    put src/a.kescene '{"entities": [{"id": "a", "prefab": "spoiler.keprefab"}]}'
}

# shipped NAME: the extracted file of an asset, in x/.
shipped() {
    echo x/"$(asset "$1" .id)".*
}

@test "no product keeps a name beside an id, and each still decodes" {
    ke-assets bundle src -o out
    ke-assets extract out/assets.keb -o named
    same "$(grep -rl spoiler named | wc -l)" 6
    ke-assets bundle src -o out --strip-names
    ke-assets extract out/assets.keb -o raw
    run -1 grep -rl spoiler raw
    ke-assets extract out/assets.keb -o x --decode
    local id
    id=$(asset spoiler.txt .id)
    same "$(jq -c '[.[0]["$asset"], .[0].id, .[1], .[2].id]' "$(shipped a.json)")" \
        "[\"\",\"$id\",\"{\\\"\$asset\\\":\\\"text\",\"$id\"]"
    contains "$(cat "$(shipped a.kescene)")" "$(asset spoiler.keprefab .id)"
    same "$(jq -c '.sprites[0] | [.name, .width]' "$(shipped ui.keatlas)")" '["",1]'
    grep -q Crate "$(shipped a.obj)"
}

@test "verify, stats and patches take a stripped bundle for what it is" {
    ke-assets bundle src -o old --strip-names
    put src/b.txt b
    put src/a.json '{"$asset": "b.txt"}'
    ke-assets bundle src -o out --strip-names --patch-from old
    for command in 'verify old out' 'verify out/assets.keb --reproducible src' 'stats out' \
        'verify old/assets.keb out/assets.patch.keb --reproducible src' 'stats out/assets.keb'; do
        # shellcheck disable=SC2086
        run -0 --separate-stderr ke-assets $command
        same "$stderr" ''
    done
    put src/a.json '{"$asset": "b.txt", "load": "none"}'
    cook
    run -0 ke-assets verify out
    contains "$output" 'differs in 1 of its assets'
}

@test "a map keeps its name, which the paths in it start from" {
    put src/maps/sheet.json '{"frames": {"a": {"frame": {}}}, "meta": {"app": "https://www.aseprite.org/", "image": "../sprites/spoiler.png"}}'
    put src/a.json '{"$asset": "maps/sheet.json"}'
    ke-assets bundle src -o out --strip-names
    ke-assets extract out/assets.keb -o x
    same "$(jq -r '.["$asset"]' "$(shipped a.json)")" maps/sheet.json
}

@test "every cooker's products stay sound, and an atlas keeps its clips and its slices' names" {
    rm -r src
    "$PYTHON" "$REPO/tests/tools/workshop.py" src 0
    ke-assets bundle src -o out --strip-names
    ke-assets verify out/assets.keb
    ke-assets extract out/assets.keb -o raw
    run -1 grep -rlE '(sprites|levels|textures|models|fonts)/' raw
    ke-assets extract out/assets.keb -o x --decode
    same "$(jq -c '[(.clips | map([.name, .durations]) | sort), (.sprites | map([.slices[].name]) | sort)]' \
        x/"$(asset sprites/hero.aseprite .id)".json)" \
        '[[["",[100,110]],["",[100,110,120]],["",[120]]],[["Feet"],["Feet"],["Feet","hit"]]]'
}
