"""Who may ask, the limits, and the command as a process."""

import json
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import pytest
from click.testing import CliRunner

from conceptmatch.cli import commands
from conceptmatch.curation.sheets import read_corrections
from tests.gold import lay_out
from tests.service.conftest import refused


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ({"Host": "other.example"}, "Host"),
        ({"Host": "localhost.other.example:80"}, "Host"),
        ({"Host": 'localhost"/x'}, "Host"),
        ({"Origin": "http://other.example"}, "Origin"),
        ({"Origin": "http://127.0.0.1:1"}, "Origin"),
        ({"Origin": "null"}, "Origin"),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, "another site"),
    ],
)
def test_another_site_can_neither_read_nor_write(site, headers, cause):
    refused(site.get("/annotator?text=pain", headers=headers), 403, cause)
    body = {"verdict": "reject", "document": {"text": "pain"}, "spans": [[0, 4]], "id": "HP:2"}
    refused(site.post("/api/corrections", json=body, headers=headers), 403, cause)
    assert not site.corrections.exists()


def test_a_link_from_elsewhere_opens_the_page(site):
    reply = site.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"] and "<textarea" in reply.text
    refused(site.get("/page/..%2Fapp.py"), 404, "Not Found")


def test_a_token(serving, tmp_path):
    with serving(tmp_path / "c.csv", token="s3cret", hosts=("lab",)) as site:
        for path in "/annotator?text=a", "/annotator?text=a&apikey=é", "/ontologies", "/api/corrections":
            refused(site.get(path), 401, "token")
        assert site.get("/health").ok and site.get("/").ok and site.get("/page/page.js").ok
        for header in "Bearer s3cret", "apikey token=s3cret":
            assert site.get("/ontologies", headers={"Authorization": header, "Host": "LAB:80"}).ok
        assert site.get("/ontologies?apikey=s3cret").ok
        assert site.post("/annotator", data={"text": "a", "apikey": "s3cret"}).ok


def test_limits(serving, tmp_path, monkeypatch):
    monkeypatch.setenv("CONCEPTMATCH_MAX_REQUEST_BYTES", "20000")
    monkeypatch.setenv("CONCEPTMATCH_MAX_REQUESTS", "1")
    with serving(tmp_path / "c.csv") as site, ThreadPoolExecutor(1) as pool:
        refused(site.post("/annotator", data={"text": "a" * 20000}), 413, "20,000 bytes")
        refused(site.post("/annotator", data=iter([b"a" * 9000] * 3)), 413, "20,000 bytes")
        refused(site.get("/annotator?text=" + "a" * 66000), 414, "POST")
        started, finish = threading.Event(), threading.Event()
        monkeypatch.setattr(
            site.engine, "look_up", lambda *_: [started.set(), finish.wait(60)] and [((),) * 3]
        )
        long = pool.submit(site.post, "/api/annotate", json={"text": "a" * 15000})
        assert started.wait(60)
        refused(site.get("/annotator?text=a"), 503, "limit of 1")
        assert site.get("/health").ok and not long.done()
        finish.set()
        assert long.result().ok


def test_a_failure_logs_no_text(site, monkeypatch, capfd):
    monkeypatch.setattr(site.engine, "look_up", lambda _, texts: {}[texts[0]])
    refused(site.get("/annotator?text=Jane+Roe"), 500, "KeyError")
    assert "KeyError" in (logged := "".join(capfd.readouterr())) and "Jane" not in logged


@pytest.mark.usefixtures("serving")
def test_the_command_refuses_before_it_listens(monkeypatch):
    monkeypatch.setattr("conceptmatch.service.server.listen", pytest.fail)
    assert "--no-token" in CliRunner().invoke(commands, ["serve", "--host", "0.0.0.0"]).output


def _ask(port, method, path, body=None):
    connection = HTTPConnection("127.0.0.1", port, timeout=300)
    connection.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"})
    reply = connection.getresponse()
    assert reply.status == 200
    return json.load(reply)


@pytest.mark.usefixtures("serving")
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_the_readme_s_line_keeps_decisions_for_the_next_start(tmp_path, serving, monkeypatch):
    if not (installed := shutil.which("conceptmatch", path=sysconfig.get_path("scripts"))):
        pytest.skip("needs the installed command")
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    arguments = shlex.split(re.search(r"conceptmatch (serve [^`\n]*)", readme)[1], comments=True)
    lay_out(tmp_path)
    kept, note = tmp_path / "conceptmatch-corrections.csv", {"text": "A neuron"}
    # Any free port, since the usual one may be another program's.
    command = [installed, *arguments, "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if line.startswith("Serving"))
            ask = partial(_ask, int(re.search(r":(\d+)/$", line)[1]))
            assert str(kept) in line and ask("GET", "/api/about")["corrections"] == str(kept)
            ask(
                "POST",
                "/api/corrections",
                {"verdict": "reject", "document": note, "spans": [[2, 8]], "id": "XCL:2"},
            )
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert kept.stat().st_mode & 0o077 == 0
    monkeypatch.chdir(tmp_path)
    with serving(None) as site:
        assert site.post("/api/annotate", json=note).json() == {"annotations": []}


@pytest.mark.usefixtures("serving")
@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_workers_lose_no_decision_log_no_text_and_finish_on_sigterm(tmp_path):
    table = tmp_path / "c.csv"
    command = [
        sys.executable,
        "-m",
        "conceptmatch",
        "serve",
        "--port",
        "0",
        "-j",
        "2",
        "--corrections",
        table,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            port = int(re.search(r"http://127.0.0.1:(\d+)/", process.stdout.readline())[1])

            ask = partial(_ask, port)

            def reject(number):
                document = {"text": f"neuron {number}"}
                body = {"verdict": "reject", "document": document, "spans": [[0, 6]], "id": "XCL:2"}
                ask("POST", "/api/corrections", body)
                return ask("POST", "/api/annotate", document)["annotations"]

            assert ask("GET", "/health") and ask("GET", "/annotator?text=Jane+has+neurons")
            with ThreadPoolExecutor(8) as pool:
                assert not any(pool.map(reject, range(40)))
            assert len(read_corrections(table)) == 40
            with socket.create_connection(("127.0.0.1", port)) as slow, slow.makefile("rb") as replies:
                head = b"POST /annotator HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
                slow.sendall(head + b"Content-Length: 11\r\n\r\n")
                assert b"100" in replies.readline()
                process.send_signal(signal.SIGTERM)
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.5)
                slow.sendall(b"text=neuron")
                assert b"XCL_2" in replies.read()
            assert (process.wait(60), process.stdout.read()) == (0, "")
        finally:
            process.kill()
