# For tests against real servers and checkers.

# find_program PROGRAM CONDA_PACKAGE: on PATH, or else from conda-forge into the build folder.
find_program() {
    local prefix=$KE_BUILD/conda/$2
    PATH=$PATH:$prefix/bin
    command -v "$1" >/dev/null && return
    command -v micromamba >/dev/null &&
        micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$2" >&2
}

# daemon COMMAND...: runs it until end_daemons, with its output in daemons.log.
daemon() {
    "$@" >>daemons.log 2>&1 3>&- &
    echo $! >>"$BATS_FILE_TMPDIR/daemons"
    disown
}

end_daemons() {
    local process
    touch "$BATS_FILE_TMPDIR/daemons"
    while read -r process; do
        kill -KILL "$process" 2>/dev/null || true
    done <"$BATS_FILE_TMPDIR/daemons"
    rm "$BATS_FILE_TMPDIR/daemons"
}

# real_sources FOLDER: textures, and shaders with includes.
real_sources() {
    mkdir -p "$1"
    cp -r "$REPO"/tests/data/shaders/. "$1"
    rm "$1/material.fs" # it is there to draw a warning
    "$PYTHON" - "$1" <<'END'
import sys
import numpy
from PIL import Image
for seed in range(8):
    pixels = numpy.random.default_rng(seed).integers(0, 256, (64, 64 + 32 * seed, 3), "uint8")
    Image.fromarray(pixels).save(f"{sys.argv[1]}/noise{seed}.png")
END
}

# equals_one_machine SRC OUT: the bundle in OUT is what a machine on its own makes.
equals_one_machine() {
    ke-assets bundle "$1" -o alone --cache alone-cache >/dev/null
    cmp alone/assets.keb "$2/assets.keb"
}
