"""Long work: cancelling it, reporting on it and spreading it over the cores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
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


def on_all_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function(item)` in order. Nested calls run in line.

    Threads rather than processes, which would pass patient data through temporary files.
    """

    def run(item: Item) -> Result:
        _inside_worker.set(True)
        checkpoint()
        return function(item)

    calls = [(copy_context(), item) for item in items]
    with numerical_settings:
        if _inside_worker.get() or len(calls) < 2:
            for _, item in calls:
                checkpoint()
                yield function(item)
            return
        from joblib import Parallel, delayed

        pool = Parallel(n_jobs=-1, backend="threading", return_as="generator", batch_size=1)
        yield from pool(delayed(context.run)(run, item) for context, item in calls)
