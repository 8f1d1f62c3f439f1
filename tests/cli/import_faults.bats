#!/usr/bin/env bats
# `import` loses nothing: strace kills it at, or fails, each call that changes the disk, in turn.
# shellcheck disable=SC2016

load common

KNOWN=00000000-0000-4000-8000-00000000000

setup() {
    not_on_wine calls
    enter_scratch
    strace -o /dev/null true || skip "strace cannot trace here"
    export ASAN_OPTIONS=detect_leaks=0 # which cannot work under a tracer
    # In memory where it can be: on a disk, these many syncs would take long.
    if IN_MEMORY=$(mktemp -d -p /dev/shm); then
        cd "$IN_MEMORY" || return
    fi
    export KE_ASSETS_CACHE=$PWD/cache
    mkdir cache
}

teardown() {
    [[ -z ${IN_MEMORY-} ]] || rm -rf "$IN_MEMORY"
}

# pinned PATH DIGIT [NAME]: a source, and a sidecar with a setting and a comment of the user's.
pinned() {
    put "src/$1" "the bytes of $1"
    put "src/$1.kemeta" \
        "{\"name\": \"${3-$1}\", \"uuid\": \"$KNOWN$2\", \"set\": {\"critical\": true}} // mine"
}

sweep() {
    "$PYTHON" -S "$REPO/tests/tools/import_faults.py" "$@"
}

@test "moves, a copy, a new file and the first config" {
    pinned alone.dat 1
    pinned original.dat 2
    ke-assets import src
    rm src/ke-assets.json
    mv src/alone.dat src/moved.dat
    pinned art/copy.dat 2 original.dat
    put src/new.dat new
    sweep write,rename,fdatasync
    contains "$(<src/moved.dat.kemeta)" "${KNOWN}1"
}

# With no record, as in a fresh clone, only the sidecars tell of the moves.
@test "--fix-refs, with a moved target and a moved referrer" {
    put src/ke-assets.json '{}'
    pinned renamed.dat 1 before.dat
    pinned levels/one.json 2 one.json
    put src/new.dat new
    put src/levels/one.json '[{"$asset": "./before.dat"}, {"$asset": "new.dat"}]'
    sweep write,rename,fdatasync,fsync --fix-refs
    contains "$(<src/levels/one.json)" "\"../renamed.dat\", \"uuid\": \"${KNOWN}1\""
}

@test "--from, with a file to replace and a folder to add" {
    put src/ke-assets.json '{}'
    pinned a.dat 1
    pinned b.dat 2
    "$PYTHON" -S "$REPO/tests/tools/archives.py" pack.zip a.dat=1 b.dat=2 more/c.dat=3
    sweep write,rename,link,unlink,rmdir,fdatasync,fsync --from pack.zip --overwrite
    same "$(cat src/{a,b,more/c}.dat)" 123
}

@test "--from replaces files where the disk has no hard links" {
    put src/a.dat old
    put pack/a.dat new
    strace -o trace -e trace=link -e inject=link:error=EPERM \
        ke-assets import src --from pack --overwrite
    grep -q INJECTED trace
    same "$(<src/a.dat)" new
}
