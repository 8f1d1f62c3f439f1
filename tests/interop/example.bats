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
        grep -aqs "$2" "$1" && return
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
    # D-Bus and the graphics driver keep memory to the end.
    ASAN_OPTIONS=detect_leaks=0 start game "$@"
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
    id=$(sed -n 's/.*ID_SHADER_SKY UINT64_C(0x\(.*\)).*/\1/p' "$KE_BUILD/examples/include/asset_ids.h")
    grep "^game: .*${id:?}" game.log
}

@test "a click plays the sound" {
    command -v xdotool >/dev/null || skip "xdotool is missing; run make deps interop"
    ke-assets bundle src -o out
    play env SDL_AUDIODRIVER=disk SDL_DISKAUDIOFILE=heard "$KE_BUILD/examples/game" out/game.keb
    see scene
    [[ ! -e heard ]]
    xdotool mousemove 400 200 click 1
    await heard '[[:alpha:]]'
    quit
}

@test "the game shows edits while it runs, and outlives a broken one" {
    ke-assets bundle src -o out
    start watch ke-assets watch src -o out
    play "$KE_BUILD/examples/game" out/game.keb --watch out
    see scene caption

    "$PYTHON" -c 'from PIL import Image; Image.new("RGB", (64, 64), "lime").save("src/textures/ice.png")'
    see green-floe caption

    sed -i 's/vec4(1.0, 0.97, 0.9,/vec4(RED,/' src/shaders/text.frag
    await game.log 'text.frag:10:.*RED'
    see green-floe caption

    sed -i 's/RED/1.0, 0.0, 0.0/' src/shaders/text.frag
    see red-caption
    quit
    same "$(sed -n 's/^game: reloaded //p' game.log | xargs)" "textures/ice.png shader:text"
}

# builds_by_itself COMMAND...: the command builds a copy of the example, and keeps it up to date.
builds_by_itself() {
    [[ -z $KE_SANITIZE ]] || skip "the copy is not linked with the sanitizers"
    "$@"
    [[ -x build/game ]]

    touch built
    sed -i 's/Hello/Howdy/' assets/scenes/winter.kescene
    "$@"
    [[ build/assets/game.keb -nt built && ! build/game -nt built ]]

    sed -i '/^chirp:/d' assets/assets.ad
    if "$@" >build.log 2>&1; then
        return 1
    fi
    grep -q 'error.*AUDIO_CHIRP' build.log
}

copy_example() {
    unset MAKEFLAGS MAKELEVEL
    cp -r "$REPO"/examples/game/{assets,src,Makefile,CMakeLists.txt} .
}

@test "a copy builds with its Makefile" {
    copy_example
    builds_by_itself make KE="$REPO" KE_BUILD="$KE_BUILD" CFLAGS=-O0
}

@test "a copy builds with CMake and Ninja" {
    copy_example
    cmake -B build -G Ninja -DKE="$REPO" -DKE_BUILD="$KE_BUILD"
    builds_by_itself cmake --build build
}

@test "a copy builds with CMake and Make" {
    copy_example
    cmake -B build -G "Unix Makefiles" -DKE="$REPO" -DKE_BUILD="$KE_BUILD"
    builds_by_itself cmake --build build
}
