"""Listening, in one process or in several that are forked from it and so share its indexes."""

import gc
import multiprocessing
import signal
import socket
import sys
import warnings
from multiprocessing.connection import wait

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.service.guard import Access, Guard
from conceptmatch.service.replies import refusal
from conceptmatch.service.transfers import show_warning

LONGEST_ADDRESS = 65_000
_SECONDS_TO_FINISH = 10
_STOPS = signal.SIGTERM, signal.SIGINT


def listen(host: str, port: int) -> socket.socket:
    """Requests wait here until the server is warm."""
    try:
        family, *_, address = socket.getaddrinfo(
            host, port, socket.AF_INET6 if ":" in host else socket.AF_INET
        )[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise ConceptMatchError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Protocol(HttpToolsProtocol):
    """Names the cause when an address is too long for the parser, as a GET with a whole article is."""

    def on_url(self, url: bytes) -> None:
        super().on_url(url)
        if len(self.url) > LONGEST_ADDRESS:
            raise ValueError

    def send_400_response(self, msg: str) -> None:
        if len(getattr(self, "url", b"")) <= LONGEST_ADDRESS:
            super().send_400_response(msg)
            return
        body = refusal(414, f"The address is over the limit of {LONGEST_ADDRESS:,} bytes. Use POST.").body
        head = "HTTP/1.1 414 URI Too Long\r\ncontent-type: application/json\r\nconnection: close\r\n"
        self.transport.write(f"{head}content-length: {len(body)}\r\n\r\n".encode() + body)
        self.transport.close()


def config(app: ASGIApp, access: Access) -> uvicorn.Config:
    # The access log would hold the text of every GET.
    return uvicorn.Config(
        Guard(app, access),
        http=_Protocol,
        access_log=False,
        log_level="error",
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )


def _work(settings: uvicorn.Config, listener: socket.socket, parent: bool = False) -> None:
    server = uvicorn.Server(settings)
    # uvicorn finishes the requests in flight, and then passes the signal on to this.
    for stop in _STOPS:
        signal.signal(stop, lambda *_: setattr(server, "should_exit", True))
    if parent:

        async def check_parent() -> None:
            server.should_exit |= not multiprocessing.parent_process().is_alive()  # type: ignore[union-attr]

        settings.callback_notify, settings.timeout_notify = check_parent, 1
    server.run([listener])


def run(app: ASGIApp, access: Access, listener: socket.socket, workers: int = 1) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    warnings.showwarning = show_warning
    warnings.simplefilter("always", ConceptMatchWarning)
    settings = config(app, access)
    gc.freeze()  # Or the collector would walk, and so copy, every worker's share of the ontologies.
    if workers == 1:
        _work(settings, listener)
        return
    context = multiprocessing.get_context("fork")
    children = [context.Process(target=_work, args=(settings, listener, True)) for _ in range(workers)]
    try:
        for child in children:
            child.start()
        listener.close()
        for stop in _STOPS:
            signal.signal(stop, lambda *_: sys.exit(0))
        wait([child.sentinel for child in children])
    finally:
        for stop in _STOPS:
            signal.signal(stop, signal.SIG_IGN)
        started = [child for child in children if child.pid]
        for child in started:
            child.terminate()
        for child in started:
            child.join()
    if any(child.exitcode for child in children):
        raise ConceptMatchError("A worker died, perhaps for lack of memory. Use fewer --workers.")
