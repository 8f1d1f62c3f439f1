"""import_faults.py CALLS [ARGUMENT]...: imports src/ again and again, with its cache in cache/, while
strace kills it at, or fails, each of the comma-separated system CALLS in turn. It leaves src/ as an
undisturbed import does. UUIDs that start with eight zeros are the test's own."""
import itertools
import os
import re
import subprocess
import sys
from pathlib import Path
from shutil import rmtree

COMMAND = ["ke-assets", "import", "src", "--json", *sys.argv[2:]]
KNOWN = re.compile(r"0{8}-[0-9a-f-]{27}")
MINTED = re.compile(r"(?!0{8})[0-9a-f]{8}-[0-9a-f-]{27}")


def read(folder):
    """Byte for byte, line ends too, as the cache is binary. A folder's text is None."""
    return {path: path.read_bytes().decode("latin-1") if path.is_file() else None
            for path in sorted(Path(folder).rglob("*"))}


def restore(folder, files):
    rmtree(folder)
    os.mkdir(folder)
    for path, text in files.items():
        if text is None:
            path.mkdir()
        else:
            path.write_bytes(text.encode("latin-1"))


def masked(files):
    return {path: text and MINTED.sub("minted", text) for path, text in files.items()}


def versions(files):
    """A sidecar moves in one step and is edited in another, so its path does not count."""
    return {(None if path.suffix == ".kemeta" else path, text) for path, text in masked(files).items()}


def check_interrupted(files):
    for path, text in versions(files) - versions(OLD) - versions(NEW):
        assert (path, text) == (None, ""), f"{path} is neither old nor new: {text}"
    for path in OLD:
        assert path in files or path.suffix == ".kemeta", f"{path} is lost"
    for uuid in KNOWN.findall(str(OLD)):
        assert uuid in str(files), f"{uuid} is lost"


def check_next_run(interrupted):
    subprocess.run(COMMAND, check=True, stdout=subprocess.DEVNULL)
    files = read("src")
    assert masked(files) == masked(NEW), set(masked(files).items()) ^ set(masked(NEW).items())
    assert read("cache").keys() == NEW_CACHE.keys(), "there is litter in the cache"
    for path, text in interrupted.items():
        assert not MINTED.search(text or "") or files[path] == text, f"{path} has another UUID"
    pinned = "".join(text for path, text in files.items() if path.suffix == ".kemeta")
    assert all(uuid in pinned for uuid in MINTED.findall(str(files))), "a reference leads nowhere"


def meets(call, fault, when):
    restore("src", OLD)
    restore("cache", OLD_CACHE)
    injection = ["-e", f"trace={call}", "-e", f"inject={call}:{fault}:when={when}"]
    run = subprocess.run(["strace", "-o", "trace", *injection, *COMMAND], capture_output=True)
    trace = Path("trace").read_text()
    if not re.search("INJECTED|killed by", trace):
        return False
    print(fault, "at", call, when, flush=True)
    if re.search(r"^(?!write\([12],).*INJECTED", trace, re.M):
        assert b"No space left on device" in run.stdout + run.stderr, run
    visible = {path: text for path, text in read("src").items() if "/." not in str(path)}
    check_interrupted(visible)
    check_next_run(visible)
    return True


def sweep(call, fault, onwards=""):
    last = next(n for n in itertools.count(1) if not meets(call, fault, f"{n}{onwards}"))
    assert last > 1, f"it never calls {call}"


OLD, OLD_CACHE = read("src"), read("cache")
subprocess.run(COMMAND, check=True, stdout=subprocess.DEVNULL)
NEW, NEW_CACHE = read("src"), read("cache")
for each in sys.argv[1].split(","):
    sweep(each, "signal=KILL")
    sweep(each, "error=ENOSPC")
if "--from" in COMMAND:
    sweep("rename", "error=ENOSPC", "+")  # so that moving the pack out again fails too
