#!/usr/bin/env bats
# The limits of a source tree, its own files and its archives.

load common

# refused STATUS CAUSE [ARGUMENT]...: by a cook of src/, or by the given subcommand.
refused() {
    (($# > 2)) || set -- "$@" cook -o out
    run "-$1" capped 128 ke-assets "$3" src "${@:4}"
    contains "$output" "$2"
}

# repeated COUNT FORMAT: numbered from 1, with commas between.
repeated() {
    seq -s , -f "$2" "$1"
}

letters() {
    printf "%$1s" '' | tr ' ' x
}

archive() {
    "$PYTHON" -S "$REPO/tests/tools/archives.py" "$@"
}

@test "a config, a sidecar and assets.ad are refused by their size, unread" {
    put src/a.dat 1
    truncate -s 1G src/a.dat.kemeta src/assets.ad
    refused 1 'src/a.dat.kemeta: error: it is larger than 1 MiB'
    contains "$output" 'src/assets.ad: error: it is larger than 16 MiB'
    refused 1 'src/a.dat.kemeta: error: it is larger than 1 MiB' import
    truncate -s 1G src/ke-assets.json
    refused 2 'src/ke-assets.json: error: it is larger than 16 MiB'
}

@test "a config has at most so many pools, profiles and locales, and globs of a length" {
    mkdir pool{1..64}
    put src/ke-assets.json "{\"pools\": {$(seq 64 | sed 's|.*|"p&": "../pool&",|')}}"
    refused 2 'src/ke-assets.json:64:1: error: more than 63 pools'
    put src/ke-assets.json "{\"profiles\": {$(repeated 100000 '"p%g": {}')}}"
    refused 2 'src/ke-assets.json:1:2: error: more than 256 profiles'
    put src/ke-assets.json "{\"locales\": [$(repeated 257 '"l%g"')]}"
    refused 2 'src/ke-assets.json:1:2: error: more than 256 locales'
    put src/ke-assets.json "{\"ignore\": \"$(letters 1025)\"}"
    refused 2 'is longer than 1024 bytes'
}

@test "a long list in a setting costs memory in step with its length" {
    put src/a.dat 1
    put src/a.dat.kemeta "{\"set\": {\"command.reads\": [$(repeated 50000 '"file%g"')]}}"
    capped 128 ke-assets import src
}

@test "assets.ad has names of a length, and only so many of its faults are listed" {
    put src/a.dat 1
    put src/assets.ad "$(letters 256): a.dat"
    refused 1 'src/assets.ad:1: error: the name is longer than 255 bytes'
    seq -f 'a%g: missing.dat' 100000 >src/assets.ad
    refused 1 'src/assets.ad: error: these are the first 100 of 100000 faulty lines'
}

@test "folders may be as deep as a path allows" {
    not_on_wine speed
    local deep
    deep=$(repeated 500 d%.0f | tr -d 0-9 | tr , /)
    put "src/$deep/a.dat" 1
    cook
    same "$(names)" "$deep/a.dat"
    (cd "src/$deep" && mkdir -p "$deep/$deep/$deep/$deep")
    refused 1 'error: its absolute path is longer than 4095 bytes'
}

@test "links cannot multiply a tree without end" {
    not_on_wine links
    mkdir src/{1..8}
    for level in {1..7}; do
        for link in {a..p}; do
            ln -s "../$((level + 1))" "src/$level/$link"
        done
    done
    refused 1 'src: error: its links lead to more than 32768 folders'
}

@test "an archive's entries have paths of a length and a depth" {
    archive pack.zip "$(letters 256)=1"
    refused 1 'has a name of more than 255 bytes' import --from pack.zip
    archive pack.zip "$(repeated 101 %g | tr , /)=1"
    refused 1 'has a path of more than 100 parts' import --from pack.zip
    archive pack.zip "$(repeated 5 "$(letters 250)%g" | tr , /)=1"
    refused 1 'has a path of more than 1024 bytes' import --from pack.zip
    contains "$output" 'pack.zip: error: the entry "xxx'
}

@test "an archive expands only so far, as a pack or as a pool, and one inside it not at all" {
    truncate -s 257M zeros
    tar -cSzf pack.tgz zeros
    refused 1 'pack.tgz: error: it expands past the limit of 268435456 bytes' import --from pack.tgz
    put src/ke-assets.json '{"pools": {"big": "../pack.tgz"}}'
    refused 2 'src/../pack.tgz: it expands past the limit of 268435456 bytes'
    rm src/ke-assets.json
    tar -cf outer.tar pack.tgz
    capped 128 ke-assets import src --from outer.tar
    cmp pack.tgz src/pack.tgz
}

@test "an archive has only so many entries" {
    tar -cf folder.tar src
    "$PYTHON" -S -c '
import gzip, sys
sys.stdout.buffer.write(gzip.compress(sys.stdin.buffer.read(512) * 4096, 1) * 257)' <folder.tar >pack.tgz
    refused 1 'pack.tgz: error: it has more than 1048576 entries' import --from pack.tgz
}
