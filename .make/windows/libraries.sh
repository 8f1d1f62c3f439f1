#!/usr/bin/env bash
# libraries.sh PREFIX [PACKAGE]...: cross-builds our dependencies for Windows, as static libraries.
# They come from the source packages of this system, so that they cook the bytes that its own do.
# A package that is in PREFIX already is left alone.
set -euo pipefail

# Each comes after those that it needs.
PACKAGES=(zlib libzstd xxhash utf8proc jansson expat pcre2 libsodium libarchive curl libisal
    libjpeg-turbo libwebp lcms2 libstb tiff libogg libvorbis opus opusfile libopusenc flac mpg123
    libsndfile libebur128 brotli freetype harfbuzz meshoptimizer qhull astc-encoder imath openexr
    spirv-headers spirv-cross glslang spirv-tools)

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
prefix=$(cd "$1" && pwd)
shift
work=$prefix/work
host=x86_64-w64-mingw32
jobs=$(nproc)
export KE_WINDOWS_PREFIX=$prefix PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig
export CC=$host-gcc-posix CXX=$host-g++-posix CFLAGS=-O2 CXXFLAGS=-O2
export CPPFLAGS=-I$prefix/include LDFLAGS=-L$prefix/lib
unset MAKEFLAGS MAKELEVEL

# Sources ------------------------------------------------------------------------------------------

# A list of sources of our own needs no root, and leaves the system's as it is.
source_apt() {
    apt-get -qq -o Dir::Etc::sourcelist="$work/apt/sources.list" -o Dir::Etc::sourceparts=/dev/null \
        -o Dir::State::lists="$work/apt/lists" -o Dir::Cache="$work/apt" "$@"
}

# Only the release's own archive, which every mirror has. Its updates keep the upstream versions.
list_sources() {
    mkdir -p "$work/apt/lists/partial"
    # shellcheck disable=SC2016 # these are apt's fields
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' "Origin: $(dpkg-vendor --query Vendor)" \
        "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sort -u >"$work/apt/sources.list"
    source_apt update
}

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
    [[ -x configure ]] || autoreconf -fi
    ./configure --host=$host --prefix="$prefix" --disable-shared --disable-dependency-tracking "$@"
    make -j"$jobs" install
}

# with_compiler NAME SOURCE...: for a library that is a few files and no choices.
with_compiler() {
    local name=$1
    shift
    # shellcheck disable=SC2086 # the flags are several words
    printf '%s\n' "$@" | xargs -P"$jobs" -n1 "$CC" $CFLAGS $CPPFLAGS -DNDEBUG -c
    $host-ar rcs "$prefix/lib/lib$name.a" ./*.o
    rm ./*.o
}

add_headers() {
    install -D -m644 -t "$prefix/include/$1" "${@:2}"
}

# Packages -----------------------------------------------------------------------------------------

build_zlib() {
    with_compiler z ./*.c
    add_headers . zlib.h zconf.h
}

build_libzstd() {
    CFLAGS=-O3 with_compiler zstd lib/{common,compress,decompress}/*.c lib/decompress/*.S
    add_headers . lib/{zstd,zstd_errors}.h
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
    with_configure
}

build_libarchive() {
    with_cmake . ENABLE_{TAR,CPIO,CAT,TEST,WERROR,CNG,EXPAT,ZSTD,OPENSSL,ICONV,PCREPOSIX}=OFF
    rm "$prefix"/lib/libarchive.dll.a "$prefix"/bin/libarchive.dll
}

build_curl() {
    with_cmake . HTTP_ONLY=ON CURL_USE_SCHANNEL=ON BUILD_CURL_EXE=OFF CURL_USE_{LIBSSH2,LIBPSL}=OFF \
        ENABLE_UNICODE=ON ENABLE_MANUAL=OFF BUILD_SHARED_LIBS=ON CMAKE_SHARED_LINKER_FLAGS=-static
    mv "$prefix"/bin/libcurl.dll "$prefix"/bin/libcurl-4.dll
}

build_libisal() {
    make -f Makefile.unx -j"$jobs" arch=mingw host_cpu=x86_64 CC="$CC" AR=$host-ar AS=nasm \
        units='igzip crc' lib
    install -m644 bin/isa-l.a "$prefix/lib/libisal.a"
    add_headers isa-l include/*.h
}

build_libjpeg-turbo() {
    with_cmake . ENABLE_SHARED=OFF WITH_TURBOJPEG=OFF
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
    with_configure --disable-{oggtest,docs,examples}
}

build_opus() {
    with_configure --disable-{doc,extra-programs,stack-protector,hardening} CFLAGS="$CFLAGS -U_FORTIFY_SOURCE"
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
    with_configure --with-audio=dummy --disable-{modules,network} --with-cpu=avx
}

build_libsndfile() {
    with_cmake . BUILD_{PROGRAMS,EXAMPLES}=OFF ENABLE_{MPEG,CPACK}=OFF INSTALL_MANPAGES=OFF
}

build_libebur128() {
    with_cmake .
}

build_brotli() {
    CPPFLAGS=-Ic/include with_compiler brotlidec c/{common,dec}/*.c
    add_headers brotli c/include/brotli/*.h
}

build_freetype() {
    with_cmake . FT_REQUIRE_{ZLIB,BROTLI}=ON FT_DISABLE_{HARFBUZZ,PNG,BZIP2}=ON
}

build_harfbuzz() {
    CFLAGS='-O2 -fno-exceptions -Wa,-mbig-obj' with_compiler harfbuzz src/harfbuzz.cc
    CFLAGS='-O1 -fno-exceptions -Wa,-mbig-obj' with_compiler harfbuzz-subset src/hb-subset*.cc \
        src/graph/gsubgpos-context.cc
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
    CFLAGS="-O2 -ffp-contract=off -DASTCENC_SSE=20 -DASTCENC_AVX=0 -DASTCENC_NEON=0 \
        -DASTCENC_POPCNT=0 -DASTCENC_F16C=0" with_compiler astcenc Source/astcenc_*.cpp
    add_headers . Source/astcenc.h
}

build_imath() {
    with_cmake .
}

build_openexr() {
    with_cmake . OPENEXR_{BUILD_TOOLS,INSTALL_EXAMPLES}=OFF
}

build_spirv-headers() {
    cp -r include/spirv "$prefix/include"
}

# The compilers of shaders are most of the time that all this takes, and little of a cook's.
build_spirv-cross() {
    CXXFLAGS=-O1 with_cmake . SPIRV_CROSS_{CLI,ENABLE_TESTS,ENABLE_UTIL}=OFF
}

build_glslang() {
    CXXFLAGS=-O1 with_cmake . ENABLE_{OPT,CTEST,SPVREMAPPER}=OFF
}

build_spirv-tools() {
    local targets=(SPIRV-Tools-opt)
    CXXFLAGS=-O1 with_cmake . SPIRV-Headers_SOURCE_DIR="$prefix" SPIRV_SKIP_{TESTS,EXECUTABLES}=ON \
        SPIRV_WERROR=OFF
    install -m644 out/source/libSPIRV-Tools.a out/source/opt/libSPIRV-Tools-opt.a "$prefix/lib"
    add_headers spirv-tools include/spirv-tools/*
}

# The whole ----------------------------------------------------------------------------------------

build() {
    rm -rf "${work:?}/$1"
    mkdir -p "$work/$1" "$prefix"/{lib,include,licences}
    cd "$work/$1"
    source_apt source --only-source "$1"
    cd ./*/
    "build_$1"
    cp debian/copyright "$prefix/licences/$1.txt"
}

(($#)) || set -- "${PACKAGES[@]}"
for package; do
    [[ -f $prefix/licences/$package.txt ]] && continue
    [[ -s $work/apt/sources.list ]] || list_sources
    echo "  windows $package"
    # In the background, since a shell ignores `set -e` within a test.
    build "$package" >"$work/$package.log" 2>&1 &
    if ! wait $!; then
        tail -n 30 "$work/$package.log" >&2
        echo "error: $package did not build; its log is $work/$package.log" >&2
        exit 1
    fi
    rm -rf "${work:?}/$package" "$work/$package.log"
done
