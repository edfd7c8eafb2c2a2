"""The systems, each given the same strings of the same vocabulary."""

import resource
import sys
import time
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from conceptmatch import ConceptMatchWarning, Grounder, Ontology
from conceptmatch.grounding.context import Context
from conceptmatch.grounding.entries import SCOPES, Entries, gather
from conceptmatch.settings import AnnotatorSettings

TOP = 5
Ranked = list[list[tuple[str, float]]]
Link = Callable[[list[str], list[str] | None], Ranked]


class Job(NamedTuple):
    ontology: Ontology
    root: tuple[str, ...]
    examples: list[tuple[str, str]]
    encoder: str | None
    texts: list[str]
    documents: list[str] | None
    timed: list[str]
    """Distinct strings, so that no system gains by remembering."""


class Outcome(NamedTuple):
    ranked: Ranked
    build_seconds: float
    per_second: float
    megabytes: float


def _ours(job: Job) -> Link:
    grounder = Grounder(job.ontology, job.examples, job.encoder, root=job.root)
    return lambda texts, documents: [
        [(one.id, one.score) for one in some] for some in grounder.ground_many(texts, TOP, documents)
    ]


def _entries(job: Job) -> Entries:
    return gather(job.ontology, AnnotatorSettings().replace(root=job.root, synonyms="all"), job.examples)


def _expanded(texts: list[str], documents: list[str] | None) -> list[str]:
    """The peers get our reading of each document's abbreviations."""
    return [Context(d).expand(t) for t, d in zip(texts, documents, strict=True)] if documents else texts


def _tfidf(job: Job) -> Link:
    """Of equal strings, the one that most examples use comes first, and then a name."""
    entries = _entries(job)
    order = np.lexsort((entries.scopes, -entries.uses)).tolist()
    ids = [entries.ids[entries.concepts[at]] for at in order]
    vectorizer = import_module("sklearn.feature_extraction.text").TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32
    )
    matrix = vectorizer.fit_transform([entries.texts[at] for at in order]).T.tocsr()

    def link(texts: list[str], documents: list[str] | None) -> Ranked:
        asked, ranked = vectorizer.transform(_expanded(texts, documents)), []
        for at in range(0, len(texts), 32):
            product = asked[at : at + 32] @ matrix
            for start, end in zip(product.indptr, product.indptr[1:], strict=False):
                scores, rows = product.data[start:end], product.indices[start:end]
                best = np.argpartition(scores, -4 * TOP)[-4 * TOP :] if len(rows) > 4 * TOP else slice(None)
                found: dict[str, float] = {}
                for score, row in sorted(zip((-scores[best]).tolist(), rows[best].tolist(), strict=True)):
                    found.setdefault(ids[row], -score)
                ranked.append(list(found.items())[:TOP])
        return ranked

    return link


def _gilda(job: Job) -> Link:
    """Examples are its curated terms, each with its commonest id."""
    gilda, normalize = import_module("gilda"), import_module("gilda.process").normalize
    entries, curated = _entries(job), set()
    terms: list[Any] = []
    for at in np.argsort(-entries.uses, kind="stable").tolist():
        text, concept = entries.texts[at], entries.concepts[at]
        status = "name" if SCOPES[entries.scopes[at]] == "name" else "synonym"
        if entries.uses[at] and text not in curated:
            curated.add(text)
            status = "curated"
        if (normal := normalize(text)).strip():
            terms.append(
                gilda.Term(normal, text, "X", entries.ids[concept], entries.names[concept], status, "x")
            )
    grounder = gilda.Grounder(terms)

    def ground(text: str) -> list[tuple[str, float]]:
        return [(match.term.id, match.score) for match in grounder.ground(text)[:TOP]]

    return lambda texts, documents: [
        ground(long) or (ground(text) if long != text else [])
        for text, long in zip(texts, _expanded(texts, documents), strict=True)
    ]


LINKERS = {"gilda": _gilda, "tfidf": _tfidf, "grounder": _ours}


def measure(name: str, job: Job, rounds: int) -> Outcome:
    """Call it in a new process, since memory is the peak of that. Times are CPU times."""
    warnings.simplefilter("ignore", ConceptMatchWarning)  # Each system would name the gold's unknown ids.
    started = time.process_time()
    link = LINKERS[name](job)
    built = time.process_time() - started
    ranked, times = link(job.texts, job.documents), []
    for _ in range(rounds):
        started = time.process_time()
        link(job.timed, None)
        times.append(time.process_time() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Outcome(ranked, built, len(job.timed) / max(min(times), 1e-9), peak / 1e6)
