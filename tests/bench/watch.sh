#!/usr/bin/env bash
exec "$PYTHON" "$(dirname "$0")/watch.py"
