"""Runs a command, then prints as JSON the CPU seconds of it and of all its descendants."""
import ctypes
import os
import resource
import subprocess
import sys

PR_SET_CHILD_SUBREAPER = 36  # orphans become ours, so that their time is counted too

ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
status = subprocess.call(sys.argv[1:])
try:
    while True:
        os.wait()
except ChildProcessError:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f'{{"cpu": {usage.ru_utime + usage.ru_stime:.3f}}}')
sys.exit(status)
