#!/usr/bin/env bats
# What the built-in cookers get from a job, a cooker of one's own gets too.

load common
load jobs

# reruns_after COMMAND...: a.job rests until that command, and is then cooked again.
reruns_after() {
    cook
    : >runs
    cook
    same "$(cat runs)" ''
    "$@"
    cook
    same "$(cat runs)" ran
}

@test "a job's local state is its own, and is released once" {
    job src/a.job "count $PWD/counts" "count $PWD/counts"
    job src/b.job "count $PWD/counts" 'error failed'
    run -1 cook -j1
    same "$(sort counts | xargs)" '1 2'
}

@test "a cooker that runs out of memory by itself fails one named asset" {
    fails_alone out-of-memory ': error: cooking it needs more memory than there is'
}

@test "jobs that each reserve all the memory take turns" {
    for name in a b; do
        job "src/$name.job" 'reserve 100000000' "log $PWD/turns in" 'sleep 200' \
            "log $PWD/turns out" "say $name"
    done
    cook -j2
    same "$(xargs <turns)" 'in out in out'
}

@test "a JSON source is found by its title, and a tie or a misspelling is reported" {
    put src/items/1.json '{"name": "Sword"}'
    put src/x/shield.json '{}'
    put src/y/shield.json '{}'
    job src/a.job 'title SWORD json' 'title shield json' 'title swort json'
    cook
    same "$(text a.job)" 'plain:[1 items/1.json - -][1 x/shield.json y/shield.json -][0 - - Sword]'
}

@test "an unresolved reference names the source that absorbed its file" {
    job src/part.job 'say part'
    job src/whole.job 'include part.job'
    job src/a.job 'explain part.job' 'explain whole.job' 'explain nothing'
    cook
    same "$(text a.job)" 'plain:[whole.job job -][- - -][- - -]'
}

@test "sources and roots have paths on the disk" {
    put src/Other.txt other
    job src/a.job path 'path other.txt' 'path missing.txt' roots
    cook
    root=$DRIVE$(realpath src)
    same "$(text a.job)" "plain:[$root/a.job][$root/Other.txt][-][$root]"
}

@test "a result follows a file outside the tree, from before it exists" {
    job src/a.job 'on-file ../palette' "log $PWD/runs ran"
    reruns_after put palette red
    reruns_after put palette green
    contains "$(reason a.job)" ../palette
}

@test "a result follows many files, absolute or not" {
    job src/a.job "on-files $(pwd -P)/library .hidden" "log $PWD/runs ran"
    reruns_after put library new
    reruns_after put src/.hidden new
}

@test "a result follows a folder's names" {
    put fonts/a a
    job src/a.job 'on-listing ../fonts' "log $PWD/runs ran"
    reruns_after put fonts/b b
}

@test "a result follows a program, and the variables that choose its libraries" {
    not_on_wine scripts
    put bin/converter one
    chmod +x bin/converter
    PATH=$PWD/bin:$PATH
    job src/a.job 'on-program converter' on-search-paths "log $PWD/runs ran"
    reruns_after put bin/converter another
    reruns_after export PYTHONPATH=/elsewhere
}

@test "a result follows the whole tree" {
    job src/a.job "on-tree $(($(date +%s) + 60))000000000" "log $PWD/runs ran"
    reruns_after put src/.deep/file new
}
