#!/usr/bin/env bats
# A cooker cannot take the build down.

load common
load jobs

@test "a cooker that crashes fails one named asset" {
    fails_alone crash ': error: the job cooker crashed: Segmentation fault'
}

@test "a cooker that exits fails one named asset" {
    fails_alone exit ': error: the job cooker crashed: it exited with status 3'
}

@test "a cooker's own error has its line" {
    fails_alone $'say x\nerror oops' ':2: error: oops'
    same "$(jq -c '.messages[0] | [.severity, .path, .line]' result.json)" '["error","src/bad.job",2]'
}

@test "a child's crash names it, and fails its parent" {
    fails_alone 'child inner crash' ': error: #inner: the job cooker crashed'
}

@test "a failure is never cached, and takes the old product out of the manifest" {
    job src/a.job 'say fine'
    cook
    job src/a.job "log $PWD/log ran" crash
    run -1 cook
    run -1 cook
    same "$(cat log)" $'ran\nran'
    same "$(names)" ''
}

@test "one job can use every core" {
    job src/a.job parallel
    cook -j2 --set limit.wall_seconds=20
}

@test "critical sources and what they need come first" {
    for n in 1 2 3; do
        job "src/$n.job" "log $PWD/log other" "say $n"
    done
    job src/boot.job "log $PWD/log boot" 'ref logo.job'
    job src/logo.job "log $PWD/log logo"
    put src/boot.job.kemeta '{"set": {"critical": true}}'
    cook -j1
    same "$(head -n 2 log)" $'boot\nlogo'
}

@test "a source that changes while it is cooked is right after the next run" {
    job src/a.job "log $PWD/log started" 'sleep 300' 'include late.inc'
    job src/late.inc 'say old'
    cook &
    wait_for test -e log
    job src/late.inc 'say new'
    wait $!
    cook
    same "$(text a.job)" plain:new
}

is_gone() {
    ! pgrep -f "$1" >/dev/null
}

@test "kill -9 leaves the old manifest and no worker, and the next run finishes the job" {
    put src/a.dat old
    cook
    cp out/manifest.json before.json
    put src/a.dat new
    job src/slow.job "log $PWD/log started" 'sleep 100000'
    mkdir tmp
    TMPDIR=$PWD/tmp test-assets cook "$PWD/src" -o out 3>&- &
    wait_for test -e log
    kill -9 $!
    wait_for is_gone "test-assets cook $PWD/src"
    rmdir tmp
    cmp out/manifest.json before.json
    same "$(text a.dat)" old
    put src/a.dat old
    rm src/slow.job
    cook
    equals_clean_build
}

@test "a second writer waits, and says for whom" {
    job src/slow.job "log $PWD/log started" 'sleep 700'
    test-assets cook src -o out 3>&- &
    local first=$!
    wait_for test -e log
    run -0 cook
    wait $first
    same "$(cat log) $(counts)" 'started 0 0 1 0'
    contains "$output" "waiting for $(process_named $first)"
}

@test "a large source that is rewritten or cut under its cooker is cooked again" {
    local filler
    filler=$(head -c 600000 /dev/zero | tr '\0' x)
    job src/a.job "log $PWD/log started" 'sleep 300' 'say old' "# $filler"
    cook &
    wait_for test -e log
    job src/a.job 'say new'
    wait $!
    same "$(text a.job)" plain:new
}

@test "a cook gets by with closed standard files and few descriptors" {
    not_on_wine calls
    job src/bad.job 'error oops'
    for n in {1..300}; do
        printf %s "$n" >"src/$n.dat"
    done
    run -1 bash -c 'ulimit -n 40 && exec test-assets cook src -o out -j2 --explain <&- >&- 2>&-'
    same "$(jq '.assets | length' out/manifest.json)" 300
}

@test "an error in a file that is cooked under two names is told once" {
    job src/a.job 'error oops'
    put src/assets.ad 'short: a.job'
    run -1 cook
    same "${#lines[@]} $(counts)" '1 0 0 0 1'
}
