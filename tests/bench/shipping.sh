#!/usr/bin/env bash
# Bundles beside zip -6, PhysicsFS and the glue. man/performance.md gives the method.
# ROWS="size read" picks rows. WORK=folder keeps what they prepare, for the next run.
set -euo pipefail

game=${1:-$KE_CORPUS/game}
helper=$KE_BUILD/tests/bench/shipping
here=$(cd "$(dirname "$0")" && pwd)
PATH=$KE_BUILD:$PATH
for tool in "$helper" zip ninja nvcompress gltfpack; do
    if ! command -v "$tool" >/dev/null; then
        echo "shipping: skipped, because $tool is missing; run make deps bench"
        exit 0
    fi
done
[[ ! -d $game ]] || game=$(realpath "$game")
if [[ -z ${WORK-} ]]; then
    # Not /tmp, which may be in memory: a sync is part of the cost.
    WORK=$(mktemp -d -p /var/tmp)
    trap 'rm -rf "$WORK"' EXIT
fi
mkdir -p "$WORK"
cd "$WORK"

# bundle NAME [ARGUMENT]...: bundles NAME/src into NAME/out.
bundle() {
    ke-assets bundle "$1/src" -o "$1/out" --cache "$1/cache" --json "${@:2}" >"$1/result.json" \
        2>"$1/log" || { cat "$1/log" >&2 && return 1; }
}

# milliseconds COMMAND...: its wall time, once earlier writes are out of the way.
milliseconds() {
    sync -f .
    local start=${EPOCHREALTIME/[.,]/}
    "$@" >/dev/null
    echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
}

# ratio OURS THEIRS UNIT PEER
ratio() {
    awk -v a="$1" -v b="$2" -v unit="$3" -v peer="$4" \
        'BEGIN { printf "    %d %s: %.3f of %s (%d)\n", a, unit, a / b, peer, b }'
}

copy_game() {
    [[ -d game/src ]] && return
    mkdir -p game
    cp -r --no-preserve=mode "$game" game/src
}

# The headers of Linux and of the C library. Those with capitals have twins in lower case.
copy_text() {
    [[ -d text/src ]] && return
    mkdir -p text/src
    (cd /usr/include && find linux ./*-linux-gnu -type f -size -64k ! -path '*[A-Z]*' | sort |
        sed -n 1,1000p | xargs cp --parents -t "$WORK/text/src")
    echo '{"rules": [{"match": "*", "set": {"type": "raw"}}]}' >text/src/ke-assets.json
}

# prepare NAME: its bundle, the same products as loose files, and their ZIP.
prepare() {
    "copy_$1"
    bundle "$1"
    [[ $1/peer.zip -nt $1/out/manifest.json ]] && return
    rm -rf "$1/loose" "$1/peer.zip"
    ke-assets extract "$1/out/assets.keb" -o "$1/loose" >/dev/null
    (cd "$1/loose" && zip -6 -q -r ../peer.zip ./*)
}

compare_sizes() {
    prepare "$1"
    ratio "$(stat -c %s "$1/out/assets.keb")" "$(stat -c %s "$1/peer.zip")" bytes "the ZIP"
}

compare_reading() {
    prepare "$1"
    "$helper" read "$1/out/assets.keb" "$1/peer.zip" "$1/loose"
}

prepare_glue() {
    copy_game
    mkdir -p glue
    "$PYTHON" "$here/shipping_glue.py" "$WORK/game/src" >glue/build.ninja
}

row_size() {
    echo "  size of the game (goal 0.85)"
    compare_sizes game
}

row_text() {
    echo "  size of 1,000 small text files (goal 0.75)"
    compare_sizes text
}

row_read() {
    echo "  reading the game on one thread (goal 3 x PhysicsFS)"
    compare_reading game
}

row_sealed() {
    echo "  reading the game, signed and encrypted (goal 0.5)"
    copy_game
    bundle game
    [[ -f game/keys.key ]] || ke-assets keygen game/keys >/dev/null
    ke-assets bundle game/src -o game/sealed --cache game/cache --sign game/keys.key \
        --encrypt game/keys.secret &>/dev/null
    "$helper" sealed game/out/assets.keb game/sealed/assets.keb game/keys
}

row_small() {
    echo "  reading the text files (goals: beat loose files in order, and PhysicsFS at random)"
    compare_reading text
}

row_open() {
    echo "  opening (goal 2 x)"
    "$helper" open
}

row_cold() {
    echo "  a cold build of the game (goal 0.333)"
    rm -rf game/out game/cache glue
    prepare_glue
    ratio "$(milliseconds bundle game)" "$(milliseconds ninja -C glue -j"$(nproc)")" ms "the glue"
}

# What the disk alone asks of a new bundle.
replace_by_copy() {
    cp game/out/assets.keb new.keb && sync new.keb && mv new.keb old.keb
}

# The quickest of three edits, each of which shifts a 1K colour image sideways and down.
row_edit() {
    echo "  a build after an edit to one 1K texture (goal 0.025)"
    prepare_glue
    bundle game
    ninja -C glue >/dev/null
    local image times=()
    image=game/src/$(jq -r '[.assets[] | select(.info.width == 1024 and .info.height == 1024 and
        .info.usage == "color" and (.source | test("(png|jpg)$"; "i")))] | .[-1].source' \
        game/out/manifest.json)
    if [[ ! -f $image ]]; then
        echo "    skipped, because the game has no such texture"
        return
    fi
    cp "$image" original
    for _ in 1 2 3; do
        "$PYTHON" -c 'import random, sys; from PIL import Image, ImageChops
ImageChops.offset(Image.open(sys.argv[1]), random.randrange(1, 1024)).save(sys.argv[1], quality=95)
' "$image"
        times+=("$(milliseconds bundle game)")
    done
    ratio "$(printf '%s\n' "${times[@]}" | sort -n | head -1)" "$(milliseconds ninja -C glue)" ms \
        "the glue"
    echo "    with no edit: $(milliseconds bundle game) ms"
    cp game/out/assets.keb old.keb
    echo "    replacing the bundle by a synced copy: $(milliseconds replace_by_copy) ms"
    cp original "$image"
}

row_patch() {
    echo "  a patch after inserting 1 KB into 64 MB of noise (goal 1,048,576 bytes)"
    rm -rf patch
    mkdir -p patch/src
    head -c 32000000 /dev/urandom >patch/first
    head -c 32000000 /dev/urandom >patch/second
    cat patch/first patch/second >patch/src/world.dat
    bundle patch
    mkdir patch/old
    cp patch/out/assets.keb patch/old
    head -c 1000 /dev/urandom | cat patch/first - patch/second >patch/src/world.dat
    bundle patch --patch-from patch/old
    echo "    $(stat -c %s patch/out/assets.patch.keb) bytes"
    rm -rf patch
}

echo "shipping: bundles at the default level"
for row in ${ROWS:-size text read sealed small open cold edit patch}; do
    if [[ ! -d $game && " size read sealed cold edit " == *" $row "* ]]; then
        echo "  $row: skipped, because there is no folder $game; name one with DIR="
    else
        "row_$row"
    fi
done
