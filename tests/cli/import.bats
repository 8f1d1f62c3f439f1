#!/usr/bin/env bats
# `import`: sidecars through moves, copies and branches, and --fix-refs.

load common
load import

# refer FILE PATH: a JSON file below src/ that refers to one asset.
refer() {
    put "src/$1" "{\"it\": {\"\$asset\": \"$2\"}}"
}

# target NAME: what a cooked file refers to.
target() {
    asset "$1" '.dependencies[0].name'
}

@test "import pins each source once, and an edit changes no sidecar" {
    put 'src/Sub/Été #1.dat' 1
    put src/art.blend 2
    put src/.hidden 3
    import
    same "$(changes)" 'added:Sub/Été #1.dat config:ke-assets.json'
    same "$(jq -r .name 'src/Sub/Été #1.dat.kemeta')" 'sub/Été #1.dat'
    cook
    same "$(asset 'sub/Été #1.dat' .uuid)" "$(uuid 'Sub/Été #1.dat')"
    put 'src/Sub/Été #1.dat' edited
    local before
    before=$(snapshot)
    import
    same "$(changes)" ''
    same "$(snapshot)" "$before"
}

@test "every example in the first config is right" {
    mkdir -p engine/assets
    import
    sed -i 's|^  // \("[a-z]*":\)|  \1|' src/ke-assets.json
    put src/ui/a.dat 1
    ke-assets bundle src -o out
    [[ -f code/assets.h && -f out/boot.keb ]]
}

@test "--check and --dry-run write nothing, and only --check fails" {
    put src/a.dat 1
    local before
    before=$(snapshot)
    run -1 import --check
    contains "$output" 'not up to date'
    run -0 ke-assets import src --dry-run
    contains "$output" 'added    src/a.dat'
    same "$(snapshot)" "$before"
    [[ ! -e cache ]]
    import
    import --check
    mv src/a.dat src/b.dat
    run -1 import --check
    same "$(changes)" moved:b.dat
    [[ -f src/a.dat.kemeta ]]
}

@test "a file that moved alone gets its sidecar back: by inode, by content, and on a new machine by name" {
    put src/one.dat same
    put src/two.dat same
    put src/three.dat 3
    put src/four.dat 4
    import
    local before
    before="$(uuid one.dat) $(uuid two.dat) $(uuid three.dat) $(uuid four.dat)"
    mv src/one.dat src/1.dat
    mv src/two.dat src/2.dat
    put src/3.dat 3
    rm src/three.dat
    import
    same "$(changes)" 'moved:1.dat moved:2.dat moved:3.dat'
    put src/sub/Four.dat edited
    rm -r src/four.dat cache
    import
    same "$(changes)" moved:sub/Four.dat
    same "$(uuid 1.dat) $(uuid 2.dat) $(uuid 3.dat) $(uuid sub/Four.dat)" "$before"
    same "$(jq -r .name src/sub/Four.dat.kemeta)" sub/four.dat
    import --check
}

@test "renumbered frames keep their identities, and a new file at an old path gets its own" {
    for n in 1 2 3; do
        put src/$n.dat $n
    done
    import
    local before
    before="$(uuid 1.dat) $(uuid 2.dat) $(uuid 3.dat)"
    for n in 3 2 1; do
        mv src/$n.dat src/$((n + 1)).dat
    done
    put src/1.dat new
    import
    same "$(uuid 2.dat) $(uuid 3.dat) $(uuid 4.dat)" "$before"
    [[ $before != *"$(uuid 1.dat)"* ]]
}

@test "a backup does not take the identity of a file that is then edited" {
    put src/a.dat first
    import
    local before
    before=$(uuid a.dat)
    cp -p src/a.dat src/backup.dat
    put src/a.dat second
    run -0 import
    contains "$output" 'src/a.dat: warning: this file has changed and keeps its UUID'
    same "$(uuid a.dat)" "$before"
    differ "$(uuid backup.dat)" "$before"
}

@test "an ambiguous move is reported until it is settled" {
    put src/a.dat 1
    put src/icon.dat 2
    import
    cp src/a.dat src/b.dat
    cp src/a.dat src/c.dat
    put src/x/icon.dat 3
    put src/y/icon.dat 4
    rm src/a.dat src/icon.dat
    for _ in 1 2; do
        run -1 import --prune
        contains "$output" 'src/a.dat.kemeta: error:'
        contains "$output" src/b.dat
        contains "$output" src/c.dat
        contains "$output" 'src/x/icon.dat has its name, but so has src/y/icon.dat'
        same "$(changes)" ''
    done
    mv src/a.dat.kemeta src/c.dat.kemeta
    rm src/icon.dat.kemeta
    import
    same "$(changes)" 'added:b.dat added:x/icon.dat added:y/icon.dat renamed:c.dat'
}

@test "the copy gets the new UUID and keeps its settings, with or without a record" {
    put src/m.dat 1
    put src/m.dat.kemeta $'{\r\n\t// mine\r\n\t"set": {"critical": true},\r\n}'
    import
    local before
    before=$(uuid m.dat)
    for copy in a z; do
        cp src/m.dat src/$copy.dat
        cp src/m.dat.kemeta src/$copy.dat.kemeta
        run -1 cook
        import
        same "$(changes)" copied:$copy.dat
        same "$(uuid m.dat)" "$before"
        rm -r cache
    done
    printf '{\r\n\t// mine\r\n\t"name": "a.dat",\r\n\t"uuid": "%s",\r\n\t"set": {"critical": true},\r\n}' \
        "$(uuid a.dat)" | cmp - src/a.dat.kemeta
    cook
}

@test "an original that moved is told from its copy, or else nothing is guessed" {
    put src/a.dat 1
    import
    local before
    before=$(uuid a.dat)
    cp -r src copy
    mv src/a.dat src/b.dat
    mv src/a.dat.kemeta src/b.dat.kemeta
    cp copy/a.dat* src/
    import
    same "$(changes) $(uuid b.dat)" "copied:a.dat renamed:b.dat $before"

    for name in c d; do
        cp copy/a.dat src/$name.dat
        cp copy/a.dat.kemeta src/$name.dat.kemeta
    done
    rm -r src/b.dat* cache
    run -1 import
    contains "$output" 'either may be the original'
    same "$(uuid c.dat) $(uuid d.dat)" "$before $before"
}

@test "a deleted file's sidecar stays until --prune, and a broken one is left alone" {
    put src/a.dat 1
    put src/b.dat 2
    import
    rm src/a.dat
    run -0 import
    contains "$output" "src/a.dat.kemeta: warning: this sidecar's file has gone"
    put src/b.dat.kemeta $'{\n<<<<<<< HEAD\n'
    put src/c.dat 3
    run -1 import --prune
    contains "$output" 'src/b.dat.kemeta:2:1: error'
    same "$(changes)" 'added:c.dat pruned:a.dat.kemeta'
    same "$(cat src/b.dat.kemeta)" $'{\n<<<<<<< HEAD'
}

@test "pools and linked folders get no sidecars, and a damaged record is only forgotten" {
    not_on_wine links
    put engine/a.dat 1
    put src/real/b.dat 2
    ln -s real src/alias
    put src/ke-assets.json '{"pools": {"engine": "../engine"}}'
    import
    same "$(changes)" added:real/b.dat
    cook
    truncate -s 30 cache/.imports/*/record
    import --check
}

@test "--fix-refs changes only paths and UUIDs, in any encoding and layout" {
    put src/Art/Wood.dat 1
    import
    mv src/Art/Wood.dat 'src/Art/Öak😀.dat'
    local text=$'// é\r\n[{"$asset":"%s"%s}, 1.10, {\r\n\t"load": "none",\r\n\t"$asset" : "%s"%s // c\r\n},]'
    local id encodings=(UTF-8 UTF-16LE UTF-16BE)
    id=$(uuid Art/Wood.dat)
    mkdir src/levels
    # shellcheck disable=SC2059
    for encoding in "${encodings[@]}"; do
        printf "\xef\xbb\xbf$text" 'art\\wood.dat' '' ../art/wood.dat '' |
            iconv -t "$encoding" >"src/levels/$encoding.json"
        printf "\xef\xbb\xbf$text" 'Art/Öak😀.dat' ",\"uuid\":\"$id\"" '../Art/Öak😀.dat' \
            $',\r\n\t"uuid": "'"$id\"" | iconv -t "$encoding" >"$encoding.expected"
    done
    chmod 750 src/levels/UTF-8.json
    import
    import --check
    run -1 import --check --fix-refs
    import --fix-refs
    for encoding in "${encodings[@]}"; do
        cmp "src/levels/$encoding.json" "$encoding.expected"
    done
    [[ -n $KE_WINE ]] || same "$(stat -c %a src/levels/UTF-8.json)" 750
    import --check --fix-refs
}

@test "--fix-refs keeps labels, follows a moved referrer, and leaves names that are no files" {
    put 'src/a/piano#4.dat' 1
    put src/title.de.dat 2
    put src/ke-assets.json '{"locales": ["de"], "rules": [{"match": "a/*", "set": {"type": "data"}}]}'
    put src/assets.ad 'short: title.de.dat'
    refer a/level.json './piano#4.dat#Part/One'
    refer declared.json raw:short
    refer localised.json title.dat
    import
    mkdir src/b
    mv src/a/level.json* src/b/
    import --fix-refs
    same "$(changes)" 'fixed:b/level.json renamed:b/level.json'
    same "$(jq -c '[.it[]]' src/b/level.json)" \
        "[\"../a/piano#4.dat#Part/One\",\"$(uuid 'a/piano#4.dat')\"]"
}

@test "--fix-refs warns where a move makes a relative path mean another file" {
    put src/a/skin.dat 1
    put src/b/skin.dat 2
    put src/c/skin.dat 3
    refer a/level.json ./skin.dat
    refer c/whole.json ./skin.dat
    import
    mv src/a/level.json* src/b/
    mv src/c src/d
    run -0 import --fix-refs
    contains "$output" 'warning: before this file moved, "./skin.dat" led to a/skin.dat'
    contains "$output" 'atlases and assets.ad stay'
    same "${#lines[@]}" 2
}

@test "--fix-refs leaves a path that was changed by hand to another file" {
    put src/jump.dat 1
    put src/coin.dat 2
    refer level.json jump.dat
    import --fix-refs
    sed -i s/jump/coin/ src/level.json
    run -0 import --fix-refs
    contains "$output" 'warning: the path is "coin.dat", but the "uuid" wins and means jump.dat'
    same "$(changes)" ''
}

@test "a file that takes the place of a renamed one is pointed out, and can take its UUID" {
    put src/cloud.dat old
    refer level.json cloud.dat
    import --fix-refs
    mv src/cloud.dat src/old.dat
    put src/cloud.dat new
    run -0 import --fix-refs
    contains "$output" 'src/cloud.dat: warning: this counts as a new file'
    contains "$output" 'note: "cloud.dat" is now another file; this follows its "uuid" to "old.dat"'
    mv src/cloud.dat.kemeta spare
    mv src/old.dat.kemeta src/cloud.dat.kemeta
    mv spare src/old.dat.kemeta
    import --fix-refs
    cook --warnings-as-errors
    same "$(target level.json)" cloud.dat
}

@test "a reference to a deleted file fails clearly, even with a stranger at its path" {
    put src/a.dat 1
    refer level.json a.dat
    import --fix-refs
    rm src/a.dat*
    run -1 import --fix-refs
    contains "$output" 'src/level.json:1:19: error: there is no file "a.dat"'
    put src/a.dat stranger
    run -1 import --fix-refs
    contains "$output" 'delete this "uuid"'
    run -1 cook
    contains "$output" 'src/level.json:1:'
    contains "$output" 'to mean "a.dat", delete the "uuid"'
}

@test "references follow across git branches, and a rename merges with a new setting" {
    git() {
        command git -C src -c user.name=test -c user.email=test@example.invalid "$@" >/dev/null
    }
    put src/wood.dat wood
    put src/stone.dat stone
    refer old.json wood.dat
    import --fix-refs
    git init -q -b main
    git add -A
    git commit -m start

    git checkout -qb art
    git mv wood.dat oak.dat
    git mv stone.dat rock.dat
    import
    put src/wood.dat pine
    import
    git add -A
    git commit -m rename

    git checkout -q main
    import --check --fix-refs
    refer new.json stone.dat
    sed -i 's/"version": 1/&,\n  "set": {"critical": true}/' src/stone.dat.kemeta
    import --fix-refs
    git add -A
    git commit -m level
    cook
    same "$(target old.json) $(target new.json)" 'wood.dat stone.dat'

    git merge -m merge art
    cook
    same "$(target old.json) $(target new.json)" 'oak.dat rock.dat'
    same "$(jq .set.critical src/rock.dat.kemeta)" true
    import --fix-refs
    same "$(changes)" 'fixed:new.json fixed:old.json'
}

@test "a write that fails loses nothing, and the next run finishes" {
    not_on_wine calls
    put src/a.dat 1
    refer level.json a.dat
    import
    put src/b.dat 2
    local before
    before=$(snapshot)
    run -1 bash -o pipefail -c '(ulimit -f 0; ke-assets import src --fix-refs 2>&1) | cat'
    contains "$output" 'src/level.json: error: cannot write it'
    same "$(snapshot)" "$before"

    : >src/b.dat.kemeta
    put src/.ke-draft-0123 'as a kill leaves it'
    import --fix-refs
    same "$(changes)" 'added:b.dat fixed:level.json'
    [[ ! -e src/.ke-draft-0123 ]]
}

@test "a saved UUID finds its asset in a bundle after a rename" {
    put src/sword.dat 1
    import
    local saved
    saved=$(uuid sword.dat)
    mkdir src/weapons
    mv src/sword.dat src/weapons/blade.dat
    import
    ke-assets bundle src -o out
    same "$(find_uuid out/assets.keb "$saved") $(find_uuid out "$saved")" \
        'weapons/blade.dat weapons/blade.dat'
}

@test "through random moves, copies, edits and deletions, each file keeps its own UUID" {
    "$PYTHON" -S "$REPO/tests/tools/random_moves.py" src 1 40
}

@test "a locale variant that its plain file has left behind is pointed out" {
    put src/ke-assets.json '{"locales": ["en", "de", "fr"]}'
    put src/title.dat plain
    put src/title.de.dat german
    put src/title.fr.dat french
    import
    mv src/title.dat src/logo.dat
    mv src/title.fr.dat src/logo.fr.dat
    import
    same "$(jq -r '.messages[] | "\(.path): \(.message)"' result.json)" \
        'src/title.de.dat: this is still a variant of title.dat, which has moved to src/logo.dat; move it too'
}
