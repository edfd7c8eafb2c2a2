"""What every request passes: who may ask, how much and how often. It logs nothing of a request."""

import asyncio
import hmac
import re
import sys
import traceback
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from typing import NamedTuple

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from conceptmatch.errors import ConceptMatchError
from conceptmatch.runtime.limits import Limit
from conceptmatch.service.replies import Refusal, parameters_of, query_of, refusal

REQUEST = Limit("CONCEPTMATCH_MAX_REQUEST_BYTES", 5_000_000, "bytes")
IN_FLIGHT = Limit("CONCEPTMATCH_MAX_REQUESTS", 64, "requests at once")
BODY_SECONDS = 30

_HOST = re.compile(rb"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?")
_AUTHORIZATION = re.compile(rb'(?i)(?:bearer\s+|apikey\s+token\s*=\s*)"?(.*?)"?')
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


class Access(NamedTuple):
    token: str = ""
    hosts: tuple[str, ...] = ()
    """The names that the server goes by, beside `localhost`."""
    any_address: bool = False
    """Whether it may be called by any IP address, and not only by a loopback one."""


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


@lru_cache(64)
def _is_ours(header: bytes, access: Access) -> bool:
    """Another site can point a name of its own at this machine, but cannot own an address."""
    if not (match := _HOST.fullmatch(header)):
        return False
    host = (match[1] or match[2]).decode().lower()
    if is_loopback(host) or host in access.hosts:
        return True
    with suppress(ValueError):
        return access.any_address and bool(ip_address(host))
    return False


class Guard:
    """Leaves the request's `headers`, `body` and `base` address in the scope's `state`."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._most_bytes, self._free = REQUEST.value, IN_FLIGHT.value

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = False

        async def reply(message: Message) -> None:
            nonlocal started
            if not started:
                started, message["headers"] = True, [*message["headers"], *_HEADERS]
            await send(message)

        async def replay() -> Message:
            return {"type": "http.request", "body": scope["state"]["body"]}

        counted = scope["path"] != "/health"
        self._free -= counted
        try:
            headers = dict(scope["headers"])
            host = self._checked_site(scope, headers)
            if counted and self._free < 0:
                raise Refusal(
                    503,
                    f"The server is at its limit of {IN_FLIGHT.value:,} {IN_FLIGHT.unit}. Try again, or set "
                    f"{IN_FLIGHT.variable} to raise it.",
                )
            body = await self._body(receive, headers) if counted else b""
            scope["state"] = {"headers": headers, "body": body, "base": f"{scope['scheme']}://{host}"}
            if self._access.token and counted and not await self._has_token(Request(scope, replay), headers):
                raise Refusal(401, "This server needs its token, as the apikey or as a Bearer token.")
            await self._app(scope, replay, reply)
        except ConceptMatchError as error:
            await refusal(getattr(error, "status", 400), str(error))(scope, replay, reply)
        except Exception as error:
            # An error's own message may quote the text, so only its kind and its place are logged.
            cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
            print(f"Error: {cause}, at\n{''.join(traceback.format_tb(error.__traceback__))}", file=sys.stderr)
            if not started:
                await refusal(500, f"The server failed: {cause}.")(scope, replay, reply)
        finally:
            self._free += counted

    def _checked_site(self, scope: Scope, headers: dict[bytes, bytes]) -> str:
        if not _is_ours(host := headers.get(b"host", b"")[:300], self._access):
            name = host.decode("latin-1")
            raise Refusal(403, f"The Host {name!r} is not this server's. To allow it, use --allow-host.")
        if (origin := headers.get(b"origin")) is not None and origin.partition(b"://")[2] != host:
            raise Refusal(403, "The request's Origin is another site.")
        # A browser sends no Origin with a link or an image. Only a link to the page may come from elsewhere.
        if headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin") and (
            (scope["path"], headers.get(b"sec-fetch-dest")) != ("/", b"document")
        ):
            raise Refusal(403, "The request comes from another site.")
        return host.decode()

    async def _body(self, receive: Receive, headers: dict[bytes, bytes]) -> bytes:
        chunks, size, declared = [], 0, int(headers.get(b"content-length", 0))
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while max(size, declared) <= self._most_bytes:
                    if (message := await receive())["type"] != "http.request":
                        raise Refusal(400, "The request was cut short.")
                    chunks.append(message.get("body", b""))
                    size += len(chunks[-1])
                    if not message.get("more_body") and size <= self._most_bytes:
                        return b"".join(chunks)
        except TimeoutError:
            raise Refusal(408, f"The request did not arrive within {BODY_SECONDS} seconds.") from None
        raise Refusal(
            413,
            f"The request is over the limit of {self._most_bytes:,} bytes. Split the text, or set "
            f"{REQUEST.variable} to raise it.",
        )

    async def _has_token(self, request: Request, headers: dict[bytes, bytes]) -> bool:
        path = request.scope["path"]
        if path.startswith("/page/") or (path == "/" and wants_page(request.scope)):
            return True  # The page's own files, with which it asks for the token.
        given = b""
        if match := _AUTHORIZATION.fullmatch(headers.get(b"authorization", b"")):
            given = match[1]
        else:
            with suppress(ConceptMatchError):
                named = await parameters_of(request) if path.startswith("/annotator") else query_of(request)
                given = named.get("apikey", "").encode()
        return hmac.compare_digest(given, self._access.token.encode())


def wants_page(scope: Scope) -> bool:
    """Whether a request for `/` is a person's. BioPortal's clients get its list of links there."""
    headers = scope["state"]["headers"]
    accept = headers.get(b"accept", b"")
    is_client = b"json" in accept or b"authorization" in headers or b"apikey" in scope["query_string"]
    return b"text/html" in accept or not is_client
