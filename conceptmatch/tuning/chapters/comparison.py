"""Systems beside each other, and ontologies beside each other."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np

from conceptmatch.evaluation.scores import F1
from conceptmatch.evaluation.statistics import bootstrap
from conceptmatch.report.page import Block, Listing, Plot, Text
from conceptmatch.tuning.chapters import plots
from conceptmatch.tuning.chapters.answer import GOALS, difference
from conceptmatch.tuning.chapters.chapter import Chapter
from conceptmatch.tuning.chapters.influence import TEST_FORMATS, pair_rows, test_rows
from conceptmatch.tuning.effects import Effect

_FORMATS = dict.fromkeys(("paper's F1", "paper's precision", "paper's recall"), ".2f")


def _best_f1(chapter: Chapter) -> float:
    return float(chapter.results.scores[:, F1].max())


def _best_row(chapter: Chapter) -> dict[str, Any]:
    results, paper = chapter.results, chapter.published
    best = results.best()
    return {
        "system": chapter.title,
        "F1": _best_f1(chapter),
        "95% interval": str(bootstrap(results.counts[best], F1) or "") or None,
        "unseen F1": chapter.unseen,
        "rules' F1": chapter.advised,
        "paper's F1": paper.f1 if paper else None,
        "precision": float(results.scores[best, 0]),
        "paper's precision": paper.precision if paper else None,
        "recall": float(results.scores[best, 1]),
        "paper's recall": paper.recall if paper else None,
    }


def _moves(chapters: Mapping[str, Sequence[Chapter]], file: str, source: str) -> Plot:
    found = [
        plots.Move(
            label, chapter.title, chapter.results.scores[[chapter.results.best(k) for k in GOALS.values()]]
        )
        for label, systems in chapters.items()
        for chapter in systems
    ]
    caption = (
        "What can be traded: arrows lead from the best F1 to the highest precision and to the highest recall."
    )
    return Plot(plots.moves(found, source), file, caption)


def between_systems(
    label: str, chapters: Sequence[Chapter], folder: str, alpha: float, source: str
) -> list[Block]:
    """The answer, its table, and then the evidence."""
    winner, *others = sorted(chapters, key=_best_f1, reverse=True)
    if not _best_f1(winner):
        return [Text("No system found a single gold annotation, so they cannot be compared.", "warning")]
    f1 = {chapter.title: np.sort(chapter.results.scores[:, F1]) for chapter in chapters}
    effects = {
        "all": Effect.of(f1, alpha),
        "top quarter": Effect.of({title: row[-ceil(len(row) / 4) :] for title, row in f1.items()}, alpha),
    }
    counts = {chapter.title: chapter.results.counts[chapter.results.best()] for chapter in chapters}
    gaps = [
        {"system": other.title} | difference(counts[winner.title], counts[other.title]) for other in others
    ]
    scores = {chapter.title: chapter.results.scores for chapter in chapters}
    published = {chapter.title: chapter.published.scores for chapter in chapters if chapter.published}
    behind = " and ".join(f"{_best_f1(other):.3f} for {other.title}" for other in others)
    return [
        Text(f"Of the grids, {winner.title} does best, with F1 {_best_f1(winner):.3f} against {behind}."),
        Listing(
            [_best_row(chapter) for chapter in chapters],
            f"{folder}/systems/best.csv",
            "Each system at its best F1.",
            _FORMATS,
            ["F1"],
        ),
        Plot(
            plots.systems(scores, published, winner.contenders, source),
            f"{folder}/systems/precision-recall.svg",
            "Every setting of every system.",
        ),
        Listing(
            gaps,
            f"{folder}/systems/gaps.csv",
            f"The others against {winner.title}, each at its best, by a paired bootstrap over documents.",
        ),
        Listing(
            test_rows("settings", effects),
            f"{folder}/systems/tests.csv",
            f"Kruskal-Wallis on F1 between the systems. A difference counts at p < {alpha:.2g}.",
            TEST_FORMATS,
            ["effect size"],
        ),
        Listing(
            pair_rows("settings", effects, alpha),
            f"{folder}/systems/pairs.csv",
            "Pairwise tests.",
            TEST_FORMATS,
            grouped=True,
        ),
        _moves({label: chapters}, f"{folder}/systems/moves.svg", source),
    ]


def best_table(chapters: Mapping[str, Sequence[Chapter]]) -> Listing:
    """A row for each system on each ontology, which is given by its label."""
    rows = [
        {"ontology": label} | _best_row(chapter) for label, systems in chapters.items() for chapter in systems
    ]
    caption = (
        "Each grid at its best F1. The unseen F1 is from cross-validation, and the rules are the paper's "
        "rules of thumb, which need no gold."
    )
    return Listing(rows, "overview/best.csv", caption, _FORMATS, grouped=True)


def between_ontologies(chapters: Mapping[str, Sequence[Chapter]], corpus: str) -> list[Block]:
    winners = {label: max(systems, key=_best_f1) for label, systems in chapters.items()}
    low, *_, high = sorted(winners, key=lambda label: _best_f1(winners[label]))
    ends = (f"{_best_f1(winners[label]):.3f} on {label}" for label in (low, high))
    text = f"The best F1 of the grids runs from {' to '.join(ends)}."
    by_system: dict[str, list[tuple[str, Chapter]]] = {}
    for label, systems in chapters.items():
        for chapter in systems:
            by_system.setdefault(chapter.title, []).append((label, chapter))
    settings = []
    for title, runs in by_system.items():
        if len(by_system) > 1 and (wins := [label for label, chapter in runs if winners[label] is chapter]):
            text += f" {title} does best on {', '.join(wins)}."
        rows = [
            {"ontology": label} | chapter.results.equivalents(chapter.results.best())
            for label, chapter in runs
        ]
        file = f"overview/{runs[0][1].results.base.system}-settings.csv"
        settings.append(Listing(rows, file, f"The best {title} settings for F1."))
    return [
        Text(text),
        best_table(chapters),
        *settings,
        _moves(chapters, "overview/moves.svg", corpus),
    ]
