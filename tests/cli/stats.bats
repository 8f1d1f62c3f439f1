# shellcheck disable=SC2154,SC2016 # bats sets $stderr; JSON has "$asset"

load common
load report

# ask FILTER ARGUMENT...: a jq filter applied to what `stats --json` says.
ask() {
    local filter=$1
    shift
    ke-assets stats "$@" --json | jq -c "$filter"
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

@test "bundles that are older than the manifest are pointed out" {
    put src/a.txt one
    bundle
    put src/a.txt two
    cook
    run -0 --separate-stderr ke-assets stats out
    contains "$stderr" "out: note: The bundles are older than the manifest"
}

@test "--diff tells what was added, removed, changed, renamed and moved" {
    small_game
    bundle
    cp -r out old
    run -0 ke-assets stats out --diff old
    contains "$output" "No differences: 7 unchanged"

    noise src/blobs/small.dat 32048 3
    noise src/blobs/new.dat 100 4
    rm src/blobs/copy.dat
    mv src/blobs/large.dat src/blobs/huge.dat
    sed -i 's|"level.json"|"level.json", "spare.txt"|' src/ke-assets.json
    bundle
    same "$(ask '[.added, .removed, .changed, .renamed, .moved] | map(map(.name))' out --diff old)" \
        '[["blobs/new.dat"],["blobs/copy.dat"],["blobs/small.dat"],["blobs/huge.dat"],["spare.txt"]]'
    same "$(ask '[.after.size - .before.size, .unchanged]' out --diff old)" '[-27852,3]'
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
