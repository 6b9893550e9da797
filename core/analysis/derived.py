"""Results that cannot be stale: each is a function of its arguments, and is kept under them."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Generic, TypeVar, cast
from weakref import WeakValueDictionary

from wardlight.core.errors import WardlightError
from wardlight.core.work import Progress, checkpoint, no_progress

T = TypeVar("T")

_ABSENT: Any = object()
_SECONDS_BETWEEN_CHECKPOINTS = 0.05


class Watcher(Enum):
    """Arguments that stand for the callbacks of whoever calls `Derived.get`."""

    PROGRESS = auto()
    SO_FAR = auto()


def by_value(value: Any) -> Hashable:
    """A hashable equivalent, even of a frozen dataclass that holds a mapping."""
    if isinstance(value, Derived | Unresolved):
        return value.key
    if isinstance(value, Mapping):
        return frozenset((key, by_value(item)) for key, item in value.items())
    try:
        hash(value)
    except TypeError:
        if is_dataclass(value):
            value = (type(value), *(getattr(value, each.name) for each in fields(value)))
        return tuple(map(by_value, value))
    return cast(Hashable, value)


class Cache:
    """The latest few results of each function, and as many of its refusals.

    `common` may name another cache for a result, so that it is worked out once for all who ask.
    """

    def __init__(self, common: "Callable[[Derived[Any]], Cache | None]" = lambda _: None) -> None:
        self._common = common
        self._kept: defaultdict[Hashable, dict[Hashable, Any]] = defaultdict(dict)
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()

    def derive(self, function: Callable[..., T], *arguments: Any, keep: int = 2) -> "Derived[T]":
        """`function(*arguments)`, not yet run. It must read nothing but its arguments.

        An argument that is itself `Derived` is worked out first. The function's latest `keep`
        results are kept.
        """
        return Derived(self, function, arguments, keep)

    def gather(self, parts: "list[Derived[T]]") -> "Derived[tuple[T, ...]]":
        return self.derive(_as_tuple, *parts, keep=0)

    def forget(self, argument: Hashable) -> None:
        """Drop all that was derived from `argument`, such as a file that has been closed."""

        def holds(key: Hashable) -> bool:
            return key == argument or (isinstance(key, tuple) and any(map(holds, key)))

        with self._lock:
            for kept in self._kept.values():
                for key in list(filter(holds, kept)):
                    del kept[key]

    def find(self, derived: "Derived[Any]") -> Any:
        with self._lock:
            for is_refusal in (False, True):
                kept = self._kept[derived.function, is_refusal]
                if (found := kept.pop(derived.key, _ABSENT)) is not _ABSENT:
                    kept[derived.key] = found
                    return found
        return _ABSENT

    def make(self, derived: "Derived[Any]", work: Callable[[], Any]) -> Any:
        def attempt() -> Any:
            try:
                # A refusal is not shared, since its traceback holds on to whoever raised it.
                common = self._common(derived)
                return common._once(derived, work) if common else work()
            except WardlightError as error:
                return _Refusal(error)

        return self._once(derived, attempt)

    def _once(self, derived: "Derived[Any]", work: Callable[[], Any]) -> Any:
        """One thread works. Any other waits for its result, or takes over if it is cancelled."""
        with self._lock:
            turn = self._turns.setdefault(derived.key, threading.Semaphore())
        while not turn.acquire(timeout=_SECONDS_BETWEEN_CHECKPOINTS):
            checkpoint()
        try:
            if (found := self.find(derived)) is not _ABSENT:
                return found
            made = work()
            with self._lock:
                kept = self._kept[derived.function, isinstance(made, _Refusal)]
                kept[derived.key] = made
                while len(kept) > derived.keep:
                    del kept[next(iter(kept))]
            return made
        finally:
            turn.release()


@dataclass(frozen=True, eq=False, repr=False)
class Derived(Generic[T]):
    """A result that may not have been worked out yet. Making one costs next to nothing."""

    cache: Cache
    function: Callable[..., T]
    arguments: tuple[Any, ...]
    keep: int
    # In place of the arguments, where many of their values are known to give one result.
    identity: Hashable = field(default=None, kw_only=True)

    @cached_property
    def key(self) -> Hashable:
        return (self.function, self.identity or tuple(map(by_value, self.arguments)))

    @property
    def is_ready(self) -> bool:
        """Whether `get` would return, or refuse, with no long work."""
        if self.keep:
            return self.cache.find(self) is not _ABSENT
        inputs = (each.derived if isinstance(each, Unresolved) else each for each in self.arguments)
        return all(each.is_ready for each in inputs if isinstance(each, Derived))

    def get(
        self, progress: Progress = no_progress, so_far: Callable[[Any], None] | None = None
    ) -> T:
        """The result, worked out on this thread if need be. `core.work.cancellable` stops it."""

        def resolved(argument: Any) -> Any:
            if isinstance(argument, Derived):
                return argument.get(progress)
            if isinstance(argument, Unresolved):
                return argument.derived
            if isinstance(argument, Watcher):
                return progress if argument is Watcher.PROGRESS else so_far
            return argument

        def work() -> T:
            return self.function(*map(resolved, self.arguments))

        if not self.keep:
            return work()
        if (found := self.cache.find(self)) is _ABSENT:
            found = self.cache.make(self, work)
        if isinstance(found, _Refusal):
            raise found.error.with_traceback(None)
        return cast(T, found)

    def lineage(self) -> tuple[list[Callable[..., Any]], list[Any]]:
        """Every function on the way to this result, and every value that was given to them."""
        functions, values, waiting = [], [], list[Any]([self])
        while waiting:
            each = waiting.pop()
            if isinstance(each, Derived):
                functions.append(each.function)
                waiting += each.arguments
            elif isinstance(each, Unresolved):
                waiting.append(each.derived)
            else:
                values.append(each)
        return functions, values

    def or_none(self) -> "Derived[T | None]":
        """The same, with None in place of a refusal."""
        return self.cache.derive(_or_none, Unresolved(self), keep=0)


@dataclass(frozen=True, eq=False)
class Unresolved:
    """An argument that the function receives as a `Derived`, and works out for itself."""

    derived: Derived[Any]

    @property
    def key(self) -> Hashable:
        return self.derived.key


@dataclass(frozen=True, eq=False)
class _Refusal:
    error: WardlightError


def _as_tuple(*parts: T) -> tuple[T, ...]:
    return parts


def _or_none(derived: Derived[T]) -> T | None:
    try:
        return derived.get()
    except WardlightError:
        return None
