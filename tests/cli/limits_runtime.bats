#!/usr/bin/env bats
# The runtime under a cap on memory. tests/unit/runtime_limits_test.c has its other limits.

load common

setup() {
    enter_scratch
    [[ $KE_LIBS == *-larchive* ]] || skip "built without libarchive"
}

# The cap on processor time is what a reader would miss that went through the ZIP for each file.
@test "a ZIP's files load in any order, however many it has" {
    "$PYTHON" -c 'import zipfile
with zipfile.ZipFile("mod.zip", "w") as archive:
    for i in range(20000):
        archive.writestr(str(i), "x" * (i % 7))'
    mapfile -t backwards < <(seq 19999 -10 0)
    capped 256 load_assets mod.zip -- "${backwards[@]}" >loaded
    same "$(awk '$2 == "raw" && $3 == $1 % 7' loaded | wc -l)" 2000
}

@test "a file in a ZIP that states more than there is memory fails alone, by name" {
    [[ -z $KE_SANITIZE ]] || skip "a sanitizer's memory cannot be capped"
    "$PYTHON" -c 'import struct, zipfile
with zipfile.ZipFile("mod.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.writestr("huge.bin", bytes(12345))
    archive.writestr("small.txt", "small")
stated = open("mod.zip", "rb").read().replace(struct.pack("<I", 12345), struct.pack("<I", 3 << 30))
open("mod.zip", "wb").write(stated)'
    run -1 capped 128 load_assets mod.zip -- huge.bin small.txt
    contains "$output" 'huge.bin: out of memory for its 3221225472 bytes'
    contains "$output" 'small.txt raw 5'
}
