# shellcheck disable=SC2154,SC2016 # bats sets $stderr; JSON has "$asset"

load common
load report

# ask FILTER ARGUMENT...: a jq filter applied to what `stats --json` says.
ask() {
    local filter=$1
    shift
    ke-assets stats "$@" --json | jq -c "$filter"
}

@test "every byte of the bundles is accounted for" {
    small_game
    bundle
    ke-assets stats out --json >stats.json
    same "$(jq .total.fileSize stats.json)" "$(cat out/*.keb | wc -c)"
    same "$(jq '[.bundles[] | .shippedSize + .indexSize + .paddingSize] | add' stats.json)" \
        "$(cat out/*.keb | wc -c)"
    same "$(jq .total.size stats.json)" "$(jq '[.assets[].size] | add' out/manifest.json)"
    same "$(jq .total.sourceSize stats.json)" \
        "$(find src -type f ! -name ke-assets.json -exec cat {} + | wc -c)"
    for key in assets sourceSize size shippedSize gpuSize; do
        same "$(jq "[.types[].$key] | add" stats.json)" "$(jq ".total.$key" stats.json)"
        same "$(jq "[.folders[].$key] | add" stats.json)" "$(jq ".total.$key" stats.json)"
    done
    same "$(jq -c '.folders[0] | [.name, .assets, .size, .shippedSize]' stats.json)" \
        '["blobs/",3,150000,120000]'
    same "$(jq '.types[] | select(.name == "texture").gpuSize' stats.json)" \
        "$(asset wood.png .gpuSize)"
}

@test "the largest, the slowest, the duplicates and the unused are named" {
    small_game
    bundle
    same "$(ask '[.largest[].name]' out --top 1)" '["blobs/large.dat"]'
    same "$(ask '.slowest | any(.name == "wood.png" and .cookMs > 0)' out)" true
    same "$(ask .duplicates out)" '[{"size":30000,"names":["blobs/copy.dat","blobs/small.dat"]}]'
    same "$(ask '[.unused[].name]' out)" '["spare.txt"]'

    run -0 ke-assets stats out
    contains "${lines[0]}" "out: 7 assets, 2 bundles of "
    contains "$output" "3   146.5 KiB   146.5 KiB   117.2 KiB           -  blobs/"
    contains "$output" "Duplicates: 1 set of equal assets, 29.3 KiB of copies"
    contains "$output" "Unused: 1 asset that no root reaches"
}

@test "folders are added up to the depth that is asked for" {
    put src/top.txt 1
    put src/a/one.txt 22
    put src/a/b/c/two.txt 4444
    cook
    same "$(ask '[.folders[] | [.name, .size]]' out)" '[["a/",6],["",1]]'
    same "$(ask '[.folders[] | [.name, .size]]' out --depth 2)" '[["a/b/",4],["a/",2],["",1]]'
    same "$(ask '.folders[0].name' out --depth 0)" '"a/b/c/"'
    same "$(ask '[.unused, .bundles]' out)" '[[],[]]'
}

@test "a bundle borrows from the manifest beside it, and says when there is none" {
    small_game
    bundle
    same "$(ask '[.total.assets, .total.gpuSize, .messages]' out/level.keb)" \
        "[3,$(asset wood.png .gpuSize),[]]"
    mkdir shipped
    cp out/*.keb shipped
    run -0 --separate-stderr ke-assets stats shipped --list
    contains "$stderr" "shipped: note: source and GPU sizes are missing for 6 of 6 assets"
    same "${#lines[@]}" 7
    same "$(ask .chain shipped --why wood.png)" '["level.json","props/crate.json","wood.png"]'
}

@test "bundles that are older than the manifest are pointed out" {
    put src/a.txt one
    bundle
    put src/a.txt two
    cook
    run -0 --separate-stderr ke-assets stats out
    contains "$stderr" "out: note: the bundles are older than the manifest"
}

@test "--why gives the chain from a root, and the users" {
    small_game
    bundle
    same "$(ask '[.asset.bundle, .chain, .usedBy]' out --why 'Props\Crate.JSON')" \
        '["level",["level.json","props/crate.json"],[{"name":"level.json","load":"queue"}]]'
    run -0 ke-assets stats out --why wood.png
    contains "$output" "Chain from a root
      root  level.json
     queue  props/crate.json
   preload  wood.png"
    run -0 ke-assets stats out --why spare.txt
    contains "$output" "Not shipped: no root reaches it"
    run -1 ke-assets stats out --why wod.png
    contains "$output" 'no asset is called "wod.png"; did you mean "wood.png"?'
}

@test "a bundle without names answers to a name or an id" {
    small_game
    bundle --strip-names
    id=$(asset wood.png .id)
    same "$(ask '.chain[2]' out/level.keb --why wood.png)" "\"$id\""
    same "$(ask .asset.type out/level.keb --why "$id")" '"texture"'
    same "$(ask '.chain[2]' out --why "$id")" '"wood.png"'
}

@test "--diff tells what was added, removed, changed, renamed and moved" {
    small_game
    bundle
    cp -r out old
    run -0 ke-assets stats out --diff old
    contains "$output" "No differences: 7 unchanged"
    mkdir kept
    cp out/manifest.json kept

    noise src/blobs/small.dat 32048 3
    noise src/blobs/new.dat 100 4
    rm src/blobs/copy.dat
    mv src/blobs/large.dat src/blobs/huge.dat
    sed -i 's|"level.json"|"level.json", "spare.txt"|' src/ke-assets.json
    bundle
    same "$(ask '[.added, .removed, .changed, .renamed, .moved] | map(map(.name))' out --diff old)" \
        '[["blobs/new.dat"],["blobs/copy.dat"],["blobs/small.dat"],["blobs/huge.dat"],["spare.txt"]]'
    same "$(ask '[.after.size - .before.size, .unchanged]' out --diff old)" '[-27852,3]'
    same "$(ask '[.changed[].name]' out --diff kept/manifest.json)" '["blobs/small.dat"]'
    run -0 ke-assets stats out --diff old
    same "${lines[0]}" "1 added, 1 removed, 1 changed, 1 renamed, 1 moved, 3 unchanged"
    contains "$output" "   changed    +2.0 KiB"
    contains "$output" "blobs/large.dat -> blobs/huge.dat"
    contains "$output" "spare.txt (from no bundle to level)"
}

@test "names stay text in the terminal and in the page" {
    name=$'<script>\e[2j\e]0;title\a\n</script>'
    forge-bundle forged.keb "$name|"$'\e[31m'"|one|$name" "twin|raw|one"
    forge-bundle other.keb 'other|raw|two'
    {
        ke-assets stats forged.keb
        ke-assets stats forged.keb --list
        ke-assets stats forged.keb --why "$name"
        ke-assets stats forged.keb --diff other.keb
    } >shown.txt 2>&1
    contains "$(cat shown.txt)" '<script>\x1b[2j\x1b]0;title\x07\x0a</script>'
    run -1 grep $'[\e\a]' shown.txt
    same "$(ke-assets stats forged.keb --list --json | jq -r '.assets[0].name')" "$name"

    ke-assets stats forged.keb --html new/report.html
    same "$(grep -o '</\?script' new/report.html | wc -l)" 4
    same "$(sed -n '/^<script id="data"/,/^<\/script>/{//!p}' new/report.html |
        jq -r '.folders[.assets[0].folder] + .assets[0].file')" "$name"
}

@test "an empty build has a summary and a page" {
    bundle
    run -0 ke-assets stats out
    contains "$output" "out: 0 assets"
    ke-assets stats out --html report.html
    grep -q '"assets":\[\]' report.html
}

@test "wrong usage is 2, and a wrong path is 1" {
    cook
    run -2 ke-assets stats
    run -2 ke-assets stats out out
    run -2 ke-assets stats out --list --why a
    run -2 ke-assets stats out --top many
    run -1 --separate-stderr ke-assets stats src --json
    same "$(jq .ok <<<"$output")" false
    contains "$stderr" "src: error: holds no manifest.json and no bundle"
    run -1 ke-assets stats out --diff absent
    run -1 sh -c 'ke-assets stats out >/dev/full'
}

@test "a declared name without its type gets a guess" {
    put src/a.json '{}'
    put src/assets.ad 'loot: a.json'
    cook
    run ! ke-assets stats out --why loot
    contains "$output" 'did you mean "data:loot"?'
}
