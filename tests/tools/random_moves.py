"""random_moves.py SRC SEED ROUNDS: changes a tree as people do, and checks each import of it."""
import itertools
import json
import os
import random
import shutil
import subprocess
import sys

root, chance = sys.argv[1], random.Random(int(sys.argv[2]))
numbers = itertools.count()
uuids = {}  # by path; None for a file that is new since the last import
used = set()


def write(path):
    with open(path, "w") as file:
        file.write(f"content {next(numbers)}")


def new_path():
    folder = f"{root}/{chance.randrange(4)}"
    os.makedirs(folder, exist_ok=True)
    return f"{folder}/{next(numbers)}.dat"


def change(path):
    action = chance.choice(["move", "copy", "edit", "delete"])
    other = new_path()
    suffixes = chance.choice([[""], ["", ".kemeta"]])
    for suffix in suffixes:
        if action == "move":
            os.rename(path + suffix, other + suffix)
        elif action == "copy":
            shutil.copy2(path + suffix, other + suffix)
        elif action == "delete":
            os.remove(path + suffix)
    if action == "move":
        uuids[other] = uuids.pop(path)
        if chance.random() < 0.5:
            uuids[path] = None
            write(path)
    elif action == "copy":
        uuids[other] = None
        write(other)
    elif action == "delete":
        del uuids[path]
    else:
        write(path)


def check():
    subprocess.run(["ke-assets", "import", root, "--prune"], check=True)
    for path, expected in uuids.items():
        with open(path + ".kemeta") as file:
            uuids[path] = json.load(file)["uuid"]
        assert uuids[path] == expected if expected else uuids[path] not in used, path
        used.add(uuids[path])


for _ in range(int(sys.argv[3])):
    for path in chance.sample(sorted(uuids), min(len(uuids), 6)):
        change(path)
    path = new_path()
    write(path)
    uuids[path] = None
    check()
