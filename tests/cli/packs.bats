#!/usr/bin/env bats
# `import --from`, and pools that are archives.

load common
load import

archive() {
    "$PYTHON" -S "$REPO/tests/tools/archives.py" "$@"
}

sources() {
    (cd src && find . -type f ! -name '*.kemeta' ! -name ke-assets.json | cut -c3- | LC_ALL=C sort | xargs -d '\n')
}

# refused PACK CAUSE [ARGUMENT]...
refused() {
    local before
    before=$(snapshot)
    run -1 import --from "$1" "${@:3}"
    contains "$output" "$2"
    same "$(snapshot)" "$before"
}

@test "each kind of pack comes in, without its litter and with sidecars" {
    put pack/Art/é.dat 1
    put pack/__MACOSX/._x 2
    put pack/.git/config 3
    for kind in zip 7z tar tar.gz tar.xz tar.bz2 tar.zst; do
        LC_ALL=C.UTF-8 bsdtar -caf pack.$kind -C pack .
    done
    for pack in pack pack.*; do
        import --from "$pack" --into "from/$pack"
        same "$(jq -c '[.unpacked, .added]' result.json)" '[1,1]'
        cmp pack/Art/é.dat "src/from/$pack/Art/é.dat"
    done
    archive pack.rar 'rar\a.dat=1'
    import --from pack.rar
    same "$(cat src/rar/a.dat)" 1
    same "$(find src -name '.*' -o -name '__*')" ''
}

@test "ZIP names in code page 437, in unmarked UTF-8, with backslashes, or in another code page" {
    NAMES=cp437 archive a.zip 'old\größe.dat=1'
    NAMES=utf-8 archive b.zip 'new\größe.dat=1'
    NAMES=cp932 archive c.zip '表示\ソ.dat=1'
    archive d.zip '日本.dat=1'
    LC_ALL=C import --from a.zip
    import --from b.zip
    import --from c.zip --encoding CP932
    LC_ALL=C import --from d.zip --encoding CP932
    same "$(sources)" 'new/größe.dat old/größe.dat 日本.dat 表示/ソ.dat'
    run -2 import --from a.zip --encoding nonesuch
    contains "$output" 'not a known encoding'
}

@test "an entry that could reach outside is refused, and nothing is written" {
    for pack in bad.zip bad.tar; do
        for name in ../evil 'a/../../evil' 'a\..\..\evil'; do
            archive $pack good=1 "$name=1"
            refused $pack 'has ".." in it'
        done
        for name in "$PWD/evil" 'C:\evil'; do
            archive $pack good=1 "$name=1"
            refused $pack 'has an absolute path'
        done
        archive $pack good=1 'link->..' link/evil=1
        refused $pack 'the entry "link" is a link'
    done
    archive bad.tar good=1 'link=>good'
    refused bad.tar 'is a link'
    [[ ! -e evil ]]
}

@test "so is a link in a folder" {
    not_on_wine links
    put folder/good 1
    ln -s good folder/link
    refused folder 'is a link'
}

@test "a pack is not written through a link, nor into a place outside" {
    not_on_wine links
    mkdir outside
    ln -s ../outside src/art
    archive pack.zip art/a.dat=1
    refused pack.zip 'src/art: error: the pack needs a plain folder here' --overwrite
    run -2 import --from pack.zip --into ../outside
    run -2 import --from pack.zip --into "$PWD/outside"
    same "$(ls outside)" ''
}

@test "a pack that is too large, damaged, cut, encrypted or at odds with itself is refused" {
    archive pack.zip a=1 'b*600000' 'c*600000'
    refused pack.zip 'expands past the limit of 1048576 bytes' --max-size 1M
    archive pack.zip a=1 b=precious
    head -c -30 pack.zip >cut.zip
    refused cut.zip 'not a whole ZIP'
    sed -i s/precious/specious/ pack.zip
    refused pack.zip 'cannot read the entry "b"'
    archive pack.tar a=1 'b*9000'
    truncate -s 6000 pack.tar
    refused pack.tar 'cannot read the entry "b"'
    archive pack.zip a.dat=1 A.dat=2
    refused pack.zip 'differ only by case'
    bsdtar -caf secret.zip --options zip:encryption=zipcrypt --passphrase x cut.zip
    refused secret.zip 'is encrypted'
    refused nothing.zip 'nothing.zip: error: cannot open it'
}

@test "a changed bit in a compressed tar is noticed" {
    "$PYTHON" -c 'import random; open("noise", "wb").write(random.Random(1).randbytes(300000))'
    tar -cf pack.tar noise
    for tool in gzip zstd; do
        $tool -c pack.tar >pack
        printf damage | dd of=pack bs=1 seek=150000 conv=notrunc status=none
        refused pack 'pack: error: '
    done
}

@test "nothing is overwritten unasked, and a new version keeps its identities" {
    put src/art/mine.dat mine
    archive one.zip art/a.dat=1 b.dat=1
    run -0 ke-assets import src --from one.zip --dry-run
    contains "$output" 'unpacked src/art/a.dat'
    same "$(sources)" art/mine.dat
    import --from one.zip
    import --from one.zip
    same "$(changes)" ''
    local before
    before=$(uuid art/a.dat)
    archive two.zip art/a.dat=2 b.dat=1 c.dat=1 'art/a.dat.kemeta={}'
    refused two.zip 'src/art/a.dat: error: the pack has another file of this name'
    import --from two.zip --overwrite
    same "$(changes)" 'added:c.dat unpacked:art/a.dat unpacked:c.dat'
    same "$(cat src/art/a.dat src/art/mine.dat) $(uuid art/a.dat)" "2mine $before"
    archive three.zip B.dat=3
    refused three.zip 'only by case' --overwrite
}

@test "after a kill, a pack is finished if it was committed, and dropped if not" {
    put src/.ke-import/unpacking/half.dat 1
    import
    same "$(sources)" ''
    put src/art/a.dat 1
    put src/.ke-import/adding/art/b.dat 2
    run -1 import --check
    import
    same "$(sources)" 'art/a.dat art/b.dat'
}

@test "a pack that cannot be moved in whole is moved out again" {
    put src/art/b.dat mine
    put src/.ke-import/adding/a.dat 1
    put src/.ke-import/adding/art/b.dat 2
    local before
    before=$(snapshot)
    run -1 import
    contains "$output" "it is in the pack's way"
    same "$(snapshot)" "$before"
}

@test "a pool may be an archive, with its own rules" {
    archive engine.zip Fonts/mono.dat=1 wip.dat=1 'ke-assets.json={"ignore": ["wip.*"]}'
    put src/ke-assets.json '{"pools": {"engine": "../engine.zip"}}'
    ke-assets bundle src -o out
    same "$(names) $(read_bundle cat out/assets.keb engine:fonts/mono.dat)" 'engine:fonts/mono.dat 1'
    cook
    same "$(counts)" '0 0 1 0'
    archive engine.zip Fonts/mono.dat=2
    cook
    same "$(cat "$(product engine:fonts/mono.dat)")" 2
    archive engine.zip ../evil=1
    run -2 cook
    contains "$output" 'src/ke-assets.json:1:12: error: src/../engine.zip: the entry "../evil"'
}

@test "a pack's folder that is named like a backup file comes in" {
    put pack/old.bak/a.dat 1
    put pack/art/new.tmp/b.dat 2
    put src/art/c.dat 3
    import --from pack
    same "$(sources)" 'art/c.dat art/new.tmp/b.dat old.bak/a.dat'
}

@test "a message about a pool that is an archive names the archive" {
    put src/ke-assets.json '{"pools": {"engine": "../engine.zip"}}'
    archive engine.zip 'Data/bad.json=[1'
    run -1 cook
    contains "$output" 'src/../engine.zip/Data/bad.json:1:3: error: '
    archive engine.zip 'ke-assets.json={"rulez": []}'
    run -2 cook
    contains "$output" 'src/../engine.zip/ke-assets.json:1:2: error: unknown key'
}

@test "a tar that is cut within a file that is left out is refused" {
    mkdir -p src cut
    put cut/a.dat first
    head -c 1000000 /dev/zero >cut/.DS_Store
    put cut/z.dat last
    tar -cf whole.tar -C cut a.dat .DS_Store z.dat
    head -c 500000 whole.tar >cut.tar
    run -1 ke-assets import src --from cut.tar
    contains "$output" 'cut.tar: error: cannot read the archive'
    [[ ! -e src/a.dat ]]
}
