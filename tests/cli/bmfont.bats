#!/usr/bin/env bats
# BMFont files, shipped as they are or converted with type=font.

load common

FORMS=(text xml json binary)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$PYTHON" "$REPO/tests/tools/bmfonts.py" text.fnt text white xml.fnt xml white \
        json.fnt json white binary.fnt binary white premultiplied.fnt text premultiplied \
        grey.fnt text grey clear.fnt text clear packed.fnt binary packed colour.fnt text colour
}

# use NAME...: puts some of those fonts in the source tree, with their pages.
use() {
    for name; do
        cp "$BATS_FILE_TMPDIR/$name"[._]* src
    done
}

convert() {
    put src/ke-assets.json '{"rules": [{"match": "*.fnt", "set": {"type": "font"}}]}'
    cook "$@"
}

# levels CHARACTER NAME...: that glyph's pixels, a line for each font.
levels() {
    "$PYTHON" "$REPO/tests/tools/fonts.py" levels "$@"
}

@test "with no rule a BMFont ships as it is, and brings its exact pages" {
    use "${FORMS[@]}" packed
    put src/windows.fnt $'\x01\x03 another kind of font'
    run -0 cook --set texture.max_size=4
    [[ $output != *warning* ]]
    for name in "${FORMS[@]}"; do
        cmp "$(product "$name.fnt")" "src/$name.fnt"
        same "$(asset "$name.fnt" '[.type, .dependencies[].name]')" \
            "[\"raw\",\"${name}_0.png\",\"${name}_1.png\"]"
    done
    cook
    same "$(asset text_0.png '.info | [.usage, .format, .width]')" '["sprite","rgba8",8]'
    same "$(asset packed_0.png '.info | [.usage, .format]')" '["data","rgba8"]'
    cmp "$(product windows.fnt)" src/windows.fnt
    rm src/text_1.png
    run -0 cook
    contains "$output" "text.fnt:4: warning: its page text_1.png is missing"
}

@test "each form converts to the same metrics, and its pages are not shipped twice" {
    use "${FORMS[@]}"
    sed -i '1i // A comment may come first.' src/json.fnt
    convert
    [[ $(names) != *.png* ]]
    for name in "${FORMS[@]}"; do
        same "$(set-text "$(product "$name.fnt")" "AVA я" |
            jq -c '[.size, .ascent, .descent, .width, .quads[].box]')" \
            "[10,9,3,21,[1,-7,3,-5],[3,-6,6,-5],[9,-7,11,-5],[18,-2,19,0]]"
    done
}

@test "glyphs are found in whichever channels hold them, and colour is kept" {
    use text premultiplied grey clear packed colour
    convert
    same "$(levels A {text,premultiplied,grey,clear,packed}.fnt | uniq)" "[[255,40],[0,200]]"
    same "$(levels я packed.fnt)" "[[7],[8]]"
    same "$(asset colour.fnt .info.kind)" rgba
    same "$(levels я colour.fnt)" "[[[7,0,100,255]],[[8,0,100,255]]]"
    cp src/text_1.png src/colour_1.png
    convert --set font.render=rgba
    same "$(levels я {colour,packed}.fnt | uniq)" "[[[255,255,255,7]],[[255,255,255,8]]]"
}

@test "a distance field keeps its kind and its range" {
    use colour
    echo "distanceField fieldType=msdf distanceRange=6" >>src/colour.fnt
    convert
    same "$(asset colour.fnt .info.kind) $(set-text "$(product colour.fnt)" A | jq .spread)" "msdf 3"
    same "$(levels я colour.fnt)" "[[[7,0,100,7]],[[8,0,100,8]]]"
}

@test "a BMFont reads the same however it was saved" {
    use text
    sed 's/$/\r/; s/ /  /g; s/A  face/Caf\xe9/' src/text.fnt >src/windows.fnt
    iconv -t UTF-16 src/text.fnt >src/wide.fnt
    sed 's/file="/&C:\\Art\\/; s/^char .*/& letter="""/' src/text.fnt >src/artist.fnt
    sed 's/unicode=1/unicode=0 charset="RUSSIAN"/; s/id=1103/id=255/' src/text.fnt >src/charset.fnt
    convert
    for name in windows wide artist charset; do
        cmp -i 104 "$(product text.fnt)" "$(product $name.fnt)" # past the page's id
    done
}

@test "a faulty BMFont is an error with its line" {
    use text binary xml
    sed 's/x=7/x=8/' src/text.fnt >src/outside.fnt
    sed 's/xadvance=6/xadvance=six/' src/text.fnt >src/word.fnt
    sed 's/page=1/page=2/' src/text.fnt >src/page.fnt
    sed 's/text_1/gone/' src/text.fnt >src/gone.fnt
    head -n 7 src/text.fnt >src/short.fnt
    truncate -s -3 src/binary.fnt
    truncate -s -30 src/xml.fnt
    run -1 convert
    contains "$output" "outside.fnt:9: error: character 1103 reaches outside its page"
    contains "$output" 'word.fnt:8: error: xadvance is "six"'
    contains "$output" "page.fnt:9: error: character 1103 is on page 2"
    contains "$output" "gone.fnt:4: error: its page gone.png is missing"
    contains "$output" "short.fnt: warning: the font may be cut short: it has 2 of its 4 characters"
    contains "$output" "binary.fnt: error: the font is cut short"
    same "$(counts | cut -d' ' -f4)" 6
}
