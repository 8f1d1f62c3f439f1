"""Saves files of a sound tree at random, so that most runs are revisions, and after each round
compares the build with a clean one. Prints how many rounds only appended to the saved state."""

import argparse
import contextlib
import io
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import aseprite
import workshop
from PIL import Image

JOB_LINES = ["include inc/a.inc", "include inc/b.inc", "ref raw/a.dat", "ref pictures/a.png",
             "use leaf.job red", "use leaf.job blue", "product p red", "child c say x",
             "glob raw/*.dat", "warn careful", "error broken"]
FIXED = {
    "all.keatlas": '{"sprites": ["sprites", "hero.aseprite"]}',
    "assets.ad": "short: ./raw/b.dat\n",
    "orc.keprefab": '{"root": {"id": "b", "prefab": "Base"}}',
    "raw/a.dat.kemeta": '{"set": {"critical": true}}',
}
EDITABLE = ["a.job", "b.job", "leaf.job", "inc/a.inc", "inc/b.inc", "raw/a.dat", "raw/b.dat",
            "raw/c.dat", "pictures/a.png", "sprites/a.png", "sprites/b.png", "hero.aseprite",
            "one.keprefab", "two.keprefab", "data.json"]


class Tree:
    def __init__(self, root, seed):
        self.root = root
        self.random = random.Random(seed)
        self.arguments = []

    def store(self, name, data):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        by_rename = self.random.random() < 0.3
        written = path.with_name(".saving") if by_rename else path
        written.write_bytes(data)
        written.replace(path)


class Jobs(Tree):
    """Scripts of the tests' own cooker, which use every service that a cooker has."""

    def __init__(self, root, seed):
        super().__init__(root, seed)
        self.lines = {"a.job": JOB_LINES[:5], "b.job": JOB_LINES[5:-1], "inc/a.inc": ["include b.inc"]}
        self.titled = "one.keprefab"
        for name, text in FIXED.items():
            self.store(name, text.encode())
        for name in EDITABLE:
            self.save(name)

    def contents(self, name):
        number = self.random.randrange(4)  # few, so that assets often have the same bytes
        if name.endswith(".png"):
            image = io.BytesIO()
            Image.new("RGB", (8, 8 + number // 3), (number * 60, 0, 0)).save(image, "PNG")
            return image.getvalue()
        if name.endswith(".aseprite"):
            aseprite.hero(self.root.parent / name, bytes([number * 60, 9, 9, 255]))
            return (self.root.parent / name).read_bytes()
        if name.endswith(".keprefab"):
            title = "Base" if name == self.titled else "Other"
            return json.dumps({"name": title, "root": {"id": "a", "components": {"Hp": number}}}).encode()
        if name.endswith(".json"):
            return json.dumps({"n": number}).encode()
        return "\n".join([f"say {10**number}"] + self.lines.get(name, [])).encode()

    def save(self, name):
        self.store(name, self.contents(name))

    def reach_further(self):
        kind = self.random.randrange(6)
        if kind == 0:
            self.titled = self.random.choice(["one.keprefab", "two.keprefab"])
            self.save("one.keprefab")
            self.save("two.keprefab")
        elif kind == 1:
            self.store("raw/c.dat", b"-----BEGIN " + b"PRIVATE KEY-----\n" + b"QUJD" * 16 + b"\n")
        else:
            name = self.random.choice(["a.job", "b.job"])
            self.lines[name] = self.random.sample(JOB_LINES, 2)
            self.save(name)

    def change(self):
        for name, lines in self.lines.items():
            if "error broken" in lines:
                lines.remove("error broken")
                self.save(name)
        if self.random.random() < 0.25:
            self.reach_further()
        for name in self.random.sample(EDITABLE, self.random.randrange(1, 3)):
            self.save(name)


class Workshop(Tree):
    """Sources of the real cookers. The seed also picks the profile."""

    NEWCOMERS = {"sprites/new.png": "sprites/gem.png", "text/more.csv": "text/menu.csv",
                 "text/game.fr.po": "text/game.de.po", "textures/wood.de.png": "textures/photo.png",
                 "levels/other.tmx": "levels/room.tmx", "models/wood.png": "textures/wood.png"}
    RULES = [("*.aseprite", "aseprite.layers", ["Hat"]), ("*.keatlas", "atlas.keep_sprites", True),
             ("*.tmj", "type", "tilemap"), ("room.tmx", "type", "auto"), ("shipped.fnt", "type", "font"),
             ("*.png", "texture.quality", "fast"), ("*.ttf", "font.render", "msdf"),
             ("*.glb", "model.pack_clips", False), ("*.glb", "model.names", False),
             ("*.obj", "model.pack_maps", True), ("*.hdr", "texture.lighting", False)]

    def __init__(self, root, seed):
        super().__init__(root, seed)
        self.arguments = ["--profile", ["desktop", "plain", "web", "mobile"][seed % 4]]
        self.broken = []
        self.store("ke-assets.json", workshop.config())
        for name in workshop.SOURCES:
            self.save(name)

    def save(self, name):
        self.store(name, workshop.SOURCES[self.NEWCOMERS.get(name, name)](self.random.randrange(4)))

    def remove(self):
        self.broken.append(self.random.choice(list(workshop.SOURCES)))
        (self.root / self.broken[-1]).unlink()

    def cut_short(self):
        self.broken.append(self.random.choice(list(workshop.SOURCES)))
        data = (self.root / self.broken[-1]).read_bytes()
        self.store(self.broken[-1], data[:len(data) // 2])

    def add_or_take_back(self):
        name = self.random.choice(list(self.NEWCOMERS))
        if (self.root / name).exists():
            (self.root / name).unlink()
        else:
            self.save(name)

    def configure(self):
        rules = [{"match": match, "set": {key: value}} for match, key, value in self.random.sample(self.RULES, 3)]
        self.store("ke-assets.json", workshop.config(rules))

    def change(self):
        while self.broken:
            self.save(self.broken.pop())
        for name in self.random.sample(list(workshop.SOURCES), self.random.randrange(1, 4)):
            self.save(name)
        if self.random.random() < 0.35:
            self.random.choice([self.remove, self.cut_short, self.add_or_take_back, self.configure])()


def published(folder, bundles=False):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and not path.name.startswith(".") and (path.suffix == ".keb") == bundles}


class Game:
    """A tree, the folder `out` that follows it, and the folder `clean` that is made anew each round."""

    def __init__(self, options):
        self.command = options.command
        self.work = Path(f"saves-{options.tree}-{options.command}-{options.seed}")
        self.tree = {"jobs": Jobs, "workshop": Workshop}[options.tree](self.work / "src", options.seed)
        self.watch = None
        self.seal = []
        self.naming = ["--strip-names"] if options.seed % 3 == 0 else []
        self.opening = []
        if options.seed % 2:
            self.run("keygen", self.work / "game")
            self.opening = ["--public-key", self.work / "game.pub", "--decrypt", self.work / "game.secret"]
            self.seal = ["--sign", self.work / "game.key", "--encrypt", self.work / "game.secret"]

    def run(self, *words):
        subprocess.run(["test-assets", *words], stdout=subprocess.DEVNULL, check=True)

    def command_line(self, command, name):
        return ["test-assets", command, self.work / "src", "-o", self.work / name, "--json",
                "--cache", self.work / f"{name}-cache", *self.tree.arguments,
                *(self.seal + self.naming if command == "bundle" else [])]

    def build(self, command, name):
        summary = json.loads(subprocess.run(self.command_line(command, name), capture_output=True, check=False).stdout)
        counts = {key: summary[key] for key in ("failed", "skipped", "absorbed", "assets", "size")}
        counts["sources"] = sum(summary[key] for key in ("cooked", "cached", "unchanged"))
        return counts, sorted(str(m) for m in summary["messages"] if m["severity"] != "note")

    def has_clean(self, bundles=False):
        return published(self.work / "out", bundles) == published(self.work / "clean", bundles)

    def start_watch(self):
        self.watch = subprocess.Popen(self.command_line("watch", "out"), stdout=subprocess.DEVNULL,
                                      stderr=subprocess.DEVNULL)

    def stop_watch(self):
        if self.watch:
            self.watch.kill()
            self.watch.wait()

    def await_watch(self):
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            with contextlib.suppress(FileNotFoundError):
                if self.has_clean():
                    return True
            time.sleep(0.02)
        return False

    def check_patch(self):
        """A player who has the first release and folds each patch into it has this one."""
        installed, patches = self.work / "installed", self.work / "patches"
        if not installed.exists():
            self.run("fold", self.work / "out/assets.keb", "-o", installed / "assets.keb", *self.opening, *self.seal)
        subprocess.run(self.command_line("bundle", "patches") + ["--patch-from", installed],
                       capture_output=True, check=True)
        self.run("fold", installed, patches / "assets.patch.keb", "-o", installed, *self.opening, *self.seal)
        self.run("verify", installed, "--release", self.work / "clean/assets.keb", *self.opening)

    def agrees(self):
        for name in "clean", "clean-cache":
            shutil.rmtree(self.work / name, ignore_errors=True)
        bundles = self.command == "bundle" or (self.command == "watch" and self.tree.random.random() < 0.3)
        clean = self.build("bundle" if bundles else "cook", "clean")
        failed = clean[0]["failed"] > 0
        if self.command == "watch":  # which keeps the last good products of a source that fails
            if bundles and not failed:
                self.build("bundle", "out")
            return failed or (self.await_watch() and (not bundles or self.has_clean(bundles)))
        if self.build(self.command, "out") != clean or not self.has_clean():
            return False
        if bundles and not failed:  # else the earlier bundles stay
            self.check_patch()
            return self.has_clean(bundles)
        return True

    def play(self, rounds):
        appended = 0
        header = None
        for number in range(rounds):
            if not self.agrees():
                sys.exit(f"round {number} differs: see {self.work}")
            state = self.work / "out/.ke-state"
            before, header = header, state.exists() and state.read_bytes()[:64]
            appended += header == before
            self.tree.change()
            if self.watch and self.tree.random.random() < 0.1:
                time.sleep(self.tree.random.uniform(0, 0.1))
                self.stop_watch()
                self.start_watch()
        print(appended)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", choices=["jobs", "workshop"])
    parser.add_argument("command", choices=["cook", "bundle", "watch"])
    parser.add_argument("--seed", type=int, required=True, help="an odd one seals the bundles, and a multiple of 3 strips them")
    parser.add_argument("--rounds", type=int, required=True)
    options = parser.parse_args()
    game = Game(options)
    if options.command == "watch":
        game.start_watch()
    try:
        game.play(options.rounds)
    finally:
        game.stop_watch()


main()
