#!/usr/bin/env bats
# What a command's result follows, with nothing declared.
# shellcheck disable=SC2016,SC2154  # scripts are quoted; `run` sets $stderr

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    runs echo text
    cook --allow-commands --cache cache
    ! grep -q 'be observed' result.json || touch unobserved
}

# runs ARGUMENT...: cooks a.in with that command.
runs() {
    put src/a.in ''
    put src/ke-assets.json "$(printf '%s\n' "$@" | jq -Rn '{ignore: ["wip/"],
        rules: [{match: "*.in", set: {type: "command", "command.run": [inputs]}}]}')"
}

# shell CODE: likewise, and counts the runs in a file.
shell() {
    runs sh -c "echo >>'$PWD/runs'; $1"
}

# gives TEXT: cooks, and expects that result.
gives() {
    cook --allow-commands
    same "$(cat "$(product a.in)")" "$1"
}

# ran COUNT: that many times so far. Where it cannot be observed, it rightly runs more often.
ran() {
    [[ ! -e $BATS_FILE_TMPDIR/unobserved ]] || skip "commands are not observed here"
    same "$(wc -l <runs)" "$1"
}

# program PATH TEXT: a script that prints the text.
program() {
    not_on_wine scripts
    put "$1" $'#!/bin/sh\n'"echo $2"
    chmod +x "$1"
}

@test "it follows what it reads: shipped, hidden, ignored, beside the tree, and nothing else" {
    local file files=(src/Plain.txt src/.hidden src/wip/b.txt beside.txt) expected=0000
    for file in "${files[@]}"; do put "$file" 0; done
    shell 'cat Plain.txt .hidden; cd wip; cat b.txt ../../beside.txt'
    gives $expected
    for file in "${files[@]}"; do
        put "$file" 1
        expected=${expected/0/1}
        gives "$expected"
    done
    put src/other.txt ''
    touch src/.hidden
    gives 1111
    ran 5
    put src/.hidden 0
    cook --allow-commands --explain 2>explained
    contains "$(cat explained result.json)" "its command used .hidden, which has changed"
}

@test "it follows what it looks for and what it lists" {
    mkdir -p src/wip/parts
    shell 'test -e .local/option && echo -n yes; echo "[$(ls -A wip/parts)]"'
    gives '[]'
    put src/wip/parts/.one ''
    gives '[.one]'
    put src/.local/option ''
    gives 'yes[.one]'
    rm -r src/.local src/wip/parts/.one
    gives '[]'
    ran 3
}

@test "it follows a link that is given another target" {
    put src/wip/one/value 1
    put src/wip/two/value 2
    ln -s one src/wip/current
    shell 'cd wip/current && cat value'
    gives 1
    ln -sfn two src/wip/current
    gives 2
}

@test "it follows a Python helper, even one that is known by its compiled copy" {
    put src/wip/helper.py 'VALUE = 1'
    put src/wip/main.py 'import helper; print(helper.VALUE)'
    runs python3 wip/main.py
    gives 1
    [[ ! -e src/wip/__pycache__ ]]
    python3 -m py_compile src/wip/helper.py
    gives 1
    put src/wip/helper.py 'VALUE = 2'
    touch -d '1 hour' src/wip/helper.py
    gives 2
}

@test "it follows the threads of a static program, and a program's library" {
    not_on_wine scripts
    put main.c '#include <pthread.h>
#include <stdio.h>
int value(void);
static void *show(void *path) { putchar(getc(fopen(path, "r"))); return 0; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, show, ".data");
    pthread_join(thread, 0);
    return putchar(value()) < 0;
}'
    put value.c 'int value(void) { return VALUE; }'
    put src/.data 1
    cc -static -pthread -DVALUE=65 main.c value.c -o static
    runs ../static
    gives 1A
    put src/.data 2
    gives 2A
    cc -shared -DVALUE=66 value.c -o libvalue.so
    cc -pthread main.c "$PWD/libvalue.so" -o dynamic
    runs ../dynamic
    gives 2B
    cc -shared -DVALUE=67 value.c -o libvalue.so
    gives 2C
    cc -shared -DVALUE=68 value.c -o libvalue.so
    HOME=$PWD gives 2D # so the library is no longer beside the tree
    cc -shared -DVALUE=69 value.c -o libvalue.so
    HOME=$PWD gives 2E
}

@test "it follows the programs that PATH gives, by their bytes" {
    program one/tool old
    program two/tool new
    program copy/tool new
    shell 'tool; optional 2>/dev/null || true'
    PATH=$PWD/one:$PATH gives old
    PATH=$PWD/two:$PATH gives new
    rm -r two
    PATH=$PWD/copy:$PATH gives new
    ran 2
    program copy/optional more
    PATH=$PWD/copy:$PATH gives $'new\nmore'
    runs tool
    PATH=$PWD/one:$PATH gives old
    program one/tool newer
    PATH=$PWD/one:$PATH gives newer
}

@test "it tells apart two installations with one launcher, and two search paths for modules" {
    local version
    for version in 1 2; do
        program v$version/bin/tool '$(cat "${0%/*}/../value")'
        put v$version/value $version
        put v$version/module.py "print($version)"
    done
    runs tool
    PATH=$PWD/v1/bin:$PATH gives 1
    PATH=$PWD/v2/bin:$PATH gives 2
    runs python3 -m module
    PYTHONPATH=$PWD/v1 gives 1
    PYTHONPATH=$PWD/v2 gives 2
}

@test "another checkout shares the result only where its files are the same" {
    put tools/value 1
    shell 'cat ../tools/value'
    gives 1
    mkdir -p deep/er
    cp -r src tools deep/er
    (cd deep/er && gives 1)
    ran 1
    put deep/er/tools/value 2
    (cd deep/er && gives 2)
}

@test "what it writes, and a cooked folder in the tree, are no inputs" {
    mkdir src/wip
    shell 'echo >>wip/log; echo $$ >wip/last; cat wip/last >/dev/null; : >t; rm t; find . -name "*.in"'
    ke-assets cook src -o src/out --allow-commands
    rm runs
    touch runs
    ke-assets cook src -o src/out --allow-commands
    ke-assets cook src -o src/out --allow-commands
    ran 0
}

@test "it runs again at once where a file changed after it was read" {
    linux_only "only Linux observes commands"
    put src/.value old
    mkfifo was-read was-changed
    shell 'cat .value; [ "$(cat .value)" = new ] || { echo >../was-read; cat ../was-changed; }'
    (cat was-read && put src/.value new && : >was-changed) 3>&- &
    gives new
    put src/.value old
    (cat was-read && : >was-changed) 3>&- &
    gives old
}

@test "it starts with a right PWD" {
    runs printenv PWD
    gives "$DRIVE$(realpath src)"
}

cook_unobserved() {
    cook() {
        ASAN_OPTIONS=detect_leaks=0 without-ptrace ke-assets cook src -o out "$@" 2>said
    }
}

@test "unobserved, it runs in every cook, and says so" {
    cook_unobserved
    put beside 1
    shell 'cat ../beside'
    gives 1
    contains "$(cat said)" ", so with no {depfile} it runs in every cook"
    put beside 2
    gives 2
    cook --allow-commands --depfile out.d
    grep -q ke-assets-must-run-again out.d
}

@test "unobserved but with a depfile, it follows that, the whole tree and its program" {
    cook_unobserved
    put src/wip/.value 1
    put beside A
    runs sh -c "echo >>'$PWD/runs'; "'cat wip/.value ../beside; echo "a: ../beside" >"$0"' '{depfile}'
    gives 1A
    contains "$(cat said)" ", so any change to the tree runs it again"
    gives 1A
    same "$(wc -l <runs)" 1
    put src/wip/.value 2
    gives 2A
    put beside B
    gives 2B
    program bin/tool 'old; : >"$1"'
    runs tool '{depfile}'
    PATH=$PWD/bin:$PATH gives old
    program bin/tool 'new; : >"$1"'
    PATH=$PWD/bin:$PATH gives new
}

@test "a command that has a server read for it follows the whole tree" {
    put src/.value 1
    python3 -c 'import socket
server = socket.socket(socket.AF_UNIX)
server.settimeout(30)
server.bind("socket")
server.listen()
open("listening", "w").close()
for _ in range(2):
    server.accept()[0].sendall(open("src/.value", "rb").read())' 3>&- &
    until [[ -e listening ]]; do sleep 0.02; done
    runs python3 -Ic 'import socket; s = socket.socket(socket.AF_UNIX); s.connect("../socket"); print(s.recv(9).decode())'
    gives 1
    put src/.value 2
    gives 2
}

@test "a program that cannot run while it is observed still cooks" {
    not_on_wine scripts
    put main.c '#include <stdio.h>
#include <sys/ptrace.h>
int main(void) { return ptrace(PTRACE_TRACEME, 0, 0, 0) != 0 || puts("alone") < 0; }'
    cc main.c -o debugger
    runs ../debugger
    gives alone
}

@test "it follows whether a file may be run" {
    put src/hook 1
    shell 'if test -x hook; then echo yes; else echo no; fi'
    gives no
    chmod +x src/hook
    gives yes
    chmod -x src/hook
    gives no
}
