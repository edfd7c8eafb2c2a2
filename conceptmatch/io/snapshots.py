"""A file's bytes, safe from whoever overwrites it.

A map of a user's file changes under its reader when the file is overwritten in place, as by `cp`. So what is
mapped is a copy in the temporary folder, named after its contents, which all of a user's processes that open
those contents share. Each holds a shared lock on it, and a copy that nobody has locked is removed.
"""

import io
import mmap
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

# Sharing a smaller file saves too little to pay for the copy.
SMALLEST_SHARED = 2**22


def snapshot(stream: BinaryIO, key: str, is_whole: Callable[[BinaryIO], bool]) -> bytes | mmap.mmap | None:
    """The bytes of an open file, whose contents `key` names, or None if they fail `is_whole`."""
    if stream.seek(0, os.SEEK_END) >= SMALLEST_SHARED:
        with suppress(OSError):  # With no room for a copy, the process keeps its own.
            if (mapped := _shared(stream, key, is_whole)) is not None:
                return mapped
    stream.seek(0)
    data = stream.read()
    return data if is_whole(io.BytesIO(data)) else None


def _mapped(stream: BinaryIO, is_whole: Callable[[BinaryIO], bool]) -> mmap.mmap | None:
    stream.seek(0)
    return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if is_whole(stream) else None


if sys.platform == "win32":

    def _shared(stream: BinaryIO, key: str, is_whole: Callable[[BinaryIO], bool]) -> mmap.mmap | None:
        """Windows itself refuses to overwrite a mapped file."""
        return _mapped(stream, is_whole)

else:
    import fcntl

    def _shared(stream: BinaryIO, key: str, is_whole: Callable[[BinaryIO], bool]) -> mmap.mmap | None:
        folder, prefix = Path(tempfile.gettempdir()), f"conceptmatch-open-{os.getuid()}-"
        path = folder / f"{prefix}{key}"
        with ExitStack() as stack:
            stack.callback(_remove_unused, path)
            for other in folder.glob(f"{prefix}*"):  # Killed processes leave theirs.
                _remove_unused(other)
            if not path.exists():
                new = stack.enter_context(tempfile.NamedTemporaryFile(prefix=prefix, dir=folder))
                fcntl.flock(new, fcntl.LOCK_SH)
                stream.seek(0)
                shutil.copyfileobj(stream, new, 2**20)
                new.flush()
                with suppress(FileExistsError):  # Another process was quicker.
                    path.hardlink_to(new.name)
            copy = stack.enter_context(path.open("rb"))
            if os.fstat(copy.fileno()).st_uid != os.getuid():
                return None
            fcntl.flock(copy, fcntl.LOCK_SH)
            if (mapped := _mapped(copy, is_whole)) is not None:
                weakref.finalize(mapped, _release, os.dup(copy.fileno()), path, os.getpid())
            return mapped

    def _release(descriptor: int, path: Path, owner: int) -> None:
        if os.getpid() == owner:  # A forked child shares its parent's lock.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            _remove_unused(path)
        os.close(descriptor)

    def _remove_unused(path: Path) -> None:
        with suppress(OSError), path.open("rb") as copy:
            fcntl.flock(copy, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()
