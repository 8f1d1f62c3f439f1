"""hundred_thousand.py FOLDER: writes that many small text files, in a hundred folders."""

import sys
from pathlib import Path

for zone in range(100):
    folder = Path(sys.argv[1], f"zone{zone:02}")
    folder.mkdir(parents=True)
    for item in range(1000):
        text = f"{zone} {item}\n" * (1 + zone * item % 97)
        (folder / f"item{item:03}.txt").write_text(text)
