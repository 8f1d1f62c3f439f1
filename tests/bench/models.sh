#!/usr/bin/env bash
# The model cooker beside `gltfpack -cc`, and its growth with size. man/models.md gives the method.
set -euo pipefail

helper=$KE_BUILD/tests/bench/models
if ! command -v gltfpack >/dev/null || [[ ! -x $helper ]]; then
    echo "models: skipped, because gltfpack or meshoptimizer is missing; run make deps bench"
    exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir src
# gltfpack drops UVs that no texture uses, so the mesh has one.
"$PYTHON" -c 'from PIL import Image; Image.new("RGB", (4, 4)).save("src/skin.png")'

ours() {
    "$KE_BUILD/ke-assets" cook src -o out --cache cache --set model.lods=0 --json \
        --set model.position_bits=14 --set model.uv_bits=12 --set model.normal_bits=8 >/dev/null
}

theirs() {
    gltfpack -cc -i src/ball.glb -o packed.glb
}

# best RUNS COMMAND: the milliseconds of its quickest cold run.
best() {
    local least=0 start elapsed run
    for ((run = 0; run < $1; run++)); do
        rm -rf out cache
        start=$(date +%s%N)
        "$2"
        elapsed=$((($(date +%s%N) - start) / 1000000))
        least=$((run == 0 || elapsed < least ? elapsed : least))
    done
    echo "$least"
}

echo "models: 500,000 triangles; 14, 12 and 8 bits; no LODs; ke-assets / gltfpack -cc"
for shape in even uneven; do
    "$helper" make 500000 "$shape" src/ball.glb
    their_time=$(best 3 theirs)
    our_time=$(best 3 ours)
    mesh=out/$(jq -r '.assets[] | select(.type == "mesh") | .path' out/manifest.json)
    echo "$shape $our_time $("$helper" ours "$mesh") $their_time $("$helper" theirs packed.glb)" | awk '{
        printf "  %-7s time %d / %d ms = %.2f   zstd -9 %d / %d bytes = %.3f\n", $1, $2, $6, $2 / $6, $3, $7, $3 / $7
        printf "          cache misses %.4f / %.4f = %.4f   position step %s / %s\n", $4, $8, $4 / $8, $5, $9
    }'
done

for triangles in ${MODEL_SIZES-500000 1500000 5000000}; do
    "$helper" make "$triangles" uneven src/ball.glb
    elapsed=$(best 1 ours)
    echo "  $triangles triangles: $elapsed ms, $((elapsed * 1000000 / triangles)) ns each"
done
