#!/usr/bin/env bash
# Cooks a tree as a Slurm job array, then bundles it. Prints the id of the last job.
#
#     [SHARDS=4] slurm.sh SRC OUT REMOTE [OPTION]...
#
# Every node must see SRC, OUT and ke-assets at the same paths. The options go to every step.
# sbatch takes the partition, account and so on from its SBATCH_* variables.
set -euo pipefail

if (($# < 3)); then
    echo "usage: [SHARDS=4] $0 SRC OUT REMOTE [OPTION]..." >&2
    exit 2
fi
source=$1 output=$2 remote=$3
shift 3
shards=${SHARDS:-4}
options=(--remote "$remote" --remote-write "$@")

# submit SBATCH_OPTION... ARGUMENT...: runs ke-assets with a cache on the node's own disk.
submit() {
    sbatch --parsable --cpus-per-task="${CPUS:-4}" "$@" <<'JOB' | cut -d ';' -f 1
#!/bin/sh
export KE_ASSETS_CACHE="${KE_ASSETS_CACHE:-${TMPDIR:-/tmp}/ke-assets-$(id -u)}"
if [ "$1" = cook ]; then
    set -- "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
fi
exec ke-assets "$@" -j "$SLURM_CPUS_PER_TASK"
JOB
}

array=$(submit --job-name=cook --array="1-$shards" /dev/stdin cook "$source" "${options[@]}")

# "afterany", because this step cooks what a lost shard left out, and reports every bad asset.
submit --job-name=bundle --dependency="afterany:$array" /dev/stdin \
    bundle "$source" -o "$output" "${options[@]}"
