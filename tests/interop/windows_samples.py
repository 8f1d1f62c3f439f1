"""windows_samples.py FOLDER: images and sounds that reach every decoder and encoder we link."""
import sys
from pathlib import Path

import numpy as np
from colour_kit import P3, rgb_profile
from exr_kit import exr, planes
from PIL import Image

folder = Path(sys.argv[1])
random = np.random.default_rng(1)
y, x = np.mgrid[:48, :96]
waves = np.stack([np.sin(x / 7), np.cos(y / 5), np.sin((x + y) / 11)], axis=2)
picture = Image.fromarray((120 + 100 * waves + random.integers(0, 20, waves.shape)).astype("uint8"))

for name in "astc6x6", "astc12x12", "bc1", "etc2", "small":
    picture.save(folder / f"{name}.png")
for extension in "jpg", "webp", "tga", "gif", "bmp":
    picture.save(folder / f"plain.{extension}")
for extension in "png", "jpg", "tif":
    picture.save(folder / f"p3.{extension}", icc_profile=rgb_profile(P3))
for compression in "tiff_lzw", "tiff_adobe_deflate", "jpeg", "lzma", "zstd":
    picture.save(folder / f"{compression}.tif", compression=compression)
(folder / "sky.exr").write_bytes(exr(planes(np.exp(3 * waves))))

time = np.arange(2 * 44100) / 44100
chord = np.stack([np.sin(2000 * time**2), np.sin(2764 * time) * (time % 0.4 < 0.2)], axis=1)
(0.4 * chord + random.normal(0, 0.02, chord.shape)).astype("<f4").tofile(folder / "sound.f32")
