"""workshop.py FOLDER VERSION: writes a small tree that has a source for nearly every cooker, and in
which many sources read others. Each file comes in any number of versions."""

import io
import json
import math
import struct
import sys
import tempfile
import wave
from pathlib import Path

import aseprite
import bmfonts
import clip_kit
import model_files
from PIL import Image

REPO = Path(__file__).resolve().parents[2]

RULES = [
    {"match": "levels/room.tmx", "set": {"type": "tilemap"}},
    {"match": "levels/keep.ldtk", "set": {"type": "tilemap"}},
    {"match": "fonts/converted.fnt", "set": {"type": "font"}},
    {"match": "text/menu.csv", "set": {"type": "strings"}},
    {"match": "*.po", "set": {"type": "strings"}},
    {"match": "*.ttf", "set": {"font.size": 8, "font.text": ["text/*.csv"]}},
    {"match": "textures/photo.png", "set": {"texture.usage": "color", "texture.delivery": "compact"}},
    {"match": "textures/slices.png", "set": {"texture.shape": "3d"}},
    {"match": "textures/sky.hdr", "set": {"texture.lighting": True, "texture.max_size": 4}},
    {"match": "models/tail.glb", "set": {"model.pack_clips": True}},
    {"match": "models/tail.glb#animation/sway", "set": {"model.clips": ["in=0-0.25", "out=0.25-"]}},
    {"match": "models/crate.obj", "set": {"model.collision": "hull"}},
]


def config(rules=()):
    return json.dumps({"locales": ["en", "de"], "rules": RULES + list(rules)}, indent=1).encode()


def saved(name, write):
    """The bytes that `write(path)` leaves in a file."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, name))
        return Path(folder, name).read_bytes()


def png(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def picture(width, height, mode="RGB"):
    def make(n):
        pixels = [(x * 9 + n * 20 & 255, y * 7 + x & 255, x * y + 40 & 255) for y in range(height) for x in range(width)]
        image = Image.new("RGB", (width, height))
        image.putdata(pixels)
        return png(image.convert(mode))
    return make


def level_file(name, old, new):
    text = (REPO / "tests/data/levels" / name).read_text()
    assert old in text
    return lambda n: text.replace(old, new % (n + 1)).encode()


def bmfont(stem, form):
    def make(n):
        glyphs = [(*glyph[:7], glyph[7] + n, *glyph[8:]) for glyph in bmfonts.make_glyphs("white")]
        pages = [f"{stem}_{page}.png" for page in range(2)]
        return bmfonts.as_records(form, pages, glyphs).encode()
    return make


def font_page(page):
    return lambda n: png(bmfonts.draw_page(bmfonts.make_glyphs("white"), page, ["white", "colour"][n % 2]))


def catalog(word):
    head = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
    return lambda n: (head + "".join(f'\nmsgid "key {i}"\nmsgstr "{word and f"{word} {n}"}"\n'
                                     for i in range(2 + n % 2))).encode()


def sky(n):
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([128, 64 + n, 32, 129]) * 8


def colour_table(n):
    return ("LUT_3D_SIZE 2\n" + "".join(f"{i & 1} {i >> 1 & 1} {(i >> 2) / (n + 1)}\n" for i in range(8))).encode()


def tail(n):
    g = clip_kit.tail(joints=5)
    clip_kit.add_clip(g, "sway", clip_kit.sway(n, joints=5), frames=range(13))
    return saved("tail.glb", lambda path: g.save(str(path)))


def rock(n):
    g = model_files.Gltf()
    g.mesh("rock", material=g.material("stone", color=g.texture("../textures/wood.png")),
           TEXCOORD_0=[(0, 0), (1, 0), (0, 1)], node={"name": "rock"})
    g.mesh(**model_files.cube(half=(1 + n, 1, 1)), node={"name": "UBX_rock"})
    return saved("rock.glb", lambda path: g.save(str(path)))


def crate(n):
    corners = f"v 0 0 0\nv {n + 1} 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\n"
    faces = "".join(f"f {a}/1 {b}/1 {c}/1\n" for a, b, c in ("132", "124", "143", "234"))
    return f"mtllib crate.mtl\no crate\n{corners}usemtl wood\n{faces}".encode()


def m4a(n):
    def box(kind, body):
        return struct.pack(">I4s", len(body) + 8, kind) + body
    tags = box(b"udta", box(b"name", b"take %d" % (n // 2)))
    return box(b"ftyp", b"M4A ") + box(b"moov", tags) + box(b"mdat", b"samples %d" % (n % 2))


def tone(n):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"".join(struct.pack("<h", int(9000 * math.sin(i / (n + 4)))) for i in range(400)))
    return file.getvalue()


# Each takes the number of a version, and gives the file's bytes.
SOURCES = {
    "sprites/hero.aseprite": lambda n: saved("a", lambda path: aseprite.hero(path, bytes([n * 40, 9, 9, 255]))),
    "sprites/coin.png": picture(8, 8),
    "sprites/gem.png": lambda n: picture(8, 8 + n)(n),
    "ui.keatlas": lambda n: json.dumps({"sprites": ["sprites/*.png"] + ["sprites/hero.aseprite"] * (n % 2)}).encode(),
    "levels/room.tmx": level_file("room.tmx", "1,5,0", "1,%d,0"),
    "levels/twin.tmj": level_file("twin.tmj", '"width": 3', '"nextobjectid": %d, "width": 3'),
    "levels/tiles.tsx": level_file("tiles.tsx", 'duration="50"', 'duration="%d0"'),
    "levels/door.tx": level_file("door.tx", 'value="2"', 'value="%d"'),
    "levels/game.tiled-project": level_file("game.tiled-project", '"value": 5', '"value": %d'),
    "levels/keep.ldtk": level_file("keep.ldtk", '"slip"', '"slip %d"'),
    "levels/keep/Tower.ldtkl": level_file("keep/Tower.ldtkl", '"f": 2', '"f": 2, "a": 0.%d'),
    "levels/tiles.png": picture(16, 16),
    "levels/creak.txt": lambda n: b"creak %d" % n,
    "fonts/shipped.fnt": bmfont("shipped", "xml"),
    "fonts/converted.fnt": bmfont("converted", "text"),
    **{f"fonts/{stem}_{page}.png": font_page(page) for stem in ("shipped", "converted") for page in range(2)},
    "fonts/pebble.ttf": lambda n: (REPO / "examples/2d/assets/pebble.ttf").read_bytes(),
    "text/menu.csv": lambda n: f"key,en,de\nstart,Start {n},Los {n}\n".encode(),
    "text/game.pot": catalog(""),
    "text/game.de.po": catalog("Wort"),
    "text/game.en.po": catalog("word"),
    "textures/photo.png": picture(24, 16),
    "textures/wood.png": picture(16, 12),
    "textures/slices.png": picture(4, 16),
    "textures/gloss.png": picture(8, 8, "L"),
    "textures/packed.ketexture": lambda n: json.dumps(
        {"r": "./gloss.png", "g": {"file": "./gloss.png", "invert": True}, "b": n % 2}).encode(),
    "textures/sky.hdr": sky,
    "textures/grade.cube": colour_table,
    "models/tail.glb": tail,
    "models/rock.glb": rock,
    "models/crate.obj": crate,
    "models/crate.mtl": lambda n: f"newmtl wood\nKd 1 1 0.{n}\n{['map_Kd', 'norm'][n // 3]} ../textures/wood.png\n".encode(),
    "sounds/voice.m4a": m4a,
    "sounds/tone.wav": tone,
}


def write_tree(folder, version):
    for name, make in SOURCES.items():
        model_files.write(f"{folder}/{name}", make(version))
    model_files.write(f"{folder}/ke-assets.json", config())


if __name__ == "__main__":
    write_tree(sys.argv[1], int(sys.argv[2]))
