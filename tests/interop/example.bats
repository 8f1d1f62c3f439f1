#!/usr/bin/env bats
# Runs the example game under Xvfb with Mesa, and looks at what it draws.
load ../cli/common

setup() {
    enter_scratch
    started=()
    [[ -x $KE_BUILD/examples/game ]] || skip "SDL2 is missing; run make deps interop"
    command -v Xvfb >/dev/null || skip "Xvfb is missing; run make deps interop"
    cp -r "$REPO/examples/game/assets/." src
}

teardown() {
    for pid in "${started[@]}"; do
        kill "$pid" 2>/dev/null || true
    done
    cat ./*.log 2>/dev/null || true
}

# start NAME COMMAND...: runs it in the background until the test ends, into NAME.log.
start() {
    "${@:2}" >"$1.log" 2>&1 3>&- &
    started+=($!)
}

# await FILE PATTERN
await() {
    for _ in {1..600}; do
        grep -qs "$2" "$1" && return
        sleep 0.1
    done
    return 1
}

# play PROGRAM ARGUMENT...: starts it on a display of its own.
play() {
    start xvfb Xvfb -displayfd 4 -screen 0 800x450x24 -nolisten tcp -noreset 4>display
    await display .
    DISPLAY=:$(<display)
    export DISPLAY SDL_VIDEODRIVER=x11 SDL_AUDIODRIVER=dummy LIBGL_ALWAYS_SOFTWARE=1
    start game "$@"
    game=$!
}

see() {
    "$PYTHON" "$BATS_TEST_DIRNAME/example_screen.py" "$@"
}

# SDL turns the signal into a request to quit, so the game ends as if its window were closed.
quit() {
    kill "$game"
    wait "$game"
}

@test "the game shows a loading bar, then an animated scene and its caption" {
    ke-assets bundle src -o out --strip-names
    play "$KE_BUILD/examples/game" out/game.keb
    see bar scene caption leaning upright leaning
    quit
    run -1 grep '^game: ' game.log
}

@test "the game names an asset that is missing, and goes on without it" {
    sed -i '/^sky:/d' src/assets.ad
    ke-assets bundle src -o out
    play "$KE_BUILD/examples/game" out/game.keb
    see scene
    quit
    grep '^game: ' game.log
}
