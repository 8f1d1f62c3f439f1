#!/usr/bin/env bats
# Never stale, and never more work than the change calls for.

load common
load jobs

some_sources() {
    put src/raw.dat one
    job src/a.job 'say a' 'include inc/first.inc'
    job src/inc/first.inc 'say 1' 'include second.inc'
    job src/inc/second.inc 'say 2'
    job src/b.job 'say b' 'product extra more' 'child inner say c'
    cook
}

@test "a job has includes, further products and children" {
    some_sources
    same "$(names)" 'a.job b.job b.job#extra b.job#inner raw.dat'
    same "$(text a.job) $(text 'b.job#extra') $(text 'b.job#inner')" 'plain:a12 more plain:c'
    same "$(counts) $(jq .absorbed result.json)" '3 0 0 0 2'
    same "$(asset 'b.job#extra' .uuid)" "$(asset b.job .uuid)"
    same "$(asset 'b.job#extra' .subId)" $((0x$(printf extra | xxhsum -H0 | cut -d' ' -f1)))
    "$PYTHON" -m jsonschema -i out/manifest.json "$REPO/formats/manifest.schema.json"
}

@test "a second run cooks and rewrites nothing, with or without the quick check" {
    some_sources
    local before
    before=$(snapshot out; snapshot cache)
    cook
    same "$(counts)" '0 0 3 0'
    cook --list-skipped
    same "$(counts)" '0 0 3 0'
    same "$(snapshot out; snapshot cache)" "$before"
}

@test "editing one file cooks one, and its old product goes" {
    some_sources
    local old
    old=$(product raw.dat)
    put src/raw.dat two
    cook
    same "$(counts) $(reason raw.dat) $(text raw.dat)" '1 0 2 0 its source changed two'
    [[ ! -e $old ]]
    equals_clean_build
}

@test "editing, removing and restoring a nested include each reach its reader" {
    some_sources
    job src/inc/second.inc 'say 3'
    cook
    same "$(counts) $(text a.job)" '1 0 2 0 plain:a13'
    contains "$(reason a.job)" inc/second.inc
    rm src/inc/second.inc
    cook
    same "$(text a.job)" 'plain:a1(missing)'
    job src/inc/second.inc 'say 2'
    cook
    same "$(counts) $(text a.job)" '0 1 2 0 plain:a12'
}

@test "a glob notices files that come and go, and not those that change" {
    job src/list.job 'glob icons/*.dat'
    put src/icons/b.dat 1
    cook
    put src/icons/A.dat 2
    cook
    same "$(text list.job)" 'plain:[icons/a.dat][icons/b.dat]'
    put src/icons/b.dat 3
    put src/other.dat 4
    cook
    same "$(counts)" '2 0 2 0'
}

@test "a file replaced by one of the same size and mtime is cooked again" {
    some_sources
    cp -p src/raw.dat stamp
    printf two >src/raw.dat
    touch -r stamp src/raw.dat
    cook
    same "$(text raw.dat)" two
}

@test "touching a file cooks nothing" {
    some_sources
    touch src/raw.dat src/a.job src/inc/first.inc
    cook
    same "$(counts)" '0 0 3 0'
}

@test "a deleted source leaves the manifest and the folder" {
    some_sources
    rm src/b.job
    cook
    same "$(names) $(find out/files -type f | wc -l)" 'a.job raw.dat 2'
}

@test "a fresh copy at another path is served by the cache, with the same bytes" {
    some_sources
    rm src/raw.dat
    cook
    cp -r src elsewhere
    test-assets cook elsewhere -o other --json >result.json
    same "$(counts)" '0 2 0 0'
    diff -r -x .ke-state out other
}

@test "a rename is served by the cache unless the cooker asked for its name" {
    job src/a.job 'say a'
    job src/b.job 'name'
    cook
    mv src/a.job src/c.job
    mv src/b.job src/d.job
    cook
    same "$(counts) $(text d.job)" '1 1 0 0 plain:d.job'
}

@test "only a cooker's own settings and libraries are in its key" {
    some_sources
    cook --set job.count=2
    same "$(counts) $(reason a.job)" '2 0 1 0 job.count changed from 1 to 2'
    cook --set job.count=2.0 --set limit.cpu_seconds=77
    same "$(counts)" '0 0 3 0'
    TEST_LIBRARY_VERSION=2 cook --set job.count=2
    same "$(counts) $(reason a.job)" '2 0 1 0 its cooker changed'
}

@test "equal children of many parents are cooked once and stored once" {
    for n in 1 2 3 4 5 6; do
        job "src/$n.job" "say $n" "child inner log $PWD/log ran"
    done
    cook -j4
    same "$(cat log)" ran
    same "$(jq '[.assets[] | select(.subId != 0) | .path] | unique | length' out/manifest.json)" 1
}

@test "what one source says of another is a setting, and a conflict is a further product" {
    job src/image.job 'say i'
    job src/z.job 'use image.job colour'
    job src/a.job 'use image.job normal'
    cook
    same "$(text image.job) $(text 'image.job#normal')" 'colour:i normal:i'
    same "$(text z.job) $(text a.job)" 'plain:<image.job> plain:<image.job#normal>'
    rm src/z.job
    cook
    same "$(names) $(text image.job) $(text a.job)" 'a.job image.job normal:i plain:<image.job>'
    job src/image.job 'say j'
    cook
    same "$(counts)" '1 0 1 0'
}

@test "a file that only serves another ships again when nothing needs it, or by a rule" {
    some_sources
    put src/ke-assets.json '{"rules": [{"match": "second.inc", "set": {"type": "raw"}}]}'
    cook
    contains "$(names)" 'b.job#inner inc/second.inc raw'
    rm src/a.job
    cook
    contains "$(names)" inc/first.inc
}

@test "files that only include each other are not silently left out" {
    job src/a.job 'include b.job'
    job src/b.job 'include a.job'
    cook
    same "$(names)" 'a.job b.job'
}

@test "a reference to a missing label fails its source, and heals when the label comes" {
    job src/model.job 'product walk x'
    job src/level.job 'say x' 'ref model.job#wolk'
    run -1 cook
    contains "$output" 'src/level.job:2: error: there is no asset model.job#wolk; did you mean model.job#walk?'
    same "$(names)" 'model.job model.job#walk'
    job src/model.job 'product wolk x'
    cook
    contains "$(names)" level.job
    job src/model.job 'say nothing'
    run -1 cook
}

@test "a cycle of references cooks" {
    job src/a.job 'ref b.job'
    job src/b.job 'ref a.job'
    cook --set critical=true
    same "$(asset a.job .dependencies)" '[{"name":"b.job","load":"preload"}]'
}

@test "a warning is repeated for as long as it holds, and can fail the run" {
    job src/a.job 'say x' 'warn careful'
    for _ in 1 2; do
        run -0 cook
        same "$output" 'src/a.job:2: warning: careful'
    done
    run -1 cook --warnings-as-errors
}

@test "an edited or deleted cooked file is restored, and never reaches the cache" {
    some_sources
    printf 'plain:XXX' >"$(product a.job)"
    rm "$(product raw.dat)" out/catalog.kec
    echo '{}' >out/manifest.json
    cook
    same "$(counts) $(text a.job)" '1 1 1 0 plain:a12'
    equals_clean_build
}

@test "a damaged cache entry or state is noticed and mended" {
    some_sources
    for entry in cache/jobs/*/*; do
        printf X | dd of="$entry" bs=1 seek=1 conv=notrunc status=none
    done
    truncate -s -9 out/.ke-state
    run -0 cook
    contains "$output" 'this cache entry is damaged'
    contains "$output" 'the saved state is damaged'
    equals_clean_build
    rm -r out
    run -0 cook
    same "$output $(counts)" ' 1 2 0 0'
}

@test "a cache that cannot be written costs one warning" {
    put blocked x
    job src/a.job 'child inner say c'
    run -0 cook --cache blocked/cache
    contains "$output" 'cooking without a cache'
    same "$(text 'a.job#inner')" plain:c
}

@test "a large raw file is copied whole" {
    head -c 3000001 /dev/urandom >src/big.pak
    cook
    cmp src/big.pak "$(product big.pak)"
    same "$(asset big.pak .hash)" "xxh3-128:$(xxhsum -H2 <src/big.pak | cut -d' ' -f1)"
}

@test "random edits, moves, deletions and setting changes equal a clean build" {
    "$PYTHON" "$REPO/tests/tools/random_edits.py" --seed 1 --rounds 25
}

@test "an unchanged sidecar is not read again, and a changed one is" {
    not_on_wine calls
    local uuid=0f8fad5b-d9cb-469f-a165-70867728950
    put src/a.dat.kemeta "{\"uuid\": \"${uuid}a\"}"
    put src/a.dat 1
    cook
    put src/a.dat 2
    ASAN_OPTIONS=detect_leaks=0 strace -f -o trace -e trace=openat test-assets cook src -o out
    same "$(asset a.dat .uuid) $(grep -c kemeta trace)" "${uuid}a 0"
    put src/a.dat.kemeta "{\"uuid\": \"${uuid}b\"}"
    cook
    same "$(asset a.dat .uuid)" "${uuid}b"
}

@test "a locale variant is put to the same uses as its plain file" {
    put src/ke-assets.json '{"locales": ["en", "de"]}'
    job src/image.job 'say i'
    job src/image.de.job 'say d'
    job src/a.job 'use image.job colour' 'use image.job normal'
    cook
    same "$(text image.de.job) $(text 'image.de.job#normal')" 'colour:d normal:d'
}
