"""A bar chart of the commonest concepts or pairs."""

import heapq
import textwrap
import warnings
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from conceptmatch.analysis.counts import Counts
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import StrPath, replacing
from conceptmatch.io.guard import Kind
from conceptmatch.kernels.strings import Array

FORMATS = ("png", "svg", "pdf")
CHART = Kind("chart")
_BARS = 20
# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9")
_Bars = tuple[str, list[str], dict[str, Array]]
"""A title, the label of each row of bars, and the lengths of each series."""


def chart_format(path: StrPath) -> str:
    if (format := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise ConceptMatchError(f"{path}: the name of a chart ends in .png, .svg or .pdf.")
    return format


def _short(text: str, width: int) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _concepts(counts: Counts) -> _Bars:
    """A few groups get a bar each. Of more, the bars show the sum."""
    groups = len(counts.mentions.places) if counts.by else 0
    apart = 0 < groups <= len(_COLOURS)
    lengths = np.zeros((groups if apart else 1, len(counts.targets.ids)), np.int64)
    mentions = np.zeros(len(counts.targets.ids), np.int64)
    for tally in counts.tallies():
        np.add.at(lengths, (tally.groups * apart, tally.targets), tally.units)
        np.add.at(mentions, tally.targets, tally.mentions)
    totals = lengths.sum(axis=0)
    top = [k for k in np.lexsort((-mentions, -totals))[:_BARS].tolist() if totals[k]]
    labels = [f"{_short(counts.targets.names[k], 45)}  {_short(counts.targets.ids[k], 25)}" for k in top]
    title, series = f"The {len(top)} commonest of {np.count_nonzero(totals):,} concepts", [""]
    if len(top) == np.count_nonzero(totals):
        title = "All concepts"
    if apart:
        title += f", by {' and '.join(counts.by)}"
        values = zip(*counts.group_values(np.arange(groups)), strict=True)
        series = [", ".join(value or "(empty)" for value in own) for own in values]
    elif groups:
        title += f", summed over {' and '.join(counts.by)}"
    return title, labels, dict(zip(series, lengths[:, top], strict=True))


def _pairs(counts: Counts) -> _Bars:
    rows = (zip(p.both, p.groups, p.first, p.second, strict=True) for p in counts.paired())
    top = heapq.nlargest(_BARS, chain.from_iterable(rows), key=lambda row: row[0])
    ids, names = counts.targets.ids, counts.targets.names
    uses = Counter(names[k] for k in {k for row in top for k in row[2:]})
    names = [
        f"{name} {id}".strip() if uses[name] > 1 else name or id for id, name in zip(ids, names, strict=True)
    ]
    labels = []
    for _, group, a, b in top:
        values = (
            ", ".join(column[0] for column in counts.group_values(np.array([group]))) if counts.by else ""
        )
        labels.append(
            f"{_short(values, 20)}: " * bool(counts.by) + f"{_short(names[a], 35)} + {_short(names[b], 35)}"
        )
    return f"The {len(top)} commonest pairs", labels, {"": np.array([row[0] for row in top])}


def draw(counts: Counts, path: StrPath) -> None:
    title, labels, series = _pairs(counts) if counts.pairs else _concepts(counts)
    style = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none", "font.size": 9}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        # Where each concept is in one group only, as with sources, its bar takes the whole row.
        abreast = len(series) if (np.count_nonzero(list(series.values()), axis=0) > 1).any() else 1
        height = 1.4 + max(len(labels), 2) * (0.16 + 0.12 * abreast)
        figure = Figure((9, height), dpi=150, layout="constrained")
        axes, thickness = figure.subplots(), 0.8 / abreast
        drawn: list[Any] = []
        for k, (lengths, colour) in enumerate(zip(series.values(), _COLOURS, strict=False)):
            places = np.arange(len(labels)) - 0.4 + (k % abreast + 0.5) * thickness
            drawn.append(axes.barh(places, lengths, thickness, color=colour))
            axes.bar_label(
                drawn[-1], [f"{n:,}" if n else "" for n in lengths.tolist()], padding=2, fontsize=8
            )
        if any(series):
            figure.legend(
                drawn, [_short(name, 30) for name in series], loc="outside right upper", frameon=False
            )
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
        axes.margins(x=0.1)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_xlabel(counts.counted.capitalize())
        figure.suptitle(title if labels else "Nothing was counted", fontweight="bold")
        figure.supxlabel(textwrap.fill(counts.summary(), 140), fontsize=8, color="#555555")
        with replacing(path, CHART) as temporary:
            figure.savefig(temporary, format=chart_format(path))
