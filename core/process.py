"""Settings of the whole process. In Python the process is the user's, so they are only borrowed."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ContextDecorator, ExitStack, contextmanager
from functools import cache
from threading import RLock
from typing import Any


class Borrowed(ContextDecorator):
    """A context that threads share: the first one in sets it up, and the last one out undoes it."""

    def __init__(self, setting: Callable[[], Iterator[None]]) -> None:
        self._setting = contextmanager(setting)
        self._undo = ExitStack()
        self._users = 0
        self._lock = RLock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._setting())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@Borrowed
def numerical_settings() -> Iterator[None]:
    """One BLAS thread: folds already fill the cores, and more threads change the last digits.

    The warning filters are put back too, since scikit-learn garbles them when threads call it.
    """
    with warnings.catch_warnings(), _thread_pools().limit(limits=1, user_api="blas"):
        # The SVM turns to another solver when this happens.
        warnings.filterwarnings("ignore", "Solver terminated early", module=r"sklearn\.svm")
        yield


@cache
def _thread_pools() -> Any:
    # SciPy's BLAS must be loaded to be limited. This loads it, and triage needs no more of SciPy.
    import scipy.special  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
