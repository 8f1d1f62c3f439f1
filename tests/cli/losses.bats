#!/usr/bin/env bats
# No output replaces or deletes a file that someone else wrote.

load common

bundle() {
    ke-assets bundle src -o out "$@"
}

@test "a stranger's bundle, patch, ZIP, catalog or manifest stays, also in a marked folder" {
    put src/a.txt a
    ke-assets bundle src -o old
    for marked in '' yes; do
        for name in assets.keb assets.patch.keb assets.zip catalog.kec manifest.json; do
            rm -rf out
            put "out/$name" mine
            [[ -z $marked ]] || touch out/.ke-assets-generated
            if [[ $name == *.zip ]]; then
                run -2 bundle --format zip
            else
                run -2 bundle --patch-from old
            fi
            contains "$output" "out/$name: error: ke-assets did not write this"
            same "$(cat "out/$name")" mine
        done
    done
}

@test "a damaged bundle of ours is made again, and a manifest that took the place of ours stays" {
    put src/a.txt a
    bundle
    printf oops | dd of=out/assets.keb conv=notrunc status=none
    bundle
    ke-assets verify out
    put out/manifest.json '{"name": "my app"}'
    run -2 bundle
    same "$(jq -r .name out/manifest.json)" 'my app'
}

@test "a ZIP that was put in place of ours, or added to, is neither replaced nor deleted" {
    put src/a.txt a
    put art.txt mine
    for mode in w a; do
        rm -rf out
        bundle --format zip
        python3 -c "import zipfile; zipfile.ZipFile('out/assets.zip', '$mode').write('art.txt')"
        cp out/assets.zip mine.zip
        run -2 bundle --format zip
        bundle
        cmp out/assets.zip mine.zip
    done
}

@test "our own files are known in a copy that has lost its dot-files" {
    put src/a.txt a
    for format in keb zip; do
        rm -rf first out
        ke-assets bundle src -o first --format $format
        mkdir out
        cp -r first/* out
        put src/a.txt $format
        bundle --format $format
        run -1 cmp first/assets.$format out/assets.$format
    done
}

@test "the cooked folder and the bundles of release 1 are ours" {
    local release=$REPO/tests/fixtures/release-1
    cp -r "$release/cooked" out
    cp "$(find "$release/bundles" -name '*.keb' | head -1)" out/assets.keb
    put src/a.txt a
    bundle
    same "$(names)" a.txt
}

@test "--trace, --depfile, --emit and --html replace only their own kind of file" {
    put src/a.txt a
    cook --trace trace.json
    cook --trace trace.json
    put src/level.json '{"traceEvents": []}'
    put page.html '<!doctype html><title>My game</title>'
    run -2 cook --trace src/level.json
    run -2 cook --trace out/manifest.json
    run -2 cook --depfile trace.json
    run -2 ke-assets stats out --html page.html
    same "$(cat src/level.json page.html)" '{"traceEvents": []}<!doctype html><title>My game</title>'

    not_on_wine files
    mkfifo pipe.h
    ln -s nowhere link.json
    run -2 cook --trace pipe.h
    run -2 cook --trace link.json
    run -1 cook --emit pipe.h
    [[ -p pipe.h && -L link.json ]]
}

@test "a plain bundle keeps a patch for as long as it is right" {
    put src/a.txt one
    ke-assets bundle src -o old
    put src/a.txt two
    bundle --patch-from old
    bundle
    bundle
    ke-assets verify old/assets.keb out/assets.patch.keb
    put src/a.txt three
    run -0 bundle
    contains "$output" 'assets.patch.keb was removed'
    [[ ! -e out/assets.patch.keb ]]
}
