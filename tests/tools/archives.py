"""archives.py FILE [ENTRY]...: writes a ZIP or a tar, by FILE's extension, with any entries.

An entry is NAME=TEXT, NAME->TARGET for a symbolic link, NAME=>TARGET for a hard one, or NAME*SIZE
for zeros. With NAMES=ENCODING in the environment, a ZIP's names are in that encoding, unmarked.
"""
import io
import os
import re
import sys
import tarfile
import zipfile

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


(write_zip if sys.argv[1].endswith(".zip") else write_tar)(sys.argv[1])
