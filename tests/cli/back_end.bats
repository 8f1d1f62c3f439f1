#!/usr/bin/env bats
# What the binary asks of the system.

load common

@test "only Linux's back end makes calls that macOS or the BSDs lack" {
    local calls=(accept4 dup3 eventfd execvpe getdents64 getrandom getxattr inotify_init1 mallopt
        memfd_create pipe2 ppoll prctl process_vm_readv ptrace sched_getaffinity sigdescr_np
        sigtimedwait sync_file_range syncfs)
    local expected=
    [[ $KE_SYSTEM != linux ]] || expected=${calls[*]}
    same "$(nm -uj "$KE_BUILD/libke-cook.a" | LC_ALL=C sort -u |
        grep -xF "$(printf '%s\n' "${calls[@]}")" | paste -sd' ')" "$expected"
}

@test "names that macOS decomposes are the same assets" {
    local composed=$'caf\xc3\xa9' decomposed=$'cafe\xcc\x81'
    # make_tree FOLDER SPELLING: the files' texts always have the composed one, as people type it.
    make_tree() {
        put "$1/$2/$2.glsl" 'vec4 colour() { return vec4(1); }'
        put "$1/a.frag" $'#version 450\n'"#include \"$composed/$composed.glsl\""$'\nlayout(location = 0) out vec4 c;\nvoid main() { c = colour(); }\n'
        put "$1/$2/$2.json" '{"a": 1}'
        put "$1/$2/b.json" "{\"b\": {\"\$asset\": \"$composed/$composed.json\"}}"
        put "$1/$2.dat" ignored
        put "$1/ke-assets.json" "{\"ignore\": [\"$composed.dat\"],
            \"rules\": [{\"match\": \"$composed/$composed.json\", \"set\": {\"type\": \"raw\"}}]}"
    }
    make_tree linux "$composed"
    make_tree src "$decomposed"
    ke-assets bundle linux -o expected
    ke-assets bundle src -o out --cache other --warnings-as-errors
    same "$(asset "$composed/$composed.json" .type)" raw
    cmp expected/assets.keb out/assets.keb
}
