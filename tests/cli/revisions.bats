#!/usr/bin/env bats
# An edit costs only itself, in `cook` and in `watch`, and others can build beside a watch.
# shellcheck disable=SC2016,SC2154 # for the inner shell; watch.bash sets $watch

load common
load watch

state_start() {
    head -c 64 out/.ke-state | xxhsum
}

many_prefabs() {
    for number in {1..60}; do
        put "src/$number.keprefab" '{"root": {"id": "a", "prefab": "./base.keprefab"}}'
    done
    put src/base.keprefab '{"root": {"id": "a", "components": {"Hp": 1}}}'
    put src/a.txt 1
}

@test "random saves equal a clean build, and most only append to the state" {
    local command
    for command in cook bundle watch; do
        run -0 "$PYTHON" "$REPO/tests/tools/random_saves.py" jobs $command --seed 1 --rounds 20
        # A watch that polls takes the whole tree anew.
        [[ $command == watch && $KE_SYSTEM != linux ]] || ((output >= 8))
    done
}

@test "an edit reaches its readers, and only appends to the state" {
    many_prefabs
    cook
    local before
    before=$(state_start)
    put src/a.txt 22
    cook
    same "$(counts)" '1 0 61 0'
    put src/base.keprefab '{"root": {"id": "a", "components": {"Hp": 2}}}'
    cook
    same "$(jq .unchanged result.json) $(state_start)" "1 $before"
    expect_clean
}

@test "an amendment that was cut short, or damaged, costs only a whole run" {
    many_prefabs
    cook
    put src/a.txt 2
    cook
    truncate -s -9 out/.ke-state
    put src/a.txt 3
    cook
    expect_clean
    put src/a.txt 4
    cook
    printf x | dd of=out/.ke-state bs=1 seek=$(($(stat -c %s out/.ke-state) - 20)) conv=notrunc
    put src/a.txt 3
    cook
    same "$(jq '.messages | length' result.json)" 0
    expect_clean
}

@test "the state is written whole again before its amendments outgrow it" {
    put src/a.job "$(printf 'product p%d\n' {1..1500})"
    test-assets cook src -o out
    local before
    before=$(state_start)
    for number in {1..20}; do
        printf '\nsay x' >>src/a.job
        test-assets cook src -o out
        [[ $(state_start) == "$before" ]] || break
    done
    ((number > 1 && number < 20 && $(stat -c %s out/.ke-state) < 1 << 20))
}

@test "a watch examines no other file for a save, or for a file or a folder that comes or goes" {
    not_on_wine calls
    linux_only "polling examines every file"
    strace -o /dev/null true || skip "strace cannot trace here"
    put src/quiet/still.txt 1
    put src/busy/a.txt 1
    ASAN_OPTIONS=detect_leaks=0 strace -f -I1 -e trace=%file -o trace \
        sh -c 'echo $$ >pid; exec ke-assets watch src -o out --json' >watch.log 3>&- &
    eventually said 1 '"published"'
    started+=("$(cat pid)")
    local seen
    seen=$(grep -c still.txt trace)
    put src/busy/a.txt 2
    eventually holds busy/a.txt 2
    put src/busy/b.txt 3
    eventually holds busy/b.txt 3
    put src/busy/new/deep/c.txt 4
    eventually holds busy/new/deep/c.txt 4
    put src/busy/new/deep/c.txt 5
    eventually holds busy/new/deep/c.txt 5
    rm -r src/busy/new
    eventually said 1 '"removed"'
    settle
    same "$(grep -c still.txt trace)" "$seen"
    expect_clean
}

@test "bundle works while a watch runs, and takes nothing from its games" {
    put src/a.json '{"n": 1}'
    put src/b.txt 1
    start_watch
    local watched
    watched=$(product a.json)
    timeout 20 ke-assets bundle src -o out --set type=raw
    ke-assets verify out/assets.keb
    [[ $(product a.json) != "$watched" && -f $watched ]]
    put src/b.txt 2
    settle
    expect_clean
    timeout 60 ke-assets watch src -o out 2>second.log 3>&- &
    eventually grep -q "waiting for $(process_named "$watch"), which is watching" second.log
    kill $!
}
