"""archives.py FILE [ENTRY]...: writes a ZIP, a tar or a RAR, by FILE's extension, with any entries.

An entry is NAME=TEXT, NAME->TARGET for a symbolic link, NAME=>TARGET for a hard one, or NAME*SIZE
for zeros. With NAMES=ENCODING in the environment, a ZIP's names are in that encoding, unmarked.
"""
import io
import os
import re
import struct
import sys
import tarfile
import zipfile
import zlib

ENCODING = os.environ.get("NAMES")


class UnmarkedInfo(zipfile.ZipInfo):
    def _encodeFilenameFlags(self):
        return self.filename.encode(ENCODING), self.flag_bits


def entries():
    for entry in sys.argv[2:]:
        name, kind, value = re.fullmatch(r"(.*?)(->|=>|=|\*)(.*)", entry, re.S).groups()
        yield name, kind, bytes(int(value)) if kind == "*" else value.encode()


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        for name, kind, data in entries():
            info = (UnmarkedInfo if ENCODING else zipfile.ZipInfo)(name)
            info.external_attr = (0o120777 if kind == "->" else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED if kind == "*" else zipfile.ZIP_STORED)


def write_tar(path):
    compression = path.rpartition(".")[2].replace("tar", "")
    with tarfile.open(path, "w:" + compression) as archive:
        for name, kind, data in entries():
            info = tarfile.TarInfo(name)
            if kind in ("->", "=>"):
                info.type = tarfile.SYMTYPE if kind == "->" else tarfile.LNKTYPE
                info.linkname = data.decode()
            else:
                info.size = len(data)
            archive.addfile(info, io.BytesIO(data))


def rar_block(kind, flags, fields):
    block = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
    return struct.pack("<H", zlib.crc32(block) & 0xFFFF) + block


def write_rar(path):
    """Version 4, stored."""
    with open(path, "wb") as archive:
        archive.write(b"Rar!\x1a\x07\x00" + rar_block(0x73, 0, bytes(6)))
        for name, _, data in entries():
            fields = struct.pack("<IIBIIBBHI", len(data), len(data), 2, zlib.crc32(data), 0x210000,
                                 20, 0x30, len(name), 0x20)
            archive.write(rar_block(0x74, 0x8000, fields + name.encode()) + data)
        archive.write(rar_block(0x7B, 0, b""))


{".zip": write_zip, ".rar": write_rar}.get(sys.argv[1][-4:], write_tar)(sys.argv[1])
