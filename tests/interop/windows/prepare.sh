#!/usr/bin/env bash
# Starts Wine, and makes the folders that wine.bash puts on the host's PATH and on Wine's.
set -euo pipefail
export WINEPREFIX=${WINEPREFIX:-$KE_BUILD/wine} WINEDEBUG=-all
built=$KE_BUILD/windows

mkdir -p "$built/bin" "$built/host" "$WINEPREFIX/temp"
for program in "$built/ke-assets.exe" "$built"/tests/*.exe; do
    launcher=$built/bin/$(basename "$program" .exe)
    # Wine would look for its server in TMPDIR, and spell the host's names as the locale does.
    printf '#!/bin/sh\nunset TMPDIR LC_ALL\nexec wine "%s" "$@"\n' "$program" >"$launcher"
    chmod +x "$launcher"
done
ln -f "$built"/*.dll "$built/tests"
for name in blender cat cp echo printenv printf python3 sed sh truncate yes; do
    ln -f "$built/tests/host.exe" "$built/host/$name.exe"
done

# Otherwise each run waits for Wine to start, and its services keep bats' pipes open.
exec </dev/null >/dev/null 2>&1
unset TMPDIR
wineserver -p600 || true
for variable in TEMP TMP; do
    wine reg add 'HKCU\Environment' /f /v $variable /d "Z:${WINEPREFIX//\//\\}\\temp"
done
