#!/usr/bin/env bash
# verify and extract beside unzip on a folder's products, and the reports on 100,000 assets.
set -euo pipefail

tests=$(cd "$(dirname "$0")/.." && pwd)
folder=$(realpath -m "${1:-$KE_CORPUS/game}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PATH="$KE_BUILD:$PATH" KE_ASSETS_CACHE="$scratch/cache"

# milliseconds COMMAND: the median of three runs, none of which finds a folder called "files".
milliseconds() {
    hyperfine --shell=none --runs 3 --prepare 'rm -rf files' --export-json times.json "$1" \
        >/dev/null 2>&1
    jq '.results[0].median * 1000 | round' times.json
}

beside() {
    local ours theirs
    ours=$(milliseconds "$1")
    theirs=$(milliseconds "$2")
    printf '%6d ms  %s\n%6d ms  %s: %.1f x\n' "$ours" "$1" "$theirs" "$2" \
        "$(jq -n "$theirs / ([$ours, 1] | max)")"
}

if [[ -d $folder ]]; then
    echo "reports: $folder"
    ke-assets bundle "$folder" -o out >/dev/null 2>&1
    mkdir shipped
    cp out/*.keb shipped
    ke-assets extract shipped -o products >/dev/null
    zip -qr -6 products.zip products
    beside 'ke-assets verify shipped' 'unzip -tq products.zip'
    beside 'ke-assets extract shipped -o files' 'unzip -q products.zip -d files'
else
    echo "reports: no comparison, because there is no folder $folder; name one with DIR="
fi

echo "reports: 100,000 small assets"
"$PYTHON" "$tests/tools/hundred_thousand.py" many
ke-assets bundle many -o large >/dev/null 2>&1
for command in 'verify large/assets.keb' 'stats large' 'stats large --html large.html'; do
    printf '%6d ms  ke-assets %s\n' "$(milliseconds "ke-assets $command")" "$command"
done
if [[ -d $tests/node_modules/playwright-core ]] && CHROMIUM=$(command -v chromium); then
    CHROMIUM=$CHROMIUM node "$tests/interop/report_page.mjs" times large.html
else
    echo "reports: the page is not timed; that needs what 'make deps interop' installs"
fi
