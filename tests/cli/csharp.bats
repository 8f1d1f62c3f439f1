#!/usr/bin/env bats
# The C# binding under Mono. tests/interop/csharp.bats has .NET, and the real shared libraries.

load common
load csharp

setup_file() {
    [[ -z $KE_SANITIZE ]] || skip_file "Mono cannot load a sanitized library" || return 0
    command -v mcs >/dev/null || skip_file "no mcs; run make deps test" || return 0
    BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR enter_scratch
    bundle_for_csharp
    make -s -C "$REPO" BUILD="$PWD" WERROR=1 csharp
    mcs -warn:4 -warnaserror -d:KE_ASSETS -r:csharp/KeAssets.dll,System.Numerics -out:csharp/Game.exe \
        "$REPO"/tests/tools/csharp/*.cs Asset.cs

    # One library from the objects that are built already stands in for all of them.
    # shellcheck disable=SC2086
    cc -shared -o csharp/libke-runtime.so -Wl,-Bsymbolic,--as-needed,--whole-archive \
        "$KE_BUILD"/libke-runtime{,-transcode}.a -Wl,--no-whole-archive $KE_LIBS
    for part in mesh zip seal codecs transcode; do
        ln -s libke-runtime.so "csharp/libke-runtime-$part.so"
    done
}

setup() {
    skip_with_file
    cd "$BATS_FILE_TMPDIR" || return
}

@test "every struct has C's size and offsets, and every function is found" {
    mono csharp/Game.exe layout >assertions
    agrees_with_c <assertions
}

@test "a game loads each type, in the background too, and is told of failures" {
    same "$(mono csharp/Game.exe)" played
}
