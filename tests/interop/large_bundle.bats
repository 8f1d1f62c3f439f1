#!/usr/bin/env bats
# A bundle and an entry past 4 GiB. It takes 14 GiB of disk.

load ../cli/common

# within_memory COMMAND...: runs it, and fails where any of its processes passes 512 MiB.
within_memory() {
    "$PYTHON" -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
print(f"# {sys.argv[1]} {sys.argv[2]}: at most {peak} MiB", file=open(3, "w"))
sys.exit(peak >= 512)' "$@"
}

@test "a bundle and an entry past 4 GiB are written and read in under 512 MiB" {
    (($(df -k --output=avail . | tail -1) > 16 << 20)) || skip "less than 16 GiB is free"
    "$PYTHON" -c 'import numpy
noise = numpy.random.default_rng(1)
with open("src/huge.dat", "wb") as file:
    for _ in range(66):
        file.write(noise.bit_generator.random_raw(8 << 20))'
    seq 1000000 >>src/huge.dat
    put src/last.txt "after the huge one"

    within_memory ke-assets bundle src -o out
    (($(stat -c %s out/assets.keb) > 1 << 32))
    within_memory ke-assets verify out/assets.keb
    read_bundle cat out/assets.keb huge.dat | cmp - src/huge.dat
    same "$(PREAD=1 read_bundle cat out/assets.keb last.txt)" "after the huge one"
}
