#!/usr/bin/env bats
# What `auto` makes of an image: a guess may cost space, and must lose nothing.

load common
load texture

@test "auto goes by the slot, then by what the name and the pixels agree on, and says why" {
    check <<'EOF'
colour, packed, bumps = picture(128, 128), photo(128, 128), normals(160, 160)
grey = colour[..., 0]
art = pixel_art(32, 32)
grid = np.where(np.indices((512, 512)).sum(0) % 64 < 2, 255, 90)
soft = np.dstack([picture(1200, 120), np.clip(photo(1200, 120)[..., 0] * 2 - 200, 0, 255)])
cases = [
    ("wood.png", colour, {}, "color bc7", "nothing"),
    ("Wood_Normal.png", bumps, {}, "normal bc5", ": normal"),
    ("wood_nor_gl_2k.png", bumps, {}, "normal bc5", ": nor"),
    ("stoneNormalDX.png", bumps, {}, "normal bc5", ": normal"),
    ("unnamed.png", bumps, {}, "normal bc5", "unit vectors"),
    ("button_normal.png", colour, {}, "color bc7", "nothing"),
    ("wood_roughness.png", grey, {}, "mask bc4", "roughness"),
    ("wood_arm_1k.png", packed, {}, "data bc7", "arm"),
    ("helmet_occlusionRoughnessMetallic.png", packed, {}, "data bc7", "metallic"),
    ("visor_metallic_roughness.png", packed, {}, "data bc7", "roughness"),
    ("rusty_metal.png", grey, {}, "color bc7", "nothing"),
    ("pipe_metal.png", grey, {}, "mask bc4", "metal"),
    ("pipe_diff.png", colour, {}, "color bc7", "ends in diff"),
    ("flat_albedo.png", art, {}, "color rgba8", "albedo"),
    ("ui/panel.png", colour, {}, "sprite rgba8", "folder called ui"),
    ("sprites/hero_n.png", bumps, {}, "normal bc5", ": n"),
    ("hero.png", art, {}, "sprite rgba8", "pixel art"),
    ("sprites/full_height.png", colour, {}, "sprite rgba8", "folder called sprites"),
    ("swatches.png", photo(8, 8), {"slot": "color"}, "color rgba8", "slot"),
    ("tree.png", soft, {}, "sprite rgba8", "cut-out"),
    ("prototype.png", grid, {}, "color rgba8", "nothing"),
    ("odd_normal.png", bumps[:70], {}, "normal rg8", ": normal"),
    ("ui/slot_normal.png", bumps, {"slot": "color"}, "color bc7", "slot"),
    ("skin.png", pixel_art(256, 256), {"slot": "color"}, "color rgba8", "slot"),
    ("packed.png", packed, {"slot": "mask"}, "mask bc4", "slot"),
    ("set.png", packed, {"slot": "normal", "usage": "data"}, "data bc7", "texture.usage"),
]
for name, pixels, settings, _, _ in cases:
    source(name, pixels, **settings)
cook()
for name, _, _, choice, why in cases:
    info = manifest()[name.lower()]["info"]
    assert f"{info['usage']} {info['format']}" == choice and why in info["why"], (name, info)
    assert (info["mips"] == 1) == (info["usage"] == "sprite")
assert Texture("hero.png").filters == [1, 1, 1] and Texture("ui/panel.png").filters == [0, 0, 0]
cook("--profile", "mobile", quality="fast")
assert [Texture(n).format for n in ("wood.png", "unnamed.png", "hero.png")] == ["astc6x6", "astc4x4", "rgba8"]
EOF
}

@test "a picture stays sRGB and keeps its alpha under any name" {
    check <<'EOF'
glow = np.clip(1 - np.hypot(*np.indices((72, 72)) / 36 - 1), 0, 1)[..., None]
bolt = np.rint(np.dstack([[110, 130, 215] + 30 * glow, 255 * glow]))
sky = np.rint(picture(128, 128) / 8 + [112, 114, 222])
names = ["wall-rough", "robot_arm", "car_metallic", "paint_gloss", "cave_depth", "ghost_mask", "road_bump"]
for name in names:
    source(name + ".png", picture(128, 128))
for name in ("bolt-n", "bolt_normal", "bolt_height"):
    source(name + ".png", bolt)
for name in ("sky", "sky-n"):
    source(name + ".png", sky)
down = np.linspace(0, 1, 256)[:, None, None].repeat(256, 1)
button = np.where(np.indices((64, 128)).sum(0)[..., None] % 40 < 3, [150, 160, 250], [120, 130, 250])
source("dusk.png", np.rint([110, 120, 255] + down * [40, 30, -5]))
source("sunset.png", np.rint([200, 40, 15] + down * [-180, 0, 180]))
source("flat_normal.png", np.tile([100, 149, 237], (64, 64, 1)))
for name in ("start", "play_normal", "ui/play_normal"):
    source(name + ".png", button)
cook()
assert all(asset["info"]["srgb"] for asset in manifest().values()), manifest()
for name in ("bolt-n", "bolt_normal", "bolt_height"):
    near(Texture(name + ".png").pixels(), bolt, 0, name)
EOF
}

@test "a guessed normal map loses its blue only where X and Y rebuild it, and never its alpha" {
    check <<'EOF'
bumps = normals(128, 128)
with_height = np.dstack([bumps, photo(128, 128)[..., 0]])
with_cavity = bumps.copy()
with_cavity[32:64, :, 2] -= 60
source("a_normal.png", with_height)
source("b_normal.png", with_cavity)
source("c_normal.png", with_cavity, usage="normal")
source("d_normal.png", np.dstack([bumps[..., :2], photo(128, 128)[::-1, :, 2]]))
cook()
assert not Texture("d_normal.png").srgb
for name, wanted in (("a_normal.png", with_height), ("b_normal.png", rgba(with_cavity))):
    texture = Texture(name)
    assert texture.info["usage"] == "normal" and not texture.srgb
    assert psnr(texture.pixels(), wanted) > 36, name
near(Texture("b_normal.png").pixels(1)[16:32, :, 2].mean(), with_cavity[32:64, :, 2].mean(), 1)
assert Texture("c_normal.png").format == "bc5"
EOF
}

@test "art of few colours or hard edges stays exact under any name, size or proportion" {
    check <<'EOF'
sparse = np.zeros((1024, 1024, 4))
sparse[700:732, 300:332] = rgba(pixel_art(32, 32))
strip = rgba(pixel_art(1536, 32))
strip[:, ::32] = 0
many_palettes = np.block([[[pixel_art(32, 32)] for _ in range(16)] for _ in range(16)])
dithered = np.where(np.indices((256, 256)).sum(0)[..., None] % 2, [40, 60, 80], [44, 66, 84])
images = {"sparse": sparse, "strip": strip, "tiles": many_palettes, "dithered": dithered,
          "large": pixel_art(2048, 1024), "scaled": pixel_art(32, 32).repeat(16, 0).repeat(16, 1),
          "hero_n": pixel_art(64, 64), "wall_rough": pixel_art(128, 128), "leg_albedo": pixel_art(128, 64)}
for name, pixels in images.items():
    source(name + ".png", pixels)
for profile in ("desktop", "mobile"):
    cook("--profile", profile)
    for name, pixels in images.items():
        texture = Texture(name + ".png")
        near(visible(texture.pixels()), rgba(pixels), 0, name)
        assert texture.srgb and texture.info["sampler"]["filter"] == "nearest", (name, texture.info)
assert Texture("strip.png").wrap == [1, 1]
EOF
}

@test "a large photograph is compressed even if it was dithered to a palette, but a tile is not" {
    check <<'EOF'
reduced = Image.fromarray(np.uint8(photo(512, 512) / 16 + rng.normal(100, 3, (512, 512, 3)))).quantize(256)
source("sky.png", reduced)
source("tile.png", reduced.crop((0, 0, 512, 256)))
cook()
assert [Texture(name).format for name in ("sky.png", "tile.png")] == ["bc7", "rgba8"]
EOF
}

@test "a photograph of strong contrast is no pixel art for having a palette, but a tiled floor is" {
    check <<'EOF'
gravel = np.clip(picture(256, 256) + rng.normal(0, 40, (256, 256, 1)), 0, 255)
for colours in (16, 64):
    reduced = np.array(Image.fromarray(np.uint8(gravel)).quantize(colours).convert("RGB"))
    source(f"gravel{colours}.png", reduced)
source("floor.png", np.tile(np.array(Image.fromarray(reduced).quantize(16).convert("RGB"))[:16, :16], (16, 16, 1)))
cook()
for name in ("gravel16.png", "gravel64.png"):
    info = manifest()[name]["info"]
    assert info["usage"] == "color" and info["mips"] == 9 and info["sampler"]["filter"] != "nearest", info
assert manifest()["floor.png"]["info"]["sampler"]["filter"] == "nearest"
EOF
}

@test "height maps stay exact, and 16 bits stay where they could be seen or read" {
    check <<'EOF'
y, x = np.indices((128, 128))
hill = np.rint(32000 + 20000 * np.sin(x / 30) * np.cos(y / 40))
rough = picture(128, 128)[..., 0]
ramp = np.dstack([x * 300 + 7, y * 400 + 9, x * y])
names = ("island_heightmap", "heights/island", "course/elev", "track/h", "height_island")
for name in names:
    source(name + ".png", rough)
source("smooth.png", hill // 257)
source("hill.png", png(hill, 16))
source("sprites/hill.png", png(rough * 256 + x, 16))
source("sprites/cut-out.png", png(np.dstack([picture(128, 128) * 256 + 7, 65535 * (x > 9)]), 16))
source("ramp.png", png(ramp, 16))
source("river_flowmap.png", png(photo(128, 128) * 256 + x[..., None], 16))
source("twin.png", png(pixel_art(32, 32) * 257, 16))
source("photograph.png", png(picture(128, 128) * 256 + x[..., None], 16))
source("on_model.png", rough, slot="mask")
source("offsets.exr", openexr({"R": x / 64 - 1, "G": y / 64 - 1, "B": x * 0.0}))
cook()
for name in names:
    near(Texture(name + ".png").pixels(), rough[..., None], 0, name)
near(Texture("smooth.png").pixels(), rgba(hill // 257))
near(Texture("hill.png").pixels(), hill[..., None])
near(Texture("ramp.png").pixels()[..., :3], linear(ramp / 257), 2**-11)
near(Texture("river_flowmap.png").pixels()[..., :3], photo(128, 128) * 256, 1200)
near(Texture("offsets.exr").pixels()[..., 0], x / 64 - 1)
formats = [Texture(n + ".png").format for n in ("river_flowmap", "twin", "photograph", "on_model",
                                                "sprites/hill", "sprites/cut-out")]
assert formats == ["rgba16", "rgba8", "rgba16f", "bc4", "r16", "rgba8"], formats
EOF
}

@test "channels that sum to one are linear weights, and are never bled" {
    check <<'EOF'
def weights(count):
    shares = np.clip(photo(256, 256, count) - 90, 0, None) + np.eye(count)[0] * 1e-6
    return np.rint(255 * shares / shares.sum(2, keepdims=True))
four, three = weights(4), weights(3)
stars = np.zeros((256, 256, 3))
stars[::61, ::59] = [200, 180, 90]
ramp = np.arange(256)[None, :].repeat(16, 0)
source("four.png", four)
source("three.png", three)
source("stars.png", stars)
others = {"tilesets/a.png": four, "b_color.png": four, "road.png": three[:64],
          "unused.png": np.dstack([three, 0 * three[..., 0]]), "hard_splat.png": 255 * np.eye(3)[three.argmax(2)]}
for name, pixels in others.items():
    source(name, pixels)
source("health.png", np.dstack([255 - ramp, ramp, 0 * ramp]))
cook()
assert (four[..., 3] == 0).any()
for name, wanted in (("four.png", four), ("three.png", rgba(three))):
    texture = Texture(name)
    assert not texture.srgb
    near(texture.pixels(), wanted, 0, name)
    near(texture.pixels(1), wanted.reshape(128, 2, 128, 2, 4).mean((1, 3)), 0.51, name)
for name, pixels in others.items():
    assert not Texture(name).srgb, name
    near(Texture(name).pixels(), rgba(pixels), 0, name)
assert Texture("stars.png").srgb and Texture("health.png").srgb
EOF
}

@test "under a guess, hidden colour changes only where it is a plain matte" {
    check <<'EOF'
alpha = np.clip(np.indices((256, 256))[1] * 4 - 512, 0, 255)
glossy = np.dstack([picture(256, 256), alpha])
matted = glossy * (alpha > 0)[..., None]
source("glossy.png", glossy)
source("matted.png", matted)
source("known.png", glossy, usage="color")
cook()
kept = Texture("glossy.png")
assert kept.format == "bc7" and psnr(kept.pixels(), glossy) > 38
near(kept.info["sampledPsnr"], psnr(kept.pixels(), glossy), 0.06)
assert psnr(kept.pixels(1)[:, :56, :3], glossy[::2, :112:2, :3]) > 26
assert psnr(Texture("known.png").pixels()[:, :112], glossy[:, :112]) < 26
bled = Texture("matted.png")
near(bled.pixels()[:, 128, :3].mean(0), glossy[:, 129, :3].mean(0), 6)
seen = np.dstack([bled.pixels()[..., :3] * (alpha > 0)[..., None], bled.pixels()[..., 3]])
near(bled.info["sampledPsnr"], psnr(seen, matted), 0.06)
EOF
}

@test "the manifest has the error of the whole top level, and auto keeps above the floor" {
    check <<'EOF'
scratched = picture(512, 512)
scratched[200:216, 100:116] = rng.integers(0, 256, (16, 16, 3))
noise = rng.integers(0, 256, (128, 128, 3))
grainy = np.clip(picture(192, 192) + rng.normal(0, 9, (192, 192, 3)), 0, 255).round()
source("scratched.png", scratched)
source("noise.png", noise, usage="color")
source("asked.png", noise, format="bc7")
source("grainy.png", grainy, usage="color", family="astc")
data, light = radiance(2 ** (photo(96, 64) / 64 + 2))
source("sky.hdr", data)
cook()
for name, wanted in (("scratched.png", scratched), ("asked.png", noise), ("grainy.png", grainy)):
    near(Texture(name).info["sampledPsnr"], psnr(Texture(name).pixels()[..., :3], wanted), 0.06, name)
near(Texture("noise.png").pixels(), rgba(noise))
assert "loses too much" in Texture("noise.png").info["formatWhy"]
assert Texture("asked.png").format == "bc7" and Texture("grainy.png").format == "astc4x4"
bits = [np.float16(a).view(np.uint16) * (255 / 0x7bff) for a in (Texture("sky.hdr").pixels()[..., :3], light)]
near(Texture("sky.hdr").info["sampledPsnr"], psnr(*bits), 0.3)
EOF
}

@test "pixel art has one sampler alone and in an atlas, and one rule says that all of a game is so" {
    check <<'EOF'
for i in range(40):
    sprite = rgba(pixel_art(24, 24))
    sprite[:3] = 0
    source(f"packed/{i}.png", sprite)
source("packed/backdrop.png", picture(200, 200))
source("packed/all.keatlas", b"{}")
source("alone.png", sprite)
source("painted.png", picture(128, 128))
source("painted_normal.png", normals(128, 128))
cook()
wanted = {"filter": "nearest", "wrapU": "clamp", "wrapV": "clamp", "anisotropy": 1}
for name in ("alone.png", "packed/all.keatlas#page/0"):
    assert manifest()[name]["info"]["sampler"] == wanted, name
assert manifest()["painted.png"]["info"]["sampler"]["filter"] == "trilinear"

rules.append({"match": "*", "set": {"texture.pixel_art": True}})
assert "warning" not in cook()
for name in ("painted.png", "painted_normal.png"):
    assert Texture(name).block == 1 and manifest()[name]["info"]["sampler"] == wanted, name
assert Texture("painted.png").srgb and not Texture("painted_normal.png").srgb
EOF
}

@test "a colour key becomes transparent, and a size that BCn cannot have is never shipped unannounced" {
    check <<'EOF'
keyed = pixel_art(16, 16)
keyed[:8] = [255, 0, 255]
source("keyed.png", keyed, color_key="FF00ff")
source("slip.png", keyed, color_key="pink")
source("odd.png", picture(130, 70), format="bc7")
source("shrunk.png", picture(400, 300), format="bc1", max_size=50)
source("thin.png", picture(512, 8), usage="color", max_size=64)
messages = cook(status=1)
said(messages, "slip.png", "must be RRGGBB")
said(messages, "odd.png", "refuse bc7 at 130x70")
near(Texture("keyed.png").pixels()[:7], 0)
near(Texture("keyed.png").pixels()[7, :, 3], 0)
near(Texture("keyed.png").pixels()[8:], rgba(keyed[8:]))
assert Texture("shrunk.png").sizes[0] == (48, 40) and "shrunk.png" not in messages
assert Texture("thin.png").sizes[0] == (64, 4) or Texture("thin.png").block == 1
EOF
}
