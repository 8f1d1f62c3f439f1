# The local cache's size limit.

load common
load jobs
load remote

# cached NAME: the cache's file for a big_job.
cached() {
    grep -rl "plain:$1" cache/jobs
}

# The big jobs that the cache holds, on one line.
kept() {
    grep -rhoa 'plain:[a-z]' cache/jobs | cut -d : -f 2 | sort | paste -sd ' '
}

key() {
    printf '%032d' "$1"
}

@test "what was used least recently goes first" {
    for name in a b c d; do
        big_job $name 99
    done
    KE_ASSETS_CACHE_LIMIT=450K cook
    same "$(kept)" "a b c d"
    touch -d '4 days ago' "$(cached a)"
    touch -d '3 days ago' "$(cached b)"
    touch -d '2 days ago' "$(cached c)"
    touch -d '1 day ago' "$(cached d)"
    rm -r out src/[bcd].job
    big_job e 99
    KE_ASSETS_CACHE_LIMIT=450K cook
    same "$(counts), $(kept)" "1 1 0 0, a d e"
}

@test "chunks count too, and what is not ours is neither counted nor touched" {
    big_job a 99
    cook
    mkdir -p cache/chunks cache/jobs/00 cache/mine "cache/jobs/00/$(key 2)"
    truncate -s 1M cache/{notes.txt,mine/"$(key 1)",chunks/mine.pack,jobs/00/"$(key 1)".bak} precious
    [[ -n $KE_WINE ]] || ln -s "$PWD/precious" "cache/jobs/00/$(key 3)"
    find cache ! -type d | sort >before
    truncate -s 1M "cache/chunks/$(key 1).pack"
    touch -d '1 day ago' "cache/chunks/$(key 1).pack"
    rm -r out
    KE_ASSETS_CACHE_LIMIT=500K cook
    find cache ! -type d | sort | diff before -
}

@test "a killed process's draft goes after a day, and a living one's stays" {
    some_jobs 1
    put cache/jobs/00/.ke-draft-0000000000000001 half
    put cache/jobs/00/.ke-draft-0000000000000002 half
    cook
    touch -d '2 days ago' cache/jobs/00/.ke-draft-0000000000000001
    rm -r out
    cook
    same "$(find cache -name '.ke-draft-*')" cache/jobs/00/.ke-draft-0000000000000002
}

@test "an unpacked pool goes whole, and only after a week unused" {
    for days in 1 9; do
        mkdir -p "cache/.pools/$(key $days)/art"
        truncate -s 1M "cache/.pools/$(key $days)/art/big.bin"
        touch -d "$days days ago" "cache/.pools/$(key $days).lock"
    done
    some_jobs 1
    KE_ASSETS_CACHE_LIMIT=500K cook
    same "$(find cache/.pools -mindepth 1 -maxdepth 1 -type d)" "cache/.pools/$(key 1)"
}

@test "a run lists only the folders that changed, and a damaged ledger is made again" {
    some_jobs 30
    cook
    # Our own entries never grow in place; only a listing of its folder would notice this one.
    truncate -s 9M "$(objects cache | head -n 1)"
    rm src/*
    KE_ASSETS_CACHE_LIMIT=1M cook
    same "$(objects cache | wc -l)" 60
    printf x | dd of=cache/.ke-sizes bs=1 seek=100 conv=notrunc status=none
    rm -r out
    KE_ASSETS_CACHE_LIMIT=1M cook
    same "$(find cache -size +1M)" ""
}

@test "0 is no limit, and a limit that is no size removes nothing" {
    big_job a 99
    KE_ASSETS_CACHE_LIMIT=0 cook
    rm -r out
    KE_ASSETS_CACHE_LIMIT=lots run cook
    contains "$output" 'KE_ASSETS_CACHE_LIMIT takes a size'
    same "$(kept)" a
}

@test "uploads are done before anything is evicted" {
    some_jobs 20
    KE_ASSETS_CACHE_LIMIT=1 cook --remote shared --remote-write
    same "$(objects shared | wc -l) $(objects cache | wc -l)" "20 0"
}

@test "cooks that evict each other's entries all give the right result" {
    some_jobs 20 'child part say inner'
    for machine in 1 2 3; do
        for round in 1 2 3 4; do
            KE_ASSETS_CACHE_LIMIT=100K test-assets cook src -o "out-$machine-$round" || echo failed
        done >"$machine.log" 2>&1 &
    done
    wait
    run ! grep -E 'failed$|warning|error' ./*.log
    cook --cache other
    for folder in out-*; do
        diff -r -x .ke-state out "$folder"
    done
}
