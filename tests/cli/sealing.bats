#!/usr/bin/env bats
# Signed and encrypted bundles: keys, the commands that write and read them, patches and folding.

load common
load bundling

SEAL=(--sign game.key --encrypt game.secret)
OPEN=(--public-key game.pub --decrypt game.secret)

project() {
    ke-assets keygen game
    put src/spoiler.txt 'the butler did it'
    noise "${1:-300000}" 1 >src/large.dat
}

unseal() {
    "$PYTHON" "$REPO/tests/tools/unseal_by_spec.py" "$@"
}

lacks() {
    run -1 grep -rqaF -- "$@"
}

@test "keygen writes three files, two of them private, and replaces none" {
    umask 022
    ke-assets keygen keys/a --json >keys.json
    same "$(jq -r '.signingKey, .publicKey, .secret' keys.json | xargs stat -c %a | xargs)" \
        "$PRIVATE 644 $PRIVATE"
    put keys/b.secret mine
    run -2 ke-assets keygen keys/b
    contains "$output" 'keys/b.secret: error: it exists'
    same "$(cat keys/b.*)" mine
    ke-assets keygen keys/c
    same "$(cut -d : -f 2 keys/[ac].* | sort -u | wc -l)" 6
}

@test "each kind of seal holds the plain bundle, as the specification says, and is reproducible" {
    project 4500000
    bundle
    cp out/assets.keb plain.keb
    bundle --sign game.key
    unseal out/assets.keb inner.keb game.pub
    cmp inner.keb plain.keb
    bundle --encrypt game.secret
    unseal out/assets.keb inner.keb game.secret
    cmp inner.keb plain.keb
    bundle "${SEAL[@]}"
    same "$(unseal out/assets.keb inner.keb game.pub game.secret)" 2
    cmp inner.keb plain.keb
    lacks spoiler out/assets.keb
    lacks butler out/assets.keb

    bundle "${SEAL[@]}"
    same "$(written)" ''
    KE_ASSETS_SIGNING_KEY=$(<game.key) KE_ASSETS_SECRET=$(<game.secret) \
        ke-assets bundle src -o again --cache fresh -j 1
    cmp out/assets.keb again/assets.keb
    ke-assets keygen other
    bundle --sign game.key --encrypt other.secret
    same "$(written)" assets.keb
}

@test "verify, stats and extract read with the keys, and name the one that is wrong" {
    project
    ke-assets keygen other
    bundle "${SEAL[@]}"
    run -0 ke-assets verify out "${OPEN[@]}" --reproducible src
    contains "$output" 'signed, encrypted)'
    same "$(ke-assets stats out/assets.keb "${OPEN[@]}" --json | jq .total.fileSize)" "$(wc -c <out/assets.keb)"
    KE_ASSETS_SECRET=$(<game.secret) ke-assets extract out/assets.keb -o files
    diff -r src files

    run -1 ke-assets stats out/assets.keb
    contains "$output" 'it is encrypted, and no secret is given'
    run -1 ke-assets extract out/assets.keb -o none --decrypt other.secret
    contains "$output" 'encrypted with another secret'
    run -1 ke-assets verify out/assets.keb --public-key other.pub --decrypt game.secret
    contains "$output" 'signed with another key'
    run -0 ke-assets verify out/assets.keb --decrypt game.secret
    contains "$output" 'anyone may have signed it'
    flip out/assets.keb 200000
    run -1 ke-assets verify out/assets.keb "${OPEN[@]}"
    contains "$output" 'large.dat'
    contains "$output" 'the seal is broken'
}

@test "a public key refuses what is unsigned" {
    project
    cook
    run -1 ke-assets verify out --public-key game.pub
    contains "$output" 'nothing is signed'
    run -1 ke-assets extract out -o files --public-key game.pub
    contains "$output" 'it is not signed'
    bundle --encrypt game.secret
    run -1 ke-assets verify out "${OPEN[@]}"
    contains "$output" 'it is not signed'
}

@test "a key that is missing or mistaken stops the build, and is not shown" {
    project
    KE_ASSETS_SIGNING_KEY='' run -2 ke-assets bundle src -o out
    contains "$output" 'KE_ASSETS_SIGNING_KEY: '
    run -2 ke-assets bundle src -o out --encrypt game.pub
    contains "$output" 'this is a public key; give the secret'
    head -c 80 game.key >cut.key
    run -2 ke-assets bundle src -o out --sign cut.key
    contains "$output" 'is damaged'
    local digits
    digits=$(cut -d : -f 2 game.key)
    for mistake in "--sign=$(<game.key)" "--sign=$digits" "--patch-from=$(<game.key)" "$(<game.key)"; do
        run -2 ke-assets bundle src -o out "$mistake" --json
        [[ $output != *"$digits"* ]]
    done
    KE_ASSETS_SECRET=game.secret run -2 ke-assets bundle src -o out
    contains "$output" 'the text of the file, not its path'
    run -2 ke-assets bundle src -o out --sign game.key --format zip
    [[ ! -e out ]]

    sed 's/$/\r/' game.key | iconv -t UTF-16 >windows.key
    bundle --sign windows.key
    ke-assets verify out --public-key game.pub
    # Docker's --env-file keeps quotes, and a web page gives no-break spaces.
    KE_ASSETS_SIGNING_KEY=\"$(<game.key)$'\xc2\xa0"' bundle
    same "$(written) $(result '.bundles[0].signed')" ' true'
}

@test "keys among the sources are held back, and a rule's command does not get them" {
    project
    cp game.key game.pub src
    cp game.secret src/notes.txt
    base64 game.key >src/encoded.txt
    { seq 10000 && echo "key = '$(<game.key)'"; } >src/long.lua
    put src/x.in ''
    # shellcheck disable=SC2016
    put src/ke-assets.json '{"rules": [{"match": "*.in", "set": {"type": "command",
        "command.run": ["sh", "-c", "env >\"$0\"", "{output}"], "command.output": "txt"}}, {"match": ["*.key", "*.pub"], "set": {"type": "raw"}}]}'
    KE_ASSETS_SIGNING_KEY=$(<game.key) KE_ASSETS_SECRET=$(<game.secret) bundle --allow-commands
    same "$(names)" 'game.pub large.dat spoiler.txt x.in'
    grep -q PATH= "$(product x.in)"
    for key in game.key game.secret; do
        lacks "$(cut -d : -f 2 "$key")" out "$KE_ASSETS_CACHE" result.json
    done
}

two_releases() {
    project
    bundle "${SEAL[@]}"
    mkdir 1 2
    cp out/assets.keb 1
    put src/spoiler.txt 'the gardener did it'
    bundle "${SEAL[@]}" --patch-from 1
    cp out/assets.patch.keb 2
}

@test "a patch of a sealed release is small, and sealed like it" {
    two_releases
    (($(wc -c <2/assets.patch.keb) < 3000))
    unseal 1/assets.keb base.keb game.pub game.secret
    unseal 2/assets.patch.keb patch.keb game.pub game.secret
    by_spec base.keb patch.keb
    ke-assets verify 1/assets.keb 2/assets.patch.keb --release out/assets.keb "${OPEN[@]}"
    # What did not change keeps its sealed bytes, for a store's own binary patches.
    "$PYTHON" -c 'import sys
old, new = (open(path, "rb").read() for path in sys.argv[1:])
assert all(old[at:at + 16] in new for at in range(10000, 290000, 40000))' 1/assets.keb out/assets.keb

    run -2 ke-assets bundle src -o out --patch-from 1 --encrypt game.secret
    contains "$output" 'its patch needs --sign'
    run ! ke-assets bundle src -o out --patch-from 1 --sign game.key
    contains "$output" 'it is encrypted'
    contains "$output" 'a patch takes the --sign and --encrypt of its base'
    bundle "${SEAL[@]}"
    same "$(shipped)" 'assets.keb assets.patch.keb'
    bundle --sign game.key
    same "$(shipped)" assets.keb
}

@test "fold keeps the seals unless it is told otherwise, and signs no stranger's patch" {
    two_releases
    run -2 ke-assets fold 1 2 -o folded "${OPEN[@]}"
    contains "$output" 'needs --sign, or else --unseal'
    ke-assets fold 1 2 -o folded --decrypt game.secret --sign game.key
    unseal folded/assets.keb inner.keb game.pub game.secret
    ke-assets verify folded --release out/assets.keb "${OPEN[@]}"
    same "$(ls -A folded)" assets.keb
    ke-assets fold 1 2 -o plain "${OPEN[@]}" --unseal
    cmp plain/assets.keb inner.keb

    unseal 2/assets.patch.keb unsigned.patch.keb game.pub game.secret
    run -1 ke-assets fold 1 unsigned.patch.keb -o none --decrypt game.secret --sign game.key
    contains "$output" 'unsigned.patch.keb: error: it is not signed'

    ke-assets keygen next
    ke-assets fold 1 -o rekeyed "${OPEN[@]}" --sign next.key --encrypt next.secret
    unseal rekeyed/assets.keb inner.keb next.pub next.secret
    run -1 ke-assets fold 1 -o none --decrypt game.secret --sign next.key
    contains "$output" 'give the old one to --public-key'
}

@test "fold seals plain bundles with the keys of the environment" {
    project
    bundle
    KE_ASSETS_SIGNING_KEY=$(<game.key) KE_ASSETS_SECRET=$(<game.secret) \
        run -0 ke-assets fold out -o sealed
    contains "$output" 'signed, encrypted'
    lacks butler sealed
    ke-assets keygen other
    KE_ASSETS_SECRET=$(<other.secret) ke-assets fold sealed -o again --decrypt game.secret --sign game.key
    unseal again/assets.keb inner.keb game.pub game.secret
}
