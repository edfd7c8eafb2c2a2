"""The tagger paper's tables and figures, from the tokens that each run labelled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf
from statistics import fmean, median
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from benchmarks.neural.protocol import OUTSIDE, Token, class_scores, jaccard, modified_f1
from benchmarks.support.tasks import Task
from conceptmatch.report.page import Block, Listing, Plot, Section, Text
from conceptmatch.tuning.chapters.plots import COLOURS, to_svg

MODELS = tuple(f"M{number}" for number in range(1, 10))
EMBEDDINGS = ("learned", "static", "contextual")
_BINS = {"0": 0, "1-10": 10, "11-20": 20, "21-50": 50, "51-100": 100, "over 100": inf}

Rows = list[dict[str, Any]]


class Run(NamedTuple):
    model: str
    embedding: str
    source: str
    """The pretrained vectors or encoder."""
    seed: int
    history: dict[str, Any]
    counts: Mapping[str, int]
    """Each concept's annotations in the articles learned from."""
    tokens: Sequence[Token]

    @property
    def name(self) -> str:
        return f"{self.model} {self.embedding} {self.source}".strip()


def _scores(task: Task, tokens: Sequence[Token]) -> dict[str, Any]:
    return {"modified F1": modified_f1(tokens), "Jaccard": jaccard(tokens, task.ontology)}


def _summary(task: Task, run: Run) -> dict[str, Any]:
    history = run.history
    seen = [token for token in run.tokens if token.gold == OUTSIDE or token.gold in run.counts]
    ideal = [
        Token(gold, gold if gold in run.counts else OUTSIDE) for gold, *_ in run.tokens if gold != OUTSIDE
    ]
    return (
        {"model": run.model, "embedding": f"{run.embedding} {run.source}".strip()}
        | _scores(task, run.tokens)
        | {"ceiling": modified_f1(ideal), "F1 on seen concepts": modified_f1(seen)}
        | {"epochs": len(history["epochs"]), "seed": run.seed}
        | {"minutes": history["seconds"] / 60, "CPU minutes": history["cpu_seconds"] / 60}
    )


def by_branch(task: Task, run: Run, branches: Mapping[str, str]) -> Rows:
    """A token belongs to its gold's branch or, where the gold is O, to its prediction's."""
    groups: dict[str, list[Token]] = {part: [] for part in task.parts}
    for token in run.tokens:
        groups[branches[token.predicted if token.gold == OUTSIDE else token.gold]].append(token)
    return [{"branch": b, "tokens": len(some)} | _scores(task, some) for b, some in groups.items() if some]


def confusion(task: Task, run: Run, branches: Mapping[str, str]) -> Rows:
    counts = Counter((branches.get(t.gold, OUTSIDE), branches.get(t.predicted, OUTSIDE)) for t in run.tokens)
    classes = [*task.parts, OUTSIDE]
    return [{"gold": g} | {p: counts[g, p] for p in classes if not g == p == OUTSIDE} for g in classes]


def by_frequency(run: Run) -> Rows:
    scores, support = class_scores(run.tokens), Counter(token.gold for token in run.tokens)
    bins: dict[str, list[str]] = {label: [] for label in _BINS}
    for id in sorted(scores.keys() - {OUTSIDE}):
        bins[next(label for label, most in _BINS.items() if run.counts.get(id, 0) <= most)].append(id)
    return [
        {"training annotations": label, "concepts": len(ids), "tokens": sum(support[id] for id in ids)}
        | {"mean F1": fmean(scores[id] for id in ids), "median F1": median(scores[id] for id in ids)}
        for label, ids in bins.items()
        if ids
    ]


def _certainties(run: Run) -> dict[str, list[tuple[float, float]]]:
    groups: dict[str, list[tuple[float, float]]] = {"right": [], "wrong": []}
    for gold, predicted, confidence, entropy in run.tokens:
        if confidence is not None and entropy is not None:
            groups["right" if gold == predicted else "wrong"].append((confidence, entropy))
    return {label: pairs for label, pairs in groups.items() if pairs}


def certainty(run: Run) -> Rows:
    return [
        {"prediction": label, "tokens": len(pairs)}
        | {"mean confidence": fmean(c for c, _ in pairs), "mean entropy": fmean(e for _, e in pairs)}
        for label, pairs in _certainties(run).items()
    ]


@to_svg
def _scatter(run: Run) -> Figure:
    figure = Figure((6, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel="confidence", ylabel="entropy over concepts (nats)")
    for label, pairs in _certainties(run).items():
        points = zip(*sorted({(round(c, 2), round(e, 2)) for c, e in pairs}), strict=True)
        marker, colour = ("o", COLOURS[0]) if label == "right" else ("^", COLOURS[5])
        axes.plot(*points, marker, color=colour, markersize=3.5, alpha=0.6, label=label)
    axes.legend()
    return figure


def _details(task: Task, run: Run, branches: Mapping[str, str]) -> Section:
    stem = f"{task.name}/{run.name.replace(' ', '-')}"
    blocks: list[Block] = [
        Listing(by_branch(task, run, branches), f"{stem}-branches.csv", "By branch"),
        Listing(
            confusion(task, run, branches), f"{stem}-confusion.csv", "Tokens, by gold and predicted branch"
        ),
        Listing(by_frequency(run), f"{stem}-frequency.csv", "F1 per concept, by its frequency in training"),
    ]
    if rows := certainty(run):
        blocks.append(Listing(rows, f"{stem}-certainty.csv", "How sure right and wrong predictions are"))
        blocks.append(Plot(_scatter(run), f"{stem}-certainty.svg", "Each predicted token"))
    return Section(run.name, blocks)


def report(task: Task, runs: Sequence[Run], branches: Mapping[str, str]) -> Section:
    done = {(run.model, run.embedding) for run in runs}
    rows = [_summary(task, run) for run in runs]
    for embedding in EMBEDDINGS:
        if left := [model for model in MODELS if (model, embedding) not in done]:
            rows.append({"model": " ".join(left), "embedding": embedding, "note": "not run"})
    caveat = (
        "Modified F1 and Jaccard count tokens, in sentences that were rewritten with the gold annotations. "
        "They cannot be set beside a strict F1. On GO the paper reports a modified F1 of .78 for M1 with "
        "learned embeddings, and .84 at best, with ELMo. A tagger has outputs only for the concepts that it "
        "was trained on; the ceiling is the modified F1 of one that is always right about those."
    )
    table = Listing(rows, f"{task.name}/experiments.csv", formats={"minutes": ".1f", "CPU minutes": ".1f"})
    return Section(task.title, [Text(caveat, "warning"), table, *(_details(task, r, branches) for r in runs)])
