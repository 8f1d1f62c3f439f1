#!/usr/bin/env bats
# The ZIP for Windows, under Wine: it cooks the bytes that Linux does, and shares their caches.

load ../cli/common
load ../cli/jobs
load ../cli/remote

export WINEPREFIX=${WINEPREFIX:-$KE_BUILD/wine} WINEDEBUG=-all LC_ALL=C.UTF-8
PACKAGE=$BATS_FILE_TMPDIR/package
SAMPLES=$BATS_FILE_TMPDIR/samples

make_sounds() {
    sox -R -t f32 -r 44100 -c 2 sound.f32 -b 16 sound.wav
    rm sound.f32
    sox sound.wav sound.flac
    oggenc --quiet --serial 1 sound.wav
    opusenc --quiet --serial 1 sound.wav sound.opus
    lame --quiet sound.wav sound.mp3
    for format in pcm vorbis opus; do
        mkdir "to-$format"
        cp sound.* "to-$format"
    done
}

make_samples() {
    PYTHONPATH=$REPO/tests/tools "$PYTHON" -B "$BATS_TEST_DIRNAME/windows_samples.py" .
    for compression in zip piz pxr24 b44 dwaa; do
        exrmaketiled -z $compression sky.exr $compression.exr
    done
    make_sounds
    for render in bitmap sdf msdf; do
        cp /usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf $render.ttf
    done
    cp -r "$REPO"/tests/data/{shaders,levels,*.glb} .
    rm shaders/{ke-assets.json,*.geom,*.comp} # the web has no such stages
    cat >ke-assets.json <<'END'
{"rules": [
  {"match": "sky.fs", "set": {"shader.vertex": "-"}},
  {"match": "sky.exr", "set": {"texture.lighting": true}},
  {"match": "piz.exr", "set": {"texture.format": "bc6h"}},
  {"match": "astc6x6.png", "set": {"texture.format": "astc6x6"}},
  {"match": "astc12x12.png", "set": {"texture.format": "astc12x12", "texture.quality": "best"}},
  {"match": "bc1.png", "set": {"texture.format": "bc1", "texture.max_size": 40}},
  {"match": "etc2.png", "set": {"texture.format": "etc2"}},
  {"match": "small.png", "set": {"texture.container": "png"}},
  {"match": "to-*/*", "set": {"audio.reencode": true, "audio.loudness": -18}},
  {"match": "to-pcm/*", "set": {"audio.format": "pcm", "audio.rate": 32000}},
  {"match": "to-vorbis/*", "set": {"audio.format": "vorbis"}},
  {"match": "to-opus/*", "set": {"audio.format": "opus"}},
  {"match": "*.ttf", "set": {"font.size": 24}},
  {"match": "sdf.ttf", "set": {"font.render": "sdf"}},
  {"match": "msdf.ttf", "set": {"font.render": "msdf"}},
  {"match": "*.glb", "set": {"model.collision": "hull", "model.lods": 2}}
]}
END
}

setup_file() {
    command -v wine >/dev/null || skip_file "no Wine" || return 0
    compgen -G "$KE_BUILD/windows/*.zip" >/dev/null || skip_file "no ZIP; run make deps windows" || return 0
    # Otherwise each run waits for Wine to start, and its services keep bats' pipes open.
    mkdir -p "$WINEPREFIX" "$SAMPLES"
    wineserver -p60 >/dev/null 2>&1 3>&- || true
    wine cmd /c exit >/dev/null 2>&1 3>&-
    cd "$BATS_FILE_TMPDIR" || return
    bsdtar -xf "$KE_BUILD/windows/ke-assets-$(ke-assets --version | awk '{print $2; exit}')-windows.zip"
    mv ke-assets-*-windows "$PACKAGE"
    cd "$SAMPLES" && make_samples
}

teardown() {
    stop_server
}

linux() {
    ke-assets "$@"
}

windows() {
    wine "$PACKAGE/bin/ke-assets.exe" "$@"
}

# bundle_on SYSTEM SRC [ARGUMENT]...: into SYSTEM/, with a cache of that system's own.
bundle_on() {
    "$1" bundle "$2" -o "$1" --cache "$1-cache" --json "${@:3}" >"$1.json" || {
        jq -c '.messages[] | select(.severity == "error")' "$1.json" >&2
        return 1
    }
}

# The manifests come first, since they name the assets that differ.
equal_builds() {
    diff <(jq -c '.assets[]' linux/manifest.json) <(jq -c '.assets[]' windows/manifest.json)
    for file in linux/*.keb linux/manifest.json linux/catalog.kec; do
        cmp "$file" "windows/${file#*/}"
    done
}

# cooks_alike SRC [ARGUMENT]...
cooks_alike() {
    bundle_on linux "$@"
    bundle_on windows "$@"
    equal_builds
}

# shares FROM TO REMOTE: once FROM has filled the remote, TO cooks no more than a new FROM does,
# which is what is too cheap to fetch.
shares() {
    rm -rf {linux,windows}{,-cache}
    bundle_on "$1" "$SAMPLES" --remote "$3" --remote-write
    rm -r "$1" "$1-cache"
    bundle_on "$1" "$SAMPLES" --remote "$3"
    bundle_on "$2" "$SAMPLES" --remote "$3"
    same "$(jq -c '[.cooked, .cached, .remote]' "$2.json")" "$(jq -c '[.cooked, .cached, .remote]' "$1.json")"
    jq -e '.remote.ok and .cached > 50' "$2.json"
    equal_builds
}

@test "Windows has the libraries of Linux, but for those of COLLADA and Draco" {
    same "$(windows --version | tr -d '\r' | sed 2d)" \
        "$(linux --version | sed '2d; s/assimp.*/no assimp, no draco/')"
}

@test "every decoder and encoder gives the bytes that it does on Linux, in each profile" {
    for profile in desktop mobile web; do
        cooks_alike "$SAMPLES" --profile $profile
    done
}

@test "Windows cooks the examples and odd shaders as Linux does" {
    cooks_alike "$REPO/examples/game/assets"
    cooks_alike "$REPO/examples/2d/assets"
    cooks_alike "$REPO/tests/data/shader-meaning"
}

@test "Windows cooks the corpus' game as Linux does" {
    need_corpus game
    cooks_alike "$KE_CORPUS/game"
}

@test "Windows cooks the rest of the corpus as Linux does" {
    need_corpus gltf
    cp -r "$KE_CORPUS"/{gltf,pngsuite,quality} src
    chmod -R u+w src
    rm -r src/gltf/*/glTF-Draco
    cooks_alike src
}

@test "Windows and Linux share a remote folder, both ways" {
    mkdir of-linux of-windows
    shares linux windows of-linux
    shares windows linux of-windows
}

@test "Windows and Linux share a remote over HTTP, both ways" {
    serve
    shares linux windows "$URL/of-linux"
    shares windows linux "$URL/of-windows"
}

@test "what Windows cannot read fails there alone, and is not taken from Linux" {
    put src/point.dae '<COLLADA version="1.4.1"/>'
    mkdir remote
    run -1 windows cook src -o windows --cache cache --remote remote --remote-write
    contains "$output" 'this build cannot read COLLADA'
    run -1 linux cook src -o linux --cache cache --remote remote --remote-write
    [[ $output != *'this build'* ]]
    run -1 windows cook src -o windows --cache cache --remote remote
    contains "$output" 'this build cannot read COLLADA'
}

@test "Windows reads each kind of pack, and writes the ZIP that Linux does" {
    put pack/Art/é雪.dat 1
    for kind in zip 7z tar tar.gz tar.xz tar.bz2 tar.zst tar.lz4; do
        bsdtar -caf "雪.$kind" -C pack .
        windows import src --from "雪.$kind" --into "$kind"
        cmp pack/Art/é雪.dat "src/$kind/Art/é雪.dat"
    done
    NAMES=cp437 "$PYTHON" "$REPO/tests/tools/archives.py" old.zip é.dat=2
    NAMES=cp932 "$PYTHON" "$REPO/tests/tools/archives.py" japanese.zip 表.dat=3
    windows import src --from old.zip
    windows import src --from japanese.zip --encoding CP932
    same "$(cat src/é.dat src/表.dat)" 23
    bundle_on linux src --format zip
    bundle_on windows src --format zip
    cmp {linux,windows}/assets.zip
}

@test "a bundle that is sealed on one system opens on the other" {
    put src/a.txt one
    for maker in linux windows; do
        $maker keygen "keys/$maker"
        cooks_alike src --sign "keys/$maker.key" --encrypt "keys/$maker.secret"
        windows verify linux/assets.keb --public-key "keys/$maker.pub" --decrypt "keys/$maker.secret"
        linux verify windows/assets.keb --public-key "keys/$maker.pub" --decrypt "keys/$maker.secret"
    done
    run -1 windows verify linux/assets.keb --public-key keys/linux.pub --decrypt keys/windows.secret
}

# link_game SOURCE: with the line that the manual gives.
link_game() {
    local libraries
    read -ra libraries < <(sed -n '/^    gcc game.c/,/^$/p' "$PACKAGE/man/windows.md" |
        grep -oE -- ' -(l[a-z0-9_+-]+|static)' | xargs)
    x86_64-w64-mingw32-gcc-posix "$1" -o game.exe -I"$PACKAGE/include" -L"$PACKAGE/lib" "${libraries[@]}"
    cp "$PACKAGE"/bin/libarchive-13.dll .
}

@test "a game links the ZIP's libraries, and loads what it does on Linux" {
    bundle_on linux "$SAMPLES" --profile web
    link_game "$REPO/tests/tools/load_assets.c"
    same "$(wine game.exe linux/assets.keb | tr -d '\r')" "$(load_assets linux/assets.keb)"
    link_game "$REPO/tests/tools/load_textures.c"
    same "$(wine game.exe 1 0 linux/assets.keb | tr -d '\r')" "$(load_textures 1 0 linux/assets.keb)"
}

@test "a game on Windows opens a sealed bundle, and has every codec" {
    put src/a.txt one
    linux keygen game
    bundle_on linux src --sign game.key --encrypt game.secret
    cat >game.c <<END
#include <ke/audio_decoder.h>
#include <ke/bundle.h>
#include <ke/seal.h>
#include <stdio.h>
static const uint8_t key[] = "$(<game.pub)", secret[] = "$(<game.secret)";
int main(void)
{
    ke_keys_desc keys = { sizeof keys, .public_key = { key, sizeof key }, .secret = { secret, sizeof secret } };
    ke_bundle_desc desc = { sizeof desc, .keys = ke_keys_create(&keys, NULL) };
    ke_bundle *bundle = ke_bundle_open("linux/assets.keb", &desc, NULL);
    ke_entry entry;
    char text[4] = "";
    return !bundle || ke_bundle_find(bundle, ke_id_of("a.txt"), &entry, NULL) != KE_OK ||
           ke_bundle_read(bundle, &entry, 0, text, 3, NULL) != KE_OK || fputs(text, stdout) < 0 ||
           !ke_audio_codec_for(KE_AUDIO_MP3);
}
END
    link_game game.c
    run -0 wine game.exe
    same "$output" one
}
