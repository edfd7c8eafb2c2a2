"""Fetching pinned files, from a server of our own on loopback."""

import hashlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from benchmarks.corpora.pins import Pins
from conceptmatch import ConceptMatchError, Ontology
from conceptmatch.io.downloads import UnreachableError

CONTENT = b"format-version: 1.2\n" * 100


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, wait = self.server.first.pop(0) if self.server.first else (self.server.status, None)
        self.send_response(status)
        if wait:
            self.send_header("Retry-After", wait)
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = [], 200, CONTENT
        server.first, server.pauses = [], []
        monkeypatch.setattr(
            "urllib3.util.retry.time", SimpleNamespace(time=time.time, sleep=server.pauses.append)
        )
        monkeypatch.setenv("CONCEPTMATCH_OBO_MIRROR", f"http://127.0.0.1:{server.server_port}/")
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


def test_a_proxy_is_used(server, monkeypatch):
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "")
    assert fetch().read_bytes() == CONTENT
    assert server.requests == [f"http://127.0.0.1:{server.server_port}/owner/repo/commit/a/b.obo"]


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


def test_a_busy_server_is_asked_again_when_it_says(server):
    server.first = [(503, None), (429, "7"), (500, formatdate(time.time() + 60, usegmt=True)), (502, "soon")]
    assert fetch().read_bytes() == CONTENT
    assert server.pauses == [7, pytest.approx(55, abs=5), 8]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([(503, None)] * 5, "503.*5 times"),
        ([(429, "3600")], "wait of 3,600 seconds"),
        ([(403, None)], "403"),
        ([(404, None), *[(503, None)] * 5], r"xo\.owl.*503"),
    ],
)
def test_a_failing_server_is_not_taken_for_a_missing_file(server, tmp_path, answers, message):
    server.first = list(answers)
    with pytest.raises(UnreachableError, match=message) as caught:
        Ontology("obo:xo")
    assert "Check the id" not in str(caught.value)
    assert len(server.requests) == len(answers)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
