"""Windows of items from an input: full ones from a file, and whatever has arrived from a pipe."""

import queue
import sys
import threading
import time
from collections.abc import Iterator
from itertools import islice

from amr_gs_allen.interfaces.sources import Item

_QUIET = 0.02  # seconds without a new line, after which the writer is taken to be waiting for us
_LONGEST_WAIT = 0.25


class Feed:
    """A reading error is kept in `error` and ends the input, so earlier items are not lost."""

    def __init__(self, items: Iterator[Item], size: int) -> None:
        self._items, self._size = self._guarded(items), size
        self.error: Exception | None = None
        self.ended = False

    def take(self, wait: bool) -> list[Item]:
        """The next window. It is empty at the end, or if nothing has arrived and not `wait`."""
        window = list(islice(self._items, self._size))
        self.ended = len(window) < self._size
        return window

    def _guarded(self, items: Iterator[Item]) -> Iterator[Item]:
        try:
            yield from items
        except Exception as error:
            self.error = error


class LiveFeed(Feed):
    """Reads on a thread, at most one window ahead."""

    def __init__(self, items: Iterator[Item], size: int) -> None:
        super().__init__(items, size)
        self._queue: queue.Queue[Item | None] = queue.Queue(size)
        # The thread holds standard input, or Python would close it at exit in mid-read, and abort.
        threading.Thread(target=self._read, args=(sys.stdin,), daemon=True).start()

    def take(self, wait: bool) -> list[Item]:
        window: list[Item] = []
        deadline = float("inf")
        while len(window) < self._size and (time.monotonic() < deadline or self._queue.qsize()):
            try:
                item = self._queue.get(timeout=None if wait and not window else _QUIET)
            except queue.Empty:
                break
            if item is None:
                self.ended = True
                break
            window.append(item)
            deadline = min(deadline, time.monotonic() + _LONGEST_WAIT)
        return window

    def _read(self, _stdin: object) -> None:
        for item in self._items:
            self._queue.put(item)
        self._queue.put(None)
