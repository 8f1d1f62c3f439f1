#!/usr/bin/env bash
# The npm package: its size, what a page fetches, and its main thread's longest task.
# man/performance.md gives the method.
set -euo pipefail

folder=${1:-$KE_CORPUS/game}
tests=$(cd "$(dirname "$0")/.." && pwd)
package=$KE_BUILD/web/package
if [[ ! -d $folder ]]; then
    echo "web: skipped, because there is no folder $folder; name one with DIR="
    exit 0
fi
if [[ ! -f $package/ke-assets.wasm ]] || ! CHROMIUM=$(command -v chromium); then
    echo "web: skipped, because it needs what make deps bench installs"
    exit 0
fi
scratch=$(mktemp -d -p "$KE_BUILD")
trap 'rm -rf "$scratch"' EXIT

gzipped() {
    gzip -9c "$1" | wc -c | awk '{ printf "%.1f KB", $1 / 1000 }'
}

basis=$tests/node_modules/three/examples/jsm/libs/basis/basis_transcoder
echo "WebAssembly, gzipped: $(gzipped "$package/ke-assets.wasm") (goal: at most 150)," \
    "and $(gzipped "$package/ke-assets.js") of JavaScript"
echo "Basis Universal's transcoder, as three.js ships it: $(gzipped "$basis.wasm")," \
    "and $(gzipped "$basis.js")"
echo "The Vorbis decoder, gzipped: $(gzipped "$package/ke-assets-vorbis.wasm")"
echo "The reader of seals, gzipped: $(gzipped "$package/ke-assets-seal.wasm")"

cp -rL "$folder" "$scratch/src"
chmod -R u+w "$scratch/src"
cd "$scratch"
PATH=$KE_BUILD:$PATH CHROMIUM=$CHROMIUM KE_ASSETS_CACHE=${KE_ASSETS_CACHE:-$scratch/cache} \
    node "$tests/bench/web.mjs"
