"""pixels_to_png.py DRAWING OUTPUT DEPFILE

A drawing is the name of its palette, and then rows of letters. Each line of a palette is a letter
and its colour as RRGGBBAA.
"""

import struct
import sys
import zlib
from pathlib import Path


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(rows: list[bytes]) -> bytes:
    header = struct.pack(">IIBBBBB", len(rows[0]) // 4, len(rows), 8, 6, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def escaped_for_make(path: Path) -> str:
    return str(path).replace("$", "$$").replace("#", "\\#").replace(" ", "\\ ")


def main(drawing: Path, output: Path, depfile: Path) -> None:
    palette_name, *rows = drawing.read_text().splitlines()
    palette_path = drawing.parent / palette_name
    # Written first, so that mending the palette also retries a drawing that failed.
    depfile.write_text(f"output: {escaped_for_make(palette_path)}\n")

    palette = {line[0]: bytes.fromhex(line[1:]) for line in palette_path.read_text().splitlines()}
    for number, row in enumerate(rows, start=2):
        if len(row) != len(rows[0]) or not set(row) <= set(palette):
            sys.exit(f"{drawing}:{number}: expected {len(rows[0])} letters of {palette_name}")
    output.write_bytes(png([b"".join(palette[letter] for letter in row) for row in rows]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
