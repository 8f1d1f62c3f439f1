#!/usr/bin/env bash
# deb.sh FOLDER: writes a Debian package there, with the environment that install.mk gives it.
set -euo pipefail
umask 022

architecture=$(dpkg --print-architecture)
package=$1/ke-assets_${KE_RELEASE}_$architecture.deb
libdir=/usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/ke-assets

# Prints the packages of the libraries that the binaries load. dpkg-shlibdeps insists on a source
# package's layout.
dependencies() (
    cd "$work"
    echo 'Source: ke-assets' >debian/control
    dpkg-shlibdeps -O "${binaries[@]}" | sed 's/^shlibs:Depends=//'
)

DESTDIR=$root PREFIX=/usr LIBDIR=$libdir ZSHDIR=/usr/share/zsh/vendor-completions \
    .make/install.sh install >/dev/null
binaries=("$root/usr/bin/ke-assets" "$root$libdir"/*.so."$KE_RELEASE")
strip --strip-unneeded "${binaries[@]}"
strip --strip-debug --enable-deterministic-archives "$root$libdir"/*.a
find "$root/usr/share" -path '*/share/man/*' -type f -exec gzip -9n {} +

size=$(du -sk --apparent-size "$root" | cut -f1)
mkdir "$root/DEBIAN"
depends=$(dependencies)
cat >"$root/DEBIAN/control" <<EOF
Package: ke-assets
Version: $KE_RELEASE
Architecture: $architecture
Maintainer: ${DEB_MAINTAINER:-The ke-assets project}
Installed-Size: $size
Depends: $depends
Recommends: libcurl4
Suggests: libxxhash-dev, libzstd-dev
Section: devel
Priority: optional
Description: asset pipeline for games
 Turns a folder of art into GPU-ready textures, meshes, sounds, fonts, shaders
 and data, and packs them into compressed bundles. Includes the C library that
 games load them with.
EOF
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
for name in $KE_LIBRARIES; do
    echo "lib$name $KE_ABI ke-assets (>= $KE_RELEASE)"
done >"$root/DEBIAN/shlibs"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"

dpkg-deb --root-owner-group -z3 --build "$root" "$package" >/dev/null
echo "  deb  $package"
