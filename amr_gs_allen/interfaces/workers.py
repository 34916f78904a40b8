"""Parsing on every core, in input order.

A step of the search is too small to share between threads, so each core gets a process of its own.
They are forked from the one that loaded the model, and share its memory.
"""

import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from amr_gs_allen.errors import AmrError, InputError
from amr_gs_allen.interfaces.feeds import Feed
from amr_gs_allen.interfaces.formats import Format
from amr_gs_allen.interfaces.parser import Parser
from amr_gs_allen.interfaces.sources import Item

CAN_FORK = sys.platform == "linux"

_FEWEST = 8  # sentences that are worth a process
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


class Written(NamedTuple):
    """An entry's text and, if it has no graph, the message for the user."""

    text: str
    problem: str | None


Job = Callable[[Sequence[Item]], list[Written]]


@dataclass(frozen=True)
class ParseJob:
    """From items to their entries."""

    parser: Parser
    format: Format

    def __call__(self, items: Sequence[Item]) -> list[Written]:
        texts, fields = [item.text for item in items], [item.fields for item in items]
        return [
            Written(
                self.format.entry(item, parse),
                parse.error and str(InputError(parse.error, item.path, item.line)),
            )
            for item, parse in zip(items, self.parser.predictor.parse(texts, fields), strict=True)
        ]


def usable_cores() -> int:
    """The cores that affinity, a container's quota and OMP_NUM_THREADS leave us."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quota = _CPU_QUOTA.read_text().split() if _CPU_QUOTA.exists() else ["max"]
    if quota[0] != "max":
        cores = min(cores, math.ceil(int(quota[0]) / int(quota[1])))
    threads = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores, int(threads) or cores) if threads.isdecimal() else cores


def run_in_order(job: Job, feed: Feed, workers: int) -> Iterator[list[Written]]:
    """The entries of each window. Processes are started only once a window needs them."""
    pool: _Pool | None = None
    running: deque[_Round] = deque()
    try:
        while running or not feed.ended:
            if running and (feed.ended or len(running) > 1 or running[0].done()):
                yield running.popleft().entries()
            elif window := feed.take(wait=not running):
                shares = min(workers, math.ceil(len(window) / _FEWEST))
                if pool is None and shares == 1:
                    yield job(window)
                    continue
                if pool is None:
                    # What the model sets up on first use is then set up once, and shared.
                    yield job(window[:1])
                    window = window[1:]
                    pool = _Pool(job, shares if feed.ended else workers)
                running.append(_Round(pool, window, shares))
    except BrokenProcessPool:
        raise AmrError(
            "a worker process died, perhaps for lack of memory: the finished entries are kept, "
            "so go on with --resume and fewer --workers"
        ) from None
    finally:
        if pool is not None:
            pool.close()
    if feed.error is not None:
        raise feed.error


class _Pool:
    def __init__(self, job: Job, size: int) -> None:
        watched, self._lifeline = os.pipe()
        gc.freeze()  # A collection in a child would copy every page that holds an object.
        self.executor = ProcessPoolExecutor(
            size, multiprocessing.get_context("fork"), _start, (job, watched, self._lifeline)
        )
        # A child closes standard input, and would wait for ever on the reading thread's lock.
        stdin, sys.stdin = sys.stdin, None
        interrupt = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self.executor.submit(int)  # The first task forks them all.
        finally:
            sys.stdin = stdin
            os.close(watched)
            signal.pthread_sigmask(signal.SIG_SETMASK, interrupt)

    def close(self) -> None:
        os.close(self._lifeline)
        self.executor.shutdown()
        gc.unfreeze()


class _Round:
    """A window, dealt like cards in order of length so that the shares take equally long."""

    def __init__(self, pool: _Pool, window: list[Item], shares: int) -> None:
        order = sorted(range(len(window)), key=lambda index: len(window[index].text))
        self._hands = [order[first::shares] for first in range(shares)]
        self._futures: list[Future[list[Written]]] = [
            pool.executor.submit(_work, [window[index] for index in hand]) for hand in self._hands
        ]

    def done(self) -> bool:
        return all(future.done() for future in self._futures)

    def entries(self) -> list[Written]:
        placed: dict[int, Written] = {}
        for hand, future in zip(self._hands, self._futures, strict=True):
            placed.update(zip(hand, future.result(), strict=True))
        return [placed[index] for index in range(len(placed))]


_job: Job


def _start(job: Job, watched: int, lifeline: int) -> None:
    """A worker leaves Ctrl-C to its parent, and stops when the parent does, however that ends."""
    global _job
    _job = job
    os.close(lifeline)

    def watch() -> None:
        os.read(watched, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _work(items: list[Item]) -> list[Written]:
    return _job(items)
