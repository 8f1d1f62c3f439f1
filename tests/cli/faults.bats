#!/usr/bin/env bats
# Publishing is atomic, whatever fails and wherever. Each test goes from the build old/ towards
# the build new/, and meets a fault on the way.
# shellcheck disable=SC2030,SC2031  # the checks read what `run` has just set

load common
load jobs

setup() {
    enter_scratch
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
    while read -r path; do
        is_old_or_new "$path" || return
    done < <(grep -o 'files/[^"]*' out/manifest.json)
}

start_from_old() {
    mkdir -p out cache
    find out cache -mindepth 1 -delete
    cp -a old/. out
}

is_whole() {
    is_old_or_new manifest.json
    is_old_or_new catalog.kec
    is_old_or_new assets.keb
    has_all_its_files
}

is_new() {
    diff -r -x '.ke-state' -x .ke-bundles out new
}

next_run_finishes() {
    test-assets bundle src -o out && is_new
}

# The tool ------------------------------------------------------------------------------------------

need_strace() {
    not_on_wine calls
    strace -o /dev/null true || skip "strace cannot trace here"
    export ASAN_OPTIONS=detect_leaks=0 # which cannot work under a tracer
}

# Nothing is said where only the cache's packs of chunks or its ledger of sizes were to be written,
# or the text of its marker. Nor can it be where the report itself fails.
needs_no_message() {
    local harmless='^write\(1<'
    ((status != 0)) || harmless+='|cache/(chunks/|\.ke-)'
    grep -qE "($harmless).*INJECTED" trace
}

# at_each CALL FAULT: until a run gets by without meeting the fault.
at_each() {
    need_strace
    local n
    for ((n = 1; ; n++)); do
        start_from_old
        run strace -y -o trace -e "trace=$1" -e "inject=$1:$2:when=$n" \
            test-assets bundle src -o out -j1
        grep -qE 'INJECTED|killed by' trace || break
        if [[ $2 == error=* ]]; then
            ((status <= 1))
            needs_no_message || contains "$output" 'No space left on device'
        fi
        if ((status == 0)); then is_new; else is_whole; fi
        next_run_finishes
    done
    ((n > 1))
}

@test "killed at each rename" {
    at_each rename signal=KILL
}

@test "killed at each write" {
    at_each write signal=KILL
}

@test "killed at each removal and each sync" {
    at_each unlink signal=KILL
    at_each fdatasync signal=KILL
    at_each fsync signal=KILL
}

@test "the disk fills at each write" {
    at_each write error=ENOSPC
    at_each pwrite64 error=ENOSPC
}

@test "each rename and each sync fails" {
    at_each rename error=ENOSPC
    at_each fdatasync error=ENOSPC
    at_each fsync error=ENOSPC
}

# Cooks, and prints what a power cut at the first rename into out/ could not have lost. A temporary
# file is shown by the name that it gets.
synced_before_renames() {
    strace -fy -o trace -e trace=sync,syncfs,fsync,fdatasync,rename test-assets cook src -o out >log
    awk -F '[<>"]' -v top="$(pwd -P)/" '
        /sync(fs)?\(/ && !renamed { synced[substr($2, length(top) + 1)] }
        /syncfs\(|[^a-z]sync\(/ { print "everything" }
        /rename\(".*, "out\/[^\/]*"/ { renamed = 1; if ($2 in synced) { delete synced[$2]; synced[$4] } }
        END { for (path in synced) print path }' trace | sort
}

# Edits a source of a cooked tree, and sets `needed` to all that the next cook has to sync.
edit_one_source() {
    test-assets cook src -o out
    put src/edited.dat newer
    test-assets cook src -o newer
    product=out/$(grep -rlx newer newer/files | cut -d/ -f2-)
    needed=$(printf '%s\n' out out/{catalog.kec,files,manifest.json} "$product" "${product%/*}" | sort)
}

@test "a small cook syncs all that it wrote before it publishes, and nothing else" {
    need_strace
    edit_one_source
    same "$(synced_before_renames)" "$needed"
}

@test "a product that a killed cook left unsynced is synced by the next" {
    need_strace
    edit_one_source
    run -137 strace -o trace -e inject=fdatasync:signal=KILL test-assets cook src -o out
    same "$(<"$product")" newer
    same "$(synced_before_renames)" "$needed"
}

@test "a cook of very many files syncs once, and publishes nothing where that fails" {
    linux_only "POSIX cannot sync a whole file system"
    need_strace
    start_from_old
    for n in {1..1100}; do
        echo "$n" >"src/$n.dat"
    done
    run -1 strace -o trace -e inject=syncfs:error=EIO test-assets cook src -o out
    contains "$output" 'Input/output error'
    cmp out/manifest.json old/manifest.json
    same "$(synced_before_renames)" $'everything\nout'
}

@test "no file is replaced or removed while it is open or mapped" {
    not_on_wine calls
    start_from_old
    export TEST_FILES_IN_USE=1
    next_run_finishes
    damage middle out/.ke-state out/assets.keb cache/jobs/*/* cache/chunks/*
    next_run_finishes
    job src/a.job 'say newer'
    test-assets bundle src -o out --patch-from old
    put src/broken.json '{'
    run -1 test-assets bundle src -o out
    contains "$output" broken.json
    [[ $output != *'in use'* ]]
}

@test "the renames reach the disk before old products go, even where the state is lost" {
    need_strace
    start_from_old
    rm out/.ke-state
    # The first sync is of single files or of them all, on any thread, as the disk's load has it.
    strace -f -o trace -e trace=rename,fsync,fdatasync,syncfs,unlink test-assets cook src -o out -j1
    same "$(sed 's/syncfs(/sync(/' trace | grep -oE 'manifest.json|sync\(|unlink."out/files' | uniq | tr '\n' ' ')" \
        'sync( manifest.json sync( unlink("out/files '
}

# Its workers ---------------------------------------------------------------------------------------

# at_each_worker_step VARIABLE CHECK: likewise. tests/support/worker_faults.c has the variables.
at_each_worker_step() {
    not_on_wine calls
    local n
    for ((n = 1; ; n++)); do
        start_from_old
        run env "$1=$n" test-assets bundle src -o out -j1
        [[ -e worker-fault ]] || break
        rm worker-fault
        same "$(find cache -name '.ke-draft-*')" ''
        "$2"
        run -0 next_run_finishes
        [[ $output != *warning* ]]
    done
    ((n > 4))
}

failed_one_source() {
    same "$status" 1
    contains "${lines[0]}" 'src/a.job: error: '
    contains "${lines[0]}" 'the job cooker was killed'
    same "$(names)" 'edited.dat kept.dat'
    has_all_its_files
    cmp out/assets.keb old/assets.keb
}

went_on_without_cache() {
    same "$status $(grep -c warning <<<"$output")" '0 1'
    contains "$output" 'not kept in the cache'
    contains "$output" 'No space left on device'
    is_new
}

@test "a worker is killed at each of its steps" {
    at_each_worker_step TEST_WORKER_KILLED_AT failed_one_source
}

@test "the disk fills at each of a worker's writes" {
    at_each_worker_step TEST_WORKER_FULL_AT went_on_without_cache
}

# A disk that is really full ------------------------------------------------------------------------

# on_small_disk FOLDER FUNCTION: in a mount namespace of its own, where FOLDER is a tmpfs.
on_small_disk() {
    not_on_wine calls
    mkdir -p "$1"
    unshare -rm mount -t tmpfs none "$1" || skip "no tmpfs can be mounted here"
    unshare -rm bash -ec "$(declare -f start_from_old is_whole is_old_or_new has_all_its_files \
        is_new next_run_finishes went_on_without_cache bundle_with_room same contains "$2")
        mount -t tmpfs -o size=4m none $1; $2"
}

# bundle_with_room FOLDER PAGES: as `run` would, with that many pages free.
bundle_with_room() {
    local size
    size=$(($(df -B1 --output=used "$1" | tail -n 1) + $2 * $(getconf PAGESIZE)))
    mount -o "remount,size=$size" "$1"
    status=0
    output=$(test-assets bundle src -o out -j1 --warnings-as-errors 2>&1) || status=$?
    mount -o remount,size=4m "$1"
}

fill_output() {
    for ((pages = 0; ; pages++)); do
        start_from_old
        bundle_with_room out $pages
        ((status != 0)) || break
        same "$status" 1
        contains "$output" 'No space left on device'
        is_whole
        next_run_finishes
    done
    is_new
    ((pages > 3))
}

fill_cache() {
    for pages in 1 2 3; do
        start_from_old
        bundle_with_room cache $pages
        went_on_without_cache
        rm -r out
        next_run_finishes
    done
}

@test "the output's disk is full, by any number of pages" {
    on_small_disk out fill_output
}

@test "the cache's disk is full, which is no reason to fail even with --warnings-as-errors" {
    on_small_disk cache fill_cache
}

# Damage, and other writers -------------------------------------------------------------------------

# damage HOW FILE...
damage() {
    local file size
    for file in "${@:2}"; do
        size=$(stat -c %s "$file")
        case $1 in
        empty) : >"$file" ;;
        cut) truncate -s $((size / 2)) "$file" ;;
        middle) printf XXXX | dd of="$file" bs=1 seek=$((size / 2)) conv=notrunc status=none ;;
        end) printf XXXX | dd of="$file" bs=1 seek=$((size - 4)) conv=notrunc status=none ;;
        esac
    done
}

@test "the state and the whole cache are emptied, cut or overwritten" {
    for how in empty cut middle end; do
        start_from_old
        cp -a new-cache/. cache
        damage $how out/.ke-state out/.ke-bundles cache/.ke-sizes cache/jobs/*/* cache/chunks/*
        run -0 next_run_finishes
        contains "$output" 'the saved state is damaged'
        same "$(grep -c 'this cache entry is damaged' <<<"$output")" 3
        rm -r out
        run -0 next_run_finishes
        [[ $output != *warning* ]]
    done
}

@test "a source or its include is replaced after the cooker has read it" {
    for changed in a.job a.inc; do
        job src/a.job 'include a.inc' "rename $PWD/later $PWD/src/$changed"
        job src/a.inc "say $changed"
        job later 'say later'
        cp "src/$changed" earlier
        cook
        same "$(text a.job)" "plain:$changed"
        cook
        same "$(text a.job)" plain:later
        equals_clean_build
        cp earlier "src/$changed"
        cook
        same "$(text a.job)" "plain:$changed"
    done
}

@test "two cooks on one cache each give a clean build, and leave it sound" {
    for n in {1..30}; do
        job "src/$n.job" "say $n" 'child inner say shared'
    done
    test-assets cook src -o other 2>other.log 3>&- &
    run -0 cook
    wait $!
    same "$output$(cat other.log)" ''
    equals_clean_build
    diff -r -x .ke-state other clean
    rm -r out
    run -0 cook
    same "$output $(counts)" ' 2 31 0 0'
}
