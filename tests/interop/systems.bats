#!/usr/bin/env bats
# The back end of macOS and the BSDs: run on Linux, and compiled for those systems with zig.

load ../cli/common
load ci

need_zig() {
    find_program zig zig || skip "no zig, and no micromamba could install it"
    export ZIG_GLOBAL_CACHE_DIR=$KE_BUILD/zig-cache ZIG_LOCAL_CACHE_DIR=$KE_BUILD/zig-cache
}

# cross TARGET ARGUMENT...: make, for that system. zig would add checks for undefined behaviour.
cross() {
    make -kC "$REPO" BUILD="$KE_BUILD/$1" CC="zig cc -target $1" CXX="zig c++ -target $1" AR='zig ar' \
        CFLAGS='-O0 -g0 -fno-sanitize=undefined' SANITIZE= WERROR=1 "${@:2}"
}

# lend_headers FOLDER: this machine's, but for those of its C library and its kernel.
lend_headers() {
    local name
    mkdir -p "$1"
    ln -sf /usr/include/* "/usr/include/$(cc -print-multiarch)"/* "$1"
    dpkg-query -L libc6-dev linux-libc-dev | sed -n 's|^/usr/include/\([^/]*-gnu/\)\?\([^/]*\)$|\2|p' |
        while read -r name; do rm -f "$1/$name"; done
}

# stand_in TARGET FILE: a library that has the symbols on standard input, and no code.
stand_in() {
    sort -u | awk '{ print ".globl " $1 "\n" $1 ":" } END { print "nop" }' >stand_in.s
    zig cc -target "$1" -shared stand_in.s -o "$2"
}

# lend_libraries TARGET FOLDER: a stand-in for each that the Linux build links.
lend_libraries() {
    local word name file
    mkdir -p "$2"
    for word in $KE_LIBS; do
        case $word in
        -lm | -lpthread | -lstdc++ | -Wl,*) continue ;;
        -l:*) name=${word#-l:} ;;
        -l*) name=lib${word#-l}.so ;;
        *) continue ;;
        esac
        file=$(cc -print-file-name="$name")
        [[ -e $2/${name%.*}.dylib ]] ||
            { nm -gj --defined-only "$file" && nm -Dj --defined-only "$file"; } 2>/dev/null |
            sed -n '/^_/!s/^\([A-Za-z0-9_]*\)\(@.*\)\?$/_\1/p' | stand_in "$1" "$2/${name%.*}.dylib"
    done
    printf '_iconv%s\n' '' _open _close | stand_in "$1" "$2/libiconv.dylib"
}

# Only Apple's own library and libc++ are real. The names of C++ depend on its library, so a
# stand-in has those of the C++ dependencies that our objects ask for.
links_for_macos() {
    need_zig
    local build=$KE_BUILD/$1 brew=$KE_BUILD/$1/brew
    lend_headers "$brew/include"
    lend_libraries "$1" "$brew/lib"
    mkdir -p "$brew"/opt/{curl,expat,libarchive}/lib "$build/libraries/lib"
    cross "$1" BREW_PREFIX="$brew" "$build/libke-cook.a"
    diff "$KE_BUILD/gen/build_config.h" "$build/gen/build_config.h"
    llvm-nm -uj "$build/libke-cook.a" |
        grep -E '^__Z(N|NK|T[ISV]N)[0-9]+(draco|Imf_|Iex_|Imath_|glslang|spv)|^__Z[0-9]+(astcenc_|GetDefaultResources)' |
        stand_in "$1" "$brew/lib/libcpp.dylib"
    cross "$1" BREW_PREFIX="$brew" OWN_LIBS=-lcpp all
    contains "$(llvm-objdump -f "$build/ke-assets")" "file format mach-o $2"
    contains "$(llvm-nm -um "$build/ke-assets")" '_fclonefileat (from libSystem)'
}

@test "the test suite passes with the plain POSIX back end" {
    run make -C "$REPO" -j"$(nproc)" BUILD="$KE_BUILD" test-plain
    grep -v '^ok \|^  \(cc\|link\) ' <<<"$output"
    same "$status" 0
}

@test "the tool compiles and links for macOS on ARM64" {
    links_for_macos aarch64-macos arm64
}

@test "the back end compiles for macOS on x86-64, and for FreeBSD" {
    need_zig
    local target folders folder source objects
    for target in x86_64-macos x86_64-freebsd; do
        folders=(posix plain) objects=()
        [[ $target != *macos ]] || folders+=(macos)
        for folder in "${folders[@]}"; do
            for source in "$REPO/lib/os/$folder"/*.c; do
                objects+=("$KE_BUILD/$target/obj/lib/os/$folder/$(basename "$source" .c).o")
            done
        done
        lend_headers "$PWD/brew/include"
        cross "$target" BREW_PREFIX="$PWD/brew" CPPFLAGS="-isystem $PWD/brew/include" "${objects[@]}"
    done
}
