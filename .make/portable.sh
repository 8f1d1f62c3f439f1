#!/usr/bin/env bash
# portable.sh BUILD RELEASE PACKAGE...: packs BUILD/portable/ke-assets with every library that it
# loads, but for the C library. The packages are those that it was built with.
set -euo pipefail
umask 022

build=$1 release=$2 packages=("${@:3}")
name=ke-assets-$release-linux-$(uname -m)
top=$build/portable/$name
# These were linked or compiled in, so no file of theirs is copied.
notices=(glslang-dev spirv-tools libspirv-cross-c-shared-dev libstb-dev ca-certificates)

need_packages() {
    local package
    for package in "${packages[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] && continue
        echo "error: $package is missing, so the tarball would lack something; run make deps portable" >&2
        exit 1
    done
}

# Prints the files of the libraries that are loaded on first use, and of all that anything needs.
libraries() {
    local late=("$("$CC" -print-file-name=libcurl.so.4)" "$("$CC" -print-file-name=libarchive.so.13)")
    printf '%s\n' "${late[@]}"
    env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$build/portable/ke-assets" "${late[@]}" |
        awk '$2 == "=>" { print $3 }'
}

# A package may list a file below /lib or below /usr/lib.
owner() {
    local file
    file=$(realpath "$1")
    { dpkg-query -S "$file" 2>/dev/null || dpkg-query -S "${file#/usr}"; } | sed 's/:.*//'
}

copy_libraries() {
    local files file package
    files=$(libraries | sort -u)
    for file in $files; do
        package=$(owner "$file")
        [[ $package != libc6 ]] || continue
        install -D -m644 "$file" "$top/lib/${file##*/}"
        notices+=("$package")
    done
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
