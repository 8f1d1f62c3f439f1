# A watch of src/ into out/, and games that are linked to it, all in the background.

started=()

teardown() {
    local process
    for process in "${started[@]}"; do
        kill -CONT "$process" 2>/dev/null || continue
        kill "-$STOP_SIGNAL" "$process"
        wait "$process" || true
    done
    tail -n 30 ./*.log 2>/dev/null || true
    ! grep -qs Sanitizer ./*.log
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-30}))
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || {
            echo "never: $*" >&2
            return 1
        }
        sleep 0.01
    done
}

# launch_watch [ARGUMENT]...: sets $watch. Its events go to watch.log, and the rest to errors.log.
launch_watch() {
    : >watch.log
    ke-assets watch src -o "${OUT:-out}" --json "$@" >>watch.log 2>errors.log 3>&- &
    watch=$!
    started+=("$watch")
}

start_watch() {
    launch_watch "$@"
    eventually said 1 '"published"'
}

# finish PROCESS: ends it, and expects success.
finish() {
    kill "-$STOP_SIGNAL" "$1"
    wait "$1"
}

# start_game ARGUMENT...: sets $game. See live-game.c.
start_game() {
    : >game.log
    live-game "$@" >>game.log 2>&1 3>&- &
    game=$!
    started+=("$game")
    eventually grep -q '^started' game.log
}

# said COUNT PATTERN, saw COUNT PATTERN: whether the watch or the game has as many such lines.
said() {
    (($(grep -c -- "$2" watch.log) >= $1))
}

saw() {
    (($(grep -c -- "$2" game.log) >= $1))
}

# events KIND, seen KIND: the names in the watch's or the game's events, sorted, on one line.
events() {
    jq -r --arg kind "$1" 'select(.event == $kind) | .name' watch.log | sort | paste -sd' '
}

seen() {
    awk -v kind="$1" '$1 == kind { print $2 }' game.log | sort | paste -sd' '
}

holds() {
    [[ $(cat "$(product "$1")") == "$2" ]]
}

# settle: waits until all earlier changes are published.
settle() {
    local mark="$RANDOM $RANDOM"
    if [[ -n ${KE_WINE:-} ]]; then
        put src/mark "$mark" # a rename would overtake the saves in place, which wait for quiet
    else
        put src/.mark "$mark"
        mv src/.mark src/mark
    fi
    eventually holds mark "$mark"
    eventually last_event_is published
}

last_event_is() {
    tail -n 1 watch.log | grep -q "\"event\":\"$1\""
}

# game_has NAME: whether the game's version is the manifest's.
game_has() {
    local loaded
    loaded=$(awk -v name="$1" '$1 ~ /^re(ady|loaded)$/ && $2 == name { last = $3 } END { print last }' game.log)
    [[ xxh3-128:$loaded == "$(asset "$1" .hash)" ]]
}

# expect_clean: the cooked folder is what a cook from nothing gives.
expect_clean() {
    rm -rf clean clean-cache
    ke-assets cook src -o clean --cache clean-cache >/dev/null
    diff clean/manifest.json out/manifest.json
    cmp clean/catalog.kec out/catalog.kec
    same "$(cd out && find files -type f | sort)" "$(cd clean && find files -type f | sort)"
}

# paint PATH SHADE: a small PNG, written in place.
paint() {
    "$PYTHON" -c 'import sys; from PIL import Image
Image.new("RGB", (32, 32), (int(sys.argv[2]), 90, 30)).save(sys.argv[1], "PNG")' "$1" "$2"
}
