#!/usr/bin/env bats
# The formats and containers that come out, and the choice among them.

load common
load texture

@test "Mesa decodes every level of every block format to the source" {
    check <<'EOF'
pixels = photo(96, 64, 4)
floors = {"bc1": (3, 31), "bc3": (4, 32), "bc4": (1, 44), "bc5": (2, 44), "bc7": (4, 35),
          "astc4x4": (4, 35), "astc5x5": (4, 32), "astc6x6": (4, 30), "astc8x8": (4, 26),
          "astc10x10": (4, 23), "astc12x12": (4, 21), "eac-r11": (1, 44), "eac-rg11": (2, 44)}
for format in [*floors, "rgba8"]:
    source(f"{format}.png", pixels, format=format, usage="data")
source("cut-out.png", pixels, format="bc1", usage="color")
light = 2 ** (photo(96, 64) / 64 + 2)
source("sky.hdr", radiance(light)[0])
said(cook(), "cut-out.png", "one bit of alpha")

plain = Texture("rgba8.png")
for format, (channels, floor) in floors.items():
    texture = Texture(format + ".png")
    assert texture.format == format and texture.sizes == plain.sizes
    scores = [psnr(texture.pixels(i)[..., :channels], plain.pixels(i)[..., :channels]) for i in range(7)]
    assert scores[0] > floor and min(scores) > 12, (format, scores)
    near(texture.info["sampledPsnr"], scores[0], 0.1, format)
near(Texture("cut-out.png").pixels()[..., 3], 255 * (pixels[..., 3] >= 128))
sky = Texture("sky.hdr")
assert sky.format == "bc6h" and np.abs(sky.pixels()[..., :3] / light - 1).mean() < 0.03
near(sky.pixels(6)[0, 0, :3] / light.mean((0, 1)), 1, 0.02)
EOF
}

@test "the etc2 family has a format for each usage, which decodes as Mesa does, also when precompressed" {
    check <<'EOF'
cases = {"wall": ("color", 3, "etc2-rgb"), "leaf": ("color", 4, "etc2-rgba"),
         "bumps": ("normal", 3, "eac-rg11"), "dirt": ("mask", 1, "eac-r11")}
for name, (usage, channels, _) in cases.items():
    source(f"{name}.png", photo(50, 30, channels).squeeze(), usage=usage, family="etc2")
cook()
wanted = {}
for name, (usage, channels, format) in cases.items():
    texture = Texture(f"{name}.png")
    assert (texture.format, texture.srgb) == (format, usage == "color"), name
    assert texture.info["sampledPsnr"] > 32
    wanted[name] = texture.pixels()
    source(f"{name}.ktx2", texture.data)
source("kept.ktx2", Texture("leaf.png").data, format="etc2")
said(cook(), "leaf.ktx2", "keep it with texture.format=etc2")
for name, pixels in wanted.items():
    decoded = Texture(f"{name}.ktx2").pixels()
    near(decoded, pixels[..., :decoded.shape[2]], 0, name)
assert Texture("kept.ktx2").format == "etc2-rgba"
cook("--profile", "mobile")
assert Texture("bumps.ktx2").format == "eac-rg11"
EOF
}

@test "uncompressed formats hold the exact values" {
    check <<'EOF'
pixels = photo(12, 10, 4)
deep = rng.integers(0, 65536, (10, 12, 4))
for format in ("r8", "rg8", "rgba8"):
    source(f"{format}.png", pixels, format=format, usage="data")
for format in ("r16", "rgba16"):
    source(f"{format}.png", png(deep, 16), format=format, usage="data")
source("terrain_height.png", png(deep[..., 0], 16))
source("light.png", pixels[..., :3], format="rgba16f")
source("dimmed.exr", openexr(dict.fromkeys("RGB", np.array([[0.5, 7]]))), format="rgba8")
source("metres.exr", openexr({"Y": np.array([[0.5, 7]])}), format="r16")
messages = cook()
said(messages, "dimmed.exr", "nothing brighter than 1")
said(messages, "metres.exr", "r16 holds only 0 to 1")
for name, wanted in (("r8", pixels[..., :1]), ("rg8", pixels[..., :2]), ("rgba8", pixels),
                     ("r16", deep[..., :1]), ("rgba16", deep), ("terrain_height", deep[..., :1])):
    got = Texture(name + ".png").pixels()
    assert got.shape == wanted.shape
    near(got, wanted, 0, name)
near(Texture("r16.png").pixels(1)[0, 0, 0], deep[:2, :2, 0].mean(), 0.51)
near(Texture("light.png").pixels()[..., :3], linear(pixels[..., :3]), 2**-11)
near(Texture("dimmed.exr").pixels()[0, :, 0], [188, 255])
EOF
}

@test "ktx-parse reads each format, and finds the descriptor that it calls for" {
    need_npm ktx-parse
    check <<'EOF'
script = """
import * as ktx from 'ktx-parse';
import { readFileSync } from 'node:fs';
const read = path => {
    const file = ktx.read(readFileSync(path));
    return { ...file, levels: file.levels.map(l => Buffer.from(l.levelData).toString('hex')) };
};
console.log(JSON.stringify([ktx, process.argv.slice(1).map(read)]));
"""
FULL, ONE, MINUS_ONE = 0xFFFFFFFF, 0x3F800000, 0xBF800000
# The Vulkan format, the model, and each sample's channel with its flags, bits, lower and upper.
expected = {
    "r8": ("R8_UNORM", "RGBSDA", [(0, 8, 0, 255)]),
    "rg8": ("R8G8_UNORM", "RGBSDA", [(0, 8, 0, 255), (1, 8, 0, 255)]),
    "rgba8": ("R8G8B8A8_SRGB", "RGBSDA", [(c, 8, 0, 255) for c in (0, 1, 2, 0x1F)]),
    "r16": ("R16_UNORM", "RGBSDA", [(0, 16, 0, 65535)]),
    "rgba16f": ("R16G16B16A16_SFLOAT", "RGBSDA", [(0xC0 | c, 16, MINUS_ONE, ONE) for c in (0, 1, 2, 15)]),
    "bc1": ("BC1_RGB_SRGB_BLOCK", 128, [(0, 64, 0, FULL)]),
    "bc3": ("BC3_SRGB_BLOCK", 130, [(0x1F, 64, 0, FULL), (0, 64, 0, FULL)]),
    "bc4": ("BC4_UNORM_BLOCK", 131, [(0, 64, 0, FULL)]),
    "bc5": ("BC5_UNORM_BLOCK", 132, [(0, 64, 0, FULL), (1, 64, 0, FULL)]),
    "bc6h": ("BC6H_UFLOAT_BLOCK", 133, [(0x80, 128, 0, ONE)]),
    "bc7": ("BC7_SRGB_BLOCK", 134, [(0, 128, 0, FULL)]),
    "astc4x4": ("ASTC_4x4_SRGB_BLOCK", "ASTC", [(0, 128, 0, FULL)]),
    "etc2": ("ETC2_R8G8B8_SRGB_BLOCK", "ETC2", [(2, 64, 0, FULL)]),
    "eac-r11": ("EAC_R11_UNORM_BLOCK", "ETC2", [(0, 64, 0, FULL)]),
    "eac-rg11": ("EAC_R11G11_UNORM_BLOCK", "ETC2", [(0, 64, 0, FULL), (1, 64, 0, FULL)]),
    "astc8x8": ("ASTC_8x8_SRGB_BLOCK", "ASTC", [(0, 128, 0, FULL)]),
}
for format in expected:
    source(f"{format}.png", photo(60, 10), format=format, shape="cube" if format == "bc7" else "2d")
cook()
textures = [Texture(format + ".png") for format in expected]
names, files = json.loads(subprocess.check_output(
    ["node", "--input-type=module", "-e", script, *(os.path.abspath(t.path) for t in textures)],
    cwd=os.environ["REPO"] + "/tests"))
for texture, file, (vk, model, samples) in zip(textures, files, expected.values()):
    descriptor, = file["dataFormatDescriptor"]
    assert file["vkFormat"] == names["VK_FORMAT_" + vk] == texture.vk, vk
    assert (file["pixelWidth"], file["pixelHeight"]) == texture.sizes[0]
    assert (file["faceCount"], file["layerCount"]) == (texture.layers, 0)
    assert file["levels"] == [b"".join(texture.stored(i, f) for f in range(texture.layers)).hex()
                              for i in range(len(texture.sizes))]
    assert file["keyValue"]["KTXwriter"] == "ke-assets"
    assert descriptor["colorModel"] == names.get(f"KHR_DF_MODEL_{model}", model)
    assert descriptor["transferFunction"] == names["KHR_DF_TRANSFER_" + ("SRGB" if "SRGB" in vk else "LINEAR")]
    assert descriptor["texelBlockDimension"][:2] == [texture.block - 1] * 2
    assert 8 * descriptor["bytesPlane"][0] == sum(sample[1] for sample in samples)
    assert samples == [(s["channelType"], s["bitLength"] + 1, s["sampleLower"] & FULL, s["sampleUpper"] & FULL)
                       for s in descriptor["samples"]], vk
EOF
}

@test "Pillow opens our DDS files, and sampler state travels in both containers" {
    check <<'EOF'
pixels = photo(32, 16, 4)
sampler = {"wrap": "mirror", "wrap_v": "clamp", "filter": "bilinear", "anisotropy": 4}
for container in ("ktx2", "dds"):
    for format in ("bc7", "rgba8"):
        source(f"{format}-{container}.png", pixels, format=format, container=container, **sampler)
source("usual.png", pixels)
source("astc.png", pixels, format="astc4x4", container="dds")
said(cook(status=1), "astc.png", "DDS cannot hold astc4x4")
for format in ("bc7", "rgba8"):
    ktx2, dds = Texture(f"{format}-ktx2.png"), Texture(f"{format}-dds.png")
    assert dds.path.endswith(".dds") and all(dds.stored(i) == ktx2.stored(i) for i in range(6))
    near(rgba(Image.open(dds.path)), ktx2.pixels())
    for texture in (ktx2, dds):
        assert (texture.wrap, texture.filters, texture.anisotropy) == ([2, 1], [0, 0, 1], 4)
usual = Texture("usual.png")
assert (usual.wrap, usual.filters, usual.anisotropy) == ([0, 0], [0, 0, 0], 8)
EOF
}

@test "a texture with a slot is not cooked again under another name" {
    check <<<'source("a.png", photo(64, 64))'
    cook --set texture.slot=color
    mv src/a.png src/b_normal.png
    cook --set texture.slot=color
    same "$(counts)" "0 1 0 0"
}

@test "the bytes are the same streamed or whole, on one core or two, and with scalar kernels" {
    check <<'EOF'
plain, soft, cut_out, part_normal = (photo(1024, 260, 4) for _ in range(4))
plain[..., 3] = soft[:150, :, 3] = cut_out[:150, :, 3] = part_normal[..., 3] = 255
cut_out[200:220, :, 3] = 0
part_normal[:70, :, :3] = normals(1024, 70)
cases = {"plain": plain, "soft": soft, "cut-out": cut_out, "wrong-guess": part_normal,
         "bumps": normals(1024, 260), "roughness": plain[..., :3]}
for name, pixels in cases.items():
    # TGA is never streamed.
    source(f"{name}.tga", pixels)
    source(f"{name}.png", pixels, {"compress_level": 0})
source("jpeg.tga", Image.open(source("jpeg.png", plain[..., :3], {"format": "JPEG"})))
source("astc.png", photo(96, 96), format="astc6x6")

def products(cores, simd):
    os.environ["KE_ASSETS_SIMD"] = simd
    subprocess.run(["rm", "-rf", "out", os.environ["KE_ASSETS_CACHE"]], check=True)
    cook(f"-j{cores}", quality="fast")
    return {name: (asset["hash"], asset["info"]) for name, asset in manifest().items()}

first = products(1, "")
for name in [*cases, "jpeg"]:
    assert first[name + ".png"] == first[name + ".tga"], name
# With cores to spare, each texture is shared among several.
assert products(32, "") == first == products(2, "scalar")
EOF
}

@test "ASTC has the same bytes whatever its worker encoded before" {
    check <<'EOF'
def hash_beside(other_quality):
    subprocess.run(["rm", "-rf", "out", os.environ["KE_ASSETS_CACHE"]], check=True)
    source("first.png", photo(100, 100), format="astc12x12", quality=other_quality)
    cook("-j1")
    return manifest()["second.png"]["hash"]

source("second.png", photo(96, 96), format="astc6x6")
assert hash_beside("best") == hash_beside("default")
EOF
}

@test "verify checks a texture, and extract turns it into a PNG to look at" {
    check <<'EOF'
colour, bumps, deep = photo(32, 16, 4), normals(32, 16), rng.integers(0, 65536, (4, 4))
for format in ("bc7", "astc4x4", "rgba8"):
    source(f"{format}.png", colour, format=format)
source("bumps.png", bumps)
source("roughness.png", colour[..., 0])
source("height.png", png(deep, 16))
source("sky.hdr", radiance(linear(colour[..., :3]))[0], format="rgba16f")
source("layers.png", colour, shape="array", format="rgba8")
cook()
subprocess.run(["ke-assets", "verify", "out"], check=True)
subprocess.run(["ke-assets", "extract", "out", "-o", "back", "--decode"], check=True)
def back(name):
    path, = Path("back").glob(name + "*")
    return rgba(Image.open(path, formats=["PNG"]))
for format in ("bc7", "astc4x4", "rgba8"):
    near(back(format), Texture(format + ".png").pixels(), 1, format)
near(back("bumps"), rgba(bumps), 6)
near(back("roughness"), rgba(colour[..., 0]), 4)
near(back("height"), rgba(deep >> 8))
near(back("sky"), rgba(colour[..., :3]), 6)
near(back("layers"), np.vstack(np.hsplit(colour, 2)))
EOF
}
