#!/usr/bin/env bats
# Generated code under each compiler, and the depfile under CMake.

load ../cli/common

setup() {
    enter_scratch
    for name in 2d.dat class int none id equals 'Café.dat' 日本.dat + 'a*/ b' 'what??/x' $'new\nline' \
        $'line\u2028break' $'bidi\u202e.dat' 'quote".dat' "$(printf 'ü日%.0s' {1..45})"; do
        put "src/$name" 1
    done
    put src/level.json '{}'
    "$PYTHON" -c 'from PIL import Image; Image.new("RGB", (4, 4)).save("src/wood.png")'
    "$PYTHON" -c 'import wave; w = wave.open("src/rain.wav", "w"); w.setparams((1, 2, 8000, 0, "NONE", "")); w.writeframes(bytes(800))'
}

# compiles COMPILER... STATEMENTS
compiles() {
    printf '#include "assets.h"\nvoid f(ke_assets *m);\nvoid f(ke_assets *m) { %s }\n' "${*: -1}" |
        "${@:1:$#-1}" -I. -I"$REPO/lib/include" -c -o /dev/null -
}

COMPILERS=('gcc -x c -std=c99' 'gcc -x c -std=c2x' 'clang -x c -std=c99' 'g++ -x c++ -std=c++11'
    'g++ -x c++ -std=c++20' 'clang++ -x c++ -std=c++14')

@test "the header is free of warnings, whole and split" {
    for split in '' --emit-split; do
        cook --emit assets.h $split
        for compiler in "${COMPILERS[@]}"; do
            # shellcheck disable=SC2086
            compiles $compiler -O2 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Werror \
                'asset_texture_load(m, ASSET_TEXTURE_WOOD_PNG); asset_audio_get(m, ASSET_NO_AUDIO);'
        done
    done
}

@test "a sound as a texture, a bare number and a removed asset are errors in each compiler" {
    rm src/2d.dat
    cook --emit assets.h
    for compiler in "${COMPILERS[@]}"; do
        for wrong in ASSET_AUDIO_RAIN_WAV ASSET_INDEX_AUDIO_RAIN_WAV; do
            # shellcheck disable=SC2086
            run -1 compiles $compiler "asset_texture_load(m, $wrong);"
            contains "$output" asset_texture
        done
        # shellcheck disable=SC2086
        run -1 compiles $compiler 'asset_raw_load(m, ASSET_RAW_2D_DAT);'
        contains "$output" ASSET_RAW_2D_DAT
    done
}

# csharp EXPRESSION: prints it in hex.
csharp() {
    echo "class P { static void Main() { System.Console.Write(($1).ToString(\"x16\")); } }" >main.cs
    mcs -warn:4 -warnaserror -out:main.exe main.cs Asset*.cs && mono main.exe
}

@test "C# compiles without a warning, and has the manifest's ids" {
    for split in '' --emit-split; do
        cook --emit Asset.cs $split
        same "$(csharp 'Asset.IdOf(Asset.Texture.WOOD_PNG)')" "$(asset wood.png .id)"
        same "$(csharp Asset.Id._2D_DAT)" "$(asset 2d.dat .id)"
        same "$(csharp 'Asset.IdOf(Asset.Raw.None) + Asset.IdOf((Asset.Raw)200)')" 0000000000000000
    done
    run -1 csharp 'Asset.IdOf((Asset.Texture?)null ?? Asset.Audio.RAIN_WAV)'
    contains "$output" Asset.Audio
    rm src/wood.png
    cook --emit Asset.cs --emit-split
    run -1 csharp Asset.Id.WOOD_PNG
    contains "$output" WOOD_PNG
}

@test "CMake cooks only when needed, with Make and with Ninja" {
    put 'art/a b.dat' 1
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(game NONE)
set(out ${CMAKE_BINARY_DIR}/assets)
add_custom_command(OUTPUT ${out}/manifest.json
    COMMAND ke-assets cook ${CMAKE_SOURCE_DIR}/art -o ${out} --depfile ${out}.d
    DEPFILE ${out}.d)
add_custom_target(cook ALL DEPENDS ${out}/manifest.json)
END
    cooks() {
        env -u MAKEFLAGS cmake --build "$generator" 2>&1 | grep -c ' cooked, ' || true
    }
    for generator in Ninja 'Unix Makefiles'; do
        cmake -S . -B "$generator" -G "$generator"
        same "$(cooks) $(cooks)" '1 0'
        put "art/$generator.dat" 1
        same "$(cooks) $(cooks)" '1 0'
        put 'art/a b.dat' "$generator"
        same "$(cooks) $(cooks)" '1 0'
    done
}
