"""Edits a tree at random, and after each round compares an incremental build with a clean one."""

import argparse
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image

FOLDERS = ["", "Art/", "art/deep/", "levels/"]
STEMS = ["a", "B", "c"]
KINDS = ["job", "job", "job", "inc", "dat", "png"]
FLAVOURS = ["red", "green", "blue"]


class Tree:
    def __init__(self, root, seed):
        self.root = root
        self.random = random.Random(seed)
        self.arguments = []

    def any_name(self):
        pick = self.random.choice
        return f"{pick(FOLDERS)}{pick(STEMS)}.{pick(KINDS)}"

    def files(self):
        return sorted(path for path in self.root.rglob("*.*") if path.suffix[1:] in KINDS)

    def known_name(self):
        files = self.files()
        return str(self.random.choice(files).relative_to(self.root)) if files else self.any_name()

    def script_line(self):
        pick = self.random.choice
        return pick([
            f"say {self.random.randrange(4)}",
            f"include {pick(STEMS)}.inc",
            f"include ../{pick(STEMS)}.inc",
            f"glob {pick(FOLDERS)}*.{pick(KINDS)}",
            f"ref {self.known_name()}",
            f"use {self.known_name()} {pick(FLAVOURS)}",
            f"product p{self.random.randrange(99)} {pick(FLAVOURS)}",
            f"child c{self.random.randrange(99)} {pick(['name', 'say x', 'glob *.dat'])}",
            "warn careful",
            "name",
        ])

    def write(self, name):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".png":
            Image.frombytes("RGB", (8, 8), self.random.randbytes(192)).save(path)
        else:
            lines = [self.script_line() for _ in range(self.random.randrange(4))]
            path.write_text("\n".join(lines))

    def create(self):
        self.write(self.any_name())

    def edit(self):
        self.write(self.known_name())

    def delete(self):
        (self.root / self.known_name()).unlink(missing_ok=True)

    def move(self):
        source = self.root / self.known_name()
        target = (self.root / self.any_name()).with_suffix(source.suffix)
        if source.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)

    def some_setting(self):
        return self.random.choice([
            {"job.flavour": self.random.choice(FLAVOURS)},
            {"texture.format": self.random.choice(["bc7", "rgba8"])},
            {"type": "raw"},
            {"critical": True},
        ])

    def configure(self):
        rules = [{"match": self.random.choice(["*.png", "art/**", "a.*"]), "set": self.some_setting()}]
        ignore = self.random.choice([[], ["levels/"], ["c.*"]])
        (self.root / "ke-assets.json").write_text(json.dumps({"rules": rules, "ignore": ignore}))

    def annotate(self):
        sidecar = self.root / (self.known_name() + ".kemeta")
        if sidecar.parent.is_dir():
            sidecar.write_text(json.dumps({"set": self.some_setting()}))

    def declare(self):
        (self.root / "assets.ad").write_text(f"short: ./{self.known_name()}\n")

    def override(self):
        self.arguments = self.random.choice([[], ["--set", "job.count=2"], ["--profile", "web"]])

    def change(self):
        actions = [self.create] * 3 + [self.edit] * 4 + [self.move] * 2
        actions += [self.delete, self.configure, self.annotate, self.declare, self.override]
        self.random.choice(actions)()


def build(tree, command, output, cache, jobs):
    """The exit status, the warnings and errors, and every file that was published."""
    run = subprocess.run(
        ["test-assets", command, tree.root, "-o", output, "--cache", cache, "--json", f"-j{jobs}"]
        + tree.arguments, capture_output=True, check=False)
    summary = json.loads(run.stdout)
    messages = sorted({str(m) for m in summary["messages"] if m["severity"] != "note"})
    # A failed build leaves the earlier bundles as they were.
    files = {str(path.relative_to(output)): path.read_bytes() for path in output.rglob("*")
             if path.is_file() and not path.name.startswith(".")
             and (run.returncode == 0 or path.suffix != ".keb")}
    return run.returncode, messages, files


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--rounds", type=int, required=True)
    options = parser.parse_args()
    work = Path(f"edits-{options.seed}")
    tree = Tree(work / "src", options.seed)
    for _ in range(12):
        tree.create()

    for number in range(options.rounds):
        for _ in range(tree.random.randrange(4)):
            tree.change()
        command = tree.random.choice(["cook", "bundle"])
        incremental = build(tree, command, work / command, work / "cache", 2)
        clean = build(tree, command, work / "clean/out", work / "clean/cache", 1)
        if incremental != clean:
            sys.exit(f"round {number} of seed {options.seed} differs: see {work}\n"
                     f"{incremental[:2]}\n{clean[:2]}")
        shutil.rmtree(work / "clean")


main()
