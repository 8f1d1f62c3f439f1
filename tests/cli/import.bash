# For the tests of `import`.

# import [ARGUMENT]...: imports src/, and leaves the summary in result.json.
import() {
    ke-assets import src --json "$@" >result.json
}

# changes: those of the last import, as "kind:path" on one line.
changes() {
    jq -r '[.changes[] | "\(.change):\(.path | ltrimstr("src/"))"] | sort | join(" ")' result.json
}

# uuid PATH: the UUID in the sidecar of a file below src/.
uuid() {
    grep -oE '[0-9a-f-]{36}' "src/$1.kemeta"
}

# snapshot: every path below src/, and a checksum of every file.
snapshot() {
    find src -type f -exec cksum {} + -o -print | sort
}

differ() {
    [[ -n $1 && -n $2 && $1 != "$2" ]]
}
