"""Fetching pinned files, from a server of our own on loopback."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.corpora.pins import Pins
from conceptmatch import ConceptMatchError
from conceptmatch.io.downloads import UnreachableError

CONTENT = b"format-version: 1.2\n" * 100


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = [], 200, CONTENT
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CONCEPTMATCH_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("CONCEPTMATCH_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def fetch():
    pins = Pins("demo", "owner/repo/commit")
    pins.blobs = {"a/b.obo": hashlib.sha1(b"blob 2000\0" + CONTENT).hexdigest()}
    return pins.fetch(["a/b.obo"])[0]


def test_a_file_is_fetched_once_and_again_if_it_goes_bad(server):
    assert fetch().read_bytes() == fetch().read_bytes() == CONTENT
    assert server.requests == ["/owner/repo/commit/a/b.obo"]
    fetch().write_bytes(b"rot")
    assert fetch().read_bytes() == CONTENT


def test_runs_may_share_a_cache(server):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: fetch().read_bytes(), range(8))) == {CONTENT}


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [(200, CONTENT[:99], "broke off"), (200, CONTENT.upper(), "checksum"), (404, b"", "Cannot fetch")],
    ids=["short", "wrong", "absent"],
)
def test_a_broken_download_never_enters_the_cache(server, tmp_path, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(ConceptMatchError, match=message) as caught:
        fetch()
    assert isinstance(caught.value, UnreachableError) == (status == 404)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
