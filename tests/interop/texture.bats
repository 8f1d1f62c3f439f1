#!/usr/bin/env bats
# The pixel kernels of the texture cooker on another processor, and with no vector instructions.

load ../cli/common

# build_tool COMPILER [FLAG]: texture_kernels as ./other, compiled by the project's own rules.
build_tool() {
    local objects=("$PWD"/build/obj/{lib/cookers/texture/{bands,resample},lib/blocks/{cpu,mips/{halve,halve_avx2,shrink},pixels/transfer},lib/image/read/{unfilter,unfilter_avx2},lib/base/arena,lib/os/linux/system,tests/tools/texture_kernels}.o)
    MAKEFLAGS='' make -s -C "$REPO" CC="$1" CPPFLAGS="${2-}" BUILD="$PWD/build" SANITIZE= WERROR=1 "${objects[@]}"
    # The tool has no job, so it never reaches the pipeline.
    "$1" -static -o other "${objects[@]}" -lm -Wl,--defsym=ke_job_parallel=main
    texture_kernels >expected
    [[ -s expected ]]
}

@test "NEON gives the same mips and PNG rows" {
    command -v aarch64-linux-gnu-gcc || skip "no ARM compiler; run make deps interop"
    command -v qemu-aarch64 || skip "no qemu-user; run make deps interop"
    build_tool aarch64-linux-gnu-gcc
    qemu-aarch64 other | cmp expected -
}

@test "plain C from Clang gives the same mips and PNG rows" {
    command -v clang || skip "no clang; run make deps interop"
    build_tool clang -DKE_PLAIN_VECTORS
    ./other | cmp expected -
}
