#!/usr/bin/env bats
# Mips, and the settings that change pixels.

load common
load texture

@test "stripes average to 188 as colour and to 128 as data" {
    check <<'EOF'
stripes = np.tile([0, 255], (16, 8))
for kernel in ("box", "tent", "sharp"):
    source(f"{kernel}-color.png", stripes, usage="color", mip_kernel=kernel)
    source(f"{kernel}-data.png", stripes, usage="data", mip_kernel=kernel)
cook(format="rgba8")
for name in manifest():
    texture = Texture(name)
    assert texture.srgb == ("color" in name)
    for level in range(1, 5):
        near(texture.pixels(level), [188] * 3 + [255] if texture.srgb else [128] * 3 + [255], 0, name)
EOF
}

@test "each mip is the mean of the light that it covers, at any size and in any format" {
    check <<'EOF'
def shrunk(values, size):
    for axis, count in ((1, size[0]), (0, size[1])):
        fine = np.moveaxis(np.repeat(values, count, axis), axis, 0)
        values = np.moveaxis(fine.reshape(count, -1, *fine.shape[1:]).mean(1), 0, axis)
    return values

pixels = photo(45, 38)
source("odd.png", pixels, format="rgba8")
sizes = [(600, 581), (1, 1), (1, 4096)]
for width, height in sizes:
    halves = np.zeros((height, width, 3)) + [200, 40, 40]
    halves[(height + 1) // 2:] = [40, 40, 200]
    for format in ("rgba8", "bc7", "bc1", "astc6x6"):
        source(f"{width}x{height}-{format}.png", halves, format=format)
cook(usage="color", quality="fast")

odd = Texture("odd.png")
for level in range(1, len(odd.sizes)):
    above = linear(odd.pixels(level - 1)[..., :3])
    near(odd.pixels(level)[..., :3], srgb(shrunk(above, odd.sizes[level])), 0.6)
for width, height in sizes:
    for format in ("rgba8", "bc7", "bc1", "astc6x6"):
        texture = Texture(f"{width}x{height}-{format}.png")
        count = max(width, height).bit_length()
        assert texture.sizes == [(max(width >> i, 1), max(height >> i, 1)) for i in range(count)]
        for level in range(max(count - (2 if format == "rgba8" else 4), 1)):
            got, tolerance = texture.pixels(level), 0 if format == "rgba8" else 8
            near(got[0], [200, 40, 40, 255], tolerance, format)
            near(got[-1], [40, 40, 200, 255] if height > 1 else got[0], tolerance, format)
EOF
}

@test "hidden colour shows nowhere, and a faint shadow keeps its own" {
    check <<'EOF'
y, x = np.mgrid[:64, :64]
disc = ((x - 21) ** 2 + (y - 30) ** 2 < 200)[..., None]
for format in ("rgba8", "bc7"):
    for name, hidden in (("green", [0, 255, 0, 0]), ("noise", photo(64, 64, 4) * [1, 1, 1, 0])):
        source(f"{name}-{format}.png", np.where(disc, [220, 30, 10, 255], hidden), format=format)
source("half.png", np.where(disc, [220, 30, 10, 255], [0, 255, 0, 0]), format="rgba16f")
source("shadow.png", np.where(disc, [220, 30, 10, 2], 0), format="rgba8")
source("speck.png", np.where(((x == 9) & (y == 9))[..., None], [220, 30, 10, 255], 0), format="rgba8")
as_is = np.where(disc, [220, 30, 10, 255], [0, 255, 0, 0])
source("data.png", as_is, format="rgba8", usage="data")
source("sprite.png", as_is, usage="sprite", bleed=False)
rules.insert(0, {"match": "*", "set": {"texture.usage": "color"}})
cook()
for format in ("rgba8", "bc7"):
    assert Texture(f"green-{format}.png").data == Texture(f"noise-{format}.png").data
for name in ("green-rgba8.png", "shadow.png", "speck.png"):
    for level in range(7):
        near(Texture(name).pixels(level)[..., :3], [220, 30, 10], 0, name)
near(Texture("half.png").pixels()[..., :3], linear([220, 30, 10]), 0.002)
near(Texture("data.png").pixels(), as_is)
near(Texture("data.png").pixels(6), as_is.mean((0, 1)), 1)
near(Texture("sprite.png").pixels(), as_is)
EOF
}

@test "normals keep their length, and a flat map stays flat" {
    check <<'EOF'
source("flat.png", png(np.tile([128, 128, 255], (20, 24, 1)), chunks=png_chunk(b"gAMA", b"\0\1\0\0")))
bumps = normals(64, 64)
source("bumps.png", bumps)
source("flipped.png", bumps, flip_green=True)
cook(usage="normal", format="rgba8")
for level in range(5):
    near(Texture("flat.png").pixels(level), [128, 128, 255, 255])
for level in range(7):
    near(np.linalg.norm(Texture("bumps.png").pixels(level)[..., :3] / 127.5 - 1, axis=2), 1, 0.01)
near(Texture("flipped.png").pixels()[..., :3], bumps * [1, -1, 1] + [0, 255, 0])
cook()
flat = Texture("flat.png")
assert flat.format == "bc5"
for level in range(5):
    near(flat.pixels(level)[..., :2], 128)
EOF
}

@test "alpha-tested leaves keep their coverage within 2%" {
    check <<'EOF'
y, x = np.mgrid[:256, :256]
blades = np.sin(x / 1.3 + 3 * np.sin(y / 17)) * np.sin(y / 5 + x / 29) > 0.3
masks = {"blades": blades, "dust": rng.random((256, 256)) < 0.3}
for name, mask in masks.items():
    leaves = np.dstack([photo(256, 256), 255 * mask])
    source(f"{name}-plain.png", leaves, format="rgba8")
    for format in ("rgba8", "bc7", "bc3"):
        source(f"{name}-{format}.png", leaves, format=format, alpha_cutoff=0.5)
cook(usage="color")
for name, mask in masks.items():
    def coverage(format):
        texture = Texture(f"{name}-{format}.png")
        return [(texture.pixels(level)[..., 3] >= 128).mean() for level in range(5)]
    assert coverage("plain")[4] < mask.mean() - 0.1
    for format in ("rgba8", "bc7", "bc3"):
        near(coverage(format), mask.mean(), 0.02, f"{name} {format}")
assert Texture("dust-bc7.png").cutoff == 0.5
EOF
}

@test "the one bit of bc1's alpha is the alpha test, wherever its cutoff is" {
    check <<'EOF'
fade = np.dstack([photo(256, 64), np.tile(np.arange(256), (64, 1))])
for cutoff in (0.25, 0.75):
    source(f"{cutoff}.png", fade, alpha_cutoff=cutoff)
cook(usage="color", format="bc1")
for cutoff in (0.25, 0.75):
    texture = Texture(f"{cutoff}.png")
    near([(texture.pixels(level)[..., 3] > 0).mean() for level in range(3)], 1 - cutoff, 0.02, cutoff)
EOF
}

@test "a wide kernel reaches past the edge as the wrap mode says" {
    check <<'EOF'
ramp = np.zeros((8, 8))
ramp[:, -1] = 240
for wrap in ("repeat", "clamp"):
    source(f"{wrap}.png", ramp, wrap=wrap)
source("down.png", ramp.T, wrap="clamp", wrap_v="repeat")
cook(usage="data", format="r8", mip_kernel="tent")
near(Texture("repeat.png").pixels(1)[0, :, 0], [30, 0, 0, 90])
near(Texture("clamp.png").pixels(1)[0, :, 0], [0, 0, 0, 120])
near(Texture("down.png").pixels(1)[:, 0, 0], [30, 0, 0, 90])
EOF
}

@test "the size changes only by a setting, and the original is recorded" {
    check <<'EOF'
pixels = photo(130, 86)
source("small.png", pixels, max_size=65, format="rgba8", usage="data")
source("blocks.png", pixels, max_size=64)
source("roomy.png", pixels, max_size=512)
source("padded.png", pixels, fit="pad", format="rgba8")
source("resized.png", pixels, fit="resize")
source("large.png", photo(600, 581))
messages = cook()
for name, size, format in (("small", (65, 43), "rgba8"), ("blocks", (64, 44), "bc7"),
                           ("roomy", (130, 86), "rgba8"), ("padded", (132, 88), "rgba8"),
                           ("resized", (132, 88), "bc7")):
    texture = Texture(name + ".png")
    assert (texture.sizes[0], texture.format) == (size, format), (name, texture.info)
    assert texture.original == [130, 86] == [texture.info[f"original{s}"] for s in ("Width", "Height")]
bicubic = Image.fromarray(np.uint8(pixels)).resize((65, 43), Image.BICUBIC)
near(Texture("small.png").pixels()[2:-2, 2:-2], rgba(bicubic)[2:-2, 2:-2], 1)
near(Texture("padded.png").pixels()[..., :3], np.pad(pixels, ((0, 2), (0, 2), (0, 0)), "edge"))
said(messages, "large.png", "texture.fit")
assert "roomy.png" not in messages
EOF
}

@test "alpha is premultiplied in linear light" {
    check <<'EOF'
pixels = photo(16, 16, 4)
source("smoke.png", pixels)
cook(usage="color", format="rgba8", premultiply="true")
texture = Texture("smoke.png")
light = linear(pixels[..., :3]) * pixels[..., 3:] / 255
near(texture.pixels()[..., :3], srgb(light), 0.7)
near(texture.pixels(4)[0, 0, :3], srgb(light.mean((0, 1))), 1.5)
assert texture.info["alpha"] == "premultiplied"
EOF
}

@test "strips, grids, crosses and panoramas become arrays and cube maps" {
    check <<'EOF'
faces = [photo(8, 8) // (1 + i) for i in range(6)]
def sheet(places):
    cell = lambda i: 0 * faces[0] if i is None else faces[5][::-1, ::-1] if i == -5 else faces[i]
    return np.vstack([np.hstack([cell(i) for i in row]) for row in places])
_ = None
source("strip.png", sheet([range(6)]), shape="cube")
source("wide.png", sheet([[_, 2, _, _], [1, 4, 0, 5], [_, 3, _, _]]), shape="cube")
source("tall.png", sheet([[_, 2, _], [1, 4, 0], [_, 3, _], [_, -5, _]]), shape="cube", container="dds")
source("column.png", sheet([[i] for i in range(6)]), shape="array", container="dds")
source("grid.png", sheet([[0, 1], [2, 3], [4, 5]]), shape="array", columns=2, rows=3)
names = [path.name for path in Path("src").iterdir()]

# A panorama whose colour is its direction.
up, around = np.mgrid[0.5:64, 0.5:128] * np.pi / 64
directions = [-np.sin(up) * np.sin(around), np.cos(up), -np.sin(up) * np.cos(around)]
source("sky.png", np.round(127.5 + 127.5 * np.dstack(directions)), shape="cube")
source("square.png", photo(8, 8), shape="cube")
said(cook(usage="data", format="rgba8", status=1), "square.png", "8x8 is no cube map")
for name in names:
    texture = Texture(name)
    assert (texture.layers, len(texture.sizes)) == (6, 4)
    for i, face in enumerate(faces):
        near(texture.pixels(0, i)[..., :3], face, 0, name)
        near(texture.pixels(3, i)[0, 0, :3], face.mean((0, 1)), 1, name)
t, s = np.mgrid[0.5:32, 0.5:32] / 16 - 1
one = np.ones_like(s)
for i, vectors in enumerate([(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]):
    vectors = np.dstack(vectors) / np.sqrt(1 + s * s + t * t)[..., None]
    near(Texture("sky.png").pixels(0, i)[..., :3], 127.5 + 127.5 * vectors, 1.5)
EOF
}

@test "resizing by any factor gives Pillow's picture" {
    check <<'EOF'
cases = [(1000, 700, 333), (257, 2001, 1500), (3000, 40, 7), (90, 5000, 1), (4099, 131, 4098),
         (15, 1948, 1514)]
for width, height, limit in cases:
    source(f"{width}.png", photo(width, height), max_size=limit)
cook(usage="data", format="rgba8", mips="false")
for width, _, limit in cases:
    texture = Texture(f"{width}.png")
    wanted = rgba(Image.open(f"src/{width}.png").resize(texture.sizes[0], Image.BICUBIC))
    assert max(texture.sizes[0]) == limit
    # Pillow leaves out what lies past an edge, where we repeat the edge.
    inside = np.s_[2:-2, 2:-2] if min(texture.sizes[0]) > 4 else np.s_[:]
    near(texture.pixels()[inside], wanted[inside], 1 if min(texture.sizes[0]) > 4 else 30, width)
EOF
}
