#!/usr/bin/env bats
# The live link, between the real binary and the real asset manager.
# shellcheck disable=SC2016,SC2154  # "$asset" is JSON; watch.bash sets $watch and $game

load common
load watch

put_shader() {
    put "src/$1" "#version 450
$2
layout(location = 0) out vec4 colour;
void main() { colour = vec4($3); }
"
}

put_base() {
    put src/base.keprefab '{"name": "Base", "root": {"id": "a", "components": {"Hp": '"$1"'}}}'
}

tcp() {
    jq -r "select(.event == \"listening\") | .$1" watch.log
}

# slow_sources COUNT: slow1.job and so on, each of which cooks until the file "go" exists.
slow_sources() {
    put gate "until [ -e '$PWD/go' ]; do sleep 0.01; done; "'cat "$1" >"$2"'
    put src/ke-assets.json '{"rules": [{"match": "*.job", "set": {"type": "command", "command.run":
        ["sh", "'"$PWD"'/gate", "{input}", "{output}"]}},
        {"match": "boot.json", "set": {"critical": true}}]}'
    for ((i = 1; i <= $1; i++)); do
        put "src/slow$i.job" "$(printf '%09999d' "$i")"
    done
}

@test "a texture, a shader's include and a prefab's base reload exactly what they reach" {
    paint src/wood.png 1
    paint src/stone.png 2
    put src/tint.glsl 'const float tint = 0.25;'
    put_shader lit.frag '#include "tint.glsl"' tint
    put_shader flat.frag '' 1.0
    put_base 1
    put src/boss.keprefab '{"name": "Boss", "base": "Base", "root": {"id": "b"}}'
    put src/rock.keprefab '{"name": "Rock", "root": {"id": "r"}}'
    start_watch
    start_game out wood.png stone.png lit.frag flat.frag base.keprefab boss.keprefab rock.keprefab
    eventually saw 7 ^ready

    paint src/wood.png 200
    eventually saw 1 ^reloaded
    put src/tint.glsl 'const float tint = 0.75;'
    eventually saw 2 ^reloaded
    put_base 2
    eventually saw 4 ^reloaded
    touch src/stone.png
    put src/tint.glsl 'const float tint = 0.75;'
    settle
    rm src/rock.keprefab
    eventually saw 1 '^removed rock.keprefab'
    same "$(seen reloaded)" 'base.keprefab boss.keprefab lit.frag wood.png'
    same "$(seen failed)$(seen broken)" ''
    for name in wood.png lit.frag boss.keprefab; do
        game_has $name
    done
    finish "$game"
}

@test "the game hears of an error with its line, keeps its asset, and gets the mended one" {
    put src/a.json '{"a": 1}'
    put src/new.json '{'
    start_watch
    start_game out a.json new.json
    eventually saw 1 '^failed new.json .*src/new.json:1: '
    put src/a.json $'{\n"a" 2}'
    eventually saw 1 '^broken a.json line 2: src/a.json:2: '
    settle
    same "$(seen reloaded)$(seen removed)" ''
    put src/a.json '{"a": 3}'
    put src/new.json '{}'
    eventually saw 1 '^ready new.json'
    eventually saw 1 '^reloaded a.json'
    same "$(seen broken)" 'a.json new.json'
}

@test "either side may start first, or restart" {
    put src/a.txt 1
    put src/b.txt 1
    put src/c.txt 1
    start_game out a.txt b.txt c.txt
    eventually saw 3 ^failed
    start_watch
    eventually saw 3 ^ready
    kill -KILL "$watch"
    put src/a.txt 2
    rm src/b.txt
    start_watch
    eventually saw 1 ^removed
    eventually game_has a.txt
    same "$(seen reloaded), $(seen removed)" 'a.txt, b.txt'
    kill -KILL "$game"
    put src/c.txt 2
    settle
    start_game out c.txt
    eventually game_has c.txt
}

@test "the link wins over the game's own mount, with dependencies and locales" {
    put src/ke-assets.json '{"locales": ["en", "pt", "pt-BR"]}'
    put src/title.txt plain
    put src/title.pt.txt um
    put src/level.json '{}'
    ke-assets bundle src -o shipped
    put src/title.pt.txt dois
    start_watch
    start_game --mount shipped/assets.keb --locale pt_br out title.txt level.json
    eventually saw 1 "^ready .* $(asset title.pt.txt '.hash[9:]')"
    put src/title.pt-BR.txt tres
    put src/map.txt map
    put src/level.json '{"map": {"$asset": "map.txt"}}'
    eventually saw 2 ^reloaded
    settle
    saw 1 '^ready map.txt'
    same "$(grep -c ^reloaded game.log)" 2
    saw 1 "^reloaded .* $(asset title.pt-br.txt '.hash[9:]')"
}

@test "what is deleted is gone from the game's mount of the cooked folder too, watched or not" {
    put src/ke-assets.json '{"locales": ["en", "pt"]}'
    for name in gone early early.pt late late.pt; do
        put "src/$name.txt" "$name"
    done
    cook
    start_game --mount out --locale pt out gone.txt early.txt late.txt
    eventually saw 3 ^ready
    rm src/gone.txt src/early.pt.txt
    start_watch
    eventually saw 1 '^removed gone.txt'
    eventually saw 1 "^reloaded .* $(asset early.txt '.hash[9:]')"
    rm src/late.pt.txt
    eventually saw 1 "^reloaded .* $(asset late.txt '.hash[9:]')"
    same "$(seen failed)" ''
}

@test "a list has each asset of the watch and of the other mounts once" {
    put src/maps/kept.txt kept
    ke-assets bundle src -o shipped
    start_watch
    put src/maps/new.txt new
    settle
    start_game --mount shipped/assets.keb --list maps/ out
    same "$(seen listed)" 'maps/kept.txt maps/new.txt'
}

@test "saving an Aseprite file reloads it, and the atlas that packs another" {
    save() {
        PYTHONPATH="$REPO/tests/tools" "$PYTHON" -B -c "from aseprite import *
for name in 'own', 'packed': hero(f'src/{name}.aseprite', $1)"
    }
    save RED
    put src/a.keatlas '{"sprites": "packed.aseprite"}'
    start_watch
    start_game out own.aseprite a.keatlas
    eventually saw 4 ^ready
    save BLUE
    settle
    eventually saw 1 "^reloaded own.aseprite#page/0 $(asset own.aseprite#page/0 '.hash[9:]')"
    eventually saw 1 "^reloaded a.keatlas#page/0 $(asset own.aseprite#page/0 '.hash[9:]')"
}

@test "critical assets come first, and the game is told while the rest cooks" {
    slow_sources 2
    put src/boot.json '{"logo": {"$asset": "logo.txt"}}'
    put src/logo.txt logo
    launch_watch -j1 --allow-commands
    eventually said 1 criticalReady
    start_game out boot.json slow1.job
    eventually saw 1 '^ready boot.json'
    same "$(seen ready), $(seen failed), $(grep -c ^critical game.log)" 'boot.json logo.txt, , 1'
    [[ ! -e out/manifest.json ]]
    touch go
    eventually saw 1 '^ready slow1.job'
}

@test "an asset that the game waits for moves to the front, with what it needs" {
    slow_sources 6
    put src/level.json '{"map": {"$asset": "map.txt"}}'
    put src/map.txt map
    launch_watch -j1 --allow-commands
    eventually said 1 criticalReady
    start_game out level.json
    touch go
    eventually saw 1 '^ready level.json'
    eventually said 1 '"published"'
    order=$(jq -r 'select(.event == "cooked") | .name' watch.log | sed 's/[0-9]//' | uniq | paste -sd' ')
    contains "$order" 'level.json map.txt slow.job'
}

@test "a blocking load waits for its asset to be cooked" {
    slow_sources 1
    launch_watch --allow-commands
    eventually said 1 criticalReady
    (sleep 0.2 && touch go) 3>&- &
    start_game --wait out slow1.job missing.txt
    eventually saw 1 '^failed missing.txt'
    same "$(seen ready)" slow1.job
}

@test "a stopped game holds nobody up, and catches up" {
    mkdir src/many
    (cd src/many && seq -f '%0200g.txt' 1500 | xargs touch)
    put src/a.txt 1
    start_watch
    start_game out a.txt
    eventually saw 1 ^ready
    kill -STOP "$game"
    mv src/many src/moved
    for version in 2 3 4; do
        put src/a.txt $version
        eventually holds a.txt $version
    done
    kill -CONT "$game"
    eventually game_has a.txt
    same "$(seen reloaded)" a.txt
}

@test "the socket is its owner's alone, in a folder of any depth, and goes with the watch" {
    not_on_wine files
    put src/a.txt 1
    OUT=$(printf '%060d/%060d' 1 2)
    umask 0
    start_watch
    same "$(stat -c '%a %F' "$OUT/.ke-link")" '600 socket'
    start_game "$OUT" a.txt
    eventually saw 1 ^ready
    finish "$watch"
    [[ ! -e $OUT/.ke-link ]]
}

@test "TCP is on the loopback, carries the bytes, and needs the token" {
    head -c 700000 /dev/urandom >src/big.bin
    put src/empty.bin ''
    start_watch --listen 0
    address=$(tcp address)
    token=$(tcp token)
    contains "$address" tcp://127.0.0.1:
    same "$(stat -c %a out/.ke-link-token)" "$PRIVATE"
    start_game --token "${token%?}" "$address" big.bin
    eventually saw 1 '^broken .*another token'
    same "$(seen ready)" ''
    finish "$game"

    start_game --token "$token" "$address" big.bin empty.bin
    eventually game_has big.bin
    eventually game_has empty.bin
    finish "$watch"
    echo more >>src/big.bin
    start_watch --listen "${address#tcp://}"
    same "$(tcp token)" "$token"
    eventually game_has big.bin
    finish "$game"
}

@test "the watch serves cooked bytes and nothing else, whatever it is sent" {
    put src/a.txt 'cooked bytes'
    KE_ASSETS_TOKEN=sesame start_watch --listen 0
    same "$(tcp token)" null
    "$PYTHON" "$REPO/tests/tools/link_requests.py" "$(tcp address)" sesame "$(asset a.txt .path)"
    finish "$watch"
}

@test "a release build leaves the link out" {
    cat >game.c <<'END'
#include <ke/link.h>
int main(void)
{
    ke_assets_desc desc = { .struct_size = sizeof desc, .link = ke_link_to("out", NULL) };
    return (int)ke_assets_destroy(ke_assets_create(&desc, NULL));
}
END
    for variant in KE_NO_LINK LINKED; do
        # shellcheck disable=SC2086
        cc ${KE_SANITIZE:+-fsanitize=$KE_SANITIZE} -D$variant -I"$REPO/lib/include" game.c \
            "$KE_BUILD/libke-runtime.a" -lzstd -lxxhash -lpthread -lm -o $variant
        ./$variant
    done
    nm LINKED | grep -q kei_socket_connect
    same "$(nm KE_NO_LINK | grep -c 'kei_socket\|ke_link_attach\|getaddrinfo')" 0
}
