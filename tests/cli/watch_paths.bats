#!/usr/bin/env bats
# `watch` ends up where `cook` would, by whatever path a change comes.
# shellcheck disable=SC2016,SC2119,SC2120  # scripts are quoted; a loop passes the arguments

load common
load watch

has_names() {
    [[ $(names) == "$1" ]]
}

linked_config() {
    put src/a.txt a
    put src/b.txt b
    put shared/one.json '{}'
    ln -s one.json shared/current.json
    ln -s ../shared/current.json src/ke-assets.json
    start_watch "$@"
    put shared/one.json '{"ignore": ["a.txt"]}'
    eventually has_names b.txt
    put shared/two.json '{"ignore": ["b.txt"]}'
    ln -sfn two.json shared/current.json
    eventually has_names a.txt
    put shared/saved '{}'
    mv shared/saved shared/two.json
    eventually has_names 'a.txt b.txt'
}

retargeted_roots() {
    rmdir src
    put one/art/a.txt 1
    put one/art/ke-assets.json "{\"pools\": {\"lib\": \"$PWD/pool\"}}"
    cp -r one two
    put two/art/a.txt 2
    put old/b.txt old
    put new/b.txt new
    ln -s old pool
    ln -s one current
    ln -s current/art src
    start_watch "$@"
    ln -sfn two current
    eventually holds a.txt 2
    ln -sfn new pool
    eventually holds lib:b.txt new
    mv two three
    mv one two
    eventually holds a.txt 1
    put src/a.txt saved
    eventually holds a.txt saved
    expect_clean
}

hard_links() {
    put src/early.txt 0
    put src/late.txt 0
    ln src/early.txt early
    start_watch "$@"
    put early 1
    eventually holds early.txt 1
    ln src/late.txt late
    put late 2
    eventually holds late.txt 2
    put new 0
    ln new src/new.txt
    eventually holds new.txt 0
    put new 3
    eventually holds new.txt 3
}

link_through_link() {
    put src/one.txt 1
    put src/two.txt 2
    ln -s src/one.txt current
    ln -s ../current src/chosen.txt
    start_watch "$@"
    ln -sfn src/two.txt current
    eventually holds chosen.txt 2
}

command_inputs() {
    put src/.store/one 1
    put src/.store/two 2
    put src/ke-assets.json '{"rules": [{"match": "*.in", "set": {"type": "command",
        "command.run": ["sh", "-c", "cat .store/current ../beside .absent 2>&-; ls .store; tool"]}}]}'
    put src/a.in ''
    put beside A
    put bin/tool $'#!/bin/sh\necho old'
    chmod +x bin/tool
    ln -s one src/.store/current
    PATH=$PWD/bin:$PATH start_watch --allow-commands "$@"
    local listed=$'current\none\ntwo\n'
    put src/.store/one 3
    eventually holds a.in "3A${listed}old"
    ln -sfn two src/.store/current
    eventually holds a.in "2A${listed}old"
    [[ $KE_SYSTEM == linux ]] || return 0 # only there are the files outside the tree observed
    put beside B
    eventually holds a.in "2B${listed}old"
    put src/.absent C
    eventually holds a.in "2BC${listed}old"
    put src/.store/z ''
    eventually holds a.in "2BC${listed}z"$'\nold'
    put bin/tool $'#!/bin/sh\necho new'
    eventually holds a.in "2BC${listed}z"$'\nnew'
}

@test "it follows a config that is a link" {
    not_on_wine links
    linked_config
}

@test "it follows a root and a pool that are given other targets" {
    not_on_wine links
    retargeted_roots
}

@test "it follows writes through hard links" {
    hard_links
}

@test "it follows all that a command used" {
    not_on_wine links
    command_inputs
}

@test "and so does polling" {
    not_on_wine links
    local scenario
    for scenario in linked_config retargeted_roots hard_links link_through_link command_inputs; do
        mkdir -p "$BATS_TEST_TMPDIR/$scenario/src"
        cd "$BATS_TEST_TMPDIR/$scenario"
        "$scenario" --poll
    done
}

@test "it follows a hard link in a tree with too many files to watch each" {
    not_on_wine speed
    mkdir src/a src/z
    (cd src/a && seq -f %g.blend 4200 | xargs touch)
    put src/z/linked.txt 0
    ln src/z/linked.txt linked
    start_watch
    put linked 1
    eventually holds z/linked.txt 1
}

@test "it follows a link in the tree that leads through a link outside it" {
    not_on_wine links
    link_through_link
}

@test "it takes up a pool that comes after the config which names it" {
    put src/a.txt a
    start_watch
    put src/ke-assets.json '{"pools": {"lib": "../lib"}}'
    eventually said 1 '"error"'
    put lib/b.txt b
    eventually holds lib:b.txt b
}

is_at_rest() {
    local rounds
    rounds=$(grep -c published watch.log)
    sleep 1
    [[ $(grep -c published watch.log) == "$rounds" ]]
}

@test "it comes to rest where a command lists the folder that each run writes in" {
    put src/a.in ''
    put src/ke-assets.json '{"rules": [{"match": "*.in", "set": {"type": "command",
        "command.run": ["sh", "-c", "echo >>.log; ls -lA >/dev/null; echo done"]}}]}'
    OUT=src/out start_watch --allow-commands --depfile src/.out.d --debounce 10
    eventually is_at_rest
}
