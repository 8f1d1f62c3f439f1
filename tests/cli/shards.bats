# cook --shard, from separate machines to one bundle.
# shellcheck disable=SC2016 # $asset is JSON

load common
load jobs
load remote

teardown() {
    stop_server
}

# shard K/N REMOTE: on a machine of its own.
shard() {
    new_machine
    cook --shard "$1" --remote "$2" --remote-write
}

# bundle [ARGUMENT]...: likewise.
bundle() {
    new_machine
    test-assets bundle src -o out --json "$@" >result.json
}

# The jobs that ran, as a sorted line.
take_log() {
    sort ran | paste -sd ' '
    rm ran
}

logged_jobs() {
    for name in "$@"; do
        job "src/$name.job" "log $PWD/ran $name" 'include common.inc' "child part say $name"
    done
    job src/common.inc 'say shared'
}

@test "shards cook everything once, and the bundle is that of one machine" {
    serve
    logged_jobs a b c d e f g
    put src/level.json '{"hero": {"$asset": "a.job"}}'
    put src/notes.txt hello
    for number in 1 2 3; do
        shard $number/3 "$URL"
        no_warning
        [[ ! -e out ]]
    done
    same "$(take_log)" "a b c d e f g"
    bundle --remote "$URL"
    no_warning
    [[ ! -e ran ]]
    same "$(jq -c '[.cooked - .copied, .cached]' result.json)" "[0,8]"
    mv out sharded
    bundle
    cmp out/assets.keb sharded/assets.keb
    cmp out/manifest.json sharded/manifest.json
}

@test "shards may run at once, in one checkout and on one cache" {
    logged_jobs a b c d e f g h
    for number in 1 2 3 4; do
        test-assets cook src --shard $number/4 >/dev/null &
        shards+=($!)
    done
    for process in "${shards[@]}"; do
        wait "$process"
    done
    cook
    same "$(counts), $(take_log)" "0 8 0 0, a b c d e f g h"
}

@test "a share depends on neither the checkout, the cores nor what is cached" {
    logged_jobs a b c d e f g
    shard 2/3 first
    expected=$(take_log)
    mkdir elsewhere
    cp -r src elsewhere
    test-assets cook elsewhere/src -j 1 --cache other --shard 1/3
    rm ran
    test-assets cook elsewhere/src -j 5 --cache other --shard 2/3
    same "$(take_log)" "$expected"
}

@test "shares are balanced by cost, not by count" {
    some_jobs 6
    big_job heavy 2000
    shard 1/2 shared
    same "$(counts)" "1 0 0 0"
    shard 2/2 shared
    same "$(counts)" "6 0 0 0"
}

@test "the last step cooks what a lost shard left out" {
    logged_jobs a b c d
    shard 1/2 shared
    bundle --remote shared
    same "$(counts), $(take_log)" "2 2 0 0, a b c d"
}

@test "the last step says which shard ran with another fingerprint" {
    some_jobs 4
    shard 1/2 shared
    TEST_LIBRARY_VERSION=2 shard 2/2 shared
    bundle --remote shared
    same "$(counts) $(jq '.messages | length' result.json)" "2 2 0 0 1"
    contains "$(jq -r '.messages[0].message' result.json)" "shard 2/2 last ran with the fingerprint"
    shard 2/2 shared
    bundle --remote shared
    no_warning
    same "$(counts)" "0 4 0 0"
}

@test "a local shard of an older version is warned of once" {
    some_jobs 2
    TEST_LIBRARY_VERSION=0 cook --shard 1/1
    run -0 cook --warnings-as-errors
    contains "$output" 'shard 1/1 last ran with the fingerprint'
    job src/1.job 'say edited'
    cook
    no_warning
}

@test "a bad asset fails its own shard alone" {
    some_jobs 1
    job src/bad.job 'error broken' 'say longer than the other'
    run -1 shard 1/2 shared
    shard 2/2 shared
}

@test "a shard that makes no sense is a usage error" {
    for wrong in 0/2 3/2 1/0 1 a/b 1/2/3; do
        run -2 cook --shard $wrong
    done
    run -2 cook --shard 1/2 --remote shared
    contains "$output" --remote-write
}

@test "equal sources go to one shard, whatever their names" {
    for n in 1 2 3 4; do
        job "src/twin$n.job" name
    done
    job src/other.job nome
    local cooked=()
    for shard in 1 2; do
        cook --shard $shard/2 --cache cache$shard
        cooked+=("$(jq .cooked result.json)")
    done
    same "$(printf '%s\n' "${cooked[@]}" | sort | paste -sd' ')" '1 4'
}
