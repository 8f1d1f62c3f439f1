#!/usr/bin/env bats
# The block codecs against Pillow. tests/unit/bcn_test.c has the properties of the encoders.

load common

check() {
    "$PYTHON" "$REPO/tests/tools/bcn_check.py" "$@"
}

# figure ROW: the PSNR in that row of the benchmark's table, when it has one class.
figure() {
    awk -v row="$1" 'index($0, row) == 1 { found = $5 } END { print found ? found : "none" }' table.txt
}

@test "Pillow decodes random blocks, and ours at every quality, as we do" {
    check pillow bc1 bc1a bc2 bc3 bc4 bc5 bc6h bc7
}

@test "the benchmark's PSNR is the one that Pillow finds" {
    mkdir photo alpha normal
    check picture bc7 | "$PYTHON" -c '
import sys
from PIL import Image
image = Image.frombytes("RGBA", (128, 128), sys.stdin.buffer.read())
image.save("alpha/alpha-waves.png")
image.convert("RGB").save("photo/photo-waves.png")
image.convert("RGB").save("normal/normal-waves.png")'

    "$REPO/tests/bench/encoders.sh" photo >table.txt
    same "$(figure "BC7 default")" "$(check psnr bc7 default 3 photo/*)"
    same "$(figure "BC1 best")" "$(check psnr bc1 best 3 photo/*)"
    "$REPO/tests/bench/encoders.sh" alpha >table.txt
    same "$(figure "BC7 fast")" "$(check psnr bc7 fast 4 alpha/*)"
    "$REPO/tests/bench/encoders.sh" normal >table.txt
    same "$(figure "BC5 default")" "$(check psnr bc5 default 2 normal/*)"
}

# at_least FORMAT QUALITY CHANNELS CLASS DECIBELS: the mean over a class of the corpus.
at_least() {
    local mean
    mean=$(check psnr "$1" "$2" "$3" "$KE_CORPUS/quality/$4"-*.png)
    awk "BEGIN { exit !($mean >= $5) }" || same "$mean" "at least $5 for $1 $2 on $4"
}

@test "real pictures come out at least as well as from the peers" {
    need_corpus quality
    [[ -z $KE_SANITIZE ]] || skip "too slow under a sanitizer"

    at_least bc7 fast 3 photo 41.31
    at_least bc7 fast 3 albedo 45.27
    at_least bc7 fast 4 alpha 44.23
    at_least bc7 default 3 photo 43.07
    at_least bc7 default 3 albedo 46.40
    at_least bc7 default 4 alpha 45.59
    at_least bc7 best 3 photo 44.82
    at_least bc7 best 3 albedo 47.99
    at_least bc7 best 4 alpha 47.43
    at_least bc1 default 3 photo 34.97
    at_least bc1 default 3 albedo 38.44
    at_least bc5 default 2 normal 49.3
}
