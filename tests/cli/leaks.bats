#!/usr/bin/env bats
# What must not ship: keys, working files, backups, hidden files and our own outputs.
# shellcheck disable=SC2016,SC2103

load common
load jobs

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    openssl req -x509 -newkey rsa:2048 -nodes -keyout rsa.pem -out cert.pem -subj /CN=a 2>/dev/null
}

key() {
    cat "$BATS_FILE_TMPDIR/rsa.pem"
}

# held: how many files the last cook called secrets.
held() {
    jq '[.messages[] | select(.message | contains("private key"))] | length' result.json
}

@test "keys are known by their content, in every encoding" {
    local rsa=$BATS_FILE_TMPDIR/rsa.pem cert=$BATS_FILE_TMPDIR/cert.pem
    cd src
    key >notes.txt
    key >logo.png
    key | sed 's/$/\r/' | iconv -t UTF-16 >wide.txt
    cat "$cert" "$rsa" >chain.crt
    { seq 40000 && key; } >long.log
    jq -n --rawfile key "$rsa" '{server: {tls: $key}}' >config.json
    openssl rsa -in "$rsa" -traditional -aes128 -passout pass:abcd -out a.dat 2>/dev/null
    openssl rsa -in "$rsa" -traditional -outform der -out b.dat 2>/dev/null
    openssl pkcs8 -topk8 -in "$rsa" -nocrypt -outform der -out c.dat
    openssl pkcs8 -topk8 -in "$rsa" -passout pass:abcd -outform der -out d.dat
    openssl pkcs12 -export -in "$cert" -inkey "$rsa" -passout pass:abcd -out e.dat
    openssl ecparam -name prime256v1 -genkey -noout -outform der -out f.dat
    openssl genpkey -algorithm ed25519 -out g.dat
    openssl rsa -in "$rsa" -outform pvk -pvk-none -out h.dat 2>/dev/null
    ssh-keygen -q -t ed25519 -N '' -f deploy
    base64 e.dat >ci-secret.txt
    key | base64 -w0 >ci-key.txt
    tar cf keys.tar g.dat
    cd ..
    cook
    same "$(names)" deploy.pub
    same "$(held) $(jq .skipped result.json)" '18 18'
}

@test "credential files are known by name and by content" {
    for name in id_rsa Release.JKS upload.keystore passwords.kdbx keystore.properties; do
        put "src/$name" x
    done
    put src/prod.env $'# live\nexport DB_URL=x\n'
    put src/aws.ini $'[default]\naws_secret_access_key = 0123456789abcdefghij\n'
    put src/gradle.txt $'storePassword=hunter2\nkeyAlias=upload\n'
    put src/sa.json '{"type": "service_account", "private_key": "abc"}'
    put src/token.txt "ghp_$(printf 'a%.0s' {1..36})"
    printf '\xfe\xed\xfe\xed\0\0\0\2' >src/java.dat
    put src/agent.dat $'Created: 20260102T100000\nKey: (private-key (ecc (curve Ed25519)(q\n'
    { printf '\x94\x58\4abcd\x16\x09\x2b' && head -c 80 /dev/zero; } >src/pgp.dat
    cook
    same "$(names)" ''
    same "$(held)" 13
}

@test "a key in base64 is known inside a text, wrapped or not, and after a certificate" {
    local cert=$BATS_FILE_TMPDIR/cert.pem
    printf 'kind: Secret\ndata:\n  tls.key: %s\n' "$(key | base64 -w0)" >src/a.yaml
    { echo 'pem: |' && key | cat "$cert" - | base64 | sed 's/^/    /'; } >src/b.yaml
    jq -n --arg text $'\n'"$(key | base64)" '{$text}' >src/c.json
    { seq 9000 && echo "KEY=$(key | openssl pkey -outform der | base64 -w0)"; } >src/d.cfg
    printf 'data:\n  tls.crt: %s\n' "$(base64 -w0 "$cert")" >src/certificate.yaml
    cook
    same "$(names) $(held)" 'certificate.yaml 4'
}

@test "AWS's downloads, signing passwords and env files are held back, and translations are not" {
    local id=AKIAFAKEFAKEFAKEFAKE secret=fakefakefakefakefake/akefakefakefakefake
    put src/a.csv $'\xef\xbb\xbfAccess key ID,Secret access key\r\n'"$id,$secret"$'\r\n'
    put src/b.csv "AWSAccessKeyId=$id"$'\n'"AWSSecretKey=$secret"
    put src/c.csv $'User name,Password,Console sign-in URL\nme,x,https://1.signin.aws.amazon.com/console'
    put src/gradle.properties 'RELEASE_STORE_PASSWORD=hunter2'
    put src/d.properties $'MYAPP_UPLOAD_KEY_ALIAS=k\nMYAPP_UPLOAD_STORE_PASSWORD=hunter2\n'
    put src/e.properties $'key.store=a.jks\nkey.store.password = hunter2\n'
    put src/f.yml '  signing.password: hunter2'
    put src/env.production 'DB_PASSWORD=hunter2hunter2'
    put src/netrc 'machine example.invalid login me password hunter2'
    put src/en.properties $'store.password=Password\nkey.password=Password\n'
    put src/ci/gradle.properties $'STORE_PASSWORD=\nKEY_PASSWORD=${PASSWORD}\n'
    put src/env.lua $'FOG=0.3\nDOOR_KEY=12345678\n'
    cook
    same "$(names) $(held)" 'ci/gradle.properties en.properties env.lua 9'
}

@test "certificates, public keys and a game's own keys ship" {
    local rsa=$BATS_FILE_TMPDIR/rsa.pem
    cp "$BATS_FILE_TMPDIR/cert.pem" src
    openssl x509 -in src/cert.pem -outform der -out src/cert.der
    openssl rsa -in "$rsa" -pubout -out src/public.key 2>/dev/null
    openssl rsa -in "$rsa" -RSAPublicKey_out -outform der -out src/public.der 2>/dev/null
    put src/door.key 'opens: cellar'
    put src/cart.p8 $'pico-8 cartridge // http://www.pico-8.com\nversion 41\n'
    put src/smoke.pfx $'[EFFECT]\n'
    put src/sky.env '[gd_resource type="Environment" format=2]'
    put src/secrets.json '{"password": "swordfish", "api_key": "0123456789"}'
    put src/help.txt 'Paste the text that starts with -----BEGIN PRIVATE KEY----- here.'
    put src/gradle.txt $'storePassword=${PASSWORD}\nkeyAlias=upload\n'
    cook --warnings-as-errors
    same "$(jq -c '[.assets, .skipped]' result.json)" '[11,0]'
}

@test "the warning's own rule ships a key, and a rule for everything does not" {
    mkdir src/net
    key >'src/net/Test[1].txt'
    run -1 cook --warnings-as-errors --set type=raw
    same "$(names)" ''
    put src/ke-assets.json '{"rules": [{"match": ["net", "*.txt"], "set": {"type": "raw"}}]}'
    cook
    same "$(names)" ''
    put src/ke-assets.json "{\"rules\": [$(jq -r '.messages[0].message' result.json | grep -o '{.*')]}"
    cook --warnings-as-errors
    same "$(names)" 'net/test[1].txt'
    rm src/ke-assets.json
    put 'src/net/Test[1].txt.kemeta' '{"set": {"type": "raw"}}'
    cook --warnings-as-errors
    same "$(names)" 'net/test[1].txt'
}

@test "a key is absent for includes and references, whatever the cache holds" {
    key | sed 's/^/say /;2,$s/^say //' >src/part.inc
    job src/a.job 'include part.inc'
    put src/part.inc.kemeta '{"set": {"type": "raw"}}'
    cook
    contains "$(text a.job)" BEGIN
    rm src/part.inc.kemeta
    cook
    same "$(names) $(text a.job)" 'a.job plain:(missing)'
    put src/b.json '{"k": {"$asset": "part.inc"}}'
    run -1 cook
    run -1 grep -r BEGIN out/files
}

@test "a file that becomes a key stops shipping, and an unchanged one is not read again" {
    put src/a.txt plain
    put src/b.txt one
    cook
    key >src/a.txt
    cook
    cook
    same "$(names) $(held)" 'b.txt 1'
    put src/b.txt two
    ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=open,openat -o calls \
        ke-assets cook src -o out --json >result.json
    same "$(grep -c 'a\.txt' calls) $(held)" '0 1'
}

@test "an extension that games use too is skipped only with its program's signature" {
    put src/logo.ai $'%PDF-1.5\n%\xe2\n'
    put src/orc.ai $'function main takes nothing\nendfunction\n'
    put src/rig.ma $'//Maya ASCII 2024 scene\nrequires maya;\n'
    put src/run.clip '{"frames": 3}'
    put src/swatches.ase ASEF
    put src/crate.ase $'*3DSMAX_ASCIIEXPORT\t200\n'
    put src/large.max $'version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 1\n'
    put src/Budget.XLSX x
    put src/a.blend17 x
    cook
    same "$(names) $(jq .skipped result.json)" 'crate.ase orc.ai run.clip 5'
}

@test "a game's own small binary files ship, and where content cannot tell there is a warning" {
    printf '\1\2\3\4\5\6' >src/run.clip
    printf '\xff\xff\xff\xff' >src/full.mb
    put src/guard.ai $'patrol 3 4\n'
    for name in a.xcf.gz a.xcf.bz2 a.blend.zst a.spine level.ai.gz; do
        printf '\x1f\x8b\x08' >"src/$name"
    done
    for _ in 1 2; do
        cook
        same "$(names) $(jq -r '.messages[].path' result.json)" \
            'full.mb level.ai.gz run.clip src/guard.ai'
    done
    put src/ke-assets.json '{"rules": [{"match": "*.ai", "set": {"type": "raw"}}]}'
    cook --warnings-as-errors
    same "$(names)" 'full.mb guard.ai level.ai.gz run.clip'
}

@test "editors' backups are skipped and counted, and a game's own backup folder ships" {
    for name in world/backups/backup_2026-01-02_10-00-00/world.ldtk maps/autosave/e1m1.3.map \
        kept/a_2026-01-02_10-00-00_crash/world/level_0.ldtkl __pycache__/a.pyc \
        'a (conflicted copy 2026-01-02).png' Song.logicx/Media/take.wav; do
        put "src/$name" broken
    done
    put src/police/backup/car.dat x
    put src/ui/autosave/icon.dat x
    put src/daily/2026-01-02.dat x
    cook --warnings-as-errors
    same "$(names)" 'daily/2026-01-02.dat police/backup/car.dat ui/autosave/icon.dat'
    same "$(jq .skipped result.json)" 6
    ke-assets import src --fix-refs
    same "$(find src -name '*.kemeta' | wc -l)" 3
}

@test "a link ships nothing that would not ship under its own name" {
    not_on_wine links
    for name in .env .git/config .git/annex/objects/x/big a.txt~ plan.docx wip/a.dat; do
        put "src/$name" x
    done
    put src/ke-assets.json '{"ignore": ["wip/**"]}'
    cd src
    ln -s .env 1.dat
    ln -s .git 2
    ln -s .git/config 3.dat
    ln -s a.txt~ 4.dat
    ln -s plan.docx 5.dat
    ln -s wip/a.dat 6.dat
    ln -s ke-assets.json 7.dat
    ln -s 1.dat 8.dat
    ln -s wip draft
    ln -s .git/annex/objects/x/big annexed.dat
    cd ..
    run -0 cook
    same "$(names)" annexed.dat
    for name in 1.dat 2 {3..8}.dat; do
        contains "$output" "src/$name: warning: skipped a link to"
    done
}

@test "a pool's keys and hidden files stay out too" {
    mkdir pack
    key >pack/a.txt
    put pack/.env x
    put pack/b.txt x
    tar czf pack.tgz -C pack .
    put src/ke-assets.json '{"pools": {"lib": "../pack.tgz"}}'
    cook
    same "$(names) $(held)" 'lib:b.txt 1'
    put src/ke-assets.json "{\"pools\": {\"lib\": \"../pack.tgz\"},
        \"rules\": [$(jq -r '.messages[0].message' result.json | grep -o '{.*')]}"
    cook
    same "$(names)" 'lib:a.txt lib:b.txt'
}

@test "the summary lists the extensions that ship raw or not at all, also with nothing to do" {
    for name in a.lua b.lua LICENSE c.kra; do
        put "src/$name" x
    done
    put src/d.json '{}'
    for _ in 1 2; do
        run -0 ke-assets cook src -o out
        same "${lines[1]}" 'shipped raw: 1 with no extension, 2 .lua'
        same "${lines[2]}" 'not shipped: 1 .kra'
    done
    cook
    same "$(jq -c '.extensions[2]' result.json)" '{"extension":"lua","raw":2,"skipped":0}'
}

@test "our own outputs inside the tree do not ship" {
    put src/a.txt x
    cook --trace src/trace.json --depfile src/cook.d --emit src/ids.h --emit src/Ids.cs --emit-split
    ke-assets stats out --html src/report.html
    ke-assets extract out -o src/unpacked
    cook --warnings-as-errors
    same "$(names)" a.txt
    ke-assets extract out -o elsewhere
    same "$(ls -A elsewhere)" a.txt
}

@test "a command's saved JSON does not ship, and a game's own that opens alike does" {
    put src/a.txt x
    ke-assets bundle src -o out --json >bundle.json
    ke-assets verify out --json >src/verify.json
    ke-assets extract out -o elsewhere --json >src/extract.json
    ke-assets stats out --json >src/stats.json
    ke-assets stats out --list --json | jq . >src/indented.json
    ke-assets cook --wrong --json >src/usage.json 2>/dev/null || true
    ke-assets import elsewhere --json >src/import.json
    put src/id_rsa x
    cook
    mv bundle.json result.json src
    put src/chat.json '{"ok":true,"messages":[],"profile":"guest"}'
    cook
    same "$(names)" 'a.txt chat.json'
}

@test "no message repeats a password" {
    local url=https://me:hunter2@example.invalid/cache words
    for words in "--remote $url" "--remot=$url" "--password=hunter2" -pHunter2 -ume:hunter2 \
        "--remote-write $url" "--remote-write=$url" "--set remote=$url" "--set $url" \
        "--set password=hunter2" "-o $url" "--jobs $url" "--remote:$url" \
        "--remote me:hunter2@example.invalid/cache" "--remote https://me:a/hunter2@example.invalid" \
        "https://hunter2@example.invalid/" "--profile https://example.invalid/?token=hunter2"; do
        # shellcheck disable=SC2086
        run -2 ke-assets cook src --json $words
        [[ ${output,,} != *hunter2* ]]
    done
    for words in "$url" "--remote=$url" --token=hunter2; do
        run -2 ke-assets "$words"
        [[ $output != *hunter2* ]]
    done
}
