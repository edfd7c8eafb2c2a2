"""The cache of compiled kernels.

numba notices a change to a kernel's own file, but not to the functions and constants that it takes from
others. So the name under which a kernel is cached holds a digest of its module and of all that this imports.
"""

import logging
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numba.core import event
from numba.core.caching import CompileResultCacheImpl, FunctionCache

from conceptmatch.kernels.strings import Array

_ROOT = Path(__file__).parents[2]
_MARK = "_of_sources_"
# A kernel sees only its module's globals, so an import inside a function does not count.
_IMPORTS = re.compile(
    rb"(?m)^(?:from (conceptmatch[\w.]*) import (\([^)]*|.*)|import (conceptmatch[\w.]*))"
).findall


@cache
def _source(module: str) -> bytes | None:
    """None for a name that is no module."""
    path = _ROOT.joinpath(*module.split("."))
    file = next((file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()), None)
    return file.read_bytes() if file else None


@cache
def _imports(module: str) -> list[str]:
    found = []
    for package, names, plain in _IMPORTS(_source(module) or b""):
        found.append((package or plain).decode())
        if _ROOT.joinpath(*found[-1].split(".")).is_dir():
            found += [f"{found[-1]}.{name}" for name in re.findall(r"\w+", names.decode())]
    return [name for name in found if _source(name) is not None]


def sources(module: str) -> set[str]:
    """A module, and every one that it imports, directly or not."""
    reached = [module]
    for one in reached:
        reached += [name for name in dict.fromkeys(_imports(one)) if name not in reached]
    return set(reached)


@cache
def suffix(module: str) -> str:
    """What to add to the name of a kernel of this module."""
    if _source(module) is None:
        raise ImportError(f"A kernel must be defined in a source file of conceptmatch, not in {module}.")
    return _MARK + xxhash.xxh32_hexdigest(b"".join(_source(name) or b"" for name in sorted(sources(module))))


def _if_filled(locator: Any) -> Any:
    """numba passes over a folder that it cannot write to, even if `conceptmatch compile` has filled it."""

    class Filled(locator):  # type: ignore[misc]
        def __init__(self, function: Any, file: str) -> None:
            super().__init__(function, file)
            self.mark = suffix(function.__module__)

        def ensure_cache_path(self) -> None:
            if not any(self.mark in name for name in os.listdir(self.get_cache_path())):  # noqa: PTH208
                raise FileNotFoundError

    return Filled


class _Folders(CompileResultCacheImpl):  # type: ignore[misc]
    # Each of NUMBA_CACHE_DIR, the package's folder and the user's is taken if it is filled, or else writable.
    _locator_classes = tuple(
        way for one in CompileResultCacheImpl._locator_classes[:3] for way in (_if_filled(one), one)
    )


class Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, in which a damaged file or a full disk costs only the time to compile."""

    _impl_class = _Folders

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # The digest stands in for the source's date, which copying an installation changes.
        self._cache_file._source_stamp = 0

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba would first import all that it can compile, which takes longer than the rest of start-up.
            return self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def stored_arrays(make: Callable[[], list[Array]], data: bytes) -> list[Array]:
    """What `make` gives, kept beside the kernels until its module's sources or `data` change."""
    name = f"{make.__module__}{suffix(make.__module__)}-{xxhash.xxh32_hexdigest(data)}.npz"
    try:
        path = Path(Cache(make).cache_path, name)
    except RuntimeError:  # No folder is writable.
        return make()
    with suppress(Exception), np.load(path) as stored:  # The archive's checksums catch any damage.
        return [stored[f"arr_{n}"] for n in range(len(stored.files))]
    arrays, temporary = make(), path.with_suffix(f".{os.getpid()}.npz")
    with suppress(OSError):
        try:
            np.savez(temporary, *arrays)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    return arrays


def is_cached(kernel: Any) -> bool:
    """Whether a kernel is compiled already, or has no cache through which another process could help."""
    if kernel.signatures or not isinstance(kernel._cache, Cache):
        return True
    return Path(kernel._cache._cache_file._index_path).exists()


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why a first run pauses, and on a terminal shows which kernel it is at."""

    def __init__(self) -> None:
        self._done, self._depth = 0, 0
        self._bar: Any = None

    def on_start(self, compiling: Any) -> None:
        function = compiling.data["dispatcher"].py_func
        self._depth += 1
        if self._depth == 1 and _MARK in function.__qualname__:
            log = logging.getLogger("conceptmatch")
            if not self._done:
                log.info("Compiling the lookup for this machine. This happens once.")
            self._done += 1
            if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
                from conceptmatch.runtime.progress import progress_bar

                part = function.__module__.removeprefix("conceptmatch.")
                self._bar = progress_bar(desc=f"Kernel {self._done}, of {part}", bar_format="{desc}")

    def on_end(self, compiling: Any) -> None:
        self._depth -= 1
        if not self._depth and self._bar is not None:
            self._bar.close()


event.register("numba:compile", _Notice())
