#!/usr/bin/env bats
# The font cooker and text layout, judged by hb-shape, Pillow and plain geometry.

load common

DEJAVU=/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
KERNED="AVATAR, To. Wavy Type: P.A. LT Yo-yo"

fonts() {
    "$PYTHON" "$REPO/tests/tools/fonts.py" "$@"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    fonts make a.{ttf,otf,woff,woff2,ttc} old-kern.ttf variable.ttf
}

# use FILE...: puts some of those fonts in the source tree.
use() {
    (cd "$BATS_FILE_TMPDIR" && cp "$@" "$BATS_TEST_TMPDIR/src")
}

# laid_out NAME TEXT FILTER
laid_out() {
    set-text "$(product "$1")" "$2" | jq -c "$3"
}

@test "fonts are shipped whole, and web fonts can be unpacked" {
    use a.{ttf,otf,woff,woff2,ttc}
    cook
    for file in a.{ttf,otf,woff,woff2,ttc}; do
        cmp "$(product "$file")" "src/$file"
        same "$(asset "$file" '[.type, .info.format]')" "[\"font\",\"${file#a.}\"]"
    done
    cook --set font.unpack=true
    for file in a.woff a.woff2; do
        same "$(hb-shape "$(product $file)" AV)" "[A=0+500|V=1+600]"
    done
}

@test "cut and damaged fonts are errors, and a wrong checksum alone is a warning" {
    for kind in ttf otf woff woff2 ttc; do
        head -c -40 "$BATS_FILE_TMPDIR/a.$kind" >src/cut.$kind
    done
    use a.ttf a.woff a.woff2
    cp src/a.ttf src/checksum.ttf
    fonts damage src/checksum.ttf hmtx 1
    fonts damage src/a.ttf glyf 0
    fonts damage src/a.woff cmap 20
    printf '\xff\xff\xff\xff' | dd of=src/a.woff2 bs=1 seek=90 conv=notrunc status=none
    put src/text.ttf "this is only some text"
    run -1 cook
    same "$(names)" checksum.ttf
    for kind in ttf otf woff woff2 ttc; do
        contains "$output" "cut.$kind: error: the font file is cut short"
    done
    contains "$output" "a.ttf: error: the font is damaged: glyph 0"
    contains "$output" "a.woff2: error: the font is damaged"
    contains "$output" "text.ttf: error: this is not a TTF, OTF, WOFF or WOFF2 font"
    contains "$output" "checksum.ttf: warning: the font may be damaged: its table 'hmtx'"
}

@test "a size makes an atlas of any kind of font, with its pages as dependencies" {
    use a.{ttf,otf,woff,woff2,ttc} old-kern.ttf
    cook --set font.size=20
    for file in a.{ttf,otf,woff,woff2,ttc} old-kern.ttf; do
        same "$(asset "$file" .dependencies)" "[{\"name\":\"$file#page/0\",\"load\":\"preload\"}]"
        same "$(asset "$file#page/0" .type)" texture
        same "$(laid_out "$file" "AV A" '[.ascent, .descent, .width, .quads[].origin]')" \
            "[16,4,46,0,10,34]"
    done
}

@test "a font whose outlines lie on the pixel grid is sampled as pixel art is" {
    use a.ttf
    cook --set font.sizes=20,13
    same "$(asset 'a.ttf#20/page/0' '.info.sampler | [.filter, .wrapU]')" '["nearest","clamp"]'
    same "$(asset 'a.ttf#13/page/0' '.info.sampler | [.filter, .wrapU]')" '["trilinear","clamp"]'
    cook --set font.size=20 --set font.render=sdf
    same "$(asset 'a.ttf#page/0' .info.sampler.filter)" trilinear
}

@test "one font gives several sizes, beside the whole file" {
    use a.ttf
    cook --set font.sizes=10,12.5,10
    same "$(names)" "a.ttf a.ttf#10 a.ttf#10/page/0 a.ttf#12.5 a.ttf#12.5/page/0"
    cmp "$(product a.ttf)" src/a.ttf
    same "$(laid_out 'a.ttf#10' A .width) $(laid_out 'a.ttf#12.5' A .width)" "6 7.5"
}

@test "kerning puts glyphs where HarfBuzz does" {
    cp "$DEJAVU" src/a.ttf
    cook --set font.size=32 --set font.ranges=ascii,cyrillic
    fonts kerning a.ttf src/a.ttf "$KERNED"
    cook --set font.size=32 --set font.kerning=false
    same "$(laid_out a.ttf 'é“€я一' '[.quads[].uv] | unique | length')" 4
    same "$(asset a.ttf .info.pairs)" 0
}

@test "glyphs look as Pillow draws them, over several pages" {
    cp "$DEJAVU" src/a.ttf
    cook --set font.size=24 --set font.hinting=false --set font.page_size=64 --set font.ranges=ascii
    (($(asset a.ttf .info.pages) > 3))
    fonts coverage a.ttf src/a.ttf 'Rgj@%,_'
}

@test "a distance field is right where contours overlap" {
    use a.ttf a.otf
    cook --set font.size=33 --set font.render=sdf --set font.spread=6
    fonts distance a.ttf
    fonts distance a.otf
}

@test "a multi-channel field keeps the corners that a plain one rounds" {
    cp "$DEJAVU" src/a.ttf
    use variable.ttf
    cook --set font.size=32 --set font.render=msdf --set font.characters=+AMk4e 2>/dev/null
    same "$(asset 'a.ttf#page/0' '.info | [.usage, .format]')" '["data","rgba8"]'
    (($(fonts sharp a.ttf src/a.ttf AMk4e) < 5))
    same "$(fonts sharp variable.ttf src/variable.ttf +)" 0
    cook --set font.size=32 --set font.render=sdf --set font.characters=A
    (($(fonts sharp a.ttf src/a.ttf A) > 20))
}

@test "rgba pages are white, with the coverage as alpha" {
    use a.ttf
    cook --set font.size=13
    coverage=$(fonts levels A a.ttf)
    cook --set font.size=13 --set font.render=rgba
    same "$(fonts levels A a.ttf)" "$(jq -c 'map(map([255, 255, 255, .]))' <<<"$coverage")"
}

@test "a character comes from the first font of a chain that has it, with that font's kerning" {
    use a.ttf
    cp "$DEJAVU" src/wide.ttf
    cook --set font.size=20 --set font.characters=To 2>/dev/null
    alone=$(laid_out wide.ttf To '[.width, .quads[].box]')
    put src/a.ttf.kemeta '{"set": {"font.size": 20, "font.fallback": ["./wide.ttf"], "font.characters": "AVTo一"}}'
    run -0 cook
    contains "$output" "the font and its fallbacks lack 1 character of font.characters: U+4E00"
    same "$(names)" "a.ttf a.ttf#page/0"
    same "$(laid_out a.ttf AV '[.ascent, .width]')" "[16,22]"
    same "$(laid_out a.ttf To '[.width, .quads[].box]')" "$alone"
    cp src/a.ttf src/wide.ttf
    run -0 cook --set font.size=20
    same "$(names)" "a.ttf a.ttf#page/0 wide.ttf wide.ttf#page/0"
    contains "$output" "lack 3 characters"
    mv src/wide.ttf src/wider.ttf
    run -1 cook --set font.size=20
    contains "$output" 'font.fallback has "./wide.ttf", which is no file'
}

@test "a whole font is cut down to the given characters, and shapes them as before" {
    local text="office AV السلام é"
    local -a shape=(hb-shape --no-glyph-names --show-extents --text "$text")
    cp "$DEJAVU" src/a.ttf
    use a.otf a.woff2 old-kern.ttf
    cook --set "font.characters=$text" 2>/dev/null
    (($(stat -c %s "$(product a.ttf)") * 8 < $(stat -c %s src/a.ttf)))
    same "$("${shape[@]}" "$(product a.ttf)" | sed -E 's/[0-9]+=//g')" \
        "$("${shape[@]}" src/a.ttf | sed -E 's/[0-9]+=//g')"
    for file in a.otf a.woff2 old-kern.ttf; do
        contains "$(hb-shape --no-glyph-names "$(product $file)" AVя)" "=0+5"
        contains "$(hb-shape --no-glyph-names "$(product $file)" AVя)" "|0=2+"
    done
    cook --set font.characters=AV --set font.subset=false
    cmp "$(product a.ttf)" src/a.ttf
}

@test "of catalogs and sheets, only the translations are asked for" {
    use a.ttf
    put src/text/ru.po $'# Note\nmsgid ""\nmsgstr "Language: ru\\n"\n\n#: a.c:1\nmsgid "key"\nmsgstr "я\\n"\n'
    put src/text/a.csv $'key,en,de,notes\nstart,A,"V\nZ",shown first\n'
    run -0 cook --set font.size=20 --set 'font.text=text/*'
    contains "$output" "a.csv:2: warning: the font lacks 1 character of this text: U+005A"
    [[ $output != *ru.po* ]]
    same "$(asset a.ttf .info.glyphs)" 5
}

@test "a font need not have a placeholder's characters, and keeps its digits for one" {
    use a.ttf
    # shellcheck disable=SC2016 # printf's argument number
    put src/text/a.json '["A%d %1$5.2f{name}V{0:x8} %(n)s", "{n} %%"]'
    put src/text/ru.po $'msgid "key"\nmsgstr "%sя{}Z"\n'
    run -0 cook --set font.size=20 --set 'font.text=text/*'
    contains "$output" "a.json:1:41: warning: the font lacks 1 character of this text: U+0025"
    contains "$output" "ru.po:2: warning: the font lacks 1 character of this text: U+005A"

    cp "$DEJAVU" src/a.ttf
    put src/score.json '["%d"]'
    cook --set font.size=20 --set font.text=score.json
    same "$(asset a.ttf .info.glyphs)" 17 # 13 for numbers, % and d, the space and the stand-in
}

@test "a variable font is drawn and measured at the given place on its axes" {
    use variable.ttf a.ttc
    put src/ke-assets.json '{"rules": [{"match": "a.ttc", "set": {"font.face": 1}}]}'
    cook --set font.size=20 --set font.variations=wght=600
    for file in variable.ttf a.ttc; do
        same "$(laid_out $file V '[.width, .quads[0].box[0, 2]]')" "[14,1,7]"
    done
    run -1 cook --set font.size=20 --set font.variations=wght=900
    contains "$output" "the font's axes are wght from 400 to 800"
}

@test "a pool's font takes the characters of the pool's texts, and of the game's" {
    use a.ttf
    put src/text/own.txt A
    mv src engine
    put src/text/game.txt V
    put src/ke-assets.json '{"pools": {"engine": "../engine"}}'
    cook --set font.size=20 --set 'font.text=text/*'
    same "$(asset engine:a.ttf .info.glyphs)" 4 # with the space and the stand-in
}

@test "characters come from texts, which the font then depends on" {
    use a.ttf
    put src/text/ru.json $'{\r\n"key": "\\u044f\\ud83d\\ude00\\n", "icon": {"$asset": "a.ttf"}, // comment\r\n}'
    printf '\xff\xfeA\0\r\0\n\0' >src/text/wide.txt
    run -0 cook --set font.size=20 --set 'font.text=text/*'
    [[ $output != *warning* ]]
    same "$(asset a.ttf .info.glyphs)" 5 # with the space and the stand-in
    same "$(laid_out a.ttf 'я😀AV' '[.quads[].box | (.[2] - .[0])]')" "[8,8,10,6]"

    put src/text/wide.txt $'AV\nA ñ Z Z'
    run -0 cook --set font.size=20 --set 'font.text=text/*'
    contains "$output" "wide.txt:2:3: warning"
    contains "$output" "the font lacks 2 characters of this text: U+00F1 'ñ', U+005A 'Z'"
    same "$(asset a.ttf .info.glyphs)" 6
}

@test "ranges are read in each spelling, and missing glyphs are a warning" {
    use a.ttf
    run -0 cook --set font.size=20 --set font.ranges=43,0x41-0x42,U+44F-44F --set font.characters=V
    same "$(asset a.ttf .info.glyphs)" 6
    contains "$output" "warning: the font lacks 1 character of the range 0x41-0x42: U+0042 'B'"
    cook --set font.size=20 --set font.ranges=all
    same "$(asset a.ttf .info.glyphs)" 7
}

@test "settings that cannot be honoured are errors or warnings" {
    use a.ttf
    while IFS='|' read -r setting message; do
        run -1 cook --set font.size=40 --set "$setting"
        contains "$output" "$message"
    done <<'END'
font.ranges=cyrilic|no range such as cyrillic
font.ranges=90-65|no range such as 32-126
font.text=none/*.txt|matches no file
font.sizes=big|no number from 1 to 1024
font.variations=wght=700|the font is not variable
font.page_size=16|raise font.page_size
font.face=2|the file has no such font
END
    run -0 cook --set font.render=sdf
    contains "$output" "settings for an atlas but no size"
}

@test "the same bytes come twice from one worker, and from two" {
    cp "$DEJAVU" src/a.ttf
    cp "$DEJAVU" src/b.ttf
    for jobs in 1 2; do
        rm -rf out cache
        cook -j $jobs --set font.size=18 --set font.render=sdf --set font.ranges=ascii
        same "$(asset 'a.ttf#page/0' .hash)" "$(asset 'b.ttf#page/0' .hash)"
        cmp -i 104 "$(product a.ttf)" "$(product b.ttf)" # past the page's id
        cp out/manifest.json $jobs.json
    done
    cmp 1.json 2.json
}

@test "every font of the corpus cooks, and is kerned as HarfBuzz does it" {
    need_corpus game
    find "$KE_CORPUS/game" -name '*.[ot]tf' -exec cp -t src {} +
    run -0 cook --set font.sizes=32 --set font.ranges=ascii
    [[ $output != *damaged* ]]
    for file in inter_black.otf EBGaramond12-Regular.otf MonaSans-VariableFont.ttf; do
        fonts kerning "${file,,}#32" "src/$file" "$KERNED"
    done
}

@test "a bundle's fonts pass verify, and extract decodes an atlas to JSON" {
    use a.ttf
    ke-assets bundle src -o out --set font.sizes=12.5
    ke-assets verify out/assets.keb
    ke-assets extract out/assets.keb -o files --decode
    cmp files/*.ttf src/a.ttf
    same "$(jq -c '[.size, (.glyphs[] | select(.codepoint == 65) | .advance, .kerning)]' files/*.json)" \
        '[12.5,7.5,{"43":-0.25,"86":-1.25}]'
    same "$(jq -r '.pages[0].texture' files/*.json)" "$(asset a.ttf#12.5/page/0 .id)"
}

@test "a text that is ignored gets a note" {
    use a.ttf
    put src/text/en.txt abc
    put src/ke-assets.json '{"ignore": ["text/"]}'
    run -1 cook --set font.sizes=16 --set 'font.text=text/*.txt'
    contains "$output" 'note: "ignore" in ke-assets.json applies to text/*.txt'
}
