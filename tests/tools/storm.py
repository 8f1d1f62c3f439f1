"""storm.py FOLDER SEED STEPS: saves, renames and deletions as fast as editors make them. The tree
that it leaves has no broken source."""
import io
import os
import random
import shutil
import sys
import time

from PIL import Image

os.chdir(sys.argv[1])
chance = random.Random(int(sys.argv[2]))
FOLDERS = ["a", "b", "a/c"]
NAMES = [f"{folder}/{n}.{kind}" for folder in FOLDERS for n in "12" for kind in ["txt", "json", "png"]]


def contents(name):
    number = chance.randrange(5)  # few, so that files often return to an earlier version
    if name.endswith(".png"):
        image = io.BytesIO()
        Image.new("RGB", (16, 16), (number * 50, 0, 0)).save(image, "PNG")
        return image.getvalue()
    if name == "base.keprefab":
        return b'{"name": "Base", "root": {"id": "a", "components": {"Hp": %d}}}' % number
    if name == "ke-assets.json":
        return b'{"rules": [{"match": "a/**", "set": {"texture.max_size": %d}}]}' % (4 << number)
    return b'{"n": %d}' % number


def write(path, data, pause=0.0):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb", buffering=0) as file:
        file.write(data[:3])
        time.sleep(pause)
        file.write(data[3:])


def save(name):
    write(name, contents(name), chance.choice([0, 0, 0.004]))


def save_by_rename(name):
    write(name + ".new", contents(name))
    if os.path.exists(name) and chance.random() < 0.5:
        os.remove(name)
    os.rename(name + ".new", name)


def break_and_mend(name):
    write(name, b"{broken")
    time.sleep(0.01)
    save(name)


def rename(name):
    os.rename(name, chance.choice([other for other in NAMES if other[-3:] == name[-3:]]))


def swap_folders(_):
    for old, new in [("a", "../aside"), ("b", "a"), ("../aside", "b")]:
        if os.path.isdir(old):
            os.rename(old, new)


def remove_folder(_):
    shutil.rmtree(chance.choice(FOLDERS), ignore_errors=True)


def save_shared(_):
    chance.choice([save, save_by_rename])(chance.choice(["base.keprefab", "ke-assets.json"]))


save("base.keprefab")
write("boss.keprefab", b'{"name": "Boss", "base": "Base", "root": {"id": "b"}}')
ACTIONS = {save: 12, save_by_rename: 6, break_and_mend: 2, rename: 3, os.remove: 2, swap_folders: 1,
           remove_folder: 0.5, save_shared: 3}
for _ in range(int(sys.argv[3])):
    try:
        chance.choices(list(ACTIONS), list(ACTIONS.values()))[0](chance.choice(NAMES))
    except FileNotFoundError:
        pass
    time.sleep(chance.choice([0, 0, 0, 0.001, 0.003, 0.015]))
