#!/usr/bin/env bats
# String tables from .po files and spreadsheets, as a game reads them.
# shellcheck disable=SC2016

load common

RUSSIAN='nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2;'

# config MATCH [LOCALES] [MORE]
config() {
    put src/ke-assets.json "{\"locales\": ${2:-[\"en\", \"de\", \"ru\"]}, ${3:-}
        \"rules\": [{\"match\": \"$1\", \"set\": {\"type\": \"strings\"}}]}"
}

# say NAME LOCALE REQUEST...: each request is "N KEY" or "N CONTEXT KEY". Bars part the answers.
say() {
    printf '%s\n' "${@:3}" | tr ' ' '\t' | translate "${COOKED:-out}" "$1" "$2" | paste -sd '|'
}

# po PATH [ENTRIES]: entries start on line 3.
po() {
    put "src/$1" "msgid \"\"
msgstr \"Content-Type: text/plain; charset=${CHARSET:-UTF-8}\\nPlural-Forms: ${RULE:-nplurals=2; plural=n != 1;}\\n\"
${2:-}"
}

@test "a sheet's columns are locale variants, and each key falls back by itself" {
    config '*.csv' '{"list": ["en", "de", "de-AT", "ru", "uk"], "fallback": {"uk": "ru"}}'
    put src/text.csv 'key,German,en,de_AT,Russian (ru),uk,Notes
month,Januar,January,Jänner,январь,,a remark
quit,"""Ende"", nun",Quit,,,,
cat[one],,%d cat,,%d кот,,
cat[few],,,,%d кота,,
cat[other],,%d cats,,%d котов,,'
    run -0 cook
    same "$(names)" "text.csv text.csv#de text.csv#de-at text.csv#ru text.csv#uk"
    same "$(say text.csv en '1 month' '1 none' '1 cat' '21 cat')" "January|none|%d cat|%d cats"
    same "$(say text.csv de-AT '1 month' '1 quit' '0 cat')" 'Jänner|"Ende", nun|%d cats'
    same "$(say text.csv uk '1 quit' '21 cat' '3 cat' '11 cat')" "Quit|%d кот|%d кота|%d котов"
    same "$(say text.csv fr '1 month')" January
    contains "$output" 'text.csv:4: warning: "cat" is not translated to de'
    contains "$output" 'text.csv:3: warning: "quit" is not translated to ru'
    [[ $output != *Notes* ]]
}

@test "a sheet reads the same however it was saved" {
    config '*.csv'
    put src/plain.csv $'key,en,de\nhi,"a, b;\nc",ä\n'
    put src/excel.csv $'\xef\xbb\xbfsep=;\r\nMy game;;\r\n;;\r\n Key ;EN;DE;;\r\nMenu;;\r\nhi ;"a, b;\r\nc";ä;;\r\n;;'
    printf 'id\ten\tde\rhi\t"a, b;\nc"\tä' | iconv -t UTF-16 >src/tabs.csv
    put src/unity.csv $'Key,Id,English(en),German(de)\nhi,77,"a, b;\nc",ä'
    put src/typed.csv $'key, en, de\nhi, "a, b;\nc", ä'
    run -0 cook
    [[ $output != *warning* ]]
    for file in excel tabs unity typed; do
        cmp "$(product plain.csv)" "$(product $file.csv)"
        cmp "$(product plain.csv#de)" "$(product $file.csv#de)"
    done
}

@test "faulty sheets and catalogs are errors with their line" {
    config '*.[cp]*'
    put src/none.csv $'a,b\n1,2'
    put src/wide.csv $'key,en\nhi,a, b'
    put src/open.csv $'key,en\nhi,a\nho,"b'
    put src/twice.csv $'key,de,German'
    put src/latin.csv $'key,de\nhi,\xe4'
    put src/empty.po ""
    put src/bare.csv $'key,en\n'
    po key.po $'msgid "say "hi""\nmsgstr "a"'
    po quote.po $'msgid "a"\nmsgstr "say "hi""'
    po escape.po $'msgid "a"\nmsgstr "C:\\games"'
    po order.po $'msgid "a"\nmsgid_plural "b"\nmsgstr[1] "c"'
    run -1 cook
    for message in "none.csv: error: no row names the languages" "wide.csv:2: error: this row has 3" \
        "open.csv:3: error: a cell" "twice.csv:1: error: two columns" "latin.csv:2:4: error: byte" \
        "empty.po: warning: the file is empty" "bare.csv: warning: no row has a text" \
        "key.po:3: error: expected msgstr; is there a quote" "quote.po:4: error" \
        "escape.po:4: error: this is no escape" "order.po:5: error: expected msgstr[0]"; do
        contains "$output" "$message"
    done
}

@test "a catalog has contexts and plurals, and its fuzzy and obsolete entries are left out" {
    config '*.po'
    RULE=$RUSSIAN CHARSET=KOI8-R po po/ru.po 'msgid "open"
msgstr "от" "крыт\x21\041"
msgctxt "verb"
msgid "open"
msgstr "открыть"
#, fuzzy
#~ msgid "old"
#~ msgstr "старый"
msgid "cat"
msgid_plural "cats"
msgstr[0] "кот"
msgstr[1] "кота"
msgstr[2] "котов"
#, fuzzy, c-format
msgid "dog"
msgid_plural "dogs"
msgstr[0] "a"
msgstr[1] "b"
msgstr[2] "c"'
    iconv -t KOI8-R -o src/po/ru.po src/po/ru.po
    run -0 cook
    same "$(say po/messages.po ru '1 open' '1 verb open' '1 old' '101 cat' '22 cat' '12 cat' '21 dog')" \
        "открыт!!|открыть|old|кот|кота|котов|dogs"
    same "$(say po/messages.po en '1 open' '21 cat')" "open|cats"
    contains "$output" 'ru.po:19: warning: "dog" is not translated to ru, since it is marked fuzzy'
    cook --set strings.fuzzy=true
    same "$(say po/messages.po ru '21 dog')" a
}

@test "catalogs are found in each usual layout, and a change cooks only what it reaches" {
    config '*.po'
    for file in a/LANG/LC_MESSAGES/game b/LANG/game c/game.LANG d/game_LANG; do
        po "${file/LANG/de}.po" $'msgid "a"\nmsgstr "de"'
        po "${file/LANG/ru}.po" $'msgid "a"\nmsgstr "ru"'
    done
    po e/de_DE.po $'msgid "a"\nmsgstr "de"'
    run -0 cook
    [[ $output != *warning* ]]
    for table in {a,b,c,d}/game.po; do
        same "$(say "$table" de '1 a') $(say "$table" ru '1 a') $(say "$table" en '1 a')" "de ru a"
    done
    same "$(say e/messages.po de '1 a')" de
    po e/ru.po $'msgid "a"\nmsgstr "new"'
    cook
    po e/ru.po $'msgid "a"\nmsgstr "newer"'
    put src/e/game.pot $'msgid "a"\nmsgstr ""'
    cook
    po e/ru.po $'msgid "a"\nmsgstr "newest"'
    cook
    same "$(counts) $(say e/messages.po ru '1 a')" "1 0 9 0 newest"
}

@test "a template that has the type names the table, whether or not the catalogs have it" {
    put src/po/game.pot $'msgid "a"\nmsgstr ""\n\nmsgid "b"\nmsgstr ""'
    po po/de.po $'msgid "a"\nmsgstr "de"'
    po po/fr.po $'msgid "a"\nmsgstr "fr"'
    put src/level.json '{"text": {"$asset": "po/game.pot"}}'
    for match in '*.pot' 'po/*'; do
        config "$match"
        run -0 cook
        same "$(say po/game.pot de '1 a' '1 b') $(say po/game.pot fr '1 a')" "de|b a"
        contains "$output" 'game.pot:5: warning: "b" is not translated to de'
        contains "$output" '"locales" in ke-assets.json lacks fr'
    done
    config 'po/*' '["en", "de", "fr"]'
    cook
    same "$(say po/game.pot fr '1 a')" fr
}

@test "keys that are names fall back to the default locale's file, and are checked against it" {
    config '*.po'
    po po/en.po $'msgid "hi"\nmsgstr "Hi {name}"\nmsgid "bye"\nmsgstr "Bye"'
    po po/de.po $'msgid "hi"\nmsgstr "Hallo {Name}"'
    run -0 cook
    same "$(say po/messages.po de '1 hi' '1 bye')" "Hallo {Name}|Bye"
    contains "$output" 'de.po:4: warning: "hi" in de has {Name} where the original has {name}'
    contains "$output" 'en.po:6: warning: "bye" is not translated to de'
}

@test "placeholders are compared, and a text that would crash printf falls back" {
    config '*.csv'
    # shellcheck disable=SC2016
    put src/t.csv 'key,en,de
swapped,%s has %d,%2$d hat %1$s
percent,100% sure,100%ig sicher
few[one],%d cat,eine Katze
few[other],%d cats,%d Katzen
type,%s has %d,%d hat %s
more,%d,%d % sicher
less,{0} of {1},{0}
stray,Hi,Hallo %s'
    run -0 cook --set strings.warnings=all
    same "$(grep -c warning: <<<"$output")" 4
    contains "$output" 't.csv:6: warning: "type" in de has %d where the original has %s, and so is not used'
    contains "$output" 't.csv:7: warning: "more" in de has a % s that the original lacks'
    contains "$output" "t.csv:8: warning: \"less\" in de lacks the original's {1}"
    contains "$output" 't.csv:9: warning: "stray" in de has a %s'
    same "$(say t.csv de '1 type' '1 more' '1 less' '1 percent')" "%s has %d|%d|{0}|100%ig sicher"
}

@test "a half-translated language takes a few lines of output" {
    config '*.csv'
    (echo key,en,de,ru && seq 500 | sed 's/.*/k&,{a},,b/') >src/t.csv
    run -0 cook
    same "$(grep -c warning: <<<"$output")" 5
    contains "$output" 't.csv:2: warning: 500 of 500 texts are not translated to de: "k1", then line 3, 4'
    contains "$output" "t.csv:5: warning: 497 more texts in ru have faults"
    run -0 cook --set strings.warnings=faults
    [[ $output != *"not translated"* ]]
}

@test "tables are bundled by their plain name, split by locale, verified, decoded and named in code" {
    config '*.po' '' '"bundles": {"game": {"roots": ["po/messages.po"], "split_locales": true}},'
    po po/de.po $'msgid "a"\nmsgstr "de"'
    run -0 ke-assets bundle src -o out --emit ids.h
    [[ $output != *warning* ]]
    grep -q PO_MESSAGES_PO ids.h
    same "$(COOKED=out/game.de.keb say po/messages.po de '1 a')" de
    ke-assets verify out
    ke-assets extract out/game.de.keb -o files --decode
    same "$(jq -c . files/po/*.json)" \
        '{"locale":"de","strings":[{"context":"","key":"a","locale":"de","forms":["de"]}]}'
}

@test "the .po files of a folder whose name looks like a glob are found" {
    config '*.po'
    po '{a,b}/en.po' $'msgid "yes"\nmsgstr "Yes"'
    po '{a,b}/de.po' $'msgid "yes"\nmsgstr "Ja"'
    run -0 cook
    same "$(say "$(names | cut -d ' ' -f 1)" de '1 yes')" Ja
}
