#!/usr/bin/env bats
# ke-assets.exe under Wine, beside the Linux build.
# shellcheck disable=SC2154  # watch.bash sets $watch

load ../cli/common
load ../cli/watch

EXE=$KE_BUILD/windows/ke-assets.exe
export WINEPREFIX=${WINEPREFIX:-$KE_BUILD/wine} WINEDEBUG=-all

setup_file() {
    command -v wine x86_64-w64-mingw32-g++-posix >/dev/null || skip "no Wine or no mingw-w64"
    # Otherwise each run waits for Wine to start, and its services keep bats' pipes open.
    mkdir -p "$WINEPREFIX"
    wineserver -p60 >/dev/null 2>&1 3>&- || true
    wine cmd /c exit >/dev/null 2>&1 3>&-
}

windows() {
    wine "$EXE" "$@"
}

# wcook [ARGUMENT]...: as `cook`.
wcook() {
    windows cook src -o out --json "$@" >result.json
}

# on_drive PATH: as Windows spells it.
on_drive() {
    local path=Z:$PWD/$1
    echo "${path//\//\\}"
}

watch_on_windows() {
    : >watch.log
    wine "$EXE" watch src -o out --json "$@" >>watch.log 2>errors.log 3>&- &
    watch=$!
    started+=("$watch")
    eventually said 1 '"published"'
}

@test "Windows bundles, verifies and extracts what Linux does" {
    paint src/wood.png 7
    put src/données/雪.json '{"depth": 0.1}'
    put src/notes.txt $'one\r\ntwo\x1a\n'
    ke-assets bundle src -o linux --cache linux-cache
    windows bundle "$(on_drive src)" -o '.\out\of windows'
    cmp linux/assets.keb 'out/of windows/assets.keb'
    windows verify 'out\of windows\assets.keb'
    windows stats 'out\of windows\assets.keb'
    ke-assets extract linux/assets.keb -o expected
    windows extract linux/assets.keb -o Ünpacked
    diff -r expected Ünpacked
}

@test "a cook on Windows notices an edit that keeps the size and the time" {
    put src/a.txt one
    put src/b.txt two
    wcook
    wcook
    same "$(counts)" "0 0 2 0"
    touch -r src/a.txt earlier
    put src/a.txt uno
    touch -r earlier src/a.txt
    wcook
    same "$(counts)" "1 0 1 0"
    holds a.txt uno
}

@test "paths on Windows may be long" {
    local deep
    deep=$(printf 'a-folder-with-a-long-name/%.0s' {1..12})
    put "src/${deep}far.txt" far
    windows import src
    [[ -f src/${deep}far.txt.kemeta ]]
    wcook
    holds "${deep}far.txt" far
}

@test "a batch file cooks, and a source's name stays text" {
    put src/tools/convert.bat $'@type "%~1" >"%~2"\r\n'
    put 'src/a & b.job' cooked
    put src/ke-assets.json '{"rules": [{"match": "*.job", "set": {"type": "command",
        "command.run": ["tools/convert.bat", "{input}", "{output}"]}}]}'
    wcook --allow-commands
    holds 'a & b.job' cooked
}

@test "a killed cook on Windows leaves the old build or the new" {
    for i in {1..12}; do put "src/$i.json" "[$i]"; done
    wcook
    for round in 1 2 3; do
        cp out/manifest.json before.json
        for i in {1..12}; do put "src/$i.json" "[$i, $round]"; done
        touch started
        wine "$EXE" cook src -o out >/dev/null 2>&1 3>&- &
        until [[ $(find out cache -type f -newer started 2>/dev/null | wc -l) -ge $((round * 5)) ]]; do
            kill -0 $! || break
        done
        kill -KILL $! || true
        wait $! || true
        ke-assets verify out
        cp out/manifest.json after.json
        wcook
        cmp -s after.json before.json || cmp after.json out/manifest.json
    done
}

@test "watch on Windows follows saves and folders, and serves a game" {
    put src/deep/a.txt one
    watch_on_windows --listen 0 --exec 'echo ran>>ran.txt'
    start_game --token "$(<out/.ke-link-token)" \
        "$(jq -r 'select(.event == "listening") | .address' watch.log)" deep/a.txt
    eventually game_has deep/a.txt
    put src/deep/a.txt two
    eventually holds deep/a.txt two
    eventually game_has deep/a.txt
    mv src/deep src/moved
    eventually holds moved/a.txt two
    put src/moved/a.txt three
    eventually holds moved/a.txt three
    put src/new/b.txt four
    eventually holds new/b.txt four
    rm -r src/moved
    settle
    same "$(names)" "mark new/b.txt"
    grep -q ran ran.txt
    run ! grep -i poll errors.log
    kill -INT "$watch"
    wait "$watch"
}
