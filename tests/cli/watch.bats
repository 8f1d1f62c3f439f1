#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154  # for the inner shell; watch.bash sets $watch and $game

load common
load watch

# The names cooked since the first manifest, but for the mark that `settle` leaves.
recooked() {
    sed '1,/"published"/d' watch.log |
        jq -r 'select(.event == "cooked" and .name != "mark") | .name' | sort | paste -sd' '
}

@test "a save is one line, ahead of a manifest that agrees with it" {
    put src/a.json 1
    put src/b.json 2
    start_watch
    same "$(events cooked)" 'a.json b.json'
    put src/a.json 3
    eventually said 2 '"published"'
    same "$(tail -n 2 watch.log | jq -r '.path // "\(.cooked) \(.cached) \(.unchanged)"' | paste -sd,)" \
        "$(asset a.json .path),1 0 1"
    put src/a.json 1
    settle
    same "$(recooked)" 'a.json a.json'
    expect_clean
}

@test "a temporary file, a deletion and a rename are one reload" {
    put src/a.txt 1
    start_watch --debounce 2000
    start_game out a.txt
    eventually saw 1 ^ready
    put src/a_new.txt 2
    sleep 0.05
    rm src/a.txt
    sleep 0.05
    mv src/a_new.txt src/a.txt
    eventually said 2 '"published"'
    eventually game_has a.txt
    same "$(recooked), $(events removed), $(seen reloaded), $(seen removed)" 'a.txt, , a.txt, '
}

written_slowly() {
    not_on_wine writers
    linux_only "POSIX cannot tell that a file is open"
    put src/a.txt old
    put src/base.keprefab '{"name": "Base", "root": {"id": "a"}}'
    put src/boss.keprefab '{"name": "Boss", "base": "Base", "root": {"id": "b"}}'
    start_watch "$@"
    mkdir src/new
    exec 5>src/a.txt 6>src/new/b.txt 7>src/base.keprefab
    printf ha >&5
    printf ha >&6
    printf '{"name": "Base", ' >&7
    sleep 0.4
    settle
    holds a.txt old
    same "$(names), $(recooked), $(cat errors.log)" 'a.txt base.keprefab boss.keprefab mark, , '
    printf lves >&5
    printf lves >&6
    printf '"root": {"id": "a", "components": {"Hp": 1}}}' >&7
    exec 5>&- 6>&- 7>&-
    eventually holds new/b.txt halves
    settle
    same "$(recooked)" 'a.txt base.keprefab boss.keprefab new/b.txt'
    expect_clean
}

@test "files that are still open are left alone, even by a run that another starts" {
    written_slowly
}

@test "so is one that was opened before the watch started" {
    not_on_wine writers
    linux_only "POSIX cannot tell that a file is open"
    exec 5>src/a.txt
    printf ha >&5
    start_watch 5>&-
    same "$(names)" ''
    printf lves >&5
    exec 5>&-
    eventually holds a.txt halves
}

@test "open files are left alone when polling too" {
    written_slowly --poll
}

@test "what is broken or missing at the start is cooked once mended, and reported once" {
    put src/a.json $'{\n  oops'
    put src/b.frag $'#version 450\n#include "late.glsl"\nvoid main() {}\n'
    start_watch
    settle
    same "$(grep -c '^src/a.json:2:.*error' errors.log) $(grep -c '^src/b.frag:2.*error' errors.log)" '1 1'
    put src/a.json '{}'
    put src/late.glsl '// here'
    settle
    expect_clean
    put src/a.json $'{\n  oops'
    settle
    same "$(grep -c '^src/a.json:2:.*error' errors.log) $(asset a.json .stale)" '2 true'
    holds a.json '{}'
}

@test "a broken config is reported, at the start or later, and the watch goes on" {
    put src/a.txt 1
    put src/b.txt 1
    put src/ke-assets.json $'{\n"ignore": [b.txt]}'
    launch_watch
    eventually grep -q 'waiting for it' errors.log
    put src/ke-assets.json '{"ignore": ["b.txt"]}'
    eventually said 1 '"published"'
    put src/ke-assets.json $'{\n\n"ignor": []}'
    put src/a.txt 2
    settle
    same "$(names) $(grep -c '^src/ke-assets.json:3:.*error' errors.log)" 'a.txt mark 1'
    holds a.txt 2
    put src/ke-assets.json '{}'
    eventually holds b.txt 1
}

@test "sidecars, pools, archives and links are followed" {
    put engine/e.txt 1
    put src/real/target.txt 1
    ln -s real/target.txt src/link.txt
    put packed/z.txt 1
    tar cf pack.tar -C packed z.txt
    put src/a.json '[ 1 ]'
    start_watch
    put src/ke-assets.json '{"pools": {"engine": "../engine", "pack": "..\\pack.tar"}}'
    eventually holds pack:z.txt 1
    put engine/e.txt 2
    eventually holds engine:e.txt 2
    put packed/z.txt 2
    tar cf pack.tar -C packed z.txt
    eventually holds pack:z.txt 2
    put src/a.json.kemeta '{"set": {"type": "raw"}}'
    eventually holds a.json '[ 1 ]'
    ln src/a.json src/hard.txt
    eventually holds hard.txt '[ 1 ]'
    not_on_wine links
    put src/real/target.txt 2
    eventually holds link.txt 2
}

@test "folders move in, within and out" {
    put outside/deep/er/a.txt 1
    start_watch
    mv outside src/in
    eventually holds in/deep/er/a.txt 1
    mv src/in/deep src/up
    eventually holds up/er/a.txt 1
    put src/v1.bak/b.txt 1
    eventually holds v1.bak/b.txt 1
    put src/up/er/a.txt 2
    eventually holds up/er/a.txt 2
    mv src/up gone
    eventually said 2 '"removed"'
    settle
    expect_clean
}

@test "the source folder or the cooked folder may be deleted and come back" {
    put src/a.txt 1
    start_watch
    mv src aside
    eventually grep -q error errors.log
    holds a.txt 1
    put src/a.txt 2
    eventually holds a.txt 2
    settle
    rm -r out
    put src/a.txt 3
    eventually holds a.txt 3
    start_game out a.txt
    eventually game_has a.txt
}

@test "a switch of 10,000 files that overflows the event queue ends as a clean cook" {
    not_on_wine calls
    (($(cat /proc/sys/fs/inotify/max_queued_events) < 20000)) || skip "the queue is too long"
    put src/old/a.txt 1
    put src/b.txt 1
    mkdir src/many
    start_watch
    kill -STOP "$watch"
    (cd src/many && seq -f %g.txt 10000 | xargs touch)
    rm -r src/old
    put src/late/c.txt 1
    put src/ke-assets.json '{"ignore": ["b.txt"]}'
    kill -CONT "$watch"
    eventually said 2 '"removed"'
    put src/late/c.txt 2
    eventually holds late/c.txt 2
    settle
    expect_clean
}

storm() {
    start_watch "${@:2}"
    local names=({a,b,a/c}/{1,2}.{txt,json,png} boss.keprefab)
    start_game out "${names[@]}"
    "$PYTHON" "$REPO/tests/tools/storm.py" src "$1" "${STORM_STEPS:-200}"
    sleep 0.3
    settle
    expect_clean
    for name in "${names[@]}"; do
        [[ ! -e src/$name ]] || eventually game_has "$name"
    done
    finish "$game"
    finish "$watch"
}

@test "a seeded storm ends as a clean cook, in the game too" {
    storm "${STORM_SEED:-1}" --debounce 4
}

@test "so does one that is polled" {
    storm "${STORM_SEED:-2}" --poll --debounce 4
}

@test "polling takes over where inotify runs out" {
    linux_only "only Linux has inotify"
    unshare -Ur sh -c 'echo 2 >/proc/sys/user/max_inotify_watches' || skip "no user namespaces"
    put src/a.txt 1
    unshare -Ur sh -c 'echo 2 >/proc/sys/user/max_inotify_watches
        exec ke-assets watch src -o out --json' >watch.log 2>errors.log 3>&- &
    started+=($!)
    eventually said 1 '"published"'
    put src/b/c/d.txt 1
    eventually holds b/c/d.txt 1
    put src/b/c/d.txt 2
    eventually holds b/c/d.txt 2
    contains "$(cat errors.log)" 'max_user_watches); polling instead'
}

@test "its own output in the tree, litter and ignored files do not keep it awake" {
    put src/ke-assets.json '{"ignore": ["wip/", "*.log"]}'
    put src/wip/a.txt 1
    put src/a.json 1
    [[ -n $KE_WINE ]] || ln -s src/events.txt watch.log # Wine has no name for a stream of the host
    OUT=src/build/out start_watch --cache src/cache --emit src/assets.h --mirror src/mirror \
        --trace src/trace.txt --debounce 10
    put src/a.json 2
    eventually grep -q 2 src/mirror/a.json
    sleep 0.5
    before=$(cat watch.log)
    touch src/wip/a.txt src/run.log src/.a.json.swp src/a.json~
    sleep 0.3
    same "$(cat watch.log)" "$before"
}

# a.job cooks for as long as it says "hang", after it has written its process id to "job".
put_hanging_job() {
    put hang 'grep -q hang "$1" && echo $$ >"${0%/*}/job" && exec sleep 100; cat "$1" >"$2"'
    put src/ke-assets.json '{"rules": [{"match": "*.job", "set": {"type": "command", "command.run":
        ["sh", "'"$PWD"'/hang", "{input}", "{output}"]}}]}'
    put src/a.job "$1"
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

@test "a newer save cancels the job that it outdates" {
    put_hanging_job 1
    start_watch --allow-commands
    put src/a.job hang
    eventually test -s job
    put src/a.job 2
    eventually holds a.job 2
    eventually has_ended "$(cat job)"
}

@test "a save is not kept waiting by a long run" {
    put_hanging_job hang
    put src/b.txt 1
    launch_watch --allow-commands -j1
    eventually test -s job
    put src/b.txt 2
    eventually said 1 '"cooked","name":"b.txt"'
    same "$(cat "out/$(jq -r 'select(.name == "b.txt") | .path' watch.log)")" 2
}

@test "Ctrl-C leaves a consistent folder and no worker, and the next writer goes ahead" {
    put_hanging_job 1
    start_watch --allow-commands
    put src/a.job hang
    eventually test -s job
    mkdir other
    ke-assets cook other -o elsewhere
    ke-assets cook src -o out 2>second.log 3>&- &
    eventually grep -q "waiting for $(process_named "$watch")" second.log
    kill $!
    wait $! || true
    kill -INT "$watch"
    wait "$watch"
    eventually has_ended "$(cat job)"
    holds a.job 1
    ke-assets verify out
    put src/a.job 2
    cook --allow-commands
}

@test "--exec follows each successful cook, and gets the names as data" {
    not_on_wine scripts
    put src/a.json 1
    start_watch --exec '{ echo "run $KE_ASSETS_OUTPUT"; sort; } >part; cat part >>ran'
    eventually test -s ran
    put src/a.json '{'
    eventually said 1 '"failed":1'
    put 'src/$(touch x);`touch x`.txt' 1
    eventually holds '$(touch x);`touch x`.txt' 1
    put src/a.json 2
    eventually grep -q touch ran
    same "$(paste -sd, ran)" 'run out,a.json,run out,$(touch x);`touch x`.txt,a.json'
    [[ ! -e x && ! -e src/x ]]
}

@test "--exec can wait for a glob or for the generated code, and does not hold the watch" {
    not_on_wine scripts
    put src/a.txt 1
    put src/b.lua 1
    cook --emit assets.h
    start_watch --emit assets.h --exec-on '*.lua' --exec-on-code --exec 'echo "[$(cat)]" >>ran'
    put src/a.txt 2
    eventually said 2 '"published"'
    put src/b.lua 2
    eventually test -s ran
    put src/c.txt 1
    eventually grep -qF '[]' ran
    same "$(paste -sd, ran)" '[b.lua],[]'
    finish "$watch"

    start_watch --exec 'echo $$ >job; exec sleep 100'
    eventually test -s job
    settle
    finish "$watch"
    has_ended "$(cat job)"
}

@test "it ends where its output cannot be written" {
    run -1 timeout 30 sh -c 'ke-assets watch src -o out >/dev/full'
}

@test "wrong usage ends it at once" {
    for words in '--debounce soon' '--exec-on x' '--listen 99999' '--profile none' '--set a=b'; do
        # shellcheck disable=SC2086
        run -2 ke-assets watch src -o out $words
    done
}
