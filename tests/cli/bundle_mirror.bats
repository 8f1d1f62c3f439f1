#!/usr/bin/env bats
# cook --mirror: a tree of loose files that touches only what is its own.

load common

mirrored() {
    (cd loose && find . -mindepth 1 ! -name '.ke-*' -printf '%P\n' | LC_ALL=C sort | xargs)
}

@test "a mirror rewrites only what changed, and mends what was edited" {
    put src/same.dat same
    put src/changed.dat before
    put src/edited.dat cooked
    cook --mirror loose
    before=$(stat -c '%i %y' loose/same.dat)
    put src/changed.dat after
    put loose/edited.dat "by hand"
    cook --mirror loose
    same "$(cat loose/changed.dat) $(cat loose/edited.dat)" "after cooked"
    same "$(stat -c '%i %y' loose/same.dat)" "$before"
}

@test "a mirror deletes only what it wrote" {
    put src/gone/deep/a.dat a
    put src/mixed/b.dat b
    put src/edited.dat c
    cook --mirror loose
    put loose/mixed/mine.txt mine
    put loose/edited.dat "my own work"
    rm -r src/*
    cook --mirror loose
    same "$(mirrored)" "edited.dat mixed mixed/mine.txt"
}

@test "a mirror does not replace a file of someone else's" {
    put src/a.dat cooked
    put loose/a.dat mine
    run -1 cook --mirror loose
    contains "$output" "loose/a.dat: error: this file was not written by ke-assets"
    same "$(cat loose/a.dat)" mine
}

@test "a file in a mirror can become a folder, and a file again" {
    put src/thing 1
    cook --mirror loose
    rm src/thing
    put src/thing/part 2
    cook --mirror loose
    same "$(mirrored)" "thing thing/part"
    rm -r src/thing
    put src/thing 3
    cook --mirror loose
    same "$(cat loose/thing)" 3
}
