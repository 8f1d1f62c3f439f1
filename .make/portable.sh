#!/usr/bin/env bash
# portable.sh BUILD RELEASE PACKAGE...: packs BUILD/portable/ke-assets with every library that it
# loads, but for the C library. The packages are those that it was built with.
set -euo pipefail
umask 022

build=$1 release=$2 packages=("${@:3}")
name=ke-assets-$release-linux-$(uname -m)
multiarch=$("$CC" -print-multiarch)
top=$build/portable/$name
# These were linked or compiled in, so no file of theirs is copied.
notices=(glslang-dev spirv-tools libspirv-cross-c-shared-dev libstb-dev ca-certificates)

need_packages() {
    local states
    states=$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" | sort -u) || states=unknown
    [[ $states != installed ]] || return 0
    echo "error: a package is missing, so the tarball would lack something; run make deps portable" >&2
    exit 1
}

# Prints the files of the libraries that are loaded on first use, and of all that anything needs.
libraries() {
    local late=("$("$CC" -print-file-name=libcurl.so.4)" "$("$CC" -print-file-name=libarchive.so.13)")
    printf '%s\n' "${late[@]}"
    env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$build/portable/ke-assets" "${late[@]}" |
        awk '$2 == "=>" { print $3 }'
}

# A package may list a file below /lib or below /usr/lib, so each is sought by its last two parts.
copy_libraries() {
    local files file own_files patterns=() owners
    files=$(libraries | sort -u)
    own_files=$(dpkg-query -L libc6)
    for file in $files; do
        [[ $own_files != */${file##*/}$'\n'* ]] || continue
        install -D -m644 "$file" "$top/lib/${file##*/}"
        patterns+=("*/$multiarch/${file##*/}")
    done
    owners=$(dpkg-query -S "${patterns[@]}" | sed '/^diversion /d; s/:.*//' | sort -u)
    mapfile -t -O "${#notices[@]}" notices <<<"$owners"
}

copy_notices() {
    local package
    mkdir -p "$top/licences"
    cp -rL /usr/share/common-licenses "$top/licences"
    for package in "${notices[@]}"; do
        cp "/usr/share/doc/$package/copyright" "$top/licences/$package.txt"
    done
    {
        echo "The files of lib/ are unchanged from these packages of $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release)."
        echo "A few others are linked into bin/ke-assets. There, apt-get source gives each one's source."
        echo
        # shellcheck disable=SC2016
        dpkg-query -W -f '${Package}: ${source:Package}=${source:Version}\n' "${notices[@]}" | sort -u
    } >"$top/licences/SOURCES.txt"
}

need_packages
rm -rf "$top"
install -D -s "$build/portable/ke-assets" "$top/bin/ke-assets"
copy_libraries
# Mozilla's list, without the authorities that this machine may have added.
awk 1 /usr/share/ca-certificates/mozilla/*.crt >"$top/lib/ca-certificates.crt"
copy_notices
cp -r README.md man "$top"
install -D -m644 -t "$top/formats" formats/*.{md,json}

tar -czf "$build/$name.tar.gz" -C "$build/portable" --sort=name --owner=0 --group=0 "$name"
rm -r "$top"
echo "  tar  $build/$name.tar.gz"
