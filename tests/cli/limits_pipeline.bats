#!/usr/bin/env bats
# The limits of a job, a path, JSON and the remote cache, as man/limits.md states them.

load common
load jobs
load remote

teardown() {
    stop_server
}

# repeat TEXT COUNT
repeat() {
    local spaces
    printf -v spaces '%*s' "$2" ''
    printf %s "${spaces// /$1}"
}

@test "a cooker that spins fails one named asset" {
    not_on_wine limits
    fails_alone spin ': error: the job cooker hung, or needs more than limit.cpu_seconds (1)' \
        --set limit.cpu_seconds=1
}

@test "a cooker that sleeps for ever fails one named asset" {
    put src/ke-assets.json '{"rules": [{"match": "bad.job", "set": {"limit.wall_seconds": 1}}]}'
    fails_alone 'sleep 100000' ': error: the job cooker hung, or needs more than limit.wall_seconds (1)'
}

@test "a cooker that takes too much memory fails one named asset" {
    not_on_wine limits
    [[ -z $KE_SANITIZE ]] || skip "sanitizers cannot run under a memory limit"
    fails_alone 'hog 1024' ': error: cooking it needs more memory' --set limit.memory_mib=256
}

@test "a job that asks for terabytes is refused, whatever its limit" {
    [[ -z $KE_SANITIZE ]] || skip "sanitizers cannot run under a memory limit"
    capped 256 fails_alone 'hog 9000000' ': error: cooking it needs more memory'
}

@test "children go 8 deep" {
    job src/deep.job "$(repeat 'child c ' 8)say end"
    capped 256 cook
    same "$(text 'deep.job#c/c/c/c/c/c/c/c')" plain:end
    rm src/deep.job
    capped 256 fails_alone "$(repeat 'child c ' 9)say end" \
        ": error: $(repeat '#c: ' 9)cookers hand it on more than 8 times"
}

@test "a label may have 1024 bytes" {
    job src/long.job "product $(repeat x 1024) bytes"
    capped 256 cook
    rm src/long.job
    capped 256 fails_alone "product $(repeat x 1025) bytes" \
        ": error: the label \"$(repeat x 40)...\" of a product is longer than 1024 bytes"
}

@test "a job's messages end after 100" {
    seq -f 'warn %g' 5000 >src/a.job
    run -0 capped 256 cook
    same "$(jq .warnings result.json)" 101
    contains "$output" 'src/a.job: warning: further messages about this file are left out'
}

@test "an output folder that leaves no room for a product's path is named" {
    not_on_wine length
    put src/a.dat x
    local folder
    folder=out$(repeat "/$(repeat x 202)" 20)
    run -1 capped 256 ke-assets cook src -o "$folder"
    contains "$output" "${folder:0:100}"
    contains "$output" 'the path is longer than 4095 bytes'
}

@test "JSON is nested up to 512 deep" {
    put src/a.dat x
    repeat '[' 513 >src/ke-assets.json
    run -2 capped 256 cook
    contains "$output" 'src/ke-assets.json:1:513: error: nested more than 512 deep'
}

@test "a huge sidecar or assets.ad is not read" {
    put src/a.dat x
    truncate -s 3G src/a.dat.kemeta src/assets.ad
    run -1 capped 256 cook
    [[ $output == *'src/a.dat.kemeta: error: '*' MiB'* && $output == *'src/assets.ad: error: '*' MiB'* ]]
}

# skips_huge_objects REMOTE
skips_huge_objects() {
    some_jobs 2
    cook --remote "$1" --remote-write
    new_machine
    truncate -s $((4 * 1024 ** 3 + 1)) "$(objects | head -n 1)"
    capped 256 cook --remote "$1"
    one_warning 'an entry is larger than 4 GiB; such entries are cooked here'
    same "$(counts)" '1 1 0 0'
}

@test "an entry of more than 4 GiB is not fetched from a folder" {
    skips_huge_objects store
}

@test "an entry of more than 4 GiB is not fetched from a server" {
    serve
    skips_huge_objects "$URL"
}
