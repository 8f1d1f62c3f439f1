# What the tests of verify, stats and extract share.

# noise PATH SIZE SEED: bytes that do not compress.
noise() {
    mkdir -p "$(dirname "$1")"
    "$PYTHON" -c 'import random, sys
sys.stdout.buffer.write(random.Random(sys.argv[2]).randbytes(int(sys.argv[1])))' "$2" "$3" >"$1"
}

# flip PATH OFFSET: changes one byte of a file.
flip() {
    local byte
    byte=$(od -An -tu1 -j"$2" -N1 "$1")
    chmod u+w "$1"
    printf '%b' "\\x$(printf %02x $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# offset_of PART WHOLE: where the start of one file lies in another.
offset_of() {
    "$PYTHON" -c 'import sys
part, whole = (open(path, "rb").read() for path in sys.argv[1:])
print(whole.index(part[:64]))' "$1" "$2"
}

# bundle [ARGUMENT]...: bundles src/ into out/.
bundle() {
    ke-assets bundle src -o out "$@" >/dev/null 2>bundle.log || {
        cat bundle.log >&2
        return 1
    }
}

# A level that uses a prop that uses a texture; blobs, of which two are equal; and a spare file.
small_game() {
    # shellcheck disable=SC2016
    put src/level.json '{"props": [{"$asset": "props/crate.json", "load": "queue"}]}'
    # shellcheck disable=SC2016
    put src/props/crate.json '{"skin": {"$asset": "wood.png"}}'
    put src/spare.txt 'nothing refers to this'
    noise src/blobs/large.dat 90000 1
    noise src/blobs/small.dat 30000 2
    cp src/blobs/small.dat src/blobs/copy.dat
    "$PYTHON" -c 'import numpy; from PIL import Image
pixels = numpy.random.default_rng(1).integers(0, 20, (128, 256, 3), dtype="uint8")
pixels[:, :128, 0] += 230
pixels[:, 128:, 2] += 230
Image.fromarray(pixels).save("src/wood.png")'
    put src/ke-assets.json '{"bundles": {"level": {"roots": ["level.json"]},
                                         "blobs": {"roots": ["blobs/**"]}}}'
}
