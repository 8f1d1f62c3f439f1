"""big_json.py FOLDER: writes four JSON files of 30 MB, each in a folder of its own."""
import json
import pathlib
import random
import sys

SIZE = 30_000_000


def record(number: int) -> object:
    return {
        "id": number,
        "name": f"item {random.getrandbits(40):x}",
        "position": [round(random.uniform(-1000, 1000), 3) for _ in range(3)],
        "tags": random.sample(["rare", "quest", "heavy", "cursed", "stackable"], 2),
        "stats": {"weight": random.randrange(100), "sellable": number % 3 == 0, "owner": None},
    }


def referring(number: int) -> object:
    return {"id": number, "name": f"item {number}", "price": round(random.uniform(0, 1000), 2),
            "story": {"$asset": f"{random.randrange(20)}.txt"}}


def tile_layer(number: int) -> object:
    return {"id": number, "type": "tilelayer", "data": random.choices(range(200), k=65536)}


def write(path: pathlib.Path, head: str, item, tail: str, **style) -> None:
    path.parent.mkdir()
    with path.open("w") as file:
        size = file.write(head + json.dumps(item(0), **style))
        while size < SIZE:
            size += file.write("," + json.dumps(item(size), **style))
        file.write(tail)


random.seed(1)
folder = pathlib.Path(sys.argv[1])
write(folder / "indented/a.json", "[", record, "]", indent=2)
write(folder / "minified/a.json", "[", record, "]", separators=(",", ":"))
write(folder / "tiled-map/a.json", '{"layers":[', tile_layer, '],"tilewidth":8,"type":"map"}')
write(folder / "references/a.json", "[", referring, "]")
for story in range(20):
    (folder / f"references/{story}.txt").write_text(str(story))
