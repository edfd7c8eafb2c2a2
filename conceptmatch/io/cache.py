"""The user's cache folder."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("CONCEPTMATCH_CACHE") or platformdirs.user_cache_dir("conceptmatch"))


def private_folder(name: str) -> Path:
    """A folder in the cache that only this user can enter. Raises OSError if there can be none."""
    folder = cache_folder() / name
    folder.mkdir(0o700, parents=True, exist_ok=True)
    status = folder.stat()
    if os.name == "posix" and status.st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user.")
    if status.st_mode & 0o077:
        folder.chmod(0o700)
    return folder
