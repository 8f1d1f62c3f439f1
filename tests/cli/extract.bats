# shellcheck disable=SC2154 # bats sets $stderr

load common
load report

files_in() {
    (cd "$1" && find . ! -type d -printf '%P\n' | LC_ALL=C sort | paste -sd' ')
}

@test "names, ids and globs choose, and an unknown name does not stop the rest" {
    small_game
    bundle
    ke-assets extract out 'Blobs\Small.DAT' "$(asset spare.txt .id)" -o some
    same "$(files_in some)" "blobs/small.dat spare.txt"
    ke-assets extract out 'blobs/[cl]*' -o globbed
    same "$(files_in globbed)" "blobs/copy.dat blobs/large.dat"
    run -1 ke-assets extract out spare.text blobs/copy.dat -o partly
    contains "$output" 'out: error: no asset is called "spare.text"; did you mean "spare.txt"?'
    same "$(files_in partly)" blobs/copy.dat
    run -1 ke-assets extract out large.dat -o none
    [[ ! -e none ]]
    run -2 ke-assets extract out
}

@test "no name leaves the folder, and no two share a file" {
    mkdir -p box/inner
    names=(../escaped ../../escaped "$PWD/box/absolute" 'a/../../escaped' '..\escaped' .. . a//b
        c:/windows con dir dir/file x.ktx2 .hidden "$(printf 'long%.0s' {1..200})" $'\xff\n')
    entries=('x|texture|x')
    for name in "${names[@]}"; do
        entries+=("$name|raw|$name")
    done
    forge-bundle forged.keb "${entries[@]}"
    ke-assets extract forged.keb -o box/inner/files
    same "$(find box ! -type d ! -path 'box/inner/files/*')" ""
    same "$(find box -type f -exec cksum {} + | cut -d' ' -f1 | sort -u | wc -l)" "${#entries[@]}"
}

@test "links that lie in the folder are not followed" {
    put src/linked/file.txt new
    put src/plain.txt new
    put src/hard.txt new
    bundle
    put outside/plain.txt old
    put outside/hard.txt old
    mkdir files
    ln -s ../outside files/linked
    ln -s ../outside/plain.txt files/plain.txt
    ln outside/hard.txt files/hard.txt
    run -1 ke-assets extract out -o files
    contains "$output" "linked is a symbolic link"
    same "$(files_in outside) $(cat outside/*)" "hard.txt plain.txt oldold"
    same "$(cat files/plain.txt files/hard.txt)" newnew
}

@test "a patch is extracted over its base" {
    put src/kept.txt kept
    put src/gone.txt gone
    bundle
    cp -r out old
    rm src/gone.txt
    put src/new.txt new
    bundle --patch-from old
    ke-assets extract out/assets.patch.keb --base old/assets.keb -o files
    diff -r src files
    run -2 ke-assets extract out/assets.patch.keb -o none
    contains "$output" "--base"
    run -1 ke-assets extract out/assets.patch.keb --base out/assets.keb -o none
}

@test "a large asset passes through in little memory" {
    [[ -z $KE_SANITIZE ]] || skip "sanitizers need the address space"
    truncate -s 400M src/large.dat
    bundle
    (
        ulimit -d 200000
        ke-assets verify out
        ke-assets extract out/assets.keb -o files
    )
    cmp src/large.dat files/large.dat
}
