#!/usr/bin/env bats
# DDS and KTX2 files that other tools made.

load common
load texture

check_precompressed() {
    { echo "from precompressed_kit import *" && cat; } | check
}

@test "precompressed DDS and KTX2 files are checked and carried over" {
    check_precompressed <<'EOF'
from colour_kit import shown
source("a.png", photo(96, 16), shape="cube")
cook()
first = Texture("a.png")
blocks = rng.bytes(8 * (16 + 4 + 1))
source("again.ktx2", first.data)
source("moved.ktx2", first.data, container="dds")
source("smaller.ktx2", first.data, max_size=4)
source("wall.dds", dds(b"DXT1", (16, 16), blocks, 3), format="bc7")
source("wall-rough.dds", dds(b"DXT1", (16, 16), blocks, 3))
source("wall_roughness.dds", dds(b"DXT1", (16, 16), 16 * (b"\x10\x84\x08\x42" + rng.bytes(4))))
source("bumps.dds", dds(b"ATI2", (4, 4), blocks[:16], 1))
pixels = photo(5, 3)
source("bgr.dds", pixels)

# One level in a zstd frame of one raw block.
packed = bytearray(first.data[:first.levels[-1]["offset"]])
top = b"".join(first.stored(0, face) for face in range(6))
frame = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(top)) + struct.pack("<I", 1 | len(top) << 3)[:3] + top
packed[40:48] = struct.pack("<2I", 1, 2)
packed[80:104] = struct.pack("<3Q", len(packed), len(frame), len(top))
source("zstd.ktx2", bytes(packed) + frame)
source("keyed.dds", dds(b"DXT1", (16, 16), blocks, 3), color_key="ff00ff")
source("cut.ktx2", first.data[:-1])
source("basis.ktx2", first.data[:12] + bytes(4) + first.data[16:])
primaries = struct.unpack_from("<I", first.data, 48)[0] + 13
source("p3.ktx2", first.data[:primaries] + b"\x0a" + first.data[primaries + 1:])
source("ntsc.ktx2", ktx2(43, (1, 1), bytes(4), primaries=8))
source("bright.ktx2", ktx2(97, (1, 1), np.float16([3.29, 0.1328, 0.0683, 1]).tobytes(), primaries=10))
source("mips.dds", dds(b"DXT1", (16, 16), blocks, 9))
source("yuv.dds", dds(b"YUY2", (2, 2), bytes(8)))
messages = cook(status=1)
for name, text in (("cut.ktx2", "cut short"), ("basis.ktx2", "type=raw"), ("mips.dds", "9 mips"),
                   ("wall.dds", "texture.format is not met"), ("ntsc.ktx2", "taken to be"),
                   ("yuv.dds", "pixel format is not supported"), ("keyed.dds", "color_key is not met")):
    said(messages, name, text)

assert Texture("again.ktx2").data == first.data
for name, dropped, count in (("moved", 0, 5), ("smaller", 2, 3), ("zstd", 0, 1)):
    texture = Texture(name + ".ktx2")
    assert len(texture.sizes) == count
    assert all(texture.stored(i, f) == first.stored(i + dropped, f) for i in range(count) for f in range(6))
near(Texture("p3.ktx2").pixels(0, 5), shown(first.pixels(0, 5)), 1.5)
near(Texture("bright.ktx2").pixels(), [4, 0, 0, 1], 0.01)
wall = Texture("wall.dds")
assert b"".join(wall.stored(i) for i in range(3)) == blocks
assert wall.srgb and Texture("wall-rough.dds").srgb and not Texture("wall_roughness.dds").srgb
assert Texture("wall.dds").info["sampler"]["wrapU"] == "repeat" and Texture("wall.dds").filters == [0, 0, 0]
assert Texture("bumps.dds").info["usage"] == "normal"
near(Texture("bgr.dds").pixels(), rgba(pixels))
EOF
}

@test "DXT5nm gives X and Y in red and green, and other BC3 is left alone" {
    check_precompressed <<'EOF'
bumps = normals(32, 32)
x, y = bumps[..., 0], bumps[..., 1]
made = {"white": [255 + 0 * y, y, 0 * y, x], "grey": [y, y, y, x], "plain": [x, y, bumps[..., 2], y],
        "steep": [255 + 0 * y, y, 0 * y, 255 * (x > 128)],
        "sprite": [y, y, y, 255 * (x > 128)]}
for name, planes in made.items():
    source(name + ".png", np.dstack(planes), usage="data", format="bc3", mips="false")
cook()
blocks = {name: Texture(name + ".png").stored() for name in made}
stored = {name: Texture(name + ".png").pixels() for name in made}
size = (32, 32)
source("flagged.dds", dds(b"DXT5", size, blocks["white"], flags=0x80000004))
source("steep.dds", dds(b"DXT5", size, blocks["steep"], flags=0x80000004))
source("coded.dds", dds(b"RXGB", size, blocks["white"]))
source("wall_normal.dds", dds(b"DXT5", size, blocks["grey"]))
source("slot.dds", dds(b"DXT5", size, blocks["white"]), slot="normal")
source("odd_normal.dds", dds(b"DXT5", (30, 32), blocks["white"]))
source("plain.dds", dds(b"DXT5", size, blocks["plain"], flags=0x80000004))
source("kept_normal.dds", dds(b"DXT5", size, blocks["white"]), format="bc3")
source("bolt-n.dds", dds(b"DXT5", size, blocks["sprite"]))
cook()
for name, kind in (("flagged", "white"), ("coded", "white"), ("wall_normal", "grey"), ("slot", "white"),
                   ("odd_normal", "white"), ("steep", "steep")):
    texture = Texture(name + ".dds")
    got = texture.pixels()
    assert texture.info["usage"] == "normal" and not texture.srgb, name
    near(got[..., 0], stored[kind][:, :got.shape[1], 3], 1, name)
    near(got[..., 1], stored[kind][:, :got.shape[1], 1], 2, name)
for name, kind in (("plain", "plain"), ("kept_normal", "white"), ("bolt-n", "sprite")):
    assert Texture(name + ".dds").stored() == blocks[kind], name
assert Texture("bolt-n.dds").srgb
EOF
}

@test "masks of any width and order are read, as their writers mean them" {
    check_precompressed <<'EOF'
RGB, ALPHA, GREY, SIGNED = 0x40, 0x1, 0x20000, 0x80000
cases = {
    "10-bit": (RGB | ALPHA, 32, [0x3ff00000, 0xffc00, 0x3ff, 0xc0000000], 0x7ff55400, [65535, 21845, 0, 21845]),
    "332": (RGB, 8, [0xe0, 0x1c, 3, 0], 0xe1, [255, 0, 85, 255]),
    "4-bit-grey": (GREY | ALPHA, 8, [15, 0, 0, 240], 0x3c, [204, 204, 204, 51]),
    "16-bit-grey": (GREY | ALPHA, 32, [0xffff, 0, 0, 0xffff0000], 0x00070009, [9, 9, 9, 7]),
    "pillow-l": (GREY, 8, [0xff000000] * 3 + [0], 77, [77, 77, 77, 255]),
    "pillow-la": (GREY | ALPHA, 16, [255, 255, 255, 0xff000000], 0x0509, [9, 9, 9, 5]),
    "nvidia-la": (RGB | ALPHA, 16, [255, 0, 0, 0xff00], 0x0509, [9, 9, 9, 5]),
    "unflagged": (RGB, 32, [0xff00, 0xff0000, 0xff000000, 255], 0x04030201, [2, 3, 4, 1]),
    "padded": (RGB, 32, [0xff00, 0xff0000, 0xff000000, 255], 0x04030200, [2, 3, 4, 255]),
    "signed": (SIGNED, 16, [255, 0xff00, 0, 0], 0x807f, [1, -1, 0, 1]),
}
for name, (flags, bits, masks, word, _) in cases.items():
    source(name + ".dds", dds(bytes(4), (3, 2), word.to_bytes(bits // 8, "little") * 6, 1, flags, bits, masks))
rows = bytes([1, 2, 3, 0, 4, 5, 6, 0])
source("pitch.dds", dds(bytes(4), (1, 2), rows, 1, RGB, 24, [255, 0xff00, 0xff0000, 0], pitch=4))
source("gaps.dds", dds(bytes(4), (1, 1), bytes(2), 1, RGB, 16, [0xf00f, 0xf0, 0xf00, 0]))
source("outside.dds", dds(bytes(4), (1, 1), bytes(2), 1, RGB, 16, [0xff0000, 0xff00, 255, 0]))
messages = cook(status=1)
for name, case in cases.items():
    near(Texture(name + ".dds").pixels(), case[-1], 0, name)
near(Texture("pitch.dds").pixels()[:, 0], [[1, 2, 3, 255], [4, 5, 6, 255]])
said(messages, "gaps.dds", "pixel format is not supported")
said(messages, "outside.dds", "pixel format is not supported")
EOF
}

@test "packed floats and R8_SRGB keep the values that a GPU reads" {
    check_precompressed <<'EOF'
words = rng.integers(0, 1 << 32, (8, 8), np.uint32)
finite = words & np.uint32(~(1 << 6 | 1 << 17 | 1 << 27) & 0xffffffff)
source("shared.ktx2", ktx2(123, (8, 8), words.tobytes()))
source("small.ktx2", ktx2(122, (8, 8), finite.tobytes()))
source("small.dds", dds(b"DX10", (8, 8), struct.pack("<5I", 26, 3, 0, 1, 0) + finite.tobytes()))
source("rgb.ktx2", ktx2(90, (1, 1), np.float16([0.5, -2, 900]).tobytes()))
source("grey.ktx2", ktx2(15, (2, 1), bytes([7, 200])))
cook()
GL_RGB9_E5, GL_R11F_G11F_B10F = (0x8c3d, 0x8c3e), (0x8c3a, 0x8c3b)
near(Texture("shared.ktx2").pixels(), mesa_reads(words, *GL_RGB9_E5))
for name in ("small.ktx2", "small.dds"):
    near(Texture(name).pixels(), mesa_reads(finite, *GL_R11F_G11F_B10F), 0, name)
near(Texture("rgb.ktx2").pixels(), [0.5, -2, 900, 1])
near(Texture("grey.ktx2").pixels(), [[7, 7, 7, 255], [200, 200, 200, 255]])
assert Texture("grey.ktx2").srgb and Texture("shared.ktx2").info["usage"] == "hdr"
EOF
}

@test "a KTX2 file's swizzle and orientation are applied, and its other keys do not ship" {
    check_precompressed <<'EOF'
pixels, blocks = np.uint8(photo(4, 4, 4)), rng.bytes(8)
source("a.ktx2", ktx2(37, (4, 4), pixels.tobytes(), KTXorientation="lu", KTXswizzle="bgra"))
source("la.ktx2", ktx2(22, (1, 1), bytes([9, 5]), KTXswizzle="rrrg"))
source("down.ktx2", ktx2(133, (4, 4), blocks, KTXwriterScParams="/home/artist/a.png"))
source("up.ktx2", ktx2(133, (4, 4), blocks, KTXorientation="ru"))
plain = dds(b"DXT1", (4, 4), blocks)
source("a.dds", plain[:32] + b"/home/artist" + plain[44:] + b"/home/artist/a.png")
assert "warning" not in cook()
near(Texture("a.ktx2").pixels(), pixels[::-1, ::-1][..., [2, 1, 0, 3]])
near(Texture("la.ktx2").pixels(), [9, 9, 9, 5])
assert Texture("la.ktx2").info["alpha"] == "straight"
near(Texture("up.ktx2").pixels(), Texture("down.ktx2").pixels()[::-1], 1)
assert not any(b"artist" in Texture(name).data for name in manifest())
EOF
}

@test "blocks that the profile's graphics APIs refuse are decoded, or else announced" {
    check_precompressed <<'EOF'
source("a.png", photo(12, 12), format="astc6x6", mips="false")
cook()
source("astc.ktx2", Texture("a.png").data)
blocks = rng.bytes(8 * (9 + 4 + 1 + 1))
source("whole.dds", dds(b"DXT1", (12, 12), blocks, 4))
source("odd.dds", dds(b"DXT1", (10, 12), blocks, 4))
source("shrunk.dds", dds(b"DXT1", (12, 12), blocks, 4), max_size=8)
source("kept.dds", dds(b"DXT1", (10, 12), blocks, 4), format="bc1")
source("mask.dds", dds(b"ATI1", (10, 12), blocks, 4))
source("kept-mask.dds", dds(b"ATI1", (10, 12), blocks, 4), format="bc4")
messages = cook()
said(messages, "kept.dds", "warning: it is carried over as 10x12 bc1, though Direct3D and WebGL refuse")
said(messages, "shrunk.dds", "uncompressed at 6x6")
assert "whole.dds" not in messages
wanted = Texture("whole.dds").pixels()
for name, twin, dropped, format in (("odd.dds", "kept.dds", 0, "rgba8"), ("shrunk.dds", "whole.dds", 1, "rgba8"),
                                    ("mask.dds", "kept-mask.dds", 0, "r8"), ("astc.ktx2", "a.png", 0, "rgba8")):
    texture, twin = Texture(name), Texture(twin)
    assert (texture.format, texture.srgb, texture.sizes) == (format, twin.srgb, twin.sizes[dropped:]), name
    for level in range(len(texture.sizes)):
        got = texture.pixels(level)
        near(got, twin.pixels(level + dropped)[..., :got.shape[2]], 2, name)
said(cook("--profile", "mobile"), "whole.dds", "texture.family")
near(Texture("whole.dds").pixels(), wanted, 1)
assert [Texture(name).format for name in ("whole.dds", "astc.ktx2")] == ["rgba8", "astc6x6"]
EOF
}
