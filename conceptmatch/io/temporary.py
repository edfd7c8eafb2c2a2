"""Temporary files and folders that do not outlive a killed process for long.

Each is locked while in use. The system drops the locks of a dead process, so the next run can tell what was
left behind from what another run is still writing.
"""

import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

_NAME = re.compile(r"\.[0-9a-f]{16}\.part|conceptmatch-[0-9a-f]{16}\.scratch")


@contextmanager
def naming(path: object, *instead_of: object) -> Iterator[None]:
    """Give a path to an error that has none, as a failed write has not, or that has a temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, *map(str, instead_of)):
            error.filename = str(path)
        raise


@contextmanager
def part_in(folder: Path, shown_as: object) -> Iterator[Path]:
    """An empty hidden file, which is removed afterwards unless it was renamed."""
    with _claimed(folder, ".{}.part", lambda path: path.touch(exist_ok=False), shown_as) as path:
        yield path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty private folder among the system's temporary files."""
    folder = Path(tempfile.gettempdir())
    with _claimed(folder, "conceptmatch-{}.scratch", lambda path: path.mkdir(0o700), None) as path:
        yield path


def sweep_scratch() -> None:
    """Remove the folders that dead processes left, even if this one needs none."""
    with suppress(OSError):
        _sweep(Path(tempfile.gettempdir()))


@contextmanager
def _claimed(folder: Path, name: str, make: Callable[[Path], None], shown_as: object) -> Iterator[Path]:
    _sweep(folder)
    while True:
        path = folder / name.format(secrets.token_hex(8))
        with naming(shown_as or path, path), ExitStack() as stack:
            stack.callback(_remove, path)
            make(path)
            with suppress(OSError):  # Where nothing can be locked, nothing is swept either.
                _lock(path, stack, wait=True)
            if path.exists():  # Or another run swept it before it was locked.
                yield path
                return


def _lock(path: Path, stack: ExitStack, wait: bool) -> None:
    if sys.platform == "win32":
        raise OSError("This system has no advisory locks.")
    import fcntl

    # NFS locks a file only for those who may write it.
    descriptor = os.open(path, os.O_NOFOLLOW | os.O_NONBLOCK | (os.O_RDONLY if path.is_dir() else os.O_RDWR))
    stack.callback(os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


@lru_cache(maxsize=1024)
def _sweep(folder: Path) -> None:
    """Remove what dead processes left here. Once is enough, and a folder may get a million files."""
    with suppress(OSError), os.scandir(folder) as entries:
        for path in (Path(entry) for entry in entries if _NAME.fullmatch(entry.name)):
            with suppress(OSError), ExitStack() as stack:
                _lock(path, stack, wait=False)
                _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()
