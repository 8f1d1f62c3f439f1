# For tests of the pipeline itself, through the .job cooker of tests/tools/test-assets.c.

cook() {
    test-assets cook src -o out --json --explain "$@" >result.json
}

# job PATH LINE...: writes a .job file.
job() {
    local path=$1 IFS=$'\n'
    shift
    put "$path" "$*"
}

# text NAME: an asset's cooked bytes.
text() {
    cat "$(product "$1")"
}

# reason NAME: why the last cook did not leave a source as it was.
reason() {
    jq -er --arg name "$1" '.explanations[] | select(.name == $name) | .reason' result.json
}

# snapshot FOLDER: every file's and folder's inode and times.
snapshot() {
    find "$1" -printf '%p %i %T@ %C@\n' | sort
}

# equals_clean_build [ARGUMENT]...: out/ is what a cook from nothing gives.
equals_clean_build() {
    rm -rf clean clean-cache
    test-assets cook src -o clean --cache clean-cache "$@" >/dev/null 2>&1 || true
    diff -r -x '.ke-state' out clean
}

# wait_for COMMAND...: until it succeeds, for at most 20 seconds.
wait_for() {
    for _ in {1..1000}; do
        "$@" && return
        sleep 0.02
    done
    return 1
}

# fails_alone LINE CAUSE [ARGUMENT]...: a job of that line fails, and stops no other.
# shellcheck disable=SC2154  # `run` sets the output
fails_alone() {
    job src/bad.job "$1"
    job src/good1.job 'say 1'
    job src/good2.job 'say 2'
    run -1 cook -j1 "${@:3}"
    contains "$output" "src/bad.job$2"
    same "$(names) $(counts)" 'good1.job good2.job 2 0 0 1'
}
