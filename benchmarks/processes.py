"""Run each measurement in a process of its own, so that none warms up or bloats another."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import places

_MAXRSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Failed(Exception):
    """A measured process ended in an error."""


class Skipped(Exception):
    """A measurement needs something that this machine lacks."""


@dataclass(frozen=True)
class Cost:
    """Seconds, and the peak resident memory of the largest process involved."""

    wall: float
    cpu: float
    megabytes: float = 0

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.wall - other.wall, self.cpu - other.cpu, self.megabytes)


def script(name: str) -> str:
    """A command installed beside this Python, whatever PATH says."""
    return str(Path(sysconfig.get_path("scripts")) / name)


def run(command: list[str], threads: int, **variables: str) -> Cost:
    """The cost of a whole process, start-up included."""
    limits = dict.fromkeys(
        ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), str(threads)
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=places.REPOSITORY,
            env={**os.environ, **limits, **variables},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            ending = "".join(log.readlines()[-12:])
            raise Failed(f"{' '.join(command)} exited with {process.returncode}:\n{ending}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _MAXRSS_PER_MEGABYTE)


def probe(name: str, threads: int, **arguments: Any) -> tuple[dict[str, Any], Cost]:
    """Call a function of `benchmarks.probes` in a new process: its result, and the whole cost."""
    with tempfile.TemporaryDirectory() as folder:
        request, reply = Path(folder, "request.json"), Path(folder, "reply.json")
        request.write_text(json.dumps(arguments, default=str))
        command = [sys.executable, "-m", "benchmarks.probes", name, str(request), str(reply)]
        cost = run(command, threads)
        return json.loads(reply.read_text()), cost
