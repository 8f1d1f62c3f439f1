#!/usr/bin/env bats
# Programs of release 1 still compile and run. tests/fixtures/release-1-api/README.md has the rules.

load common

setup() {
    enter_scratch
    old=$REPO/tests/fixtures/release-1-api
}

need_whole_api() {
    for library in -lmeshoptimizer -lopusfile -larchive; do
        [[ $KE_LIBS == *$library* ]] || skip "built without $library"
    done
}

# compile ARGUMENT...
compile() {
    cc -std=c11 -Wall -Wextra -Werror ${KE_SANITIZE:+"-fsanitize=$KE_SANITIZE"} \
        -I"${INCLUDE:-$REPO/lib/include}" "$@"
}

# refused HEADER SCRIPT PINS TEXT: after that sed script, those pins fail with that text.
refused() {
    cp -r "$REPO/lib/include" .
    sed -i "$2" "include/ke/$1"
    INCLUDE=include run -1 compile -fsyntax-only "$old/pins/$3"
    contains "$output" "$4"
}

@test "a game of release 1 loads every type of asset from its bundles" {
    need_whole_api
    compile "$old/game.c" -o game "$KE_BUILD/libke-runtime.a" -lmeshoptimizer -lopusfile -lzstd \
        -lxxhash -lpthread -lm
    cd "$old/../release-1"
    "$BATS_TEST_TMPDIR/game"
}

@test "a tool of release 1 finds every function, and cooks with a cooker of its own" {
    need_whole_api
    # shellcheck disable=SC2086
    compile "$old/cook.c" "$old/pins/functions.c" -o cook "$KE_BUILD/libke-cook.a" $KE_LIBS
    ./cook
}

@test "structs and constants are as they were" {
    compile -fsyntax-only "$old/pins/layouts.c" "$old/pins/values.c"
}

@test "the pins notice a changed signature, field, size or value" {
    refused assets.h 's/uint32_t microseconds/uint64_t microseconds/' functions.c ke_assets_update
    refused font.h 's/float advance/int32_t advance/' layouts.c ke_glyph.advance
    refused core.h 's/message\[960\];/message[960], more[8];/' layouts.c 'ke_error has another size'
    refused data.h 's/KE_VALUE_REFERENCE = 7/KE_VALUE_REFERENCE = 8/' values.c KE_VALUE_REFERENCE
}

@test "the functions of release 1 are exported, and no others until the version rises" {
    need_whole_api
    compile -c "$old/pins/functions.c"
    nm -uj functions.o | grep ^ke_ | sort >pinned
    readelf -sW "$KE_BUILD/libke-cook.a" |
        awk '$5 == "GLOBAL" && $6 == "DEFAULT" && $7 != "UND" && $8 ~ /^ke_/ { print $8 }' |
        sort >exported
    same "$(comm -23 pinned exported)" ''
    if grep -q 'KE_VERSION "0.1.0"' "$REPO/lib/include/ke/core.h"; then
        diff pinned exported
    fi
}

# A caller need not zero padding, so a field that was later put there would hold rubbish.
@test "no descriptor ends in padding" {
    awk 'FNR == 1 { print "#include \"" FILENAME "\"" }
        /^    size_t struct_size;/ { body = "struct {" }
        body && /^}/ {
            name = substr($2, 1, length($2) - 1)
            print "typedef " body " char next; } longer_" name ";"
            print "_Static_assert(offsetof(longer_" name ", next) == sizeof(" name "), \"" name "\");"
            body = ""
        }
        body { body = body "\n" $0 }' "$REPO"/lib/include/ke/*.h >descriptors.c
    contains "$(cat descriptors.c)" 'sizeof(ke_product_desc)'
    compile -fsyntax-only descriptors.c
}
