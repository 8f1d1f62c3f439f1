#!/usr/bin/env bash
# A new machine with a warm remote (nginx on loopback), and the balance of four shards.
set -euo pipefail

tests=$(cd "$(dirname "$0")/.." && pwd)
folder=$(realpath -m "${1:-$KE_CORPUS/game}")
if [[ ! -d $folder ]]; then
    echo "team: skipped, because there is no folder $folder; name one with DIR="
    exit
fi

skip() {
    echo "team: skipped, because $1"
    exit
}

# shellcheck source=../cli/jobs.bash
source "$tests/cli/jobs.bash"
# shellcheck source=../cli/remote.bash
source "$tests/cli/remote.bash"
scratch=$(mktemp -d)
trap 'stop_server; rm -rf "$scratch"' EXIT
cd "$scratch"
export PATH="$KE_BUILD:$PATH" KE_ASSETS_CACHE="$scratch/cache"
serve 'sendfile on;'

# measure FILE ARGUMENT...: cooks on a machine with no state, and appends the summary to FILE.
measure() {
    local file=$1
    shift
    new_machine
    sync
    "$PYTHON" "$tests/tools/cpu_time.py" ke-assets cook "$folder" -o out --json "$@" 2>/dev/null |
        jq -sc add >>"$file"
}

median() {
    jq -s 'map(.seconds) | sort | .[length / 2 | floor]' "$1"
}

measure filling.json --remote "$URL" --remote-write
for _ in $(seq "${RUNS:-3}"); do
    measure cold.json
    measure warm.json --remote "$URL"
done
cold=$(median cold.json)
warm=$(median warm.json)
echo "team: $folder"
printf '%6.2f s  a cold cook\n' "$cold"
printf '%6.2f s  the same, uploading %d entries\n' "$(median filling.json)" \
    "$(jq .remote.uploaded filling.json)"
printf '%6.2f s  a new machine with a warm remote: %.2f of the cold time (goal: 0.33)\n' "$warm" \
    "$(jq -n "$warm / $cold")"
jq -sr '.[0] | "          \(.remote.fetched) entries fetched (\(.remote.fetchedSize / 1e6 | round)" +
    " MB), \(.cooked - .copied) cheap sources cooked, \(.remote.uploaded) costly ones"' \
    <(measure /dev/stdout --remote "$URL" --remote-write)

for number in 1 2 3 4; do
    measure shards.json --shard $number/4 --remote shared --remote-write
done
jq -sr 'map(.cpu) | "4 shards: \(map(. * 100 | round / 100) | join(", ")) s of CPU; the heaviest" +
    " has \(max / add * length * 100 | round / 100) x the mean (goal: 1.3)"' shards.json
