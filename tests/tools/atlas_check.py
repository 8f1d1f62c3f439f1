"""atlas_check.py ATLAS EXTRUDE: compares the atlas in out/, cooked as rgba8, with its sprites in
src/, as Pillow reads them. Prints the percentage of the pages that distinct sprites cover."""
import json
import pathlib
import struct
import subprocess
import sys

import numpy as np
from PIL import Image


def read_page(path):
    ktx2 = pathlib.Path("out", path).read_bytes()
    width, height = struct.unpack_from("<II", ktx2, 20)
    (offset,) = struct.unpack_from("<Q", ktx2, 80)
    return np.frombuffer(ktx2, np.uint8, width * height * 4, offset).reshape(height, width, 4)


def visible(pixels):
    return pixels * (pixels[..., 3:] > 0)


def main(name, extrude):
    assets = json.loads(pathlib.Path("out/manifest.json").read_text())["assets"]
    paths = {asset[key]: asset["path"] for asset in assets for key in ("name", "id")}
    atlas = json.loads(subprocess.check_output(["cooked_json", "atlas", "out/" + paths[name]]))
    pages = [visible(read_page(paths[page["texture"]])) for page in atlas["pages"]]
    owned = [np.zeros(page.shape[:2], bool) for page in pages]
    sources = {str(path)[4:].lower(): path for path in pathlib.Path("src").rglob("*")}
    frames = set()
    for sprite in atlas["sprites"]:
        source = visible(np.asarray(Image.open(sources[sprite["name"]]).convert("RGBA")))
        assert source.shape[:2] == (sprite["sourceHeight"], sprite["sourceWidth"]), sprite
        page, x, y, width, height, left, top = (
            sprite[key] for key in "page x y width height left top".split())
        kept = source[top:top + height, left:left + width]
        assert kept.sum() == source.sum(), sprite
        if width == 0:
            continue
        area = np.s_[y - extrude:y + height + extrude, x - extrude:x + width + extrude]
        expected = np.pad(kept, [(extrude, extrude)] * 2 + [(0, 0)], "edge")
        assert np.array_equal(pages[page][area], expected), sprite
        assert (page, x, y, width, height) in frames or not owned[page][area].any(), sprite
        owned[page][area] = True
        frames.add((page, x, y, width, height))
    assert not any(page[~mask].any() for page, mask in zip(pages, owned))
    print(100 * sum(frame[3] * frame[4] for frame in frames) // sum(mask.size for mask in owned))


main(sys.argv[1], int(sys.argv[2]))
