#!/usr/bin/env bats
# Images, atlases, fonts and sounds past their limits, and small files that claim to be huge.

load common
load texture

# refused NAME TEXT: the last run gave that error for that source.
refused() {
    contains "$(grep -F "$1: error: " <<<"$output")" "$2"
}

sounds() {
    "$PYTHON" "$REPO/tests/tools/sounds.py" "$@"
}

# claim_images SIDE: src/a.EXTENSION for each format, with that size in its header and no more.
claim_images() {
    SIDE=$1 check <<'EOF'
side = int(os.environ["SIDE"])
def patched(data, at, layout, *values):
    data = bytearray(data)
    struct.pack_into(layout, data, at, *values)
    return bytes(data)
def saved(extension):
    return source("a." + extension, photo(8, 8)).read_bytes()

small = png(np.zeros((2, 2)))
source("a.png", small[:8] + png_chunk(b"IHDR", patched(small[16:29], 0, ">2I", side, side)) + small[33:])
small = saved("jpg")
source("a.jpg", patched(small, small.index(b"\xff\xc0") + 5, ">2H", side, side))
source("a.tga", tga(10, (side, side), 24, 0, b"\xff\0\0\0"))
source("a.bmp", bmp((side, side), 24, bytes(12)))
source("a.gif", b"GIF89a" + struct.pack("<2H3xB4Hx", side, side, 0x2c, 0, 0, side, side) + b"\2\1\4\0;")
source("a.psd", patched(psd(np.zeros((3, 2, 2)), packed=True), 14, ">2I", side, side))
source("a.hdr", b"#?RADIANCE\n\n-Y %d +X %d\n" % (side, side) + bytes(16))
small = openexr({"Y": np.zeros((2, 2))})
source("a.exr", patched(small, small.index(b"dataWindow") + 29, "<2i", side - 1, side - 1))
if side < 1 << 14:
    source("a.webp", patched(saved("webp"), 26, "<2H", side, side))
source("a.dds", patched(saved("dds"), 12, "<2I", side, side))
head = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<13I16x", 37, 1, side, side, 0, 0, 1, 1, 2, 104, 16, 0, 0)
source("a.ktx2", head + struct.pack("<3Q", 120, 16, 4 * side * side) + bytes(32))
EOF
}

@test "an image past 16384 pixels a side is refused from its header, in every format" {
    claim_images 60000
    put src/a.keatlas '{"sprites": ["a.png"]}'
    run -1 capped 64 cook -j1 --set atlas.keep_sprites=true
    for name in a.{png,jpg,tga,bmp,gif,psd,hdr,exr,dds,ktx2}; do
        refused "$name" "the image is 60000x60000, past the limit of 16384 pixels a side"
    done
    same "$(counts)" "0 0 0 11"
}

@test "a small file cannot claim the memory of a large image" {
    claim_images 16383
    run -1 capped 64 cook -j1
    for name in a.{png,jpg,tga,bmp,gif,psd,hdr,exr,webp}; do
        refused "$name" "bytes cannot hold 16383x16383 pixels"
    done
    refused a.dds "cut short"
    refused a.ktx2 "mip 0 is damaged"
}

@test "an image of one colour, which compresses as far as its format goes, is not taken for cut" {
    check <<'EOF'
black = Image.new("L", (1024, 1024))
source("a.png", black, {"optimize": True})
source("a.jpg", black, {"optimize": True, "progressive": True})
source("a.tga", black, {"rle": True})
source("a.gif", black)
source("a.webp", black, {"quality": 0})
source("lossless.webp", black, {"lossless": True})
source("a.psd", psd(np.zeros((1, 1024, 128)), mode=1, packed=True))
source("widest.png", np.zeros((1, 16384)))
cook_exactly()
assert len(manifest()) == 8
EOF
}

@test "an array past 2048 layers is refused" {
    check <<<'source("a.png", np.zeros((1, 2048))); source("b.png", np.zeros((1, 2049)))'
    run -1 capped 64 cook -j1 --set texture.shape=array
    refused b.png "more than 2048 layers"
    same "$(asset a.png .info.layers)" 2048
}

@test "a font atlas past its size or its area is refused before it is drawn" {
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf src/a.ttf
    run -1 capped 64 cook -j1 --set font.sizes=1025
    refused a.ttf "no number from 1 to 1024"
    run -1 capped 64 cook -j1 --set font.size=1024 --set font.ranges=all --set font.hinting=false
    refused a.ttf "pixels, past the limit of 1073741824"
}

@test "a sound past its channels, rate or length is refused, as is one that only claims a length" {
    sox -r 8000 -c 9 -n -b 16 src/channels.wav synth 10s sine 300
    sox -r 768001 -n -b 16 src/rate.wav synth 10s sine 300
    sox -r 1 -n -b 16 src/slow.wav trim 0 50000s
    sox -r 48000 -c 2 -n -b 16 a.wav synth 100s sine 300
    sox a.wav src/long.flac
    sox a.wav src/claims.flac
    sounds poke src/long.flac 22 40000001
    sounds poke src/claims.flac 22 40000000
    sox -r 8000 -n -b 16 a.wav synth 4 pinknoise
    oggenc -Q -o src/claims.ogg a.wav
    sounds delay-ogg src/claims.ogg 1000000000 -1
    run -1 capped 64 cook -j1 --set audio.rate=48000
    refused channels.wav "9 channels, and 1 to 8 are read; type=raw ships it untouched"
    refused rate.wav "768001 Hz, and 1 to 768000 are read"
    refused slow.wav "lasts 50000 seconds, past the limit of 44739 for 1 channel at 48000 Hz"
    refused long.flac "past the limit of 22369 for 2 channels at 48000 Hz"
    refused claims.flac "cut short"
    refused claims.ogg "bytes cannot hold 1000032000 frames"
}

@test "silence, which FLAC holds in next to nothing, is not taken for cut" {
    sox -D -r 48000 -c 2 -n -b 16 src/a.flac trim 0 2
    cook
    same "$(asset a.flac .info.frames)" 96000
}
