"""Downloads, which enter the cache only when whole."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import replacing
from conceptmatch.runtime import limits

# The seconds to wait before each further try, unless the server asks for longer, and the most that it may.
_PAUSES, _LONGEST_PAUSE = (1, 2, 4, 8), 120


class UnreachableError(ConceptMatchError):
    """The source did not deliver the file, as opposed to delivering a wrong one."""


class AbsentError(UnreachableError):
    """The source answered that it has no such file."""


def _asked_pause(retry_after: str) -> float:
    """The header gives seconds or a date."""
    from email.utils import mktime_tz, parsedate_tz

    if retry_after.strip().isdecimal():
        return int(retry_after.strip()[:12])
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return mktime_tz(date) - time.time()
    return 0


def _open(url: str) -> Any:
    """The response, after further tries while the server is busy or failing."""
    import http.client
    import urllib.error
    import urllib.request

    pauses = iter(_PAUSES)
    while True:
        try:
            return urllib.request.urlopen(url, timeout=30)
        except urllib.error.HTTPError as error:
            error.close()
            status, asked = error.code, _asked_pause(error.headers.get("Retry-After") or "")
            cause = f"Cannot fetch {url}: the server answered {status} ({error.reason})."
        except (OSError, ValueError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            kind = AbsentError if isinstance(reason, FileNotFoundError) else UnreachableError
            raise kind(f"Cannot fetch {url}: {reason}.") from None
        if status != 429 and status < 500:
            raise (AbsentError if status in (404, 410) else UnreachableError)(cause)
        if asked > _LONGEST_PAUSE:
            raise UnreachableError(f"{cause} It asks for a wait of {asked:,.0f} seconds. Try again then.")
        if (pause := next(pauses, None)) is None:
            raise UnreachableError(f"{cause} It did so {len(_PAUSES) + 1} times. Try again later.")
        logging.getLogger(__name__).info("%s Trying again in %.0f s.", cause, max(pause, asked))
        time.sleep(max(pause, asked))


def download(url: str, target: Path, verify: Callable[[Path], object]) -> None:
    """Stream `url` to `target`, which appears only if it is complete and `verify` does not raise."""
    import http.client

    with _open(url) as response, replacing(target) as temporary:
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
