"""The figures. Axes are placed by hand, because a layout pass would take longer than the drawing."""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from itertools import cycle
from math import ceil
from typing import Any, NamedTuple, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from conceptmatch.evaluation.scores import F1, PRECISION, RECALL
from conceptmatch.kernels.strings import Array
from conceptmatch.tuning.contenders import DEFAULT, PRESET, Contender
from conceptmatch.tuning.effects import Interaction
from conceptmatch.tuning.results import Results

# Okabe and Ito's colours, which stay apart for colour-blind readers; the shapes do so in black and white.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c7a00")
_SHAPES = "os^Dv"
_INK, _GREY = "#1d2530", "#a9b2bd"
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "conceptmatch",
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "no_hinting",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.handletextpad": 0.3,
    "lines.markeredgewidth": 0,
}
_P = ParamSpec("_P")


def to_svg(draw: Callable[_P, Figure]) -> Callable[_P, str]:
    """Make a function that draws a figure return it as SVG, in the report's style."""

    @wraps(draw)
    def render(*arguments: _P.args, **keywords: _P.kwargs) -> str:
        stream = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The reader's own fonts draw the text.
            metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            draw(*arguments, **keywords).savefig(stream, format="svg", metadata=metadata)
        svg = stream.getvalue()
        # Group ids would repeat between the figures of one page, and the decimals are half of the size.
        svg = re.sub(r'<g id="[^"]*">', "<g>", svg[svg.index("<svg") :])
        return re.sub(r'( [xy]="\d+\.\d)\d+"', r'\1"', svg)

    return render


def _panels(count: int, source: str, size: tuple[float, float], above: float) -> tuple[Figure, list[Axes]]:
    """Axes of `size` inches, up to four to a row, with room `above` each for a title and a legend."""
    columns = min(count, 4)
    rows = ceil(count / columns)
    cell = size[0] + 0.65, size[1] + above + 0.5
    figure = Figure((columns * cell[0], rows * cell[1] + 0.15))
    width, height = figure.get_size_inches()
    axes = []
    for n in range(count):
        left, bottom = n % columns * cell[0] + 0.55, (rows - 1 - n // columns) * cell[1] + 0.62
        axes.append(figure.add_axes((left / width, bottom / height, size[0] / width, size[1] / height)))
    figure.text(0.55 / width, 0.04 / height, source, color="#6b7685", size=7.5)
    return figure, axes


def _label(axes: Axes, x: str, y: str) -> None:
    # At a fixed place, since finding one would measure every tick label.
    width, height = np.divide(axes.bbox.size, axes.figure.dpi)
    axes.set(xlabel=x, ylabel=y)
    axes.xaxis.set_label_coords(0.5, -0.24 / height)
    axes.yaxis.set_label_coords(-0.38 / width, 0.5)


def _legend_above(axes: Axes, title: str) -> None:
    axes.legend(
        title=title,
        title_fontproperties={"weight": "bold"},
        loc="lower left",
        bbox_to_anchor=(-0.2, 1.0),
        ncols=2,
        alignment="left",
        fontsize=8,
        columnspacing=0.6,
        handlelength=1,
        labelspacing=0.25,
        borderaxespad=0.1,
    )


def _limits(values: Array) -> tuple[float, float]:
    margin = max(0.07 * float(np.ptp(values)), 0.01)
    return max(values.min() - margin, -0.01), min(values.max() + margin, 1.02)


def _plane(axes: Axes, scores: Array, ticks: int) -> None:
    """Recall and precision axes around these scores, with contours of F1."""
    (left, right), (bottom, top) = _limits(scores[:, RECALL]), _limits(scores[:, PRECISION])
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.locator_params(nbins=ticks, steps=[1, 2, 5, 10])
    _label(axes, "recall", "precision")
    lowest, highest = (2 * r * p / (r + p) for r, p in ((max(left, 1e-6), max(bottom, 1e-6)), (right, top)))
    for level in MaxNLocator(ticks + 2, steps=[1, 2, 5, 10]).tick_values(lowest, highest):
        if lowest < level < highest:
            # Along the curve, 1/recall + 1/precision is constant.
            ends = (
                max(2 / level - 1 / max(bottom, 1e-6), 1 / right),
                min(2 / level - 1 / top, 1 / max(left, 1e-6)),
            )
            recall = np.geomspace(1 / ends[1], 1 / ends[0], 40)
            precision = 1 / (2 / level - 1 / recall)
            axes.plot(recall, precision, color="#d3d9e0", linewidth=0.7, zorder=0)
            if ticks > 4:
                axes.text(
                    recall[-1],
                    precision[-1],
                    f" F1 {level:.3g}",
                    color="#7b8694",
                    size=7.5,
                    ha="left",
                    va="bottom",
                )


def _styles() -> Iterator[dict[str, Any]]:
    return ({"color": colour, "marker": shape} for colour, shape in zip(cycle(COLOURS), cycle(_SHAPES)))


def _dots(axes: Axes, scores: Array, label: str, **style: Any) -> None:
    """Many settings score alike, and each place is drawn once."""
    points = np.unique(scores.reshape(-1, 3).round(4), axis=0)
    # A space keeps matplotlib from hiding a label that starts with an underscore.
    axes.plot(points[:, RECALL], points[:, PRECISION], linestyle="", label=f" {label}", **style)


def _ring(axes: Axes, scores: Array, label: str, marker: str, colour: str = _INK, size: float = 10) -> None:
    style = {"markerfacecolor": "none", "markeredgewidth": 1.4, "markersize": size}
    _dots(axes, scores, label, marker=marker, color=colour, **style)


def _wide(source: str) -> tuple[Figure, Axes]:
    """One large plot, with room on its right for a legend."""
    figure, (axes,) = _panels(1, source, (8.6, 3.9), 0.1)
    left, bottom, width, height = axes.get_position().bounds
    axes.set_position((left, bottom, 0.71 * width, height))
    return figure, axes


def _legend_beside(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1.08, 1), labelspacing=0.6)


def _beside(axes: Axes, contenders: Sequence[Contender]) -> None:
    """The default's options, the presets, and the default. Presets are hollow, as many score alike."""
    if options := [one.scores for one in contenders if one.kind not in (DEFAULT, PRESET)]:
        _dots(axes, np.array(options), "the default's options", marker="o", color=_GREY, markersize=4)
    named = (one for one in contenders if one.kind == PRESET)
    for one, shape in zip(named, cycle("DsvphP<X"), strict=False):
        _ring(axes, one.scores, one.name, shape, COLOURS[3], 11)
    _dots(axes, contenders[0].scores, DEFAULT, marker="*", color=_INK, markersize=13)


@to_svg
def precision_recall(
    results: Results, published: Array | None, contenders: Sequence[Contender], source: str
) -> Figure:
    figure, axes = _wide(source)
    scores = results.scores
    others = [one.scores for one in contenders] + ([] if published is None else [published])
    _plane(axes, np.vstack([scores, *others]), 7)
    _dots(
        axes,
        scores,
        f"{len(scores):,} settings of the grid",
        marker="o",
        color=COLOURS[0],
        alpha=0.5,
        markersize=4.5,
    )
    front = scores[results.pareto_front()]
    axes.plot(
        front[:, RECALL], front[:, PRECISION], ".-", color=COLOURS[5], linewidth=1.1, label=" Pareto front"
    )
    for score, name, marker in (F1, "F1", "o"), (PRECISION, "precision", "^"), (RECALL, "recall", ">"):
        _ring(axes, scores[results.best(score)], f"the grid's best {name}", marker)
    if published is not None:
        _ring(axes, published, "the paper's best", "x", COLOURS[2], 8)
    _beside(axes, contenders)
    _legend_beside(axes)
    return figure


@to_svg
def by_parameter(results: Results, source: str) -> Figure:
    figure, panels = _panels(len(results.varied), source, (2.1, 1.9), 0.62)
    front = results.scores[results.pareto_front()]
    for axes, name in zip(panels, results.varied, strict=True):
        _plane(axes, results.scores, 4)
        axes.plot(front[:, RECALL], front[:, PRECISION], color=_INK, linewidth=0.5, zorder=1)
        groups = results.cube(results.scores, name)
        # Later values are drawn smaller, so that those which they coincide with still show.
        sizes = np.linspace(5.8, 3.3, len(groups))
        for label, group, size, style in zip(results.labels[name], groups, sizes, _styles(), strict=False):
            _dots(axes, group, label, markersize=size, alpha=0.8, **style)
        _legend_above(axes, name)
    return figure


@to_svg
def interactions(results: Results, pairs: Sequence[Interaction], source: str) -> Figure:
    figure, panels = _panels(len(pairs), source, (2.1, 1.6), 0.62)
    # One scale for all, so that a slight interaction looks slight.
    scale = _limits(np.concatenate([pair.means.ravel() for pair in pairs]))
    for axes, pair in zip(panels, pairs, strict=True):
        # The parameter with the shorter labels goes along the axis, where there is least room.
        across, lines, means = pair.first, pair.second, pair.means.T
        if len("".join(results.labels[across])) > len("".join(results.labels[lines])):
            across, lines, means = lines, across, means.T
        for label, line, style in zip(results.labels[lines], means, _styles(), strict=False):
            axes.plot(line, label=f" {label}", markersize=5, linewidth=1.3, **style)
        room = 36 // means.shape[1]
        axes.set_xticks(
            range(means.shape[1]),
            [t if len(t) <= room else f"…{t[1 - room :]}" for t in results.labels[across]],
            size=8,
        )
        axes.set(xlim=(-0.3, means.shape[1] - 0.7), ylim=scale)
        axes.locator_params("y", nbins=4, steps=[1, 2, 5, 10])
        _label(axes, across, "mean F1")
        _legend_above(axes, lines)
    return figure


@to_svg
def systems(
    scores: Mapping[str, Array], published: Mapping[str, Array], contenders: Sequence[Contender], source: str
) -> Figure:
    """Every setting of every system, by the system's title."""
    figure, axes = _wide(source)
    _plane(axes, np.vstack([*scores.values(), *published.values(), *(one.scores for one in contenders)]), 7)
    for (title, points), style in zip(scores.items(), _styles(), strict=False):
        _dots(axes, points, title, markersize=4.5, alpha=0.6, **style)
    _ring(
        axes, np.array([points[points[:, F1].argmax()] for points in scores.values()]), "best F1 of each", "o"
    )
    for title, colour in zip(scores, COLOURS, strict=False):
        if title in published:
            _ring(axes, published[title], f"paper: {title.removesuffix('-style')}", "x", colour, 9)
    _beside(axes, contenders)
    _legend_beside(axes)
    return figure


class Move(NamedTuple):
    """A system's scores on an ontology at its best F1, its best precision and its best recall."""

    ontology: str
    system: str
    scores: Array


@to_svg
def moves(found: Sequence[Move], source: str) -> Figure:
    ontologies = list(dict.fromkeys(move.ontology for move in found))
    styles = dict(zip(dict.fromkeys(move.system for move in found), _styles(), strict=False))
    size = (2.1, 2.1) if len(ontologies) > 1 else (4.0, 3.4)
    figure, panels = _panels(len(ontologies), source, size, 0.55)
    for axes, ontology in zip(panels, ontologies, strict=True):
        _plane(axes, np.array([[0, 0], [1, 1]]), 4)
        axes.set_title(ontology, weight="bold")
        for _, system, scores in (move for move in found if move.ontology == ontology):
            start, *ends = scores[:, [RECALL, PRECISION]].tolist()
            axes.plot(*start, linestyle="", markersize=6.5, label=f" {system}", **styles[system])
            for end in ends:
                step = np.subtract(end, start)
                if np.hypot(*step) > 0.02:
                    style = {"color": styles[system]["color"], "linewidth": 0.9, "head_width": 0.025}
                    axes.arrow(*start, *step, length_includes_head=True, **style)
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="upper left",
        ncols=3,
        columnspacing=0.8,
        borderaxespad=0.1,
    )
    return figure
