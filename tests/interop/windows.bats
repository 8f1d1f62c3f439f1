#!/usr/bin/env bats
# What is particular to Windows, under Wine. `make test-windows` runs the other tests there.
# shellcheck disable=SC2030,SC2031,SC2154  # `run` sets $status, and watch.bash $watch

export KE_WINE=1
load ../cli/common
load ../cli/watch

setup_file() {
    [[ -x $KE_BUILD/windows/bin/ke-assets ]] || skip_file "no Wine or no mingw-w64" || return 0
}

linux() {
    "$KE_BUILD/ke-assets" "$@"
}

# on_drive PATH: as Windows spells it.
on_drive() {
    local path=Z:$PWD/$1
    echo "${path//\//\\}"
}

# start_holding ARGUMENT...: see hold.c.
start_holding() {
    rm -f held release
    hold "$@" 3>&- &
    holder=$!
    started+=("$holder")
    eventually test -e held
}

release() {
    touch release
    wait "$holder"
}

# command_rule ARGUMENTS: for *.job, as a piece of JSON.
command_rule() {
    put src/ke-assets.json '{"rules": [{"match": "*.job", "set": {"type": "command",
        "command.run": ['"$1"']}}]}'
}

# Paths ---------------------------------------------------------------------------------------------

@test "Windows bundles, verifies and extracts what Linux does" {
    paint src/wood.png 7
    put src/données/雪.json '{"depth": 0.1}'
    put src/notes.txt $'one\r\ntwo\x1a\n'
    linux bundle src -o linux --cache linux-cache
    ke-assets bundle "$(on_drive src)" -o '.\out\of windows'
    cmp linux/assets.keb 'out/of windows/assets.keb'
    ke-assets verify 'out\of windows\assets.keb'
    ke-assets stats 'out\of windows\assets.keb'
    linux extract linux/assets.keb -o expected
    ke-assets extract linux/assets.keb -o Ünpacked
    diff -r expected Ünpacked
}

@test "paths may be long, in the tool and in a game" {
    local deep
    deep=$(printf 'a-folder-with-a-long-name/%.0s' {1..12})
    put "src/${deep}far.txt" far
    ke-assets import src
    [[ -f src/${deep}far.txt.kemeta ]]
    cook
    mkdir -p "$deep"
    mv out "$deep" # Wine cannot resolve so long a path, as cooking there would need
    ke-assets verify "${deep}out"
    start_game --mount "${deep}out" nowhere "${deep}far.txt"
    eventually saw 1 "^ready ${deep}far.txt"
}

@test "a path may be spelt in any case, with a prefix, or from a drive's own folder" {
    put src/a.txt one
    cook
    local source
    for source in SRC "z:$PWD/Src" "\\\\?\\$(on_drive src)" Z:src 'src\..\src\.'; do
        ke-assets cook "$source" -o OUT --json >result.json
        same "$(counts)" '0 0 1 0'
    done
    ke-assets cook src -o 'SRC\Cooked'
    cook
    same "$(names)" a.txt
}

@test "a tree, a pool and a remote cache may be on another drive or on a share" {
    mkdir -p drive/remote share "$WINEPREFIX/dosdevices/unc/server"
    ln -sfn "$PWD/drive" "$WINEPREFIX/dosdevices/p:"
    ln -sfn "$PWD/share" "$WINEPREFIX/dosdevices/unc/server/share"
    mkdir drive/art share/engine
    paint drive/art/a.png 1
    paint share/engine/b.png 2
    put drive/art/ke-assets.json '{"pools": {"engine": "\\\\server\\share\\engine"}}'
    ke-assets cook 'P:\art' -o '\\server\share\out' --remote 'P:\remote' --remote-write
    linux verify share/out
    local remote
    for remote in P:/remote file:///P:/remote; do
        rm -rf out cache
        ke-assets cook P:art -o out --remote $remote --json >result.json
        same "$(names), $(counts)" 'a.png engine:b.png, 0 2 0 0'
    done
    rm "$WINEPREFIX"/dosdevices/{p:,unc/server/share}
}

@test "a source with a reserved name is read, and no file with one is made" {
    put src/aux.txt one
    ke-assets bundle src -o out
    holds aux.txt one
    ke-assets extract out -o unpacked
    same "$(ls unpacked)" %61ux.txt
    run ! ke-assets cook src -o 'COM¹.out'
    contains "$output" 'Windows does not allow that name'
}

@test "the cache is under LOCALAPPDATA" {
    put src/a.json "[\"$PWD\"]"
    unset KE_ASSETS_CACHE
    touch before
    cook
    [[ -n $(find "$WINEPREFIX"/drive_c/users/*/AppData/Local/ke-assets/jobs -type f -newer before) ]]
}

@test "a depfile names drives as Make and Ninja read them" {
    put 'src/a b.txt' one
    cook --depfile out.d
    grep -qF "  Z:$PWD/src/a\\ b.txt" out.d
    run -1 grep must-run-again out.d
}

@test "a checkout with CRLF cooks as one with LF, and import leaves it alone" {
    cp -r "$REPO/examples/game/assets/." src
    ke-assets import src
    ke-assets bundle src -o lf
    grep -rlIZ . src | xargs -0 sed -i 's/$/\r/'
    cp -r src checkout
    ke-assets import src
    diff -r -x '.ke-*' src checkout
    ke-assets bundle src -o out
    local filter='.assets[] | select(.type != "raw") | [.name, .hash]'
    diff <(jq -c "$filter" lf/manifest.json) <(jq -c "$filter" out/manifest.json)
}

# Staleness and kills -------------------------------------------------------------------------------

@test "a cook notices an edit that keeps the size and the time, and one to a product" {
    put src/a.txt one
    put src/b.txt two
    cook
    touch -r src/a.txt earlier
    put src/a.txt uno
    touch -r earlier src/a.txt
    cook
    same "$(counts)" "1 0 1 0"
    touch -r "$(product b.txt)" earlier
    put "$(product b.txt)" owt
    touch -r earlier "$(product b.txt)"
    cook
    holds a.txt uno
    holds b.txt two
}

is_old_or_new() {
    cmp -s "out/$1" "old/$1" || cmp "out/$1" "new/$1"
}

# killed_at_each_step: from the build old/, towards one of src/ as it is now. See kills.c.
killed_at_each_step() {
    test-assets bundle src -o new --cache new-cache
    local step file
    for ((step = 1; ; step++)); do
        rm -rf out
        cp -a old out
        "$@"
        TEST_KILLED_AT=$step run test-assets bundle src -o out -j1
        ((status != 0)) || break
        same "$status" 137
        for file in manifest.json catalog.kec assets.keb $(grep -o 'files/[^"]*' out/manifest.json); do
            is_old_or_new "$file"
        done
        test-assets bundle src -o out
        diff -r -x .ke-state -x .ke-bundles out new
    done
    ((step > 10))
}

@test "a cook that is killed at any step leaves the old build or the new" {
    put src/kept.dat same
    put src/edited.json '"old"'
    put src/gone.dat old
    test-assets bundle src -o old --cache old-cache
    put src/edited.json '"new"'
    rm src/gone.dat
    killed_at_each_step rm -rf cache
}

# Brings the saved state up to the old build, so that the edit is all that the next cook finds.
edit_again() {
    put src/edited.json '"old"'
    test-assets bundle src -o out
    put src/edited.json '"new"'
}

@test "so does one that only revises an edit" {
    put src/kept.dat same
    put src/edited.json '"old"'
    test-assets bundle src -o old
    put src/edited.json '"new"'
    killed_at_each_step edit_again
}

@test "workers end with a cook that is killed, and the next one clears up after them" {
    put src/a.job "log $PWD/log started"$'\nsleep 1000\n'"log $PWD/log ended"
    test-assets cook src -o out 3>&- &
    eventually test -e log
    kill -KILL $!
    sleep 1.5
    same "$(cat log)" started
    local folders=("$WINEPREFIX"/temp/ke-workers-*/) folder
    [[ -d ${folders[0]} ]]
    test-assets cook src -o out
    for folder in "${folders[@]}"; do
        [[ ! -d $folder || -e ${folder%/}.owner ]]
    done
}

# Files that others hold ----------------------------------------------------------------------------

@test "a bundle and a product that a game has mapped are replaced, and swept up later" {
    put src/a.txt one
    ke-assets bundle src -o out
    start_holding map out/assets.keb
    put src/a.txt two
    ke-assets bundle src -o out
    same "$(ke-assets extract out/assets.keb -o two >/dev/null && cat two/a.txt)" two
    release
    start_holding map "$(product a.txt)"
    put src/a.txt three
    cook
    put src/a.txt two
    cook
    release
    holds a.txt two
    put src/a.txt four
    ke-assets bundle src -o out
    ke-assets verify out
    same "$(find out -maxdepth 1 -name '.ke-draft-*')" ''
}

@test "publishing waits for a scanner, and goes on without a product that it holds" {
    put src/a.txt one
    ke-assets bundle src -o out
    start_holding scan out/assets.keb
    put src/a.txt two
    (eventually holds a.txt two && sleep 3 && touch release) 3>&- &
    ke-assets bundle src -o out
    wait "$holder"
    start_holding scan "$(product a.txt)"
    put src/a.txt three
    ke-assets bundle src -o out
    holds a.txt three
    release
}

@test "a bundle that is never let go stays whole, and the error says why" {
    put src/a.txt one
    ke-assets bundle src -o out
    cp out/assets.keb before.keb
    start_holding scan out/assets.keb
    put src/a.txt two
    run -1 ke-assets bundle src -o out
    contains "$output" 'assets.keb: error: cannot replace it: another program holds it open'
    cmp out/assets.keb before.keb
    release
    ke-assets bundle src -o out
    run -1 cmp -s out/assets.keb before.keb
}

# Commands ------------------------------------------------------------------------------------------

@test "a batch file gets paths with backslashes, and a source's name stays text" {
    put src/tools/convert.bat $'@echo off\r\necho "%~1">"%~2"\r\n'
    put 'src/sub/a & echo b.job' ''
    command_rule '"tools/convert", "{input}", "{output}"'
    cook --allow-commands
    holds 'sub/a & echo b.job' $'".\\sub\\a & echo b.job"\r'
}

@test "with a depfile, a command follows the files on its drives and its own program" {
    put beside.txt one
    put tools/convert.bat $'@echo off\r\ntype ..\\beside.txt\r\n'"echo %1: $(on_drive beside.txt)>%1"$'\r\n'
    put src/a.job ''
    command_rule '"..\\tools\\convert", "{depfile}"'
    cook --allow-commands
    cook --allow-commands
    same "$(counts)" '0 0 1 0'
    put beside.txt two
    cook --allow-commands
    holds a.job two
    printf 'type ..\\beside.txt\r\n' >>tools/convert.bat
    cook --allow-commands
    holds a.job twotwo
}

@test "a command that hangs is ended with its children" {
    put src/a.job ''
    cp "$KE_BUILD/windows/tests/hold.exe" "hold-$$.exe"
    command_rule '"cmd", "/c", "..\\hold-'$$'.exe", "scan", "a.job"'
    run -1 cook --allow-commands --set limit.wall_seconds=5
    contains "$output" 'the command cooker hung'
    [[ -e src/held ]]
    eventually eval "! pgrep -f 'hold-$$[.]exe'"
}

@test "keys reach --exec, and no command" {
    ke-assets keygen game
    put src/a.job ''
    command_rule '"cmd", "/c", "set"'
    KE_ASSETS_SECRET=$(<game.secret) start_watch --allow-commands --exec 'set >part & ren part seen'
    eventually grep -qF "$(<game.secret)" seen
    grep -q ^TZ=UTC "$(product a.job)"
    run -1 grep KE_ASSETS_SECRET "$(product a.job)"
}

# Watching ------------------------------------------------------------------------------------------

@test "a save reaches a game, and --exec gets its name" {
    put src/deep/a.txt one
    start_watch --exec 'cat >>ran'
    start_game out deep/a.txt
    eventually game_has deep/a.txt
    put src/deep/a.txt two
    eventually holds deep/a.txt two
    eventually game_has deep/a.txt
    eventually grep -q a.txt ran
    same "$(sort -u ran), $(cat errors.log)" 'deep/a.txt, '
    finish "$watch"
}

@test "only the token in the cooked folder opens its port" {
    put src/a.txt one
    start_watch
    same "$(stat -c %a out/.ke-link)" "$PRIVATE"
    start_game "tcp://$(cut -d' ' -f1 out/.ke-link)" a.txt
    eventually saw 1 '^broken .*another token'
    same "$(seen ready)" ''
    finish "$watch"
    [[ ! -e out/.ke-link ]]
}

@test "watch waits for a file that an editor holds" {
    put src/a.txt old
    start_watch
    start_holding edit src/a.txt halves
    sleep 0.6
    settle
    holds a.txt old
    release
    eventually holds a.txt halves
    same "$(cat errors.log)" ''
}

@test "watch ends as a clean cook after more changes than Windows keeps" {
    put src/old/a.txt 1
    put src/b.txt 1
    mkdir src/many
    start_watch
    kill -STOP "$watch"
    for _ in {1..200}; do
        printf '%0100d.txt\n' 1 2
    done | (cd src/many && xargs touch)
    rm -r src/old
    put src/late/c.txt 1
    put src/b.txt 2
    kill -CONT "$watch"
    eventually holds b.txt 2
    put src/late/c.txt 2
    eventually holds late/c.txt 2
    settle
    expect_clean
}

# The console ---------------------------------------------------------------------------------------

@test "errors are in colour on a console, and plain in a file" {
    put src/雪.json '{'
    run ! ke-assets cook src -o out
    contains "$output" 'src/雪.json:1:2: error: '
    run script -qc 'ke-assets cook src -o out' /dev/null
    contains "$output" '1;31m'
}
