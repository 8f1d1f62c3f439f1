#!/usr/bin/env bats
# The tarball of `make portable`, in Debian roots that have only the essential packages.

load ../cli/common
load ../cli/jobs
load ../cli/remote
load ci

ROOTS=${KE_DEBIAN_ROOTS:-$KE_BUILD/debian-roots}

setup_file() {
    make -C "$REPO" BUILD="$KE_BUILD" all portable
}

teardown() {
    stop_server
}

# unpack: into "any folder".
unpack() {
    local tarballs=("$KE_BUILD"/ke-assets-*-linux-*.tar.gz)
    mkdir 'any folder'
    tar -xzf "${tarballs[-1]}" -C 'any folder' --strip-components=1
}

# need_root RELEASE: sets $root.
need_root() {
    if ((EUID != 0)) || ! unshare --mount true; then
        skip "entering a Debian root needs root"
    fi
    root=$ROOTS/$1
    [[ ! -e $root/etc/debian_version || -e $root/debootstrap ]] || return 0
    command -v debootstrap >/dev/null || skip "debootstrap is missing; run make deps interop"
    debootstrap --variant=minbase "$1" "$root" >debootstrap.log
}

# inside ARGUMENT...: runs the tool in $root, where this folder is /mnt.
inside() {
    # shellcheck disable=SC2016
    unshare --mount sh -ec 'mount --bind . "$0/mnt"; mount -t proc proc "$0/proc"; exec chroot "$0" "$@"' \
        "$root" env -i -C /mnt PATH=/usr/bin:/bin KE_ASSETS_REMOTE_TIMEOUT=120 \
        '/mnt/any folder/bin/ke-assets' "$@"
}

# Real art where there is a corpus, and always the example game, shaders and an archive.
all_kinds_of_source() {
    real_sources src/generated
    cp -r "$REPO"/examples/game/assets/. src
    rm src/assets.ad
    [[ ! -d $KE_CORPUS/game ]] || cp -r "$KE_CORPUS"/game/. src
    put pool/café.txt text
    "$PYTHON" -m zipfile -c pool.zip pool/café.txt
    put src/ke-assets.json '{"pools": {"pool": "../pool.zip"}}'
}

works_in() {
    need_root "$1"
    unpack
    all_kinds_of_source
    same "$(inside --version)" "$(ke-assets --version)"

    put few/a.json 1
    make_certificate
    LISTEN=ssl serve 'ssl_certificate certificate.pem; ssl_certificate_key key.pem;'
    local remote=${URL/http/https}
    run -0 inside cook few -o refused --cache refused-cache --remote "$remote"
    contains "$output" 'SSL peer certificate'
    cat certificate.pem >>'any folder/lib/ca-certificates.crt'
    inside bundle src -o out --cache first --remote "$remote" --remote-write
    inside bundle src -o again --cache second --remote "$remote" --json >result.json
    jq -e ".cached > .cooked" result.json # cheap jobs are cooked locally
    cmp out/assets.keb again/assets.keb

    local ordinary=$BATS_FILE_TMPDIR/ordinary
    [[ -e $ordinary/assets.keb ]] || ke-assets bundle src -o "$ordinary"
    cmp "$ordinary/assets.keb" out/assets.keb
}

@test "it gives the ordinary build's bundle in a bare Debian 12, and shares it over HTTPS" {
    works_in bookworm
}

@test "and in a bare Debian 13" {
    works_in trixie
}

@test "a command that it runs gets the system's libraries" {
    unpack
    ln -s 'any folder/bin/ke-assets' linked
    put src/a.in ''
    put src/ke-assets.json '{"rules": [{"match": "*.in", "set": {"type": "command",
        "command.run": ["sh", "-c", "env | grep ^LD_; ldd /usr/bin/curl"]}}]}'
    ./linked cook src -o out --allow-commands
    contains "$(cat "$(product a.in)")" libcurl.so.4
    run -1 grep 'any folder\|^LD_' "$(product a.in)"
}

@test "each of its libraries has a notice" {
    unpack
    local libraries=('any folder'/lib/*.so*) packages package
    packages=$(dpkg-query -S "${libraries[@]/#*\//*/$(cc -print-multiarch)/}" | sed 's/:.*//')
    for package in $packages; do
        test -s "any folder/licences/$package.txt"
        grep -q "^$package: " 'any folder/licences/SOURCES.txt'
    done
}
