"""Passes over articles in memory, each system on one thread in a process of its own."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import product
from multiprocessing import get_context
from typing import Any

from benchmarks.speed import peers
from benchmarks.speed.peers import PEERS, Matcher
from benchmarks.support.timing import best_in_turn
from conceptmatch import Annotator, Document, Ontology

_ROUNDS = 10
FORMATS = {"build s": ".2f", "first ms": ",.1f", "warm ms": ",.1f", "peak MB": ",.0f", "MB/s": ",.1f"}
_PLAIN = "ours: conceptmapper"
_UNREAD = f"{_PLAIN}, results unread"
_SKIP_ANY = {"preset": "conceptmapper", "case_match": "ignore", "synonyms": "all", "order_independent": True}
# The loosest case and synonyms give the most candidates, so the slowest skip-any setting is among these.
_SKIP_ANY_VARIANTS = [
    _SKIP_ANY
    | {"search_strategy": "skip_any_allow_overlap", "find_all_matches": find_all, "stop_words": words}
    for find_all, words in product((False, True), ("none", "pubmed"))
]
# In a system's own process, a pass over the articles.
_warm_pass: Callable[[], float]


def _pass(matcher: Matcher, texts: list[str]) -> float:
    started = time.perf_counter()
    for text in texts:
        matcher.find(text)
    return time.perf_counter() - started


def _ours(parameters: dict[str, Any], ontology: Ontology | dict[str, str], read: bool = True) -> Matcher:
    return peers.ours(Annotator(ontology, **parameters), read)


def _fitted(parameters: dict[str, Any], ontology: Ontology, gold: list[Document]) -> Matcher:
    from conceptmatch import fit

    return peers.ours(fit(ontology, gold, classifier=False, **parameters))


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def _start(
    build: Callable[[], Matcher], warm_up: Callable[[], Matcher], documents: list[Document]
) -> dict[str, Any]:
    """`warm_up` builds the same matcher on one term, to keep imports and compiling out of the times."""
    global _warm_pass
    warm_up().find("A β-cell (BC), and BC cells.")
    started = time.perf_counter()
    matcher = build()
    built = time.perf_counter() - started
    _warm_pass = partial(_pass, matcher, [document.text for document in documents])
    first = _warm_pass()
    found = [(set(matcher.mentions(matcher.find(d.text))), set(d.mentions)) for d in documents]
    return {
        "strict F1": 2 * sum(len(a & b) for a, b in found) / sum(len(a) + len(b) for a, b in found),
        "build s": built,
        "peak MB": _peak(),
        "first ms": 1e3 * first,
    }


def _turn() -> float:
    """A second pass follows a quick one, which ran on the processor's caches as another system left them."""
    seconds = _warm_pass()
    return min(seconds, _warm_pass()) if seconds < 0.5 else seconds


def _turn_in(home: ProcessPoolExecutor) -> float:
    return home.submit(_turn).result()


def side_by_side(ontology: Ontology, selection: dict[str, Any], documents: list[Document]) -> dict[str, Any]:
    def ours(parameters: dict[str, Any]) -> tuple[Callable[[], Matcher], ...]:
        return partial(_ours, parameters | selection, ontology), partial(_ours, parameters, {"X": "cell"})

    terms, plain = peers.terms_of(ontology, selection), ours({"preset": "conceptmapper"})
    skip_any = {f"skip-any {number}": ours(variant) for number, variant in enumerate(_SKIP_ANY_VARIANTS)}
    systems: dict[str, tuple[Callable[[], Matcher], ...]] = {
        **{name: (partial(peer, terms), partial(peer, {"cell": ["X"]})) for name, peer in PEERS.items()},
        _PLAIN: plain,
        _UNREAD: (partial(_ours, {"preset": "conceptmapper"} | selection, ontology, False), plain[1]),
        "ours: default": ours({}),
        "ours: fitted": (partial(_fitted, selection, ontology, documents), ours({})[1]),
        **skip_any,
    }
    with ExitStack() as stack:
        homes = [stack.enter_context(ProcessPoolExecutor(1, get_context("forkserver"))) for _ in systems]
        rows = {
            name: home.submit(_start, build, warm_up, documents).result()
            for home, (name, (build, warm_up)) in zip(homes, systems.items(), strict=True)
        }
        warm = best_in_turn([partial(_turn_in, home) for home in homes], _ROUNDS)
    size = sum(len(document.text.encode()) for document in documents) / 1e6
    for name, seconds in zip(systems, warm, strict=True):
        rows[name] |= {"warm ms": 1e3 * seconds, "MB/s": size / seconds}
    rows["ours: fitted"]["strict F1"] = None  # It has seen this gold.
    rows["ours: slowest skip-any"] = max(map(rows.pop, skip_any), key=lambda row: row["warm ms"])
    return rows


def ratios(rows: dict[str, Any]) -> str:
    fastest, ours = min(PEERS, key=lambda name: rows[name]["warm ms"]), rows[_PLAIN]
    warm = {
        name: rows[fastest]["warm ms"] / rows[name]["warm ms"]
        for name in (_PLAIN, _UNREAD, "ours: default", "ours: fitted")
    }
    first = min(rows[name]["first ms"] for name in PEERS)
    return (
        f"Warm speed, as a multiple of the fastest peer's ({fastest}): "
        + ", ".join(f"{name.removeprefix('ours: ')} {ratio:.2f}" for name, ratio in warm.items())
        + f". The same for the default's first pass: {first / rows['ours: default']['first ms']:.2f}. "
        f"The slowest skip-any takes {rows['ours: slowest skip-any']['warm ms'] / ours['warm ms']:.1f} times "
        "as long as contiguous."
    )


def growth(ontology: Ontology, selection: dict[str, Any], texts: list[str]) -> str:
    """The time for ten times the text, as one document, and to build and use ten times the entries."""
    parameters = {"preset": "conceptmapper"}
    matcher, text = _ours(parameters | selection, ontology), "\n\n".join(texts)
    short, long = best_in_turn([partial(_pass, matcher, [text * copies]) for copies in (1, 10)], _ROUNDS)
    terms = {str(number): term for number, term in enumerate(peers.terms_of(ontology, selection))}

    def build_and_pass(step: int) -> float:
        started = time.perf_counter()
        _pass(_ours(parameters, dict(list(terms.items())[::step])), texts)
        return time.perf_counter() - started

    few, many = best_in_turn([partial(build_and_pass, step) for step in (10, 1)], _ROUNDS)
    return f"Ten times the text takes {long / short:.1f} times as long; of the entries, {many / few:.1f}."
