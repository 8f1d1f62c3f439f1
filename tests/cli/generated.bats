#!/usr/bin/env bats
# Generated code, <ke/id.h>, --scan-code and --depfile.

load common
load data

STRICT=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -I. -I"$REPO/lib/include")

# compiles COMPILER LANGUAGE STATEMENTS: whether they compile, in a function that has `manager`.
compiles() {
    printf '#include "assets.h"\nvoid f(ke_assets *manager) { (void)manager; %s }\n' "$3" |
        "$1" -x "$2" "${STRICT[@]}" -fsyntax-only -
}

# build COMPILER SOURCE [FLAG]...: makes ./program.
build() {
    # shellcheck disable=SC2086
    "$@" "${STRICT[@]}" ${KE_SANITIZE:+-fsanitize=$KE_SANITIZE} -o program \
        "$KE_BUILD/libke-runtime.a" -lzstd -lxxhash -lpthread -lm
}

@test "a game loads by enum, which is one byte with 0 for the fallback" {
    put src/deep/Note.txt hello
    put src/level.json '{}'
    put src/assets.ad $'note: note.txt\nfirst: level.json'
    cook --emit assets.h
    cat >game.c <<'END'
#include "assets.h"
#include <stdio.h>
int main(void)
{
    ke_assets *manager = ke_assets_create(NULL, NULL);
    ke_assets_mount(manager, "out", NULL, NULL);
    const ke_raw_handle note = asset_raw_load(manager, ASSET_RAW_NOTE);
    ke_assets_wait(manager, note.any, NULL);
    const ke_bytes *text = asset_raw_get(manager, ASSET_RAW_NOTE);
    const asset_raw none = { 0 }, unknown = { 200 };
    printf("%.*s %d %d %d %d %d", (int)text->size, (const char *)text->data, (int)sizeof none,
           ASSET_COUNT_RAW, (int)asset_raw_get(manager, none)->size, (int)asset_raw_id(unknown),
           ASSET_ID_DEEP_NOTE_TXT == ke_id_of("deep/note.txt"));
    ke_raw_release(manager, note);
    return (int)ke_assets_destroy(manager);
}
END
    build cc game.c -std=c99
    same "$(./program)" 'hello 1 2 0 0 1'
}

@test "a wrong type and a removed asset do not compile" {
    put src/a.txt 1
    put src/b.txt 1
    put src/c.json '{}'
    cook --emit assets.h
    compiles cc c 'asset_raw_load(manager, ASSET_RAW_A_TXT);'
    compiles c++ c++ 'asset_raw_load(manager, ASSET_RAW_A_TXT);'
    rm src/a.txt
    cook --emit assets.h
    for compiler in 'cc c' 'c++ c++'; do
        # shellcheck disable=SC2086
        run -1 compiles $compiler 'asset_raw_load(manager, ASSET_DATA_C_JSON); asset_raw_id(ASSET_RAW_A_TXT);'
        contains "$output" asset_data
        contains "$output" ASSET_RAW_A_TXT
        [[ $output != *-Werror* ]]
    done
}

@test "awkward names give valid identifiers, and stay text" {
    not_on_wine files
    for name in 2d.dat class int 'Café au lait.dat' 日本.dat + 'a*/ b' 'a/*c' 'what??/x' \
        $'new\nline' $'bidi\u202e.dat' 'quote".dat' "$(printf 'long%.0s' {1..60})"; do
        put "src/$name" 1
    done
    cook --emit assets.h
    compiles cc c 'const ke_id ids[] = { ASSET_ID_2D_DAT, ASSET_ID_CLASS, ASSET_ID_A_B,
        ASSET_ID_CAFE_AU_LAIT_DAT, ASSET_ID_U65E5_U672C_DAT, ASSET_ID_NEW_LINE }; (void)ids;'
    same "$(grep -c '^#define ASSET_ID_' assets.h)" 13
    contains "$(cat assets.h)" "UINT64_C(0x$(asset 2d.dat .id)) /* 2d.dat */"
}

@test "two names with one identifier are an error that names both and the remedy" {
    put src/a-b.dat 1
    put src/a_b.dat 2
    run -1 cook --emit assets.h
    contains "$output" '"a-b.dat" and "a_b.dat" would both be called A_B_DAT; rename one'
    [[ ! -e assets.h ]]
    put src/ke-assets.json '{"emit": {"files": "../gen/art.hpp", "prefix": "art", "ignore": "a-b.*"}}'
    cook
    contains "$(cat gen/art.hpp)" "ART_ID_A_B_DAT UINT64_C(0x$(asset a_b.dat .id))"
}

@test "the integer widens at 256 assets" {
    touch src/{1..255}.dat
    cook --emit assets.h
    compiles cc c '_Static_assert(sizeof(asset_raw) == 1, ""); asset_raw_id(ASSET_RAW_99_DAT);'
    touch src/256.dat
    cook --emit assets.h
    compiles cc c '_Static_assert(sizeof(asset_raw) == 2, ""); asset_raw_id(ASSET_RAW_99_DAT);'
}

@test "only a file whose text changes is rewritten, and a type's file goes with its last asset" {
    put src/a.txt 1
    put src/b.json '{}'
    put assets.mine.h mine
    cook --emit assets.h --emit-split
    compiles cc c 'asset_raw_id(ASSET_RAW_A_TXT); asset_data_id(ASSET_DATA_B_JSON);'
    touch -d 2001-01-01 assets*.h
    put src/b.json '[]'
    put src/c.txt 1
    cook --emit assets.h --emit-split
    same "$(find . -name 'assets*.h' -newermt 2002-01-01)" ./assets.raw.h
    rm src/b.json
    cook --emit assets.h --emit-split
    same "$(echo assets*.h)" 'assets.h assets.mine.h assets.raw.h'
}

@test "a file of the user's is not replaced, and a failed cook leaves the code as it was" {
    put src/a.json '{}'
    put assets.h mine
    run -1 cook --emit assets.h
    contains "$output" 'assets.h: error: ke-assets did not write this file'
    same "$(cat assets.h)" mine
    run -2 cook --emit assets.rs
    cook --emit new.h
    put src/a.json '{'
    run -1 cook --emit new.h
    grep -q ASSET_DATA_A_JSON new.h
}

@test "a localised asset is named by its plain name, which need not exist" {
    put src/title.de.txt 1
    put src/ke-assets.json '{"locales": ["de"]}'
    put code/a.c 'KE_ID("title.txt")'
    cook --emit assets.h --scan-code code
    same "$(grep -o '^#define ASSET_\(ID\|RAW\)_[A-Z_]*' assets.h | cut -c15- | xargs)" \
        'ID_TITLE_DE_TXT ID_TITLE_TXT RAW_TITLE_TXT'
}

@test "an atlas's sprite has a constant and a name that is checked, until it is renamed" {
    pixel src/ui/Button.png
    put src/ui.keatlas '{"sprites": "ui"}'
    put code/a.c 'KE_ID("ui/button.png")'
    cook --emit assets.h --scan-code code
    contains "$(cat assets.h)" "ASSET_ID_UI_BUTTON_PNG UINT64_C(0x$(json ui.keatlas '.sprites[0].id'))"
    mv src/ui/Button.png src/ui/Buttons.png
    fails --scan-code code
    says 'there is no asset "ui/button.png"; did you mean "ui/buttons.png"?'
    cook --emit assets.h
    compiles cc c '(void)ASSET_ID_UI_BUTTONS_PNG;'
    run ! compiles cc c '(void)ASSET_ID_UI_BUTTON_PNG;'
}

@test "KE_ID is ke_id_of at compile time, for every length" {
    local name='' letters='Tex\\\\tures/é.PNG'
    {
        echo '#include <ke/id.h>'
        echo 'static_assert(KE_ID("") == 0xef46db3751d8e999, "the XXH64 of nothing");'
        echo '#define CHECK(name) if (KE_ID(name) != ke_id_of(name)) return 1;'
        echo 'int main() {'
        for _ in {0..70}; do
            echo "CHECK(\"$name\") CHECK(\"./$letters$name\")"
            name+=$((${#name} % 7))
        done
        echo '}'
    } >ids.cpp
    build c++ ids.cpp -std=c++14
    ./program
    run -1 grep -q tures/ <(c++ -S -o - -I"$REPO/lib/include" -x c++ - \
        <<<$'#include <ke/id.h>\nke_id f() { return KE_ID("textures/a"); }')
}

@test "KE_STATIC_ID asserts in a debug build, and leaves no name in a release" {
    put wrong.c $'#include <ke/id.h>\nint main(void) { return KE_STATIC_ID("secret.png", 1) != 1; }\n'
    build cc wrong.c
    run -134 ./program
    build cc wrong.c -DNDEBUG
    ./program
    run -1 grep -q secret.png program
    run -1 c++ -x c++ "${STRICT[@]}" -fsyntax-only wrong.c
    contains "$output" 'this value is not the id of this name'
}

@test "--scan-code reports unknown names and wrong values, and passes over what is not code" {
    put src/wood.dat 1
    put src/é.dat 1
    cook
    mkdir -p code/deep
    cat >code/deep/game.cpp <<END
// KE_ID("comment") \\
   KE_ID("comment")
/* KE_ID("comment") */ auto a = "KE_ID(\\"string\\")"; auto b = R"x(" KE_ID("raw") )" )x";
char c = '"'; int d = 1'000; MY_KE_ID("other"); KE_ID(name); KE_ID("\\u00e9.dat");
KE_ID( "./Wood" /* */ u8".dat" ); KE_STATIC_ID("wood.dat", 0x$(asset wood.dat .id)ULL);
END
    put code/notes.txt 'KE_ID("text")'
    cook --scan-code code
    put code/bad.c $'/* caf\xe9 */\r\n  KE_ID("wod.dat");\r\nKE_STATIC_ID("wood.dat",\r\n UINT64_C(0x12))'
    run -1 cook --scan-code code
    contains "$output" 'code/bad.c:2:3: error: there is no asset "wod.dat"; did you mean "wood.dat"?'
    contains "$output" "code/bad.c:3:1: error: the id of \"wood.dat\" is 0x$(asset wood.dat .id), not 0x12"
    same "${#lines[@]}" 2
}

@test "what the code names is shipped, though no root reaches it" {
    put src/boot.dat 1
    put src/named.dat 2
    put src/unused.dat 3
    put src/ke-assets.json '{"bundles": {"boot": {"roots": ["boot.dat"]}}, "emit": {"scan_code": "../a.c"}}'
    put a.c 'KE_ID("named.dat")'
    ke-assets bundle src -o out
    same "$(read_bundle names out/boot.keb) $(read_bundle names out/shared.keb)" 'boot.dat named.dat'
    run -0 ke-assets stats out
    contains "$output" 'Unused: 1 asset'
}

# cooks TOOL: "yes" if the build tool runs the cook.
cooks() {
    rm -f ran
    [[ -z $DRIVE || ! -e a.d ]] || sed -i "s,$DRIVE/,/," a.d
    env -u MAKEFLAGS "$1" >/dev/null 2>&1 || true
    [[ -e ran ]] && echo yes || echo no
}

# later: lets the clock that stamps files tick.
later() {
    sleep 0.02
}

follows_depfile() {
    not_on_wine files
    # shellcheck disable=SC2016
    put 'src/New folder (2)/a b#$:.dat' 1
    put src/gone.dat 1
    same "$(cooks "$1") $(cooks "$1")" 'yes no'
    for change in 'touch src/*/*.dat' 'rm src/gone.dat' 'put src/new.json {}'; do
        later
        eval "$change"
        same "$change: $(cooks "$1") $(cooks "$1")" "$change: yes no"
    done
    later
    put src/new.json '{'
    same "$(cooks "$1") $(cooks "$1")" 'yes yes'
}

@test "with --depfile, Make cooks only when needed, and again after a failure" {
    put Makefile $'out/manifest.json:\n\ttouch ran; ke-assets cook src -o out --depfile a.d\n-include a.d\n'
    follows_depfile make
}

@test "and so does Ninja" {
    put build.ninja 'rule cook
  command = touch ran; ke-assets cook src -o out --depfile a.d
  depfile = a.d
  deps = gcc
build out/manifest.json: cook
'
    follows_depfile ninja
}

# use_depfile: a Makefile and a build.ninja, which cook into make/ and ninja/.
use_depfile() {
    local command='touch ran; ke-assets cook src --allow-commands'
    put Makefile "make/manifest.json:
	$command -o make --depfile make.d
-include make.d"
    put build.ninja "rule cook
  command = $command -o ninja --depfile ninja.d
  depfile = ninja.d
  deps = gcc
build ninja/manifest.json: cook
"
    both_cook 'at first'
}

# both_cook WHEN: each tool cooks once, and then has nothing to do.
both_cook() {
    same "$1: $(cooks make) $(cooks make) $(cooks ninja) $(cooks ninja)" "$1: yes no yes no"
    later
}

@test "both follow files and folders of any name, in a project of any name" {
    not_on_wine files
    mkdir "o'brien & [co]"
    cd "o'brien & [co]"
    local name names=('a[1].dat' "it's.dat" 'r&d/plain.dat' '"<^`>.dat' 'a;b=c|d%e.dat' '*?.dat'
        'a:b.dat' 'copy (2)' 'space ' 'tools/plain.dat')
    for name in "${names[@]}" a1.dat; do put "src/$name" 1; done
    later
    put src/tools.sh '# from which Make would remake the folder'
    use_depfile
    for name in "${names[@]}"; do
        put "src/$name" 2
        both_cook "$name"
    done
    rm "src/it's.dat"
    both_cook 'a removal'
    same "$(find . -maxdepth 2 -xtype l)" ''
}

@test "both follow a linked config, a linked root, and what a command used" {
    not_on_wine links
    linux_only "only Linux observes commands"
    rmdir src
    put shared/config.json '{"rules": [{"match": "*.in", "set": {"type": "command",
        "command.run": ["sh", "-c", "cat .hidden/value .hidden/optional; true"]}}]}'
    put one/a.in ''
    put one/.hidden/value 1
    ln -s ../shared/config.json one/ke-assets.json
    cp -a one two
    mkdir links
    ln -s ../one links/current
    ln -s links/current src
    use_depfile
    local change
    for change in 'echo >>shared/config.json' 'put one/.hidden/value 2' \
        'put one/.hidden/optional 3' 'ln -sfn ../two links/current'; do
        eval "$change"
        both_cook "$change"
    done
}

@test "Make also runs it again after a failure past the cook, or a kill" {
    put Makefile $'out/manifest.json:\n\ttouch ran; ke-assets bundle src -o out --depfile a.d\n-include a.d\n'
    put src/a.dat 1
    put src/ke-assets.json '{"bundles": {"all": {"budget": 1}}}'
    same "$(cooks make) $(cooks make)" 'yes yes'
    put src/ke-assets.json '{}'
    same "$(cooks make) $(cooks make)" 'yes no'

    # This rule's command holds the run until it is killed.
    mkdir slow
    put slow/a.in 1
    put slow/ke-assets.json '{"rules": [{"match": "*.in", "set": {"type": "command",
        "command.run": ["sh", "-c", "touch ../begun; exec sleep 60"]}}]}'
    ke-assets bundle slow -o out --depfile a.d --allow-commands 3>&- &
    until [[ -e begun ]]; do
        kill -0 $!
        sleep 0.01
    done
    kill $!
    wait $! || true
    same "$(cooks make) $(cooks make)" 'yes no'
}
