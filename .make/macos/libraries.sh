#!/usr/bin/env bash
# libraries.sh PREFIX: adds stb and meshoptimizer, which Homebrew lacks, as Debian 12 has them.
# It keeps to the bash 3 and the BSD tools of macOS.
set -euo pipefail

pool=https://deb.debian.org/debian/pool/main
mkdir -p "$1/downloads" "$1/include" "$1/lib"
cd "$1/downloads"

# download FILE URL SHA256
download() {
    [[ -f $1 ]] || curl --fail --silent --show-error --location --output "$1" "$2"
    [[ $(shasum -a 256 "$1") == "$3 "* ]] && return
    rm "$1"
    echo "error: $2 is not the file that was expected" >&2
    exit 1
}

# Only headers, with Debian's mends.
if [[ ! -d ../include/stb ]]; then
    download stb.deb "$pool/libs/libstb/libstb-dev_0.0~git20220908.8b5f1f3+ds-1_amd64.deb" \
        4f85f82942c61845ac96d64d722ef1b2f4897d6662cb98bc5ff78596b8fbb144
    ar -p stb.deb data.tar.xz | tar -xJf - ./usr/include/stb
    mv usr/include/stb ../include
fi

if [[ ! -f ../lib/libmeshoptimizer.a ]]; then
    download meshoptimizer.tar.xz "$pool/m/meshoptimizer/meshoptimizer_0.18+dfsg.orig.tar.xz" \
        881ea2cc687f1fef5ce70484e0ca6504e13856dd856677749f3763bc685956d3
    tar -xJf meshoptimizer.tar.xz
    cd meshoptimizer-0.18/src
    for source in *.cpp; do
        $CXX -O2 -DNDEBUG -ffp-contract=off -c "$source" -o "${source%.cpp}.o"
    done
    cp meshoptimizer.h ../../../include
    $AR qcs ../../../lib/libmeshoptimizer.a ./*.o
fi
