"""The best settings of one grid, and how sure that is."""

from conceptmatch.evaluation.scores import F1, PRECISION, RECALL, scores_of
from conceptmatch.evaluation.statistics import FOLDS, RESAMPLES, bootstrap, cross_validate, paired_bootstrap
from conceptmatch.kernels.strings import Array
from conceptmatch.report.page import Block, Listing, Section, Snippets, Text
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.settings.parameters import spell
from conceptmatch.tuning.advice import advice_for
from conceptmatch.tuning.chapters.reproduce import snippet
from conceptmatch.tuning.chapters.subject import Trial

GOALS = {"F1": F1, "precision": PRECISION, "recall": RECALL}


def held_out(trial: Trial, score: int) -> tuple[float, list[int]] | None:
    """What choosing by this score earns on unseen documents, and the row that each fold chose."""
    results = trial.results
    outcome = cross_validate(results.counts, lambda totals: results.best(score, totals))
    return outcome and (float(outcome[0][score]), outcome[1])


def advised_row(trial: Trial) -> int | None:
    """The row that `advise` would have chosen without gold, if the sweep has it."""
    if not isinstance(trial.results.base, AnnotatorSettings):
        return None
    return trial.results.row(advice_for(trial.characteristics).settings)


def lead(trial: Trial) -> Text:
    results = trial.results
    if not trial.found_any:
        return Text(
            f"No {results.base.title} setting found a single gold annotation, so none can be recommended and "
            "nothing can be concluded about any parameter. The misses show what the dictionary lacks.",
            "warning",
        )
    best = results.best()
    precision, recall, f1 = results.scores[best]
    interval = bootstrap(results.counts[best], F1)
    which = (
        f"The best of {len(results.settings):,} {results.base.title} settings"
        if results.varied
        else "The one setting tried"
    )
    text = f"{which} scores F1 {f1:.3f}{f' (95% interval {interval})' if interval else ''}, "
    text += f"with precision {precision:.3f} and recall {recall:.3f}."
    if unseen := held_out(trial, F1):
        text += f" On unseen documents of the same kind, expect {unseen[0]:.3f}."
    if trial.published:
        text += f" The paper's best is {trial.published.f1:.2f}."
    if (advised := advised_row(trial)) is not None:
        text += f" The paper's rules of thumb, which need no gold, score {results.scores[advised, F1]:.3f}."
    return Text(text)


def best_settings(trial: Trial) -> Listing:
    results, paper = trial.results, trial.published
    columns: dict[str, dict[str, str]] = {}
    for goal, score in GOALS.items():
        row = results.best(score)
        scores = {}
        for name, k in GOALS.items():
            interval = bootstrap(results.counts[row], k) if k == score else None
            scores[name] = f"{results.scores[row, k]:.3f}" + (f" ({interval})" if interval else "")
        counts = {"tp / fp / fn": " / ".join(f"{count:,}" for count in results.totals[row])}
        columns[f"best {goal}"] = scores | counts | results.equivalents(row)
        if paper and score == F1:
            values = {name: " / ".join(map(spell, paper.setting.get(name, ["any"]))) for name in results.grid}
            columns["the paper's best F1"] = {
                name: f"{paper.scores[k]:.2f}" for name, k in GOALS.items()
            } | values
    return Listing(
        [
            {"": name} | {title: column.get(name) for title, column in columns.items()}
            for name in columns["best F1"]
        ],
        trial.file("best.csv"),
        'The grid\'s best for each goal, with 95% intervals. Several values, or "any", give the same counts.',
    )


def snippets(trial: Trial) -> Snippets:
    """`Annotator`'s plain file names are kept for the best of all."""
    prefix = "grid-" if trial.system == AnnotatorSettings.system else ""
    return Snippets(
        [
            snippet(trial.subject, trial.swept[trial.results.best(score)], goal, trial.out, prefix)
            for goal, score in GOALS.items()
        ]
    )


def difference(first: Array, second: Array) -> dict[str, float | str]:
    """The cells that say how far the second counts per document fall behind the first in F1."""
    ahead, behind = scores_of([first.sum(axis=0), second.sum(axis=0)])[:, F1].tolist()
    if (interval := paired_bootstrap(first, second, F1)) is None:
        return {"F1 gap": ahead - behind}
    low, high = (round(end, 3) for end in interval)  # As the reader sees them.
    unclear = "the same" if (first == second).all() else "no clear difference"
    verdict = "worse" if low > 0 else "better" if high < 0 else unclear
    return {"F1 gap": ahead - behind, "95% interval of the gap": str(interval), "verdict": verdict}


def rivals(trial: Trial) -> Listing:
    results, paper = trial.results, trial.published
    best = results.best()
    rows = {
        "the paper's rules of thumb": advised_row(trial),
        "the starting point": results.row({}),
    }
    start = f"the preset {trial.preset}" if trial.preset else "the default"
    if paper:
        values = {name: paper.setting.get(name, values)[0] for name, values in results.grid.items()}
        rows["the paper's, run here"] = results.row(values)
    return Listing(
        [
            {"setting": name}
            | {goal: float(results.scores[row, score]) for goal, score in GOALS.items()}
            | difference(results.counts[best], results.counts[row])
            for name, row in rows.items()
            if row is not None
        ],
        trial.file("rivals.csv"),
        "Other ways to choose, against the grid's best F1, by a paired bootstrap over documents. The "
        f"starting point is {start}, and conceptmatch advise shows the rules of thumb.",
    )


def certainty(trial: Trial) -> Section:
    results = trial.results
    rows = []
    for goal, score in GOALS.items():
        if unseen := held_out(trial, score):
            best = results.best(score)
            agreeing = sum((results.totals[pick] == results.totals[best]).all() for pick in unseen[1])
            rows.append(
                {
                    "chosen for": goal,
                    "on all documents": float(results.scores[best, score]),
                    "on unseen documents": unseen[0],
                    "folds that chose alike": f"{agreeing} of {len(unseen[1])}",
                }
            )
    blocks: list[Block] = [
        Text(
            "The best of many settings flatters itself. So the documents are split into "
            f"{min(FOLDS, len(results.documents))} folds, and each is scored with the setting that was best "
            f"on the others. Intervals come from {RESAMPLES:,} resamples of the documents."
            if rows
            else "With one document there is nothing to hold out or to resample."
        ),
        Listing(rows, trial.file("cross-validation.csv"), "What each choice is worth, by cross-validation."),
        rivals(trial),
    ]
    return Section("How sure that is", blocks)
