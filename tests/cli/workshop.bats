#!/usr/bin/env bats
# Random saves, kills and a full disk, over a tree of the real cookers. tests/tools/workshop.py has
# the tree. Before a release, run the two scripts with more seeds, and with every step.

load common

saves() {
    "$PYTHON" "$REPO/tests/tools/random_saves.py" workshop "$@"
}

# sweep SCENARIO EVERY: it must meet some faults.
sweep() {
    not_on_wine calls
    strace -o /dev/null true || skip "strace cannot trace here"
    ASAN_OPTIONS=detect_leaks=0 run -0 "$PYTHON" "$REPO/tests/tools/fault_sweep.py" "$1" --every "$2"
    ((output >= 4))
}

@test "random saves equal a clean cook, as plain files too" {
    saves cook --seed 0 --rounds 6
    saves cook --seed 5 --rounds 4
}

@test "random saves equal a clean sealed bundle, and its patches fold into it" {
    saves bundle --seed 3 --rounds 4
}

@test "random saves equal a clean cook under a watch, which is killed at times, with bundle beside it" {
    saves watch --seed 2 --rounds 6
}

@test "a revision that writes a sealed bundle and its patch is killed, or fills the disk" {
    sweep patch 12
}

@test "a fold in place is killed, or fills the disk, and the next leaves no temporary file" {
    sweep fold 3
}

@test "the cookers' workers are killed, or fill the disk" {
    sweep cookers 60
}
