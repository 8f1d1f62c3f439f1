#!/usr/bin/env bats
# Each fuzz target, over its seeds and the inputs that once broke it.

load common

@test "every fuzz target takes its seeds, and survives all its inputs" {
    [[ -n $KE_FUZZ_TARGETS ]]
    for target in $KE_FUZZ_TARGETS; do
        ls "$REPO/tests/fuzz/inputs/$target"/seed-* >/dev/null
        "$KE_BUILD/tests/fuzz/$target" "$REPO/tests/fuzz/inputs/$target"/*
    done
}

@test "the replay refuses a seed that its parser does not take" {
    put seed-cut '[1,'
    run -1 "$KE_BUILD/tests/fuzz/json" seed-cut
    contains "$output" 'this seed is refused'
}
