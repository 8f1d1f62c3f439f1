#!/usr/bin/env bash
# fuzz.sh SECONDS TARGET: one libFuzzer run, and a line about it. `make fuzz` calls it.
# What it learns stays in $KE_BUILD/corpus/TARGET for the next run, and what fails beside that.
set -uo pipefail

seconds=$1 target=$2
work=$KE_BUILD/corpus/$target
mkdir -p "$work"

options=(-max_total_time="$seconds" -timeout=20 -rss_limit_mb=3072 -malloc_limit_mb=2048
    -max_len=16384 -artifact_prefix="$work-" -print_final_stats=1)
[[ -f tests/fuzz/$target.dict ]] && options+=(-dict="tests/fuzz/$target.dict")

TIMEFORMAT='processor seconds: %0U %0S'
{ time "$KE_BUILD/tests/fuzz/$target" "${options[@]}" "$work" "tests/fuzz/inputs/$target"; } \
    >"$work.log" 2>&1
status=$?

if ((status != 0)); then
    grep -v '^#[0-9]*\s' "$work.log" | tail -n 80
    echo "FAIL $target: mend it, and keep the input in tests/fuzz/inputs/$target/"
    exit 1
fi
awk -v target="$target" '$2 == "DONE" { runs = substr($1, 2); edges = $4 }
    /^processor seconds/ { used = $3 + $4 }
    END { printf "ok   %s: %d runs, %d edges, %d processor seconds\n", target, runs, edges, used }
' "$work.log"
