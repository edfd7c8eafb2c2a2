"""Downloads, which enter the cache only when whole."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import replacing
from conceptmatch.runtime import limits

_TRIES = 5
# The most seconds that a busy server may ask us to wait.
_LONGEST_PAUSE = 120


class UnreachableError(ConceptMatchError):
    """The source did not deliver the file, as opposed to delivering a wrong one."""


class AbsentError(UnreachableError):
    """The source answered that it has no such file."""


@contextmanager
def _opened(url: str) -> Iterator[Any]:
    """The body, after further tries while the server is busy or failing."""
    from urllib.request import getproxies, proxy_bypass, url2pathname

    import urllib3

    if (parts := urlsplit(url)).scheme == "file":
        if not (path := Path(url2pathname(parts.path))).is_file():
            raise AbsentError(f"Cannot fetch {url}: there is no such file.")
        with path.open("rb") as stream:
            yield stream
        return

    class Retry(urllib3.Retry):
        def get_retry_after(self, response: Any) -> float | None:
            with suppress(urllib3.exceptions.InvalidHeader):
                if (asked := super().get_retry_after(response) or 0) <= _LONGEST_PAUSE:
                    return asked
                raise UnreachableError(f"Cannot fetch {url}: it asks for a wait of {asked:,.0f} seconds.")
            return None

    busy = 429, *range(500, 600)
    retries = Retry(
        connect=0,
        read=0,
        other=0,
        status=_TRIES - 1,
        total=20,
        status_forcelist=busy,
        backoff_factor=1,
        raise_on_status=False,
    )
    pool = urllib3.PoolManager()
    try:
        if (proxy := getproxies().get(parts.scheme)) and not proxy_bypass(parts.netloc):
            through = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
            headers = urllib3.make_headers(proxy_basic_auth=through.auth and unquote(through.auth))
            pool = urllib3.ProxyManager(through.url, proxy_headers=headers)
        response = pool.request("GET", url, retries=retries, timeout=30, preload_content=False)
    except urllib3.exceptions.HTTPError as error:
        raise UnreachableError(f"Cannot fetch {url}: {getattr(error, 'reason', error)}.") from None
    with pool, response:
        if (status := response.status) != 200:
            raise (AbsentError if status in (404, 410) else UnreachableError)(
                f"Cannot fetch {url}: the server answered {status} ({response.reason})"
                + (f" {_TRIES} times. Try again later." if status in busy else ".")
            )
        try:
            yield response
        except urllib3.exceptions.HTTPError as error:
            raise ConceptMatchError(f"The download of {url} broke off ({error}). Try again.") from None


def download(url: str, target: Path, verify: Callable[[Path], object]) -> None:
    """Stream `url` to `target`, which appears only if it is complete and `verify` does not raise."""
    with _opened(url) as body, replacing(target) as temporary:
        with temporary.open("wb") as out:
            while block := body.read(2**20):
                out.write(block)
                limits.UNPACKED.check(out.tell(), url)
        verify(temporary)
