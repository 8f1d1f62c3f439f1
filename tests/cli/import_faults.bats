#!/usr/bin/env bats
# `import` loses nothing: strace kills it at, or fails, each call that changes the disk, in turn.
# shellcheck disable=SC2016

load common

KNOWN=00000000-0000-4000-8000-00000000000
MINTED='[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}'

setup() {
    enter_scratch
    strace -o /dev/null true || skip "strace cannot trace here"
    export ASAN_OPTIONS=detect_leaks=0 # which cannot work under a tracer
    mkdir cache
}

# pinned PATH DIGIT [NAME]: a source, and a sidecar with a setting and a comment of the user's.
pinned() {
    put "src/$1" "the bytes of $1"
    put "src/$1.kemeta" \
        "{\"name\": \"${3-$1}\", \"uuid\": \"$KNOWN$2\", \"set\": {\"critical\": true}} // mine"
}

# files [OPTION]...: a line for each file in src/ that is not empty, with its path and its text.
files() {
    grep -rz "$@" '' src | tr '\n\0' ' \n' | LC_ALL=C sort
}

# Makes the UUIDs that are minted anew by each run look alike.
masked() {
    sed -E "s/$KNOWN/known-/g; s/$MINTED/minted/g" "$@"
}

# A sidecar moves in one step and is edited in another, so only its text counts.
placeless() {
    masked "$@" | sed 's/^[^:]*\.kemeta://'
}

# Notes the tree before and after an import with these arguments, which nothing disturbs.
rehearse() {
    ARGUMENTS=(import src "$@")
    mkdir start
    cp -a src cache start
    files >old
    ke-assets "${ARGUMENTS[@]}"
    files | masked >new
    find src cache | sort >new-paths
    placeless old new >versions
    sed -E 's/^[^:]*\.kemeta:.*("uuid": "[^"]*").*/\1/; t; s/:.*/:/' old | sort -u >essentials
}

nothing_is_lost_or_half_written() {
    files --exclude='.ke-*' --exclude-dir='.ke-*' >now
    same "$(placeless now | grep -vxFf versions)" ''
    same "$(grep -oFf essentials now | sort -u)" "$(<essentials)"
}

the_next_run_finishes() {
    ke-assets "${ARGUMENTS[@]}"
    files >finished
    masked finished | diff new -
    find src cache | sort | diff new-paths -
    same "$(grep -E "$MINTED" now | grep -vF $KNOWN | grep -vxFf finished)" ''
}

# at_each FAULT CALL...: until a run gets by without meeting the fault.
at_each() {
    local call n
    for call in "${@:2}"; do
        for ((n = 1; ; n++)); do
            rm -rf src cache
            cp -a start/. .
            run strace -o trace -e "trace=$call" -e "inject=$call:$1:when=$n${ONWARDS-}" \
                ke-assets "${ARGUMENTS[@]}"
            [[ $(<trace) =~ INJECTED|killed\ by ]] || break
            echo "$1 at $call $n"
            [[ $1 == signal=* || $(<trace) =~ write\([12],[^$'\n']*INJECTED ]] ||
                contains "$output" 'No space left on device'
            nothing_is_lost_or_half_written
            the_next_run_finishes
        done
        ((n > 1))
    done
}

sweep() {
    at_each signal=KILL "$@"
    at_each error=ENOSPC "$@"
}

@test "moves, a copy, a new file and the first config" {
    pinned alone.dat 1
    pinned original.dat 2
    ke-assets import src
    rm src/ke-assets.json
    mv src/alone.dat src/moved.dat
    pinned art/copy.dat 2 original.dat
    put src/new.dat new
    rehearse
    sweep write rename syncfs
}

# With no record, as in a fresh clone, only the sidecars tell of the moves.
@test "--fix-refs, with a moved target and a moved referrer" {
    put src/ke-assets.json '{}'
    pinned renamed.dat 1 before.dat
    pinned levels/one.json 2 one.json
    put src/new.dat new
    put src/levels/one.json '[{"$asset": "./before.dat"}, {"$asset": "new.dat"}]'
    rehearse --fix-refs
    contains "$(<new)" '{"$asset": "../renamed.dat", "uuid": "known-1"}'
    sweep write rename syncfs fdatasync
}

@test "--from, with a file to replace and a folder to add" {
    put src/ke-assets.json '{}'
    pinned a.dat 1
    pinned b.dat 2
    "$PYTHON" -S "$REPO/tests/tools/archives.py" pack.zip a.dat=1 b.dat=2 more/c.dat=3
    rehearse --from pack.zip --overwrite
    sweep write rename link unlink rmdir syncfs
    ONWARDS=+ at_each error=ENOSPC rename
}

@test "--from replaces files where the disk has no hard links" {
    put src/a.dat old
    put pack/a.dat new
    strace -o trace -e trace=link -e inject=link:error=EPERM \
        ke-assets import src --from pack --overwrite
    grep -q INJECTED trace
    same "$(<src/a.dat)" new
}
