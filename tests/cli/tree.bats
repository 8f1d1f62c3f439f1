#!/usr/bin/env bats
# Which files of a source tree become assets, and under which names.

load common
load jobs

@test "names are canonical, and ids are their XXH64" {
    not_on_wine files
    put 'src/Textures/Wood Floor #2 100%.DAT' a
    put $'src/Cafe\u0301/\u65e5\u672c.dat' b
    put 'src/Back\Slash.dat' c
    cook
    same "$(names)" $'back/slash.dat caf\u00e9/\u65e5\u672c.dat textures/wood floor #2 100%.dat'
    local name='textures/wood floor #2 100%.dat'
    same "$(asset "$name" .source)" 'Textures/Wood Floor #2 100%.DAT'
    same "$(asset "$name" .id)" "$(printf %s "$name" | xxhsum -H1 | cut -d' ' -f1)"
    same "$(asset "$name" .hash)" "xxh3-128:$(printf a | xxhsum -H2 | cut -d' ' -f1)"
    same "$(asset "$name" '[.type, .subId, .size]')" '["raw",0,1]'
}

@test "a reference resolves in any case, normalisation or kind of slash" {
    put $'src/Art/Cafe\xcc\x81.dat' x
    job src/levels/a.job $'ref ART\\caf\xc3\xa9.DAT' $'ref ../art/./Cafe\xcc\x81.dat'
    cook
    same "$(text levels/a.job)" $'plain:<art/caf\xc3\xa9.dat><art/caf\xc3\xa9.dat>'
    same "$(asset levels/a.job '.dependencies | length')" 1
}

@test "a # in a file's name is not a label" {
    put 'src/piano/a#4.dat' x
    job src/a.job 'ref piano/a#4.dat'
    cook
    same "$(asset 'piano/a#4.dat' .subId)" 0
}

@test "paths that differ only by case or normalisation are an error naming both" {
    put src/Foo.dat 1
    put src/foo.dat 2
    put $'src/e\xcc\x81.dat' 3
    put $'src/\xc3\xa9.dat' 4
    put $'src/\xd0\x96.dat' 5
    put $'src/\xd0\xb6.dat' 6
    put src/fine.dat 7
    run -1 cook
    contains "$output" 'src/Foo.dat: error: this file and src/foo.dat differ only by case'
    same "$(counts)" '1 0 0 6'
    same "$(names)" fine.dat
}

@test "litter is ignored; working files are counted and listed; the unknown is raw" {
    for name in .env .git/config __MACOSX/x.png ._x.png Thumbs.db desktop.ini a.png~ .a.swp \
        '#a.png#' a.bak a.blend1 a.blend a.kra a.xcf a.pxo a.png.meta a.png.import a.xyz; do
        put "src/$name" x
    done
    put src/empty.xyz ''
    put src/LICENSE text
    cook --list-skipped
    same "$(names)" 'a.xyz empty.xyz license'
    same "$(jq .skipped result.json)" 6
    contains "$(jq -r '.skippedFiles[].path' result.json)" src/a.kra
    same "$(text empty.xyz)" ''
}

@test "a rule ships a working file" {
    put src/a.blend x
    put src/ke-assets.json '{"rules": [{"match": "*.blend", "set": {"type": "raw"}}]}'
    cook
    same "$(names)" a.blend
}

@test "a Git LFS pointer is an error with the remedy, whoever would cook it" {
    local pointer=$'version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n'
    put src/a.png "$pointer"
    put src/b.pak "$pointer"
    job src/c.job 'include part.inc'
    put src/part.inc "$pointer"
    run -1 cook
    for name in a.png b.pak part.inc; do
        contains "$output" "src/$name: error: this is a Git LFS pointer"
    done
    contains "$output" 'git lfs pull'
    same "$(names)" ''
}

@test "links inside the roots are followed, and notice a change of their target" {
    not_on_wine links
    put src/real/a.dat one
    ln -s real/a.dat src/link.dat
    ln -s real src/folder
    cook
    same "$(names)" 'folder/a.dat link.dat real/a.dat'
    put src/real/a.dat two
    cook
    same "$(text link.dat) $(text folder/a.dat)" 'two two'
}

@test "links that dangle, loop or leave, and FIFOs, are skipped with a warning" {
    not_on_wine links
    put secret.dat secret
    put src/sub/a.dat x
    ln -s nowhere src/dangling
    ln -s self src/self
    ln -s .. src/sub/up
    ln -s ../secret.dat src/outside.dat
    mkfifo src/pipe.png
    job src/reader.job 'include outside.dat' 'include ../secret.dat' "include $PWD/secret.dat"
    run -0 cook
    for name in dangling self sub/up outside.dat pipe.png; do
        contains "$output" "src/$name: warning: skipped"
    done
    same "$(names)" 'reader.job sub/a.dat'
    same "$(text reader.job)" 'plain:(missing)(missing)(missing)'
}

@test "a name that is not UTF-8 is an error, and control characters stay text" {
    not_on_wine files
    put $'src/caf\xe9.dat' x
    put $'src/a\e[2Jb.job' 'warn hello'
    run -1 cook
    contains "$output" 'src/caf\xe9.dat: error: the name is not valid UTF-8'
    contains "$output" 'src/a\x1b[2Jb.job:1: warning: hello'
    same "$(names)" $'a\e[2jb.job'
}

@test "cooked folders and caches inside the tree are left out" {
    put src/ke-assets.json '{}'
    put src/a.dat x
    cd src
    ke-assets cook --cache cache
    ke-assets cook --cache cache --profile web
    run -0 ke-assets cook --cache cache --json
    same "$(jq -c '[.assets, .unchanged, .output]' <<<"$output")" '[1,1,"build/assets/desktop"]'
}

@test "an output folder that holds sources or a stranger's manifest is refused" {
    put src/art/a.dat x
    run -2 ke-assets cook src -o src
    run -2 ke-assets cook src -o src/art
    contains "$output" 'this folder holds sources'
    put site/manifest.json '{"name": "my app"}'
    run -2 ke-assets cook src -o site
    same "$(ls -A site src/art)" $'site:\nmanifest.json\n\nsrc/art:\na.dat'
}

@test "an output folder with another project, or with files named like products, is refused" {
    put src/a.dat x
    put game/ke-assets.json '{}'
    run -2 ke-assets cook src -o game
    contains "$output" 'this folder holds sources'
    local upload=site/files/d4/d41d8cd98f00b204e9800998ecf8427e.png
    put $upload mine
    run -2 ke-assets cook src -o site
    contains "$output" "$upload: error: ke-assets did not write this"
    same "$(find game site -type f)" $'game/ke-assets.json\n'$upload
}

@test "someone's own files in the output folder stay" {
    put src/a.dat one
    put out/notes.txt mine
    put out/files/keep.txt mine
    run -0 cook
    contains "$output" 'out: note: the files that are here stay'
    put "$(dirname "$(product a.dat)")/mine.txt" mine
    put src/a.dat two
    cook
    same "$(grep -rlx mine out | wc -l) $(grep -rlx one out | wc -l)" '3 0'
}

@test "the tree is never written to" {
    put src/a.dat x
    job src/b.job 'say x'
    local before
    before=$(snapshot src)
    cook
    same "$(snapshot src)" "$before"
}

@test "an empty tree gives an empty manifest" {
    run -0 cook
    contains "$output" 'src: warning: there are no sources here'
    same "$(jq -c . out/manifest.json)" '{"version":1,"profile":"desktop","assets":[]}'
    cook
    same "$(counts)" '0 0 0 0'
}

@test "a reference may name an asset that has only locale variants" {
    put src/title.de.dat Titel
    put src/ke-assets.json '{"locales": ["en", "de"]}'
    job src/menu.job 'ref title.dat'
    cook
    same "$(text menu.job)" 'plain:<title.dat>'
    rm src/title.de.dat
    run -1 cook
}

@test "a sidecar that is seen through a linked folder is not a copied one" {
    not_on_wine links
    put src/real/a.dat x
    put src/real/a.dat.kemeta '{"uuid": "0f8fad5b-d9cb-469f-a165-70867728950e"}'
    ln -s real src/alias
    cook
    same "$(asset real/a.dat .uuid)" 0f8fad5b-d9cb-469f-a165-70867728950e
}

@test "a folder is never an editor's litter, and neither is a numbered file" {
    put src/tiles/4913/a.dat x
    put src/maps/4913 x
    put src/x.tmp/a.dat x
    put src/4913 ''
    cook
    same "$(names)" 'maps/4913 tiles/4913/a.dat x.tmp/a.dat'
}

@test "a bad name can be ignored" {
    put $'src/wip/caf\xe9.dat' x
    put src/ke-assets.json '{"ignore": ["wip/**"]}'
    cook
}

@test "a config in another case is not passed over in silence" {
    put src/KE-Assets.json '{}'
    run -0 cook
    contains "$output" 'src/KE-Assets.json: warning: this is not read'
}

@test "a faulty sidecar is told even where its file would not be shipped" {
    put src/a.blend x
    put src/a.blend.kemeta '{oops'
    run -1 cook
    contains "$output" 'src/a.blend.kemeta:1:2: error'
    put src/a.blend.kemeta '{"uuid": "0f8fad5b-d9cb-469f-a165-70867728950e"}'
    put src/0.dat x
    cp src/a.blend.kemeta src/0.dat.kemeta
    run -1 cook
    contains "$output" 'has the same UUID'
}

@test "a new link to a known folder is filtered under both names" {
    not_on_wine links
    put src/sub/a.dat x
    put src/sub/b.dat x
    put src/ke-assets.json '{"ignore": ["sub/a.dat", "link/b.dat"]}'
    cook
    ln -s sub src/link
    cook
    same "$(names)" sub/b.dat
    put src/ke-assets.json '{"pools": {"one": "sub", "two": "link"}}'
    run -2 cook
}
