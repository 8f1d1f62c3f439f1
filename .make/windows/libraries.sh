#!/usr/bin/env bash
# libraries.sh PREFIX [PACKAGE]...: cross-builds our dependencies for Windows, as static libraries.
# They come from the source packages of this system, so that they cook the bytes that its own do.
# A package that PREFIX has from the same recipe is left alone.
set -euo pipefail
shopt -s extglob globstar

# Each comes after those that it needs.
PACKAGES=(newlib zlib libzstd bzip2 lz4 xz-utils xxhash utf8proc jansson expat pcre2 libsodium libarchive
    curl libisal libpng1.6 libjpeg-turbo libwebp lcms2 libstb tiff libogg libvorbis opus opusfile
    libopusenc flac mpg123 libsndfile libebur128 brotli freetype harfbuzz meshoptimizer qhull
    imath openexr spirv-cross glslang spirv-tools astc-encoder)

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
prefix=$(cd "$1" && pwd)
shift
work=$prefix/work
host=x86_64-w64-mingw32
jobs=$(nproc)
export KE_WINDOWS_PREFIX=$prefix PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig
# GCC does not align the stack for AVX on Windows.
export CC=$host-gcc-posix CXX=$host-g++-posix CFLAGS='-O2 -Wa,-muse-unaligned-vector-move' CXXFLAGS=-O2
export CPPFLAGS=-I$prefix/include LDFLAGS=-L$prefix/lib
unset MAKEFLAGS MAKELEVEL

# Ways to build ------------------------------------------------------------------------------------

# with_cmake FOLDER [OPTION]...: configures and builds in `out`. Options lose their -D.
with_cmake() {
    local options=("${@:2}")
    cmake -S "$1" -B out -G Ninja --toolchain "$here/toolchain.cmake" -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_C_FLAGS="$CFLAGS -DNDEBUG" -DCMAKE_CXX_FLAGS="$CXXFLAGS -DNDEBUG" \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR="$prefix/lib" \
        -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${options[@]/#/-D}"
    ninja -C out -j"$jobs" "${targets[@]:-install}"
}

with_configure() {
    ./configure --host=$host --prefix="$prefix" --disable-shared --disable-dependency-tracking "$@"
    make -j"$jobs" "${targets[@]:-install}"
}

# with_compiler NAME SOURCE...: for a library that is a few files and no choices.
with_compiler() {
    local name=$1
    shift
    # shellcheck disable=SC2086 # the flags are several words
    printf '%s\n' "$@" | xargs -P"$jobs" -I% "$CC" $CFLAGS $CPPFLAGS -DNDEBUG -c % -o %.o
    $host-ar qcs "lib$name.a" "${@/%/.o}"
    add_libraries "lib$name.a"
}

# For a header that brings in windows.h, and that each file starts with.
precompile() {
    # shellcheck disable=SC2086 # the flags are several words
    "$CC" $CFLAGS $CPPFLAGS -DNDEBUG "$1"
}

# make_dll NAME VERSION [LIBRARY]...: from with_compiler's archive, which then only imports it.
make_dll() {
    local libraries=("${@:3}")
    "$CC" -shared -static -s -o "$prefix/bin/lib$1-$2.dll" -Wl,--out-implib,"$prefix/lib/lib$1.a" \
        -Wl,--whole-archive "lib$1.a" -Wl,--no-whole-archive "$LDFLAGS" "${libraries[@]/#/-l}"
}

add_libraries() {
    install -m644 "$@" "$prefix/lib"
}

add_headers() {
    install -D -m644 -t "$prefix/include/$1" "${@:2}"
}

# Packages -----------------------------------------------------------------------------------------

# The inexact functions of the maths library. mingw-w64's and msvcrt's round otherwise than glibc's,
# and Windows' own vary with the processor. These are glibc's algorithms where floats need them to be.
build_newlib() {
    cd newlib/libm
    touch ../libc/include/_newlib_version.h
    CPPFLAGS='-Icommon -I../libc/include -fno-builtin -D_IEEE_LIBM -D__OBSOLETE_MATH=0 -D__errno=_errno
        -D__ieee754_sqrt=sqrt -D__ieee754_sqrtf=sqrtf' with_compiler m \
        common/{exp,exp2,log,log2,pow,sinf,cosf,sincosf,sf_{exp,exp2,log,log2,pow},*_data,math_err*}.c \
        math/{e,ef,w,wf}_{acos,asin,atan2,log10}.c math/{s,sf}_{atan,tan}.c math/{k,kf}_{tan,rem_pio2}.c \
        math/{s,k}_{sin,cos}.c math/{e,ef}_rem_pio2.c math/w_sincos.c
}

build_zlib() {
    with_compiler z ./*.c
    add_headers . zlib.h zconf.h
}

build_libzstd() {
    CFLAGS=-O3 with_compiler zstd lib/{common,compress,decompress}/*.c lib/decompress/*.S
    add_headers . lib/{zstd,zstd_errors}.h
}

build_bzip2() {
    with_compiler bz2 {blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
    sed -i 's/^#ifdef _WIN32/#if 0/' bzlib.h # which would ask for a DLL
    add_headers . bzlib.h
}

build_lz4() {
    with_compiler lz4 lib/lz4{,hc}.c
    add_headers . lib/lz4{,hc}.h
}

build_xz-utils() {
    local targets=(liblzma)
    with_cmake .
    add_libraries out/liblzma.a
    sed -i '1i #define LZMA_API_STATIC' src/liblzma/api/lzma.h
    add_headers . src/liblzma/api/lzma.h
    add_headers lzma src/liblzma/api/lzma/*.h
}

build_xxhash() {
    CFLAGS=-O3 with_compiler xxhash xxhash.c
    add_headers . xxhash.h
}

build_utf8proc() {
    CPPFLAGS=-DUTF8PROC_STATIC with_compiler utf8proc utf8proc.c
    add_headers . utf8proc.h
}

build_jansson() {
    with_cmake . JANSSON_{BUILD_DOCS,EXAMPLES}=OFF JANSSON_WITHOUT_TESTS=ON
}

build_expat() {
    printf '#define %s\n' XML_{NS,DTD,GE}' 1' 'XML_CONTEXT_BYTES 1024' 'BYTEORDER 1234' >expat_config.h
    CPPFLAGS='-I. -DXML_STATIC' with_compiler expat expat/lib/xml{parse,role,tok}.c
    add_headers . expat/lib/expat{,_external}.h
}

build_pcre2() {
    with_cmake . PCRE2_BUILD_{PCRE2GREP,TESTS}=OFF
}

build_libsodium() {
    cd src/libsodium
    cp ../../builds/msvc/version.h include/sodium
    CPPFLAGS="-Iinclude/sodium -DCONFIGURED -DSODIUM_STATIC -DNATIVE_LITTLE_ENDIAN $(echo \
        -DHAVE_{TI_MODE,CPUID,INLINE_ASM,GCC_MEMORY_FENCES,{MM,EMM,PMM,TMM,SMM}INTRIN_H})" \
        with_compiler sodium ./**/*.c
    sed -i '1i #define SODIUM_STATIC' include/sodium/export.h
    add_headers . include/sodium.h
    add_headers sodium include/sodium/*.h
}

# Its CMake files crash CMake 3.25, but it comes with a configuration for mingw-w64.
build_libarchive() {
    cd libarchive
    grep -v 'WINVER\|_WIN32_WINNT' ../contrib/android/config/windows_host.h >config.h
    printf '#define HAVE_%s 1\n' {ZLIB,BZLIB,LZMA,LZ4,LZ4HC,ZSTD}_H LIB{Z,LZMA,LZ4,ZSTD} >>config.h
    # It converts names to the locale's code page, and msvcrt has no locale for UTF-8.
    sed -i '/^get_current_\(codepage\|oemcp\)(void)/{n;s/{/{ return CP_UTF8;/}' archive_string.c
    # A name in another code page must fail to convert, as on Linux, and so stay as it is.
    sed -i 's/mbflag = 0;/mbflag = MB_ERR_INVALID_CHARS;/' archive_string.c
    local CPPFLAGS="$CPPFLAGS -DHAVE_CONFIG_H -D__LIBARCHIVE_CONFIG_H_INCLUDED"
    precompile archive_platform.h
    with_compiler archive ./*.c
    make_dll archive 13 z bz2 lzma lz4 zstd bcrypt
    add_headers . archive{,_entry}.h
}

# With Windows' own TLS, and so its store of certificates.
build_curl() {
    cd lib
    local CPPFLAGS
    CPPFLAGS="-I. -I../include $(echo -D{BUILDING_LIBCURL,HTTP_ONLY,ENABLE_IPV6,{,_}UNICODE} \
        -DUSE_{SCHANNEL,WINDOWS_SSPI})"
    precompile curl_setup.h
    with_compiler curl ./**/*.c
    make_dll curl 4 ws2_32 crypt32 bcrypt
    add_headers curl ../include/curl/*.h
}

build_libisal() {
    make -f Makefile.unx -j"$jobs" arch=mingw host_cpu=x86_64 CC="$CC" AR=$host-ar AS=nasm \
        units='igzip crc' lib
    install -m644 bin/isa-l.a "$prefix/lib/libisal.a"
    add_headers isa-l include/*.h
}

build_libpng1.6() {
    cp scripts/pnglibconf.h.prebuilt pnglibconf.h
    with_compiler png png{,error,get,mem,read,rio,rtran,rutil,set,trans,wio,write,wtran,wutil}.c
    add_headers . png.h pngconf.h pnglibconf.h
}

build_libjpeg-turbo() {
    local targets=(jpeg-static)
    with_cmake . ENABLE_SHARED=OFF WITH_TURBOJPEG=OFF REQUIRE_SIMD=ON
    add_libraries out/libjpeg.a
    add_headers . j{error,morecfg,peglib}.h out/jconfig.h
}

build_libwebp() {
    with_cmake . WEBP_BUILD_{ANIM_UTILS,CWEBP,DWEBP,GIF2WEBP,IMG2WEBP,VWEBP,WEBPINFO,WEBPMUX,EXTRAS}=OFF
}

build_lcms2() {
    CPPFLAGS=-Iinclude with_compiler lcms2 src/*.c
    add_headers . include/lcms2.h
}

build_libstb() {
    add_headers stb ./*.h
}

build_tiff() {
    with_cmake . tiff-{tools,tests,contrib,docs}=OFF cxx=OFF
}

build_libogg() {
    with_cmake . INSTALL_DOCS=OFF
}

build_libvorbis() {
    # Its encoder must round as it does on Linux, where it is built with these flags.
    sed -i '/define rint/d' lib/os.h
    local CFLAGS="$CFLAGS -ffast-math -Iinclude -Ilib"
    with_compiler vorbisenc lib/vorbisenc.c
    with_compiler vorbisfile lib/vorbisfile.c
    with_compiler vorbis lib/!(vorbis*|barkmel|psytune|tone).c
    add_headers vorbis include/vorbis/*.h
}

build_opus() {
    with_configure --disable-{doc,extra-programs,stack-protector,hardening} CFLAGS="$CFLAGS -D_FORTIFY_SOURCE=0"
}

build_opusfile() {
    with_configure --disable-{http,examples,doc}
}

build_libopusenc() {
    with_configure --disable-{examples,doc}
}

build_flac() {
    with_cmake . BUILD_{CXXLIBS,PROGRAMS,EXAMPLES,DOCS}=OFF INSTALL_MANPAGES=OFF \
        WITH_{STACK_PROTECTOR,FORTIFY_SOURCE}=OFF
}

build_mpg123() {
    local targets=(src/libmpg123/libmpg123.la)
    # Its wide paths, which we never give, would load shlwapi and so user32 at every start.
    sed -i 's/#define WANT_WIN32_UNICODE/&_UNUSED/' configure
    with_configure --with-audio=dummy --disable-{modules,network} --with-cpu=generic
    add_libraries src/libmpg123/.libs/libmpg123.a
    add_headers . src/libmpg123/{mpg123,fmt123}.h
}

build_libsndfile() {
    CFLAGS="$CFLAGS -DFLAC__NO_DLL" \
        with_cmake . BUILD_{PROGRAMS,EXAMPLES}=OFF ENABLE_{MPEG,CPACK}=OFF INSTALL_MANPAGES=OFF
}

build_libebur128() {
    CPPFLAGS=-Iebur128/queue with_compiler ebur128 ebur128/ebur128.c
    add_headers . ebur128/ebur128.h
}

build_brotli() {
    CPPFLAGS=-Ic/include with_compiler brotlidec c/{common,dec}/*.c
    add_headers brotli c/include/brotli/*.h
}

build_freetype() {
    with_cmake . FT_REQUIRE_{ZLIB,BROTLI,PNG,BZIP2}=ON FT_DISABLE_HARFBUZZ=ON
    cp -r "$prefix"/include/freetype2/* "$prefix/include" # where they need no pkg-config
}

build_harfbuzz() {
    sort -u src/harfbuzz{,-subset}.cc >src/both.cc
    CFLAGS='-O1 -fno-exceptions -fno-rtti -Wa,-mbig-obj' with_compiler harfbuzz src/both.cc
    $host-ar qcs "$prefix/lib/libharfbuzz-subset.a"
    add_headers . src/hb.h src/hb-*.h
}

build_meshoptimizer() {
    with_compiler meshoptimizer src/*.cpp
    add_headers . src/meshoptimizer.h
}

build_qhull() {
    with_compiler qhull_r src/libqhull_r/*.c
    add_headers libqhull_r src/libqhull_r/*.h
}

build_astc-encoder() {
    CPPFLAGS=$(echo -DASTCENC_{DYNAMIC_LIBRARY,SSE=20,{AVX,NEON,POPCNT,F16C}=0}) \
        with_compiler astcenc Source/astcenc_*.cpp
    add_headers . Source/astcenc.h
    sed -n 's/^project(astcencoder VERSION \(.*\))/\1/p' CMakeLists.txt >"$prefix/astcenc.version"
}

build_imath() {
    with_cmake . IMATH_INSTALL_PKG_CONFIG=ON
}

build_openexr() {
    sed -i '/OpenEXRCore\|OpenEXRUtil/d' src/lib/CMakeLists.txt
    sed -i '/src\/bin/d' CMakeLists.txt
    sed -i -E 's/ -lOpenEXR(Core|Util)[^ ]*//g' cmake/OpenEXR.pc.in
    # DWA's transform must be the one for AVX, which rounds in its own way, as on Linux.
    sed -i 's/ifdef __LP64__/if 1/' src/lib/OpenEXR/ImfSystemSpecific.h
    echo 'target_precompile_headers(OpenEXR PRIVATE <algorithm> <map> <sstream> <vector> <ImathBox.h>)' \
        >>src/lib/OpenEXR/CMakeLists.txt
    CXXFLAGS=-O1 with_cmake . OPENEXR_{BUILD_TOOLS,INSTALL_EXAMPLES}=OFF OPENEXR_INSTALL_PKG_CONFIG=ON
}

# The compilers of shaders are most of the time that all this takes, and little of a cook's.
build_spirv-cross() {
    CXXFLAGS=-O1 with_cmake . SPIRV_CROSS_{CLI,ENABLE_{TESTS,UTIL,CPP,REFLECT}}=OFF
}

build_glslang() {
    CXXFLAGS=-O1 with_cmake . ENABLE_{OPT,CTEST,SPVREMAPPER,GLSLANG_BINARIES}=OFF
    CPPFLAGS=-I. with_compiler glslang-default-resource-limits StandAlone/ResourceLimits.cpp
}

build_spirv-tools() {
    local targets=(SPIRV-Tools-opt)
    cp -r /usr/include/spirv "$prefix/include"
    # Its headers are most of what each of its files compiles.
    echo 'target_precompile_headers(SPIRV-Tools-opt PRIVATE pch_source_opt.h)' >>source/opt/CMakeLists.txt
    echo 'target_precompile_headers(SPIRV-Tools-static PRIVATE pch_source.h)' >>source/CMakeLists.txt
    CXXFLAGS=-O1 with_cmake . SPIRV-Headers_SOURCE_DIR="$prefix" SPIRV_SKIP_{TESTS,EXECUTABLES}=ON \
        SPIRV_WERROR=OFF
    add_libraries out/source/libSPIRV-Tools.a out/source/opt/libSPIRV-Tools-opt.a
    add_headers spirv-tools include/spirv-tools/*
}

# The whole ----------------------------------------------------------------------------------------

build() {
    cd "$work/$1"
    cp debian/copyright "$prefix/licences/$1.txt"
    "build_$1"
}

(($#)) || set -- "${PACKAGES[@]}"
missing=()
for package; do
    if ! declare -f "build_$package" | cmp -s - "$prefix/recipes/$package"; then
        missing+=("$package")
        rm -rf "${work:?}/$package" "$prefix/recipes/$package"
    fi
done
((${#missing[@]})) || exit 0

mkdir -p "$prefix"/{bin,lib,include,licences,recipes}
for package in "${missing[@]}"; do
    if ! "$here/../debian-sources.sh" "$work" "$package"; then
        [[ $package == astc-encoder ]] || exit 1
        echo "warning: apt's mirror lacks $package, so the tool will make only the simplest ASTC" >&2
        continue
    fi
    echo "  windows $package"
    # In the background, since a shell ignores `set -e` within a test.
    build "$package" >"$work/$package.log" 2>&1 &
    if ! wait $!; then
        tail -n 30 "$work/$package.log" >&2
        echo "error: $package did not build; its log is $work/$package.log" >&2
        exit 1
    fi
    declare -f "build_$package" >"$prefix/recipes/$package"
    rm -rf "${work:?}/$package" "$work/$package.log"
done
