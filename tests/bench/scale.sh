#!/usr/bin/env bash
# Very many small files, beside find and cp. man/performance.md gives the method.
exec "$PYTHON" "$(dirname "$0")/scale.py" "${FILE_COUNTS:-100000,1000000}"
