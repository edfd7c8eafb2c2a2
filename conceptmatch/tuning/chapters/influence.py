"""The evidence on parameters: the spread of scores, tests, interactions, and single changes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from conceptmatch.evaluation.scores import F1
from conceptmatch.report.page import Block, Listing, Plot, Section, Text
from conceptmatch.tuning.changes import Change, Group
from conceptmatch.tuning.chapters import plots
from conceptmatch.tuning.chapters.subject import Trial
from conceptmatch.tuning.effects import Effect, interactions

# By parameter and new value, what changing that alone does to the best setting.
Changes = Mapping[tuple[str, str], Change]

TEST_FORMATS = {"H": ",.1f", "p": ".2g", "effect size": ".2f", "median gap": "+z.3f"}
# The pairs that Funk et al. discuss, which are drawn even where others are stronger.
_KNOWN_PAIRS = (
    {"stemmer", "synonyms"},
    {"search_strategy", "order_independent"},
    {"whole_word_only", "with_synonyms"},
)
_MASKED = 1 / 3
# The customary bounds of a large and a medium share of variance.
_SIZES = ((0.14, "large"), (0.06, "medium"), (0.0, "small"))


def spread(trial: Trial) -> Section:
    results, paper = trial.results, trial.published
    blocks: list[Block] = [
        Plot(
            plots.precision_recall(
                results, paper.scores if paper else None, trial.contenders.all, trial.source
            ),
            trial.file("precision-recall.svg"),
            "No setting of the grid beats one on its Pareto front in both precision and recall. "
            "The grey curves join equal F1.",
        ),
        Plot(
            plots.by_parameter(results, trial.source),
            trial.file("by-parameter.svg"),
            "The same settings, coloured by each parameter in turn. Where the colours part, it matters.",
        ),
    ]
    return Section("Precision against recall", blocks)


def verdict(effect: Effect) -> str:
    """One plain sentence on how some groups of settings differ."""
    groups = list(effect.groups.values())
    if all(np.array_equal(group, groups[0]) for group in groups):
        return "No effect: F1 is the same with every value."
    finding = "No overall difference that the test can tell."
    if effect.significant:
        ranked = sorted((np.median(f1), f1.mean(), label) for label, f1 in effect.groups.items())
        (low, _, loser), (high, _, winner) = ranked[0], ranked[-1]
        size = next(word for bound, word in _SIZES if effect.test.effect_size >= bound)
        finding = f"A {size} effect: the median F1 is {high:.3f} with {winner} and {low:.3f} with {loser}."
    # The test weighs all settings alike, but a user will only run a good one.
    (second, _), (first, needed) = sorted((f1.max(), label) for label, f1 in effect.groups.items())[-2:]
    if first - second >= 0.005:
        return f"{finding[:-1]}; the best F1 needs {needed}, which adds {first - second:.3f}."
    return finding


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


def tests(trial: Trial, effects: Mapping[str, Effect]) -> Listing:
    strongest_first = dict(sorted(effects.items(), key=lambda item: -item[1].test.effect_size))
    caption = (
        f"Kruskal-Wallis on F1 between each parameter's values. A difference counts at p < {trial.alpha:.2g}."
    )
    return Listing(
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
            "All settings share their documents, so these p-values flatter. Go by the effect size: the share "
            "of the variance in rank that a parameter explains. The threshold is 0.01 with Bonferroni's "
            "correction.",
            "note",
        ),
        Listing(
            values,
            trial.file("values.csv"),
            "F1 over all settings with each value.",
            bars=["lowest F1", "median F1", "highest F1"],
            grouped=True,
        ),
        Listing(
            pair_rows("parameter", effects, trial.alpha),
            trial.file("pairs.csv"),
            "Pairwise tests, where three or more values differ.",
            TEST_FORMATS,
            grouped=True,
        ),
    ]
    return Section("What each parameter does", blocks)


def together(trial: Trial, changes: Changes) -> Section:
    pairs = interactions(trial.results)
    known = [pair for pair in pairs if {pair.first, pair.second} in _KNOWN_PAIRS]
    others = [pair for pair in pairs if pair.share > 0 and {pair.first, pair.second} not in _KNOWN_PAIRS]
    drawn = sorted(known + others[: 4 - len(known)], key=lambda pair: -pair.share)
    blocks: list[Block] = [Text("No two parameters interact.")]
    if drawn:
        blocks = [
            Plot(
                plots.interactions(trial.results, drawn, trial.source),
                trial.file("interactions.svg"),
                f"The strongest pairs{', and those that Funk et al. discuss' * bool(known)}. Where the lines "
                "are not parallel, what one parameter does depends on the other.",
            ),
            Listing(
                [{"parameter": p.first, "with": p.second, "share of variance": p.share} for p in drawn],
                trial.file("interactions.csv"),
                "The share of the variance in F1 that each pair explains beyond what the two do alone.",
                {"share of variance": ".2%"},
            ),
        ]
    return Section("Interactions and masking", [*blocks, _masking(trial, changes)])


def _masking(trial: Trial, changes: Changes) -> Block:
    rows = [
        {
            "this change": f"{name} = {label}",
            "gains or loses": len(change.keys),
            "is masked by": f"{other} = {value}",
            "which does the same to": share,
        }
        for (name, label), change in changes.items()
        for (other, value), mask in changes.items()
        if other != name and (share := len(change.keys & mask.keys) / max(len(change.keys), 1)) >= _MASKED
    ]
    if not rows:
        return Text("Near the best setting, no change of one parameter masks a change of another.")
    caption = (
        "Masking near the best setting: where one change already makes a third or more of the gains and "
        "losses of another, and so leaves it less to do."
    )
    share_column = "which does the same to"
    return Listing(
        rows, trial.file("masking.csv"), caption, {share_column: ".0%"}, [share_column], grouped=True
    )


def _example(trial: Trial, group: Group) -> str:
    text, name = " ".join(group.text.split()), trial.subject.ontology[group.id].name
    shown = text if len(text) <= 44 else f"{text[:20]} … {text[-20:]}"
    concept = "" if text.lower().startswith(name.lower()) else f" as {name}"
    return f'"{shown}"{concept} ×{group.times:,}'


def single_changes(trial: Trial, changes: Changes) -> Section:
    results = trial.results
    best, f1 = results.best(), results.scores[:, F1].tolist()
    rows = [
        {"parameter": name, "changed to": label, "F1": f1[results.alternatives(best, name)[label]] - f1[best]}
        | {title: group.size for title, group in change.groups.items()}
        | {
            "commonest": "\n".join(
                f"{k}: {_example(trial, group)}" for k, group in change.groups.items() if group.size
            )
        }
        for (name, label), change in changes.items()
    ]
    caption = "The annotations gained and lost by changing one parameter of the best setting for F1."
    table = Listing(rows, trial.file("changes.csv"), caption, {"F1": "+z.3f"}, grouped=True)
    return Section("One change at a time", [table])
