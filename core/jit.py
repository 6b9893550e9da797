"""How every Numba kernel is compiled and cached."""

import ast
import hashlib
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

_ROOT = Path(__file__).parents[1]


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` with these options. It releases the interpreter, and is cached where it can be."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = njit(nogil=True, **options)(function)
        # With no folder to write to, Numba raises; each process then compiles for itself.
        with suppress(RuntimeError):
            compiled._cache = _Cache(function)
        return compiled

    return decorate


class _Cache(FunctionCache):
    """Numba watches only a kernel's own file, though it compiles in whatever that imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Now, not at the first call, by when the files may differ from what was imported.
        self._sources = _digest_with_imports(Path(inspect.getfile(function)))

    def _index_key(self, signature: object, codegen: object) -> object:
        return super()._index_key(signature, codegen), self._sources

    def _guard_against_spurious_io_errors(self) -> AbstractContextManager[None]:
        # A full disk should cost the cache, not the result.
        return suppress(OSError)


@cache
def _digest_with_imports(file: Path) -> str:
    found: set[Path] = set()
    waiting = {file, Path(__file__)}
    while waiting:
        found |= waiting
        waiting = {imported for each in waiting for imported in _imports(each)} - found
    return hashlib.sha256(b"".join(each.read_bytes() for each in sorted(found))).hexdigest()


@cache
def _imports(file: Path) -> list[Path]:
    """The project's files that `file` takes its globals from."""
    names = []
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    dotted = (name.split(".") for name in names)
    modules = [_ROOT.joinpath(*parts) for package, *parts in dotted if package == "wardlight"]
    files = (each for path in modules for each in (path.with_suffix(".py"), path / "__init__.py"))
    return [each for each in files if each.is_file()]
