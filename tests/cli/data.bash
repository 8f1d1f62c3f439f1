# For the tests of data, levels, prefabs and atlases.

# json NAME [FILTER]: an asset as JSON, whatever form it was cooked to, through jq.
json() {
    if [[ $(product "$1") == *.json ]]; then
        jq -cr "${2:-.}" "$(product "$1")"
    else
        cooked_json "$(asset "$1" .type)" "$(product "$1")" | jq -cr "${2:-.}"
    fi
}

# needs NAME: an asset's dependencies, as sorted "name:load".
needs() {
    asset "$1" '[.dependencies[] | "\(.name):\(.load)"] | sort | join(" ")'
}

# fails [ARGUMENT]...: the cook fails, and leaves its messages in $errors.
fails() {
    local status=0
    errors=$(cook "$@" 2>&1) || status=$?
    same "$status" 1
}

# says TEXT: the last failed cook said this.
says() {
    contains "$errors" "$1"
}

# pixel PATH...: writes images of one pixel.
pixel() {
    local path
    for path; do
        mkdir -p "$(dirname "$path")"
        base64 -d >"$path" <<<'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGM4IScHAAK2AQU0pnWqAAAAAElFTkSuQmCC'
    done
}
