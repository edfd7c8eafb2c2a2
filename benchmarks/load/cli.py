"""The service under load: `python -m benchmarks.load`.

Each route is compared with empty ones on the same server, which get the same requests and return replies of
the same sizes. One is an ordinary FastAPI route. The other skips FastAPI's routing, as the measured ones do.
"""

import json
import multiprocessing
import os
import socket
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import click

from benchmarks.corpora import CORPORA
from benchmarks.load.clients import request, send
from benchmarks.support import options
from conceptmatch.annotator import Annotator
from conceptmatch.errors import missing_extra

_ABSTRACT_CHARS, _LONG_CHARS, _ABSTRACTS = 1400, 4_000_000, 2000
_CLIENTS, _ROUNDS = 16, 7
_FORM = "application/x-www-form-urlencoded"


def _serve(indexes: dict[str, Path], listener: socket.socket, workers: int) -> None:
    from starlette.requests import Request
    from starlette.responses import Response

    from conceptmatch.service import server
    from conceptmatch.service.app import App
    from conceptmatch.service.engine import Engine
    from conceptmatch.service.guard import Access
    from conceptmatch.service.replies import reply
    from conceptmatch.service.store import Store
    from conceptmatch.service.vocabularies import Vocabularies

    vocabularies, filler = Vocabularies.open(indexes), b" " * 2**20
    corrections = next(iter(indexes.values())).with_name("corrections.csv")
    engine = Engine(vocabularies, Store(corrections, vocabularies))
    engine.warm()
    app = App(engine)

    async def empty(request: Request) -> Response:
        return reply(filler[: int(request.scope["query_string"])])

    app.direct["POST", "/bare"] = empty
    app.described.post("/empty")(empty)
    app.described.router.routes.insert(0, app.described.router.routes.pop())
    server.run(app, Access(), listener, workers)


@contextmanager
def _server(indexes: dict[str, Path], workers: int = 1) -> Iterator[tuple[int, Any]]:
    import psutil

    from conceptmatch.service.server import listen

    with listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(indexes, listener, workers)
        )
        process.start()
    try:
        send(port, [request("/health")], 1)
        yield port, psutil.Process(process.pid)
    finally:
        process.terminate()
        process.join()


def _compare(port: int, server: Any, path: str, bodies: list[bytes], kind: str, count: int) -> None:
    real = [request(path, body, kind) for body in bodies]
    sizes = send(port, real, 1)
    routes = {path: real} | {
        empty: [request(f"{empty}?{size}", body, kind) for body, size in zip(bodies, sizes, strict=True)]
        for empty in ("/empty", "/bare")
    }
    rates: dict[str, list[float]] = {route: [] for route in routes}
    busy = dict.fromkeys(routes, 0.0)
    for _ in range(_ROUNDS):
        for route, requests in routes.items():
            used, started = sum(server.cpu_times()[:2]), time.perf_counter()
            send(port, islice(cycle(requests), count), _CLIENTS)
            rates[route].append(count / (time.perf_counter() - started))
            busy[route] += (sum(server.cpu_times()[:2]) - used) / (count * _ROUNDS)
    click.echo(f"{path}, with replies of {mean(sizes) / 1e3:.1f} kB:")
    for route, label in (path, "itself"), ("/empty", "empty FastAPI route"), ("/bare", "empty bare route"):
        share = median(ours / theirs for ours, theirs in zip(rates[path], rates[route], strict=True))
        click.echo(
            f"  {label:20}{median(rates[route]):8,.0f} a second, {busy[route] * 1e6:4.0f} µs of CPU each"
            + f"; it reaches {share:.0%}" * (route != path)
        )


def _health(port: int, text: str) -> None:
    long, waits = request("/api/annotate", json.dumps({"text": text}).encode()), list[float]()
    with ThreadPoolExecutor(1) as pool:
        started = time.perf_counter()
        running = pool.submit(send, port, [long] * 3, 1)
        while not (waits and running.done()):
            asked = time.perf_counter()
            send(port, [request("/health")], 1)
            waits.append(time.perf_counter() - asked)
            time.sleep(0.005)
        running.result()
    click.echo(
        f"/health beside {len(text):,} characters, which take {(time.perf_counter() - started) / 3:.2f} s: "
        f"median {median(waits) * 1e3:.0f} ms, at most {max(waits) * 1e3:.0f} ms"
    )


def _memory(port: int, server: Any, abstracts: list[str], total: int) -> None:
    def varied(number: int) -> bytes:
        """Real abstracts keep bringing new words."""
        text = f"{abstracts[number % len(abstracts)]} w{number}x"
        if number % 2:
            return request("/annotator", urlencode({"text": text}).encode(), _FORM)
        return request("/api/annotate", json.dumps({"text": text, "assertions": True}).encode())

    resident, step = [], total // 5
    for first in range(0, 5 * step, step):
        send(port, map(varied, range(first, first + step)), _CLIENTS)
        resident.append(f"{server.memory_info().rss / 1e6:.0f}")
    click.echo(f"Memory after each {step:,} requests: {', '.join(resident)} MB")


@click.command()
@options.corpus("craft-2012")
@options.ontology("CL")
@options.dictionary
@click.option("--requests", type=click.IntRange(10), default=100_000, show_default=True, help="For memory.")
def command(corpus: str, ontologies: list[str], dictionaries: tuple[str, ...], requests: int) -> None:
    """Measure requests a second, /health beside a long text, and memory over time and in workers."""
    for module, extra in ("fastapi", "serve"), ("psutil", "peers"):
        if not find_spec(module):
            raise missing_extra("This benchmark", extra)
    source, stand_ins = CORPORA[corpus], options.stand_ins(dictionaries, ontologies)
    text = " ".join(document.text for document in source.documents(ontologies[0]))
    starts = range(0, len(text), _ABSTRACT_CHARS)[:_ABSTRACTS]
    abstracts = [text[start : start + _ABSTRACT_CHARS] for start in starts]
    objects = [json.dumps({"text": one}).encode() for one in abstracts]
    with TemporaryDirectory(prefix="conceptmatch-") as folder:
        indexes = {name: Path(folder, name) for name in ontologies}
        for name, path in indexes.items():
            ontology = source.ontology(name, stand_ins.get(name))
            Annotator(ontology, **source.selection(name, ontology)).save(path)
        size = sum(path.stat().st_size for path in indexes.values())
        click.echo(
            f"{', '.join(name + ' (stand-in)' * (name in stand_ins) for name in ontologies)}, {corpus}, "
            f"{size / 1e6:.1f} MB of index, {_CLIENTS} clients, {os.cpu_count()} cores"
        )
        with _server(indexes) as (port, server):
            count = max(requests // 25, 1)
            _compare(port, server, "/api/annotate", objects, "application/json", count)
            forms = [urlencode({"text": one}).encode() for one in abstracts]
            _compare(port, server, "/annotator", forms, _FORM, count)
            _memory(port, server, abstracts, requests)
            chars = min(_LONG_CHARS, 40 * requests)
            _health(port, (text * (chars // len(text) + 1))[:chars])
        with _server(indexes, 2) as (port, server):
            send(port, islice(cycle(request("/api/annotate", body) for body in objects), count), _CLIENTS)
            each = [worker.memory_full_info() for worker in server.children()]
            click.echo(
                f"Each of two workers: {mean(one.rss for one in each) / 1e6:.0f} MB resident, "
                f"of which {mean(one.uss for one in each) / 1e6:.0f} MB are its own"
            )
