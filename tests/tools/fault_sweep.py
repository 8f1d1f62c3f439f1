"""Kills a command, or fills its disk, at one step after another, over the tree of workshop.py. What
it leaves must be whole, and the next run must give what a clean one does. Prints the count of faults."""

import argparse
import itertools
import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import workshop

SEAL = ["--sign", "game.key", "--encrypt", "game.secret"]
KEYS = ["--public-key", "game.pub", "--decrypt", "game.secret"]
STATE = {".ke-state", ".ke-bundles"}
CALLS = ["write", "pwrite64", "rename", "fdatasync", "fsync", "unlink"]
FAULTS = [*itertools.product(CALLS, ["signal=KILL"]), *itertools.product(CALLS[:-1], ["error=ENOSPC"])]


def run(*words):
    done = subprocess.run(["test-assets", *words], capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{words}: {done.stderr}"


def files_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*")
            if path.is_file() and path.name not in STATE}


def remove(*folders):
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


class Revision:
    """Sources are saved, to and fro, so that each run appends to the state of the one before."""

    EDITED = ["sprites/coin.png", "levels/tiles.tsx", "text/menu.csv", "textures/gloss.png"]
    options = []

    def __init__(self):
        self.command = ["bundle", "src", "-o", "out", "--cache", "cache", "-j1", *SEAL, *self.options]
        self.builds = []
        for self.version in 0, 1:
            self.save()
            remove("out")
            run(*self.command)
            self.builds.append(files_of("out"))

    def save(self):
        for name in self.EDITED:
            Path("src", name).write_bytes(workshop.SOURCES[name](self.version))

    def prepare(self):
        self.version ^= 1
        self.save()

    def check_whole(self):
        left = files_of("out")
        products = [asset["path"] for asset in json.loads(left["manifest.json"])["assets"]]
        for name in products + [name for name in self.builds[0] if "/" not in name]:
            assert left[name] in [build.get(name) for build in self.builds], name

    def check_finished(self):
        left, clean = files_of("out"), self.builds[self.version]
        assert left == clean, sorted(name for name in {*left, *clean} if left.get(name) != clean.get(name))


class Patch(Revision):
    options = ["--patch-from", "shipped"]

    def __init__(self):
        run("bundle", "src", "-o", "first", "--cache", "cache", *SEAL)
        Path("shipped").mkdir()
        shutil.copy("first/assets.keb", "shipped")
        super().__init__()


class Cookers(Revision):
    """Every source changes, and none is in the cache."""

    EDITED = list(workshop.SOURCES)

    def prepare(self):
        super().prepare()
        remove("cache")

    def check_whole(self):
        run("verify", "out/assets.keb", *KEYS)
        left = files_of("out")
        assert all(asset["path"] in left for asset in json.loads(left["manifest.json"])["assets"])


class Fold:
    """Two sealed bundles and their patches are folded where they lie."""

    command = ["fold", "out", "-o", "out", *KEYS, *SEAL]

    def __init__(self):
        config = json.loads(workshop.config())
        config["bundles"] = {"levels": {"roots": ["levels/**"]}, "rest": {}}
        Path("src/ke-assets.json").write_text(json.dumps(config))
        run("bundle", "src", "-o", "old", "--cache", "cache", *SEAL)
        for name in Revision.EDITED:
            Path("src", name).write_bytes(workshop.SOURCES[name](1))
        run("bundle", "src", "-o", "new", "--cache", "cache", "--patch-from", "old", *SEAL)
        self.prepare()
        run(*self.command)
        self.folded = files_of("out")

    def prepare(self):
        remove("out")
        Path("out").mkdir()
        for path in [*Path("old").glob("*.keb"), *Path("new").glob("*.patch.keb")]:
            shutil.copy(path, "out")

    def check_whole(self):
        for name in "levels.keb", "rest.keb":
            assert Path("out", name).read_bytes() in (Path("old", name).read_bytes(), self.folded[name]), name

    def check_finished(self):
        assert files_of("out").keys() == self.folded.keys(), sorted(files_of("out"))
        run("verify", "out/levels.keb", "out/rest.keb", "--release", "new", *KEYS)


def at_call(call, fault):
    def meet(command, step):
        tracer = ["strace", "-y", "-o", "trace", "-e", f"trace={call}", "-e", f"inject={call}:{fault}:when={step}"]
        done = subprocess.run([*tracer, "test-assets", *command], capture_output=True, text=True, check=False)
        trace = Path("trace").read_text()
        if "INJECTED" in trace and done.returncode and "write(1<" not in trace:
            assert done.returncode == 1 and "No space left on device" in done.stderr, done.stderr
        return done.returncode, "INJECTED" in trace or "killed by" in trace
    return meet


def in_worker(variable):
    """tests/support/worker_faults.c has the variables."""
    def meet(command, step):
        Path("worker-fault").unlink(missing_ok=True)
        done = subprocess.run(["test-assets", *command], env={**os.environ, variable: str(step)},
                              capture_output=True, text=True, check=False)
        assert done.returncode == 0 or "was killed" in done.stderr, done.stderr
        return done.returncode, Path("worker-fault").exists()
    return meet


def sweep(scenario, label, meet, steps):
    for count, step in enumerate(steps):
        scenario.prepare()
        try:
            status, was_met = meet(scenario.command, step)
            if status != 0:
                scenario.check_whole()
                run(*scenario.command)
            scenario.check_finished()
        except AssertionError as error:
            raise SystemExit(f"{label} at step {step}: {error}") from error
        if not was_met:
            return count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    scenarios = {kind.__name__.lower(): kind for kind in (Revision, Patch, Cookers, Fold)}
    parser.add_argument("scenario", choices=scenarios)
    parser.add_argument("--every", type=int, default=1, help="takes only every so many steps")
    parser.add_argument("--seed", type=int, default=0, help="picks the first of those")
    options = parser.parse_args()
    workshop.write_tree("src", 0)
    run("keygen", "game")
    scenario = scenarios[options.scenario]()
    faults = {f"{call}:{fault}": at_call(call, fault) for call, fault in FAULTS}
    if options.scenario == "cookers":
        faults = {name: in_worker(name) for name in ("TEST_WORKER_KILLED_AT", "TEST_WORKER_FULL_AT")}
    dice = random.Random(options.seed)
    print(sum(sweep(scenario, label, meet, itertools.count(dice.randint(1, options.every), options.every))
              for label, meet in faults.items()))


main()
