"""A process's resident memory."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil


def megabytes(pid: int) -> str:
    return f"{psutil.Process(pid).memory_info().rss / 1e6:,.0f} MB"


@contextmanager
def peak_memory(pid: int) -> Iterator[Callable[[], str]]:
    """Sample the process every 10 ms while the block runs."""
    finished, peak = threading.Event(), 0

    def watch() -> None:
        nonlocal peak
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while not finished.is_set():
                peak = max(peak, process.memory_info().rss)
                finished.wait(0.01)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield lambda: f"{peak / 1e6:,.0f} MB"
    finally:
        finished.set()
        watcher.join()
