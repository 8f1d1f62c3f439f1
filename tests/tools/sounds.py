"""Edits sound files and judges samples. Raw files hold 32-bit floats."""
import struct
import sys
from pathlib import Path

import numpy as np


def raw(path):
    return np.fromfile(path, "<f4").astype(float)


def decibels(signal):
    return 10 * np.log10(np.mean(signal**2) + 1e-30)


def add_loop(path, first, last, direction="0"):
    """Appends a smpl chunk to a WAV file."""
    chunk = struct.pack("<4s16I", b"smpl", 60, *[0] * 7, 1, 0, 0, int(direction), int(first),
                        int(last), 0, 0)
    data = Path(path).read_bytes()[8:] + chunk
    Path(path).write_bytes(b"RIFF" + struct.pack("<I", len(data)) + data)


def poke(path, offset, digits):
    data = bytearray(Path(path).read_bytes())
    data[int(offset):int(offset) + len(digits) // 2] = bytes.fromhex(digits)
    Path(path).write_bytes(data)


def flip(path, offset):
    poke(path, offset, f"{Path(path).read_bytes()[int(offset)] ^ 0x10:02x}")


def ogg_pages(path):
    data = Path(path).read_bytes()
    while data:
        size = 27 + data[26] + sum(data[27:27 + data[26]])
        yield bytearray(data[:size])
        data = data[size:]


def drop_page(path, index):
    pages = list(ogg_pages(path))
    del pages[int(index)]
    Path(path).write_bytes(b"".join(pages))


def delay_ogg(path, frames, first="0"):
    """Adds `frames` to positions from the page `first` on; to all in a recording of a broadcast."""
    pages = list(ogg_pages(path))
    for page in pages[int(first):]:
        granule, = struct.unpack_from("<q", page, 6)
        struct.pack_into("<q", page, 6, granule + int(frames) if granule > 0 else granule)
        page[22:26] = bytes(4)
        crc = 0
        for byte in page:
            crc ^= byte << 24
            for _ in range(8):
                crc = crc << 1 ^ (0x104C11DB7 if crc >> 31 else 0)
        struct.pack_into("<I", page, 22, crc)
    Path(path).write_bytes(b"".join(pages))


def alike(path, reference, least):
    """The difference is at least so many decibels below the reference."""
    got, wanted = raw(path), raw(reference)
    assert len(got) == len(wanted) > 0, f"{len(got)} samples, not {len(wanted)}"
    margin = decibels(wanted) - decibels(got - wanted)
    assert margin >= float(least), f"the difference is only {margin:.1f} dB down"


def pure(path, cycles, frames, least):
    """All but a sine with so many cycles in so many frames is at least so many decibels down."""
    got = raw(path)
    angles = 2 * np.pi * int(cycles) / int(frames) * np.arange(len(got))
    basis = np.stack([np.sin(angles), np.cos(angles)], 1)
    rest = got - basis @ np.linalg.lstsq(basis, got, rcond=None)[0]
    margin = decibels(got) - 20 * np.log10(np.abs(rest).max())
    assert margin >= float(least), f"the worst sample is only {margin:.1f} dB down"


def peak(path, low, high):
    level = 20 * np.log10(np.abs(raw(path)).max() + 1e-9)
    assert float(low) <= level <= float(high), f"the peak is at {level:.2f} dB"


globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
