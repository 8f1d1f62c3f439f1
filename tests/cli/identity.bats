#!/usr/bin/env bats
# What the cook makes of sidecars, assets.ad, pools and locales.
# shellcheck disable=SC2016 # "$asset" is JSON

load common
load jobs

UUID=0f8fad5b-d9cb-469f-a165-70867728950e

@test "a reference by UUID follows a rename, label and all" {
    job src/old.job 'product part x'
    put src/old.job.kemeta "{\"uuid\": \"$UUID\"}"
    job src/level.job "ref old.job $UUID" "ref old.job#part ${UUID^^}"
    cook
    same "$(asset old.job .uuid)" $UUID
    mv src/old.job src/new.job
    mv src/old.job.kemeta src/new.job.kemeta
    job src/old.job 'say a stranger'
    cook
    same "$(text level.job)" 'plain:<new.job><new.job#part>'
    rm src/new.job src/new.job.kemeta
    run -1 cook
    contains "$output" 'src/level.job:1: error'
}

@test "a copied sidecar is an error naming both files" {
    put src/a.dat 1
    put src/b.dat 2
    put src/a.dat.kemeta "{\"uuid\": \"$UUID\"}"
    cp src/a.dat.kemeta src/b.dat.kemeta
    run -1 cook
    contains "$output" src/a.dat
    contains "$output" src/b.dat
    contains "$output" 'has the same UUID'
    same "$(counts)" '0 0 0 2'
}

@test "a sidecar's version is 1 however it is spelt, and a later one is refused" {
    put src/a.dat 1
    put src/a.dat.kemeta '{"version": 1.0}'
    cook
    put src/a.dat.kemeta '{"version": 2}'
    run -1 cook
    contains "$output" 'reads only version 1 sidecars'
}

@test "a broken sidecar fails its source alone, and an orphan is a warning" {
    put src/a.dat 1
    put src/b.dat 2
    put src/a.dat.kemeta $'{\n<<<<<<< HEAD\n'
    put src/gone.dat.kemeta '{}'
    run -1 cook
    contains "$output" 'src/a.dat.kemeta:2:1: error: a merge conflict is not resolved'
    contains "$output" "src/gone.dat.kemeta: warning: this sidecar's file has gone"
    same "$(names)" b.dat
}

@test "assets.ad declares short names, with arguments and settings" {
    job src/deep/down/Poppins.job 'say p'
    put 'src/a, b.dat' x
    put src/assets.ad $'// ours\r\nMain_Menu:\tPoppins.job, 24 // big\r\n\r\nsmall: deep\\down\\poppins.job, job.flavour = "a, b",\r\nodd: "a, b.dat"'
    job src/level.job 'ref job:main_menu'
    cook
    same "$(text job:main_menu) $(text job:small) $(text raw:odd)" '24:p a, b:p x'
    same "$(asset job:main_menu .source)" deep/down/Poppins.job
    local uuid
    uuid=$(asset job:main_menu .uuid)
    mv src/deep/down/Poppins.job src/
    sed -i /^small/d src/assets.ad
    cook
    same "$(asset job:main_menu '.source + " " + .uuid')" "Poppins.job $uuid"
}

@test "a declared file that ships as it is has the type raw, whichever cooker reads it" {
    put src/room.tmx '<map width="1" height="1" tilewidth="8" tileheight="8"/>'
    put src/map.in '<map width="1" height="1" tilewidth="8" tileheight="8"/>'
    put src/map.in.kemeta '{"set": {"type": "command", "command.run": ["cat", "{input}"],
        "command.output": "tmx"}}'
    put src/theme.m4a sound
    put src/assets.ad $'room: room.tmx\nmade: map.in\ntheme: theme.m4a'
    cook --allow-commands
    same "$(names)" 'map.in raw:made raw:room raw:theme room.tmx theme.m4a'
}

@test "every faulty line of assets.ad is reported with its number" {
    put src/one/twice.dat 1
    put src/two/twice.dat 2
    put src/theme.dat 3
    printf '%s\n' 'good: theme.dat' 'no colon' 'a: twice.dat' 'b: thme.dat' 'good: theme.dat' \
        'c: theme.dat, 24' 'd: theme.dat, critcal=true' 'e: ../x.dat' 'f: -' \
        'g: theme.dat critical=true' 'h: theme.dat, data.reference_keys=a,b' >src/assets.ad
    run -1 cook
    contains "$output" 'assets.ad:2: error: expected "name: file"'
    contains "$output" 'assets.ad:3: error: "twice.dat" could be ./one/twice.dat or ./two/twice.dat'
    contains "$output" 'assets.ad:4: error: there is no file "thme.dat"; did you mean "theme.dat"?'
    contains "$output" 'assets.ad:5: error: raw:good is already declared on line 1'
    contains "$output" 'assets.ad:6: error: a raw has no use for "24"'
    contains "$output" 'assets.ad:7: error: unknown setting "critcal"'
    contains "$output" 'assets.ad:8: error: "../x.dat" is outside'
    contains "$output" 'assets.ad:9: error: "f" names no file'
    contains "$output" 'assets.ad:10: error: a comma is missing in "theme.dat critical"'
    contains "$output" 'assets.ad:11: error: a comma ends a value, so quote a list: data.reference_keys="a,b"'
    contains "$(names)" raw:good
}

@test "an assets.ad or a config below the root is pointed out, unless it has a type" {
    put src/game/assets.ad 'a: b'
    put src/mod/ke-assets.json '{}'
    run -0 cook
    contains "$output" 'src/game/assets.ad: warning: this is read only at the top'
    contains "$output" 'src/mod/ke-assets.json: warning: this is read only at the top'
    put src/ke-assets.json '{"rules": [{"match": ["game/*", "mod/*"], "set": {"type": "raw"}}]}'
    cook --warnings-as-errors
}

@test "variants with nothing to fall back on get one warning" {
    put src/ke-assets.json '{"locales": ["en", "de", "fr"]}'
    for name in only.de only.fr plain plain.de usual.en usual.de; do
        put "src/$name.dat" "$name"
    done
    run -0 cook
    contains "$output" 'src/only.de.dat: warning: only.dat will not load in every locale'
    same "${#lines[@]}" 1
}

@test "a rule for a plain name holds for its variants, unless it leaves them out" {
    put src/ke-assets.json '{"locales": ["en", "de", "pt-BR"], "rules": [
        {"match": ["text/menu.json", "!text/menu.en.json"], "set": {"type": "raw"}}]}'
    for name in menu menu.en menu.de menu.pt_BR menu.old; do
        put "src/text/$name.json" '{}'
    done
    cook --warnings-as-errors
    same "$(jq -r '[.assets[] | select(.type == "raw") | .name] | sort | join(" ")' out/manifest.json)" \
        'text/menu.de.json text/menu.json text/menu.pt_br.json'
    rm src/text/menu.json
    cook --warnings-as-errors
}

@test "a variant without a setting of the plain file's sidecar gets a warning" {
    put src/ke-assets.json '{"locales": ["en", "de", "fr"]}'
    for name in menu menu.de menu.fr; do
        put "src/$name.json" '{}'
    done
    put src/menu.json.kemeta '{"set": {"data.format": "tree"}}'
    cp src/menu.json.kemeta src/menu.fr.json.kemeta
    run -0 cook
    contains "$output" 'src/menu.de.json: warning: the sidecar of menu.json sets data.format'
    same "${#lines[@]}" 1
}

@test "a reference keeps its plain name when its file becomes a variant" {
    put src/ke-assets.json '{"locales": ["en", "de"]}'
    put src/sign.dat english
    put src/ship.obj $'v 0 0 0\nv 1 0 0\nv 0 1 0\no hull\nf 1 2 3\n'
    put src/level.json '[{"$asset": "sign.dat"}, {"$asset": "ship.obj#mesh/hull"}]'
    ke-assets import src --fix-refs
    cp src/level.json before
    for name in sign.dat ship.obj; do
        mv "src/$name" "src/${name/./.en.}"
        cp "src/${name/./.en.}" "src/${name/./.de.}"
    done
    run -0 ke-assets import src --fix-refs
    [[ $output != *warning* ]]
    cmp before src/level.json
    cook --warnings-as-errors
    same "$(asset level.json '[.dependencies[].name] | sort | join(" ")')" 'ship.obj#mesh/hull sign.dat'

    ke-assets bundle src -o out
    ke-assets verify out

    put src/sign.dat plain
    ke-assets import src --fix-refs
    same "$(jq -r '.[0].uuid' src/level.json)" "$(jq -r .uuid src/sign.dat.kemeta)"
}

@test "a fallback is one locale of the list" {
    put src/ke-assets.json '{"locales": {"list": ["pt", "pt-BR"], "fallback": {"pt-BR": ["pt"]}}}'
    run ! cook
    contains "$output" '"pt-BR" takes one locale, as a string'
    put src/ke-assets.json '{"locales": {"list": ["pt", "pt-BR"], "fallback": {"pt-BR": "es"}}}'
    run ! cook
    contains "$output" '"es" is not in the list of locales'
}

@test "a declared name follows the locale, even where there is no plain file" {
    for name in ui/title ui/title.de ui/title.pt_BR voice/hello.de voice/hello.en; do
        put "src/$name.dat" "$name"
    done
    put src/ke-assets.json '{"locales": ["en", "de", "pt-BR"]}'
    put src/assets.ad $'title: title.dat\nhello: hello.dat'
    cook --emit assets.h
    for expected in 'title de-AT ui/title.de' 'title pt-BR ui/title.pt_BR' 'title en ui/title' \
        'hello de voice/hello.de' 'hello pt-BR voice/hello.en'; do
        read -r name locale text <<<"$expected"
        same "$(read_bundle cat out "raw:$name" "$locale")" "$text"
    done
    same "$(grep -o '^#define ASSET_RAW_[A-Z_]*' assets.h | cut -c19- | xargs)" 'HELLO TITLE'
}

@test "a pool has its own names, rules and root" {
    job engine/Fonts/mono.job 'ref shared.dat' 'include ../../src/game.job'
    job engine/other.job ''
    put engine/shared.dat engine
    put engine/ke-assets.json '{"rules": [{"match": "fonts/**", "set": {"job.flavour": "pool"}}]}'
    job src/game.job 'ref Engine:fonts/mono.job'
    put src/shared.dat game
    put src/ke-assets.json '{"pools": {"engine": "../engine"}, "rules": [
        {"match": "engine:other.job", "set": {"job.flavour": "asked"}},
        {"match": "*.job", "set": {"job.flavour": "game"}}]}'
    cook
    same "$(names)" 'engine:fonts/mono.job engine:other.job engine:shared.dat game.job shared.dat'
    same "$(text engine:fonts/mono.job)" 'pool:<engine:shared.dat>(missing)'
    same "$(text engine:other.job) $(text game.job)" 'asked: game:<engine:fonts/mono.job>'
    same "$(asset engine:fonts/mono.job .source)" engine:Fonts/mono.job
    put engine/ke-assets.json '{}'
    cook
    contains "$(text engine:fonts/mono.job)" plain:
}

@test "a pool may not take a type's name, and must exist" {
    put src/ke-assets.json '{"pools": {"raw": "."}}'
    run -2 cook
    contains "$output" 'a pool may not take the name of the type "raw"'
    put src/ke-assets.json '{"pools": {"engine": "../nowhere"}}'
    run -2 cook
    contains "$output" 'src/ke-assets.json:1:12: error: src/../nowhere'
}

@test "only the listed locales make variants" {
    for name in title title.de title.pt-BR title.fr; do
        put "src/$name.dat" "$name"
    done
    put src/ke-assets.json '{"locales": {"list": ["en", "de", "pt-BR"], "fallback": {"pt-BR": "de"}}}'
    cook
    same "$(jq -c '[.assets[].locale]' out/manifest.json)" '[null,"de",null,"pt-BR"]'
}

@test "a declared file whose name is a locale's is found by its variant" {
    put src/ke-assets.json '{"locales": ["en", "de"]}'
    put src/de.de.dat german
    put src/assets.ad 'flag: de.dat'
    cook
    same "$(names)" 'de.de.dat raw:flag.de'
}

@test "a setting of the whole project is refused in a sidecar and in assets.ad" {
    put src/a.dat 1
    put src/b.dat 2
    put src/a.dat.kemeta '{"set": {"bundle.level": "best"}}'
    put src/assets.ad 'b: b.dat, bundle.level=best'
    run -1 cook
    contains "$output" 'src/a.dat.kemeta:1:10: error: bundle.level belongs in a profile'
    contains "$output" 'src/assets.ad:1: error: bundle.level belongs in a profile'
}
