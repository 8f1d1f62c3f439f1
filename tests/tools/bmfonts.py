"""bmfonts.py [FILE.fnt FORM LOOK]...: writes small BMFonts, as AngelCode specifies them.

FORM is text, xml, json or binary. LOOK says how the pages hold the glyphs.
"""
import json
import struct
import sys
from pathlib import Path

from PIL import Image

FIELDS = "id x y width height xoffset yoffset xadvance page chnl".split()
COMMON = {"lineHeight": 12, "base": 9, "scaleW": 8, "scaleH": 8, "pages": 2}
PAIRS = [(86, 65, -1), (65, 86, -2)]
LEVELS = {65: [[255, 40], [0, 200]], 86: [[10, 20, 30]], 0x44F: [[7], [8]]}
PIXELS = {
    "white": lambda level: (255, 255, 255, level),
    "premultiplied": lambda level: (level,) * 4,
    "grey": lambda level: (level, level, level, 255),
    "clear": lambda level: (level, level, level, 0),
    "colour": lambda level: (level, 0, 100, 255),
}


def make_glyphs(look):
    a, v, ya = (4, 2, 8) if look == "packed" else (15, 15, 15)
    return [(86, 1 if look == "packed" else 4, 1, 3, 1, -1, 3, 5, 0, v),
            (32, 0, 0, 0, 0, 0, 0, 4, 0, 15),
            (65, 1, 1, 2, 2, 1, 2, 6, 0, a),
            (0x44F, 7, 6, 1, 2, 0, 7, 3, 1, ya)]


def draw_page(glyphs, page, look):
    image = Image.new("RGBA", (8, 8))
    for code, left, top, *_, own_page, channel in glyphs:
        for y, row in enumerate(LEVELS.get(code, []) if own_page == page else []):
            for x, level in enumerate(row):
                pixel = list(image.getpixel((left + x, top + y)))
                if look == "packed":
                    pixel[{4: 0, 2: 1, 1: 2, 8: 3}[channel]] = level
                else:
                    pixel = PIXELS[look](level)
                image.putpixel((left + x, top + y), tuple(pixel))
    return image


def as_binary(pages, glyphs):
    blocks = [struct.pack("<hBBH8B", -10, 0x40, 0, 100, *[0] * 8) + b"A face\0",
              struct.pack("<5H5B", *COMMON.values(), *[0] * 5),
              b"".join(page.encode() + b"\0" for page in pages),
              b"".join(struct.pack("<I4H3h2B", *glyph) for glyph in glyphs),
              b"".join(struct.pack("<IIh", *pair) for pair in PAIRS)]
    return b"BMF\3" + b"".join(struct.pack("<BI", kind, len(block)) + block
                               for kind, block in enumerate(blocks, 1))


def as_records(form, pages, glyphs):
    single = {"info": {"face": "A face", "size": -10, "unicode": 1}, "common": COMMON}
    lists = {"pages": [{"id": number, "file": page} for number, page in enumerate(pages)],
             "chars": [dict(zip(FIELDS, glyph)) for glyph in glyphs],
             "kernings": [dict(zip(("first", "second", "amount"), pair)) for pair in PAIRS]}
    if form == "json":
        return json.dumps({**single, **lists, "pages": pages})

    def line(tag, record):
        if form == "xml":
            return f"<{tag} " + " ".join(f'{key}="{value}"' for key, value in record.items()) + "/>\n"
        return f"{tag} " + " ".join(f"{key}={json.dumps(value)}" for key, value in record.items()) + "\n"

    text = "".join(line(*item) for item in single.items())
    for tag, records in lists.items():
        body = "".join(line(tag[:-1], record) for record in records)
        if form == "xml":
            text += f'<{tag} count="{len(records)}">\n{body}</{tag}>\n'
        else:
            text += body if tag == "pages" else f"{tag} count={len(records)}\n{body}"
    return f'<?xml version="1.0"?>\n<font>\n{text}</font>\n' if form == "xml" else text


def main(path, form, look):
    glyphs = make_glyphs(look)
    pages = [f"{path.stem}_{number}.png" for number in range(2)]
    for number, page in enumerate(pages):
        draw_page(glyphs, number, look).save(path.with_name(page))
    path.write_bytes(as_binary(pages, glyphs) if form == "binary" else as_records(form, pages, glyphs).encode())


if __name__ == "__main__":
    for name, form, look in zip(*[iter(sys.argv[1:])] * 3):
        main(Path(name), form, look)
