#!/usr/bin/env bats
# The limits of bundles and of the commands that read them, as man/limits.md states them.

load common
load report

# bundles_config COUNT: each bundle has a file of its own as its root.
bundles_config() {
    jq -n "{bundles: [range($1) | {key: \"b\\(.)\", value: {roots: \"/\\(.).txt\"}}] | from_entries}" \
        >src/ke-assets.json
}

@test "an asset that is larger than the memory passes through" {
    truncate -s 200M src/large.dat
    capped 128 bundle
    capped 100 ke-assets verify out
    capped 100 ke-assets extract out/assets.keb -o files
    cmp src/large.dat files/large.dat
}

@test "a product that does not fit the memory is named with its size" {
    [[ -z $KE_SANITIZE ]] || skip "a sanitizer's memory cannot be capped"
    forge-bundle forged.keb "wood.png|texture|small||$((1 << 40))"
    run -1 capped 64 ke-assets extract forged.keb -o files --decode
    contains "$output" "forged.keb: error: wood.png: there is not enough memory to hold its 1099511627776 bytes"
    run -1 capped 64 ke-assets verify forged.keb
    contains "$output" "forged.keb: error: wood.png: its records in the index are damaged"
}

@test "a set may have more bundles than a process may have open files" {
    bundles_config 300
    for ((i = 0; i < 300; i++)); do
        printf "$i%0999d" 0 >"src/$i.txt"
    done
    ulimit -n 200
    bundle
    mkdir shipped
    mv out/*.keb shipped
    capped 48 ke-assets verify shipped
    capped 48 ke-assets verify shipped shipped/b1.keb
    capped 48 ke-assets verify shipped --release shipped
    capped 48 ke-assets extract shipped -o files
    cmp src/299.txt files/299.txt
    same "$(capped 48 ke-assets stats shipped --json | jq '.bundles | length')" 300
}

@test "too many bundles, or too long a name, stop before the cook" {
    bundles_config 10001
    run -2 capped 64 ke-assets bundle src -o out
    contains "$output" "src/ke-assets.json:2:"
    contains "$output" "there are 10001 bundles, and the limit is 10000"
    put src/ke-assets.json "{\"bundles\": {\"$(printf %065d 0)\": {}}}"
    run -2 capped 64 ke-assets bundle src -o out
    contains "$output" "up to 64"
}

@test "an asset whose path would be too long is named, and the others are extracted" {
    forge-bundle forged.keb "$(printf 'folder/%.0s' {1..600})x|raw|long" 'short|raw|short'
    run -1 capped 64 ke-assets extract forged.keb -o files
    contains "$output" "its path would be longer than 4095 bytes"
    same "$(cat files/short)" short
}
