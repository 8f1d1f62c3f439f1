#!/usr/bin/env bats
# Publishing is atomic: strace kills the tool at, or fails, each of its calls in turn.

load common
load jobs

setup() {
    enter_scratch
    strace -o /dev/null true || skip "strace cannot trace here"
    export ASAN_OPTIONS=detect_leaks=0 # which cannot work under a tracer
    put src/kept.dat same
    put src/edited.dat old
    put src/gone.dat old
    job src/a.job 'say old'
    test-assets bundle src -o old --cache old-cache
    put src/edited.dat new
    rm src/gone.dat
    job src/a.job 'say new' 'child inner say new'
    test-assets bundle src -o new --cache new-cache
}

is_old_or_new() {
    cmp -s "out/$1" "old/$1" || cmp "out/$1" "new/$1"
}

has_all_its_files() {
    local path
    for path in $(jq -r '.assets[].path' out/manifest.json); do
        cmp -s "out/$path" "old/$path" || cmp "out/$path" "new/$path" || return
    done
}

# at_each CALLS FAULT: until a run gets by without meeting the fault.
at_each() {
    local n
    for ((n = 1; ; n++)); do
        rm -rf out cache
        cp -a old out
        run strace -o trace -e "trace=$1" -e "inject=$1:$2:when=$n" test-assets bundle src -o out -j1
        grep -qE 'INJECTED|killed by' trace || break
        if ((status == 1)) && ! grep -q '^write(1,.*INJECTED' trace; then
            contains "$output" 'No space left on device'
        fi
        is_old_or_new manifest.json
        is_old_or_new catalog.kec
        is_old_or_new assets.keb
        has_all_its_files
        test-assets bundle src -o out
        diff -r -x .ke-state -x .ke-bundles out new
    done
    ((n > 1))
}

@test "killed at each rename" {
    at_each rename signal=KILL
}

@test "killed at each removal and each sync" {
    at_each unlink signal=KILL
    at_each syncfs signal=KILL
}

@test "the disk fills at each write" {
    at_each write error=ENOSPC
    at_each pwrite64 error=ENOSPC
}

@test "each rename and each sync fails" {
    at_each rename error=ENOSPC
    at_each syncfs error=ENOSPC
}

@test "a publish syncs once, however many files it writes" {
    for n in {1..40}; do
        put "src/$n.dat" "$n"
    done
    strace -f -o trace -e trace=sync,syncfs,fsync,fdatasync test-assets cook src -o out
    same "$(grep -c 'sync[a-z]*(' trace)" 1
}

@test "two cooks can share one cache" {
    for n in {1..30}; do
        job "src/$n.job" "say $n" 'child inner say shared'
    done
    test-assets cook src -o first 3>&- &
    test-assets cook src -o second
    wait $!
    diff -r -x .ke-state first second
}
