#!/usr/bin/env bash
# package.sh BUILD PREFIX RELEASE: zips what was built for Windows, with the manual and the notices.
set -euo pipefail

build=$1 prefix=$2 name=ke-assets-$3-windows
top=$build/$name
rm -rf "$top" "$top.zip"
mkdir -p "$top"/{bin,lib,licences}

x86_64-w64-mingw32-strip -o "$top/bin/ke-assets.exe" "$build/ke-assets.exe"
cp "$build"/*.dll "$top/bin"
cp "$build"/libke-runtime{,-transcode}.a "$top/lib"
cp "$prefix"/lib/lib{zstd,xxhash,meshoptimizer,sodium,vorbisfile,vorbis,opusfile,opus,ogg,mpg123,archive}.a \
    "$top/lib"
cp -r lib/include "$build/dist" README.md man "$top"
install -D -m644 -t "$top/formats" formats/*.{md,json}
cp "$prefix"/licences/* "$top/licences"
for package in mingw-w64-common gcc-mingw-w64-base spirv-headers; do
    cp "/usr/share/doc/$package/copyright" "$top/licences/$package.txt"
done
# Debian's notices only point to these.
cp -rL /usr/share/common-licenses "$top/licences"

(cd "$build" && zip -qr "$name.zip" "$name")
rm -r "$top"
echo "  zip  $top.zip"
