# Loaded by every bats file. Each test runs in its own empty folder, with its own cache.

bats_require_minimum_version 1.5.0

REPO=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export REPO
export PATH="$KE_BUILD:$KE_BUILD/tests/tools:$PATH"
unset GITHUB_ACTIONS KE_ASSETS_CACHE_LIMIT MAKEFLAGS MAKELEVEL
unset KE_ASSETS_SIGNING_KEY KE_ASSETS_PUBLIC_KEY KE_ASSETS_SECRET

# How a program is asked to end, what the tool puts before an absolute path, and a secret's mode.
export STOP_SIGNAL=TERM DRIVE='' PRIVATE=600
export BUILD_CONFIG=$KE_BUILD/gen/build_config.h

# not_on_wine CAUSE: skips a test that cannot be put to the Windows build. wine.bash has the causes.
not_on_wine() {
    :
}

# process_named ID: what the tool calls the holder of a lock.
process_named() {
    echo "process $1"
}

# shellcheck source=../interop/windows/wine.bash
[[ -z $KE_WINE ]] || source "$REPO/tests/interop/windows/wine.bash"

setup() {
    skip_with_file
    enter_scratch
}

# skip_file REASON: for setup_file, where Bats 1.8 takes `skip` for a failure. It gives status 1.
skip_file() {
    echo "$1" >"$BATS_FILE_TMPDIR/skipped"
    return 1
}

skip_with_file() {
    [[ ! -e $BATS_FILE_TMPDIR/skipped ]] || skip "$(<"$BATS_FILE_TMPDIR/skipped")"
}

enter_scratch() {
    cd "$BATS_TEST_TMPDIR" || return
    export KE_ASSETS_CACHE="$BATS_TEST_TMPDIR/cache"
    mkdir -p src
}

need_corpus() {
    [[ -d $KE_CORPUS/$1 ]] || skip "no corpus at $KE_CORPUS/$1"
}

# linux_only REASON: for a test of what only Linux's back end does.
linux_only() {
    [[ $KE_SYSTEM == linux ]] || skip "$1"
}

need_npm() {
    (cd "$REPO/tests" && node --input-type=module -e "await import('$1')" 2>/dev/null) ||
        skip "npm package $1 is missing; run make deps"
}

# put PATH TEXT: writes a file, and the folders above it.
put() {
    mkdir -p "$(dirname "$1")"
    printf '%s' "$2" >"$1"
}

# cook [ARGUMENT]...: cooks src/ into out/, and leaves the summary in result.json.
cook() {
    ke-assets cook src -o out --json "$@" >result.json
}

# counts: "cooked cached unchanged failed" of the last cook.
counts() {
    jq -r '"\(.cooked) \(.cached) \(.unchanged) \(.failed)"' result.json
}

# names: the assets in out/, on one line.
names() {
    jq -r '[.assets[].name] | join(" ")' out/manifest.json
}

# asset NAME FILTER: a jq filter applied to one asset of the manifest.
asset() {
    jq -er --arg name "$1" ".assets[] | select(.name == \$name) | $2 | tostring" out/manifest.json
}

# product NAME: the path of an asset's cooked file.
product() {
    echo "out/$(asset "$1" .path)"
}

same() {
    [[ $1 == "$2" ]] && return
    printf 'got:      %s\nexpected: %s\n' "$1" "$2" >&2
    return 1
}

contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'got:             %s\nexpected within: %s\n' "$1" "$2" >&2
    return 1
}

# cc_runtime ARGUMENT...: compiles a program as a game would, against the runtime library alone.
cc_runtime() {
    cc -std=c11 ${KE_SANITIZE:+"-fsanitize=$KE_SANITIZE"} -I"$REPO/lib/include" "$@" \
        "$KE_BUILD/libke-runtime.a" -lzstd -lxxhash -lpthread
}

# capped MIB COMMAND...: with that much heap for each process, and ten seconds of processor time.
# A sanitizer reserves terabytes, so there only the time is capped.
capped() (
    [[ -n $KE_SANITIZE ]] || ulimit -d $(($1 * 1024))
    ulimit -t 10
    "${@:2}"
)
