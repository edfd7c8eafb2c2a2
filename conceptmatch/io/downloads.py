"""The cache folder, and downloads that enter it only when whole."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import replacing
from conceptmatch.runtime import limits


class UnreachableError(ConceptMatchError):
    """The source did not deliver the file, as opposed to delivering a wrong one."""


def cache_folder() -> Path:
    return Path(os.environ.get("CONCEPTMATCH_CACHE") or platformdirs.user_cache_dir("conceptmatch"))


def download(url: str, target: Path, verify: Callable[[Path], object]) -> None:
    """Stream `url` to `target`, which appears only if it is complete and `verify` does not raise."""
    import http.client
    import urllib.request

    try:
        response = urllib.request.urlopen(url, timeout=30)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UnreachableError(f"Cannot fetch {url}: {getattr(error, 'reason', error)}.") from None
    with response, replacing(target) as temporary:
        size = 0
        with temporary.open("wb") as out:
            try:
                while block := response.read(2**20):
                    size += out.write(block)
                    limits.UNPACKED.check(size, url)
            except (ConnectionError, TimeoutError, http.client.HTTPException) as error:
                raise ConceptMatchError(f"The download of {url} broke off ({error}). Try again.") from None
        if size < int(response.headers.get("Content-Length") or 0):
            raise ConceptMatchError(f"The download of {url} broke off after {size:,} bytes. Try again.")
        verify(temporary)
