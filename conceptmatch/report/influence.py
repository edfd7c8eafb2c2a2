"""The evidence on parameters: the spread of scores, tests, interactions, and single changes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from conceptmatch.annotations import Annotations
from conceptmatch.evaluation.scores import F1
from conceptmatch.parameters import Settings
from conceptmatch.report import plots
from conceptmatch.report.page import Block, Plot, Section, Table, Text
from conceptmatch.report.subject import Trial
from conceptmatch.tuning.changes import Comparer, Group
from conceptmatch.tuning.effects import Effect, interactions, masks

TEST_FORMATS = {"H": ",.1f", "p": ".2g", "effect size": ".2f", "median gap": "+.3f"}
# The pairs that Funk et al. found to interact, which are drawn even where others are stronger.
_KNOWN_PAIRS = ({"stemmer", "synonyms"}, {"whole_word_only", "with_synonyms"})
# The customary bounds of a large and a medium share of variance.
_SIZES = ((0.14, "large"), (0.06, "medium"), (0.0, "small"))


def spread(trial: Trial) -> Section:
    results, paper = trial.results, trial.published
    blocks: list[Block] = [
        Plot(
            plots.precision_recall(results, paper.scores if paper else None, trial.source),
            trial.file("precision-recall.svg"),
            "Each dot is a setting. No setting beats one on the Pareto front in both precision and recall. "
            "The grey curves join equal F1.",
        ),
        Plot(
            plots.by_parameter(results, trial.source),
            trial.file("by-parameter.svg"),
            "The same settings, coloured by each parameter in turn. Where the colours part, the parameter matters.",
        ),
    ]
    return Section("Precision against recall", blocks)


def verdict(effect: Effect) -> str:
    """One plain sentence on how some groups of settings differ."""
    groups = list(effect.groups.values())
    if all(np.array_equal(group, groups[0]) for group in groups):
        return "No effect: F1 is the same with every value."
    if not effect.significant:
        return "No difference that the test can tell."
    ranked = sorted(
        ((float(np.median(f1)), f1.mean(), label) for label, f1 in effect.groups.items()), reverse=True
    )
    (high, _, winner), (low, _, loser) = ranked[0], ranked[-1]
    size = next(word for bound, word in _SIZES if effect.test.effect_size >= bound)
    return f"A {size} effect: the median F1 is {high:.3f} with {winner} and {low:.3f} with {loser}."


def test_rows(key: str, effects: Mapping[str, Effect]) -> list[dict[str, Any]]:
    return [
        {
            key: name,
            "H": effect.test.h,
            "p": effect.test.p,
            "effect size": effect.test.effect_size,
            "finding": verdict(effect),
        }
        for name, effect in effects.items()
    ]


def pair_rows(key: str, effects: Mapping[str, Effect], alpha: float) -> list[dict[str, Any]]:
    return [
        {
            key: name,
            "first": first,
            "second": second,
            "median gap": float(np.median(effect.groups[first]) - np.median(effect.groups[second])),
            "p": test.p,
            "effect size": test.effect_size,
            "differ": "yes" if test.p < alpha else "no",
        }
        for name, effect in effects.items()
        for (first, second), test in effect.pairs.items()
    ]


def tests(trial: Trial, effects: Mapping[str, Effect]) -> Table:
    strongest_first = dict(sorted(effects.items(), key=lambda item: -item[1].test.effect_size))
    caption = (
        f"Kruskal-Wallis on F1 between each parameter's values. A difference counts at p < {trial.alpha:.2g}."
    )
    return Table(
        test_rows("parameter", strongest_first),
        trial.file("tests.csv"),
        caption,
        TEST_FORMATS,
        ["effect size"],
    )


def each_parameter(trial: Trial, effects: Mapping[str, Effect]) -> Section:
    values = [
        {
            "parameter": name,
            "value": label,
            "lowest F1": float(f1.min()),
            "median F1": float(np.median(f1)),
            "highest F1": float(f1.max()),
        }
        for name, effect in effects.items()
        for label, f1 in effect.groups.items()
    ]
    blocks: list[Block] = [
        tests(trial, effects),
        Text(
            "All settings share their documents, so these p-values flatter. Go by the effect size: the share of "
            "the variance in rank that a parameter explains. The threshold is 0.01 with Bonferroni's correction.",
            "note",
        ),
        Table(
            values,
            trial.file("values.csv"),
            "F1 over all settings with each value.",
            bars=["lowest F1", "median F1", "highest F1"],
            grouped=True,
        ),
        Table(
            pair_rows("parameter", effects, trial.alpha),
            trial.file("pairs.csv"),
            "Pairwise tests, where three or more values differ.",
            TEST_FORMATS,
            grouped=True,
        ),
    ]
    return Section("What each parameter does", blocks)


def together(trial: Trial) -> Section:
    pairs = interactions(trial.results)
    known = [pair for pair in pairs if {pair.first, pair.second} in _KNOWN_PAIRS]
    others = [pair for pair in pairs if pair.share > 0 and {pair.first, pair.second} not in _KNOWN_PAIRS]
    drawn = sorted(known + others[: 4 - len(known)], key=lambda pair: -pair.share)
    blocks: list[Block] = [Text("No two parameters interact.")]
    if drawn:
        caption = "The strongest interactions" + ", and one that the paper found" * bool(known)
        blocks = [
            Plot(
                plots.interactions(trial.results, drawn, trial.source),
                trial.file("interactions.svg"),
                f"{caption}. Where the lines are not parallel, what one parameter does depends on the other.",
            ),
            Table(
                [{"parameter": p.first, "with": p.second, "share of variance": p.share} for p in drawn],
                trial.file("interactions.csv"),
                "The share of the variance in F1 that each pair explains beyond what the two do alone.",
                {"share of variance": ".2%"},
            ),
        ]
    hidden = [
        {
            "the effect of": mask.masked,
            "is masked by": f"{mask.by} = {mask.value}",
            "changes there": mask.change,
            "but with": f"{mask.by} = {mask.open_value}",
            "changes": mask.open_change,
        }
        for mask in masks(trial.results)
    ]
    caption = (
        "Masking: where one value leaves another parameter under half of its effect. The figures are the mean "
        "change in true and false positives, as a share of the annotations made."
    )
    formats = dict.fromkeys(("changes there", "changes"), ".1%")
    blocks.append(
        Table(hidden, trial.file("masking.csv"), caption, formats, grouped=True)
        if hidden
        else Text("No value masks another parameter.")
    )
    return Section("Interactions and masking", blocks)


def _examples(groups: Mapping[str, Group]) -> str:
    return "\n".join(
        f"{title}: "
        + "; ".join(f'"{_shortened(text)}" {id} ×{count:,}' for text, id, count in group.commonest[:2])
        for title, group in groups.items()
        if group.size
    )


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 44 else f"{text[:20]} … {text[-20:]}"


def single_changes(
    trial: Trial, at_best: Sequence[Annotations], annotate: Callable[[Settings], Sequence[Annotations]]
) -> Section:
    results = trial.results
    best, comparer = results.best(), Comparer(trial.subject.documents, at_best)
    rows = []
    for name in results.varied:
        for label, row in results.alternatives(best, name).items():
            change = comparer.change(annotate(results.settings[row]))
            groups = {field.replace("_", " "): group for field, group in change._asdict().items()}
            rows.append(
                {
                    "parameter": name,
                    "changed to": label,
                    "F1": float(results.scores[row, F1] - results.scores[best, F1]),
                }
                | {title: group.size for title, group in groups.items()}
                | {"commonest": _examples(groups)}
            )
    caption = "The annotations gained and lost by changing one parameter of the best setting for F1."
    return Section(
        "One change at a time",
        [Table(rows, trial.file("changes.csv"), caption, {"F1": "+.3f"}, grouped=True)],
    )
