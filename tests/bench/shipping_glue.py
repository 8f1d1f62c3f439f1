"""Writes the build.ninja of the glue, the pipeline that people put together from other tools:
nvcompress for images, gltfpack for models, and zip for those and all other files.

    shipping_glue.py SOURCE_FOLDER > build.ninja
"""
import shlex
import sys
from pathlib import Path

from PIL import Image

RULES = """
rule texture
  command = nvcompress -fast -nocuda -silent $format $in $out >/dev/null
rule model
  command = gltfpack -cc -i $in -o $out 2>/dev/null
rule copy
  command = cp $in $out
rule zip
  command = rm -f $out && zip -6 -q -r $out cooked
"""
SERVES_A_MODEL = {".bin", ".mtl"}


def escaped(path):
    return str(path).replace("$", "$$").replace(" ", "$ ").replace(":", "$:")


def format_of(path):
    if "normal" in path.name.lower() or "_nor_" in path.name.lower():
        return "-normal -bc5"
    with Image.open(path) as image:
        has_alpha = "A" in image.mode or "transparency" in image.info
    return "-alpha -bc3" if has_alpha else "-bc1"


def main():
    source = Path(sys.argv[1])
    outputs = []
    print(f"# Made from {shlex.quote(str(source))}{RULES}")
    for path in sorted(source.rglob("*")):
        suffix = path.suffix.lower()
        if not path.is_file() or suffix in SERVES_A_MODEL:
            continue
        output = escaped(Path("cooked") / path.relative_to(source))
        if suffix in {".png", ".jpg", ".jpeg", ".tga"}:
            output += ".dds"
            print(f"build {output}: texture {escaped(path)}\n  format = {format_of(path)}")
        elif suffix in {".gltf", ".glb", ".obj"}:
            output += ".glb"
            print(f"build {output}: model {escaped(path)}")
        else:
            print(f"build {output}: copy {escaped(path)}")
        outputs.append(output)
    print("build glue.zip: zip", *outputs)


main()
