#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154  # scripts are quoted; `run` sets $stderr

load common
load data

# rule ARGUMENTS [SETTINGS]: cooks *.in with that command. Both are pieces of JSON.
rule() {
    put src/ke-assets.json "{\"rules\": [{\"match\": \"*.in\", \"set\":
        {\"type\": \"command\", \"command.run\": [$1]${2:+, $2}}}]}"
}

script() {
    put src/tools/run.sh "$1"
    rule '"sh", "./tools/run.sh", "{input}", "{output}"'"${2:+, $2}"
}

allowed() {
    cook --allow-commands "$@"
}

@test "a command runs only with --allow-commands" {
    put src/a.in text
    script "touch '$PWD/ran'; cp \"\$1\" \"\$2\""
    run --separate-stderr ! cook
    contains "$stderr" --allow-commands
    [[ ! -e ran ]]
    allowed
    [[ -e ran ]]
    same "$(cat "$(product a.in)")" text
}

@test "it runs again for its source, script or version, and only then" {
    linux_only "only Linux observes commands"
    put src/a.in one
    script "echo >>'$PWD/runs'; cp \"\$1\" \"\$2\""
    allowed
    same "$(names)" a.in
    allowed
    rm -r out
    allowed
    same "$(counts) $(wc -l <runs)" "0 1 0 0 1"
    put src/a.in two
    allowed
    echo '; echo more >>"$2"' >>src/tools/run.sh
    allowed
    same "$(cat "$(product a.in)")" twomore
    allowed --set command.version=2
    same "$(wc -l <runs)" 4
}

@test "file names stay text, and are never options" {
    local name
    rule '"cat", "{input}"'
    for name in '--help.in' '$(touch pwned); a b.in' '{output}.in' 'Sub Folder/É.in'; do
        put "src/$name" "$name"
    done
    allowed
    for name in '--help.in' '$(touch pwned); a b.in' '{output}.in'; do
        same "$(cat "$(product "$name")")" "$name"
    done
    same "$(cat "$(product 'sub folder/É.in')")" 'Sub Folder/É.in'
    rule '"sh", "-c", "cat {input}"'
    run --separate-stderr -1 allowed
    contains "$stderr" "pass {input} as an argument of its own"
    [[ ! -e src/pwned ]]
}

@test "a failing command's messages reach the user, and its output never reaches ours" {
    put src/a.in text
    script 'echo to stdout; yes flood | head -n 50000 >&2; printf "\033[31mthe cause\n" >&2; exit 3'
    run --separate-stderr -1 allowed
    contains "$stderr" "a.in: error: sh exited with status 3"
    contains "$stderr" "to stdout"
    contains "$stderr" "the cause"
    [[ $stderr != *$'\033'* ]]
    same "$(counts)" "0 0 0 1"
}

@test "no output is an error" {
    put src/a.in text
    script true
    run --separate-stderr -1 allowed
    contains "$stderr" "sh wrote no file at {output}"
}

@test "a crash and no program are errors, and are not remembered" {
    not_on_wine scripts
    put src/a.in text
    script 'kill -TERM $$'
    run --separate-stderr -1 allowed
    contains "$stderr" "sh was ended by signal 15"
    rule '"late-program", "{input}"'
    PATH=$PWD/bin:$PATH
    run --separate-stderr -1 allowed
    contains "$stderr" "late-program: cannot run"
    mkdir bin && cp "$(command -v cat)" bin/late-program
    allowed
}

@test "a command that hangs is ended with its children, and fails only its own asset" {
    not_on_wine scripts
    put src/hangs.in ''
    put src/quick.in text
    script "[ -s \"\$1\" ] || { sleep 60 & echo \$! >'$PWD/pid'; wait; }; cp \"\$1\" \"\$2\""
    run --separate-stderr -1 allowed --set limit.wall_seconds=1
    contains "$stderr" "hangs.in: error:"
    same "$(names)" quick.in
    [[ $(cut -d' ' -f3 "/proc/$(cat pid)/stat" 2>/dev/null) != [RS] ]]
}

@test "the files of a depfile are tracked, even those that it does not open" {
    put src/a.in ''
    put 'src/parts/With Space #1$.txt' one
    put outside.txt ''
    script 'cat parts/*.txt >"$2"
printf "%s\n" "$2: $1 \\" " $PWD/tools/../parts/With\\ Space\\ \\#1\$\$.txt ../outside.txt parts/late.txt" >"$3"' \
        '"{depfile}"'
    allowed --warnings-as-errors
    put outside.txt changed
    allowed
    same "$(counts)" "1 0 1 0"
    put 'src/parts/With Space #1$.txt' two
    allowed
    same "$(cat "$(product a.in)")" two
    put src/parts/late.txt three
    allowed
    same "$(cat "$(product a.in)")" twothree
}

@test "command.reads tracks a glob, and the environment is fixed" {
    put src/a.in ''
    put src/parts/1.txt one
    rule '"sh", "-c", "cat parts/*; echo $TZ $MINE"' \
        '"command.reads": ["parts/*"], "command.environment": ["MINE=mine"]'
    allowed
    put src/parts/2.txt two
    TZ=Asia/Tokyo allowed
    same "$(cat "$(product a.in)")" "onetwoUTC mine"
}

# reading GLOB: cooks a.in with that in command.reads.
reading() {
    rule '"echo", "text"' "\"command.reads\": [\"$1\"]"
    allowed --warnings-as-errors
}

@test "command.reads warns in each cook of a glob that matches nothing" {
    put src/a.in ''
    run -1 reading 'tabel.*'
    run -1 reading 'tabel.*'
    contains "$output" 'a.in: warning: command.reads has "tabel.*", which matches no source file'
    put src/tabel.txt ''
    reading 'tabel.*'
}

@test "a file that changes while the command runs is an error" {
    put src/a.in old
    script 'cp "$1" "$2"; sleep 0.05; echo new >"$1"'
    run --separate-stderr -1 allowed
    contains "$stderr" "the source changed while the command ran"
}

@test "the result goes on to the cooker of its extension, with the rule's settings" {
    grep -q KE_HAVE_SHADER_COMPILER "$BUILD_CONFIG" || skip "no shader compiler"
    put src/a.in $'#version 330\nout vec4 c; void main() { c = vec4(@); }'
    rule '"sed", "s/@/VALUE/", "{input}"' '"command.output": "frag", "shader.defines": ["VALUE=7"]'
    allowed
    shader-dump "$(product a.in)" fragment spirv | spirv-dis - | grep -q 'OpConstant %float 7$'
}

@test "a fault in the result is not blamed on a line of the source" {
    put src/a.in ''
    rule '"printf", "[\\n1,\\n  ?]"' '"command.output": "json"'
    run --separate-stderr -1 allowed
    contains "$stderr" "a.in: error: in the command cooker's output, line 3, column 3: "
    rule '"cat", "{input}"' '"command.output": "json"'
    put src/b.json '{}'
    put src/a.in '{"$asset": "b.json#gone"}'
    run --separate-stderr -1 allowed
    contains "$stderr" "a.in: error: in the command cooker's output, line 1"
    rule '"sh", "-c", "echo said >&2; echo text"' '"command.output": "frag"'
    run --separate-stderr -0 allowed
    contains "$stderr" "a.in: note: said"
    contains "$stderr" "a.in: note: in the command cooker's output: shipped as text"
}

@test "the command example goes on to the texture cooker, and follows its palette" {
    grep -q 'X(texture)' "$BUILD_CONFIG" || skip "built without the texture cooker"
    cp -r "$REPO/examples/command-cooker/art/." src
    allowed
    same "$(names)" "sprites/heart.pixels sprites/warm.palette"
    same "$(asset sprites/heart.pixels .type)" texture
    sed -i s/d02030ff/123456ff/ src/sprites/warm.palette
    allowed
    contains "$(od -An -v -tx1 "$(product sprites/heart.pixels)" | tr -d ' \n')" 123456ff123456ff
}

@test "the C example cooks with its own cooker beside the built-in ones" {
    local cook_mazes=$KE_BUILD/examples/cook_mazes
    [[ -z $KE_WINE ]] || cook_mazes=cook_mazes
    cp -r "$REPO/examples/c-cooker/art/." src
    contains "$("$cook_mazes" src out)" "2 cooked, 0 cached, 0 unchanged"
    same "$(asset levels/first.maze .type) $(asset levels/hint.txt .type)" "maze raw"
    same "$(od -An -v -tu1 "$(product levels/first.maze)" | tr -d ' \n')" \
        741111111100010110100011111111
    contains "$("$cook_mazes" src out maze.wall=S)" "1 cooked, 0 cached, 1 unchanged"
    contains "$("$cook_mazes" src out)" "0 cooked, 1 cached, 1 unchanged"
    echo '##' >>src/levels/first.maze
    run --separate-stderr -1 "$cook_mazes" src out
    contains "$stderr" "first.maze:5: error: this row is not 7 cells wide"
}

@test "command.reads tracks the files of a pool, for the pool's command" {
    put engine/a.in ''
    put engine/parts/1.txt one
    put engine/top.dat two
    rule '"sh", "-c", "cat parts/* top.dat"' '"command.reads": ["parts/*", "top.dat"]'
    mv src/ke-assets.json engine
    put src/ke-assets.json '{"pools": {"engine": "../engine"}}'
    allowed
    put engine/parts/1.txt 1
    allowed
    same "$(cat "$(product engine:a.in)")" 1two
    put engine/top.dat 2
    allowed
    same "$(cat "$(product engine:a.in)")" 12
}

@test "a declared asset has the type and the arguments of the cooker that its result goes on to" {
    pixel src/icon.in
    cp "$REPO/examples/game/assets/fonts/pebble.ttf" src/font.in
    rule '"cat", "{input}"' '"command.output": "PNG"'
    put src/font.in.kemeta '{"set": {"command.cooker": "font"}}'
    put src/assets.ad $'icon: icon.in\nicon: icon.in, command.output=dat\ntitle: font.in, 14'
    allowed
    same "$(names)" 'font.in font:title font:title#page/0 icon.in raw:icon texture:icon'
    same "$(asset font:title .info.size) $(asset texture:icon .type)" '14 texture'
}
