"""Long work: cancelling it, reporting on it and spreading it over the cores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import TypeVar

from wardlight.core.process import numerical_settings

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with the steps done and the steps in all.
Progress = Callable[[int, int], None]

_cancel: ContextVar[Event | None] = ContextVar("cancel", default=None)
_inside_worker: ContextVar[bool] = ContextVar("inside_worker", default=False)


class Cancelled(BaseException):
    """Nobody wants the result any more. Not an `Exception`, so no handler swallows it."""


def no_progress(done: int, total: int) -> None:
    """The `Progress` of a caller that is not watching."""


@contextmanager
def cancellable(cancel: Event) -> Iterator[None]:
    """Make every `checkpoint` below this call raise once `cancel` is set."""
    token = _cancel.set(cancel)
    try:
        yield
    finally:
        _cancel.reset(token)


def checkpoint() -> None:
    """Stop here if the work was cancelled. Long loops call it several times a second."""
    cancel = _cancel.get()
    if cancel is not None and cancel.is_set():
        raise Cancelled


def on_all_cores(
    function: Callable[[Item], Result], items: Iterable[Item], *, too_quick: float = 0
) -> Iterator[Result]:
    """Yield `function(item)` in order. Nested calls run in line.

    So do the rest, if the first takes less than `too_quick` seconds: such work is mostly Python's,
    and threads that take turns at the interpreter are twice as slow as one.

    Threads rather than processes, which would pass patient data through temporary files.
    """
    waiting, caller = list(items), copy_context()

    def run(item: Item) -> Result | Cancelled:
        _inside_worker.set(True)
        try:
            checkpoint()
            return function(item)
        except Cancelled as cancelled:  # the pool passes on only an `Exception`
            return cancelled

    def apart(item: Item) -> Result | Cancelled:
        return caller.copy().run(run, item)

    threads = 1 if _inside_worker.get() or len(waiting) < 2 else min(core_count(), len(waiting))
    with numerical_settings:
        if threads == 1:
            for item in waiting:
                checkpoint()
                yield function(item)
            return
        # joblib's pool looks for results only every 10 ms, and an executor holds up Ctrl+C.
        with ThreadPool(threads) as pool:
            first = pool.apply_async(apart, waiting[:1])
            first.wait(too_quick)
            rest = (map if too_quick and first.ready() else pool.imap)(apart, waiting[1:])
            for result in chain([first.get()], rest):
                if isinstance(result, Cancelled):
                    raise result
                yield result


def core_count() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    from joblib import cpu_count

    return int(cpu_count())
