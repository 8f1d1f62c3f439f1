#!/usr/bin/env bats
# Real models, against the Khronos validator, three.js and the reference MikkTSpace.
# shellcheck disable=SC2154 # `run` sets stderr

load ../cli/common

ASSIMP_MODELS=/usr/share/assimp/models

# cook_models FOLDER [ARGUMENT]...: with tiny textures, since they are not what is under test.
cook_models() {
    ke-assets cook "$@" -o out --json --set texture.max_size=16 >result.json
}

# compare FOLDER: decodes each model in out/, checks it against its source, and shows the totals.
compare() {
    need_npm three
    need_npm gltf-validator
    local models
    mapfile -t models < <(jq -r '.assets[] | select(.type == "model") | .name' out/manifest.json)
    ke-assets extract out "${models[@]}" --decode --overwrite -o decoded
    node "$REPO/tests/tools/model_compare.mjs" "$1" out decoded >totals.json
    echo "# $(<totals.json)" >&3
}

count_models() {
    find "$1" -type f -regextype posix-extended -iregex '.*\.(gltf|glb|fbx|obj)' | wc -l
}

@test "the glTF samples come back valid and alike" {
    need_corpus gltf
    cook_models "$KE_CORPUS/gltf"
    compare "$KE_CORPUS/gltf"
    same "$(jq .models totals.json)" "$(count_models "$KE_CORPUS/gltf")"
    jq -e '.poses > 0 and .runtimePoses > 0' totals.json
}

@test "a game's models come back valid and alike, with MikkTSpace's tangents" {
    need_corpus game
    cook_models "$KE_CORPUS/game" --set model.tangents=always
    compare "$KE_CORPUS/game"
    same "$(jq .models totals.json)" "$(count_models "$KE_CORPUS/game")"
    jq -e '.tangents > 0 and .otherTangents == 0' totals.json
}

@test "the web profile's coarser numbers stay within their stated errors" {
    need_corpus game/models/characters
    cook_models "$KE_CORPUS/game/models/characters" --profile web
    compare "$KE_CORPUS/game/models/characters"
}

@test "of assimp's test models only the broken ones fail, and none crashes" {
    [[ -d $ASSIMP_MODELS ]] || skip "assimp-testmodels is missing"
    run -1 --separate-stderr cook_models "$ASSIMP_MODELS"
    [[ $stderr != *crashed* ]]
    # These are broken on purpose, but for the last two: one needs a withdrawn extension, and the
    # package has the other with its zero bytes turned to spaces.
    local broken='IndexOutOfRange|MissingBin|RecursiveNodes|SchemaFailures|wrongTypes|Infinites|number_formats'
    broken+='|techniqueWebGL|transparentTest'
    same "$(grep -E '/(glTF2|FBX|OBJ)/.*: error: ' <<<"$stderr" | grep -Ev "$broken")" ''
    ke-assets verify out
    VALIDATE_ONLY=1 compare "$ASSIMP_MODELS"
}

@test "damaged copies of real glTF files are cooked or refused, and never crash" {
    need_corpus gltf
    "$PYTHON" - "$KE_CORPUS"/gltf/{RiggedSimple,AnimatedMorphCube,InterpolationTest,SimpleInstancing,MultiUVTest}/*/*.glb <<'EOT'
import random, re, sys
random.seed(1)
for which, path in enumerate(sys.argv[1:]):
    data = open(path, "rb").read()
    end = 20 + int.from_bytes(data[12:16], "little")
    digits = [match.start() for match in re.finditer(rb"(?<=[:,\[ ])\d|(?<=[:,\[ ]\d\d\d)\d", data[:end])]
    for case in range(300):
        copy = bytearray(data)
        for _ in range(1 + case % 3):
            if case % 4:
                copy[random.choice(digits)] = random.choice(b"0123456789")
            else:
                copy[random.randrange(len(copy))] = random.choice((0, 0x7f, 0xff, 0x41))
        open(f"src/{which}-{case}.glb", "wb").write(copy)
EOT
    run -1 --separate-stderr cook_models src
    same "$(grep -E 'crashed|ERROR|runtime error' <<<"$stderr")" ''
    jq -e '.failed > 100 and .cooked + .cached > 100' result.json
    ke-assets verify out
}
