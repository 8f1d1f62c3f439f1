#!/usr/bin/env bats
# The spelling of the JSON that we write.

load common

@test "an argument that is not UTF-8 is reported in valid JSON" {
    run -2 --separate-stderr ke-assets $'caf\xe9"' --json
    "$PYTHON" -c 'import json, sys; assert "caf\ufffd\"" in json.loads(sys.stdin.buffer.read())["error"]' \
        <<<"$output"
}
