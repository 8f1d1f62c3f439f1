#!/usr/bin/env bats
# Sharing a machine and reporting to CI.

load common
load jobs

# Each job logs its start and its end, so the log shows whether two overlapped.
two_slow_jobs() {
    for n in 1 2; do
        job "src/$n.job" "$@" "log $PWD/log start" 'sleep 300' "log $PWD/log end" "say $n"
    done
}

overlap() {
    paste -sd' ' log
}

@test "Make's jobserver decides how many jobs run, and gets its tokens back" {
    not_on_wine files
    (($(nproc) > 1)) || skip "needs two cores"
    two_slow_jobs
    mkfifo tokens
    exec 7<>tokens
    MAKEFLAGS="-j2 --jobserver-auth=fifo:$PWD/tokens" cook
    same "$(overlap)" 'start end start end'

    rm -r log out cache
    printf + >&7
    MAKEFLAGS='-j2 --jobserver-auth=7,7' cook
    same "$(overlap)" 'start start end end'
    read -r -n 1 -t 5 -u 7 token
    same "$token" +
}

@test "a real make is content with how its jobserver is used" {
    not_on_wine files
    two_slow_jobs
    printf 'all:\n\t+@test-assets cook src -o out >/dev/null\n' >Makefile
    run -0 env -u MAKEFLAGS -u MAKELEVEL make -j3
    same "$output" ''
}

@test "jobs that do not fit in memory together take turns" {
    # Each is over the shared half, so the younger waits whichever allocates first.
    two_slow_jobs 'hog 400'
    cook -j2 --memory 600M
    same "$(overlap)" 'start end start end'
    rm -r log out cache
    cook -j2 --memory 2G
    same "$(overlap)" 'start start end end'
}

@test "costly jobs start first" {
    job src/a.job "log $PWD/log small"
    job src/z.job "log $PWD/log large" "say $(head -c 900000 /dev/zero | tr '\0' x)"
    job src/zz.job "log $PWD/log small" 'say x'
    cook -j1
    same "$(overlap)" 'large small small'
}

@test "--trace has an event for each stage and each source" {
    not_on_wine files
    job 'src/a "b".job' 'sleep 20'
    cook --trace trace.json
    same "$(jq -c '[.traceEvents[] | select(.cat == "stage") | .name]' trace.json)" \
        '["scan","plan","cook","gather","publish"]'
    same "$(jq -c '.traceEvents[] | select(.cat == "job") | [.name, .ph, .dur >= 20000]' trace.json)" \
        '["a \"b\".job","X",true]'
}

@test "under GitHub Actions a message is also an annotation, and stays text" {
    not_on_wine files
    job $'src/a,b\n::stop-commands::x.job' 'error 100%'
    GITHUB_ACTIONS=true run -1 cook
    same "${lines[1]}" '::error title=ke-assets,file=src/a%2Cb%0A%3A%3Astop-commands%3A%3Ax.job,line=1::100%25'
    same "${#lines[@]}" 2
}

@test "--mirror follows the tree, and is not scanned where it lies inside it" {
    put src/Levels/One.dat 1
    put src/two.dat 2
    cook --mirror src/loose
    rm src/two.dat
    cook --mirror src/loose
    same "$(names) $(cd src/loose && find . -type f -not -name '.*')" 'levels/one.dat ./levels/one.dat'
}
