#!/usr/bin/env bash
# debian-sources.sh FOLDER PACKAGE...
# Unpacks each source package as FOLDER/PACKAGE, for targets that Debian does not build it for.
# They come from this system's own release. apt keeps its lists beside them, and needs no root.
set -euo pipefail

mkdir -p "$1/apt/lists/partial"
cd "$1/apt"
apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)")

missing=()
for package in "${@:2}"; do
    [[ -d ../$package ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

# shellcheck disable=SC2016
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' \
    "Codename: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sort -u >sources.list
"${apt[@]}" update
for package in "${missing[@]}"; do
    rm -rf "$package"
    mkdir "$package"
    # Not upstream's signatures, which some mirrors lack. apt checks each part by the release's hashes.
    for part in dsc tar diff; do
        (cd "$package" && "${apt[@]}" source --only-source "--$part-only" "$package")
    done
    dpkg-source --no-check --no-copy -x "$package"/*.dsc "$package/source" >/dev/null
    mv "$package/source" "../$package"
done
