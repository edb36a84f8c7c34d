"""Time whole commands, calls in this process, and the peer."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

TEXTDRIFT = Path(sys.executable).with_name("textdrift")
# A child starts with the peak memory of whatever forked it, so a small process in between does the forking.
_LAUNCHER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
wall, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
"""


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: float = 0.0


def median(measure: Callable[[], Timing], runs: int = 3) -> Timing:
    return Timing(*map(statistics.median, zip(*(measure() for _ in range(runs)), strict=True)))


def command(*arguments: object, runs: int = 3) -> Timing:
    """Time `textdrift ARGUMENTS` from the start of its process to its end."""
    line = [sys.executable, "-c", _LAUNCHER, TEXTDRIFT, *map(str, arguments)]
    return median(lambda: Timing(*json.loads(subprocess.run(line, check=True, capture_output=True).stdout)), runs)


def call(work: Callable[[], object], runs: int = 3) -> Timing:
    def once() -> Timing:
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        return Timing(time.perf_counter() - wall, time.process_time() - cpu)

    return median(once, runs)


class Peer:
    """An encoder of `peers/`, in its own environment. It sleeps between calls."""

    def __init__(self, script: str) -> None:
        line = [
            "uv",
            "run",
            "--quiet",
            "--compile-bytecode",
            "--script",
            Path(__file__).parent / "peers" / script,
        ]
        quiet = {**os.environ, "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        subprocess.run(line, input=b"", stdout=subprocess.DEVNULL, check=True, env=quiet)  # install, and warm the disk
        self._process = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=quiet)
        self.start = self._answer()

    def _answer(self) -> Timing:
        return Timing(**json.loads(self._process.stdout.readline()))

    def encode(self, texts: list[str]) -> Timing:
        print(json.dumps(texts), file=self._process.stdin, flush=True)
        return self._answer()

    def close(self) -> None:
        self._process.communicate()
