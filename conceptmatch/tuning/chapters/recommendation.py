"""The top of a report: the best of all for one ontology, beside the default."""

from collections.abc import Sequence
from typing import Any

from conceptmatch.evaluation.scores import F1
from conceptmatch.evaluation.statistics import bootstrap
from conceptmatch.report.page import Block, Listing, Section, Snippets, Text
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.tuning.chapters.answer import GOALS, difference
from conceptmatch.tuning.chapters.reproduce import snippet
from conceptmatch.tuning.chapters.subject import Trial
from conceptmatch.tuning.choice import Choice, choose
from conceptmatch.tuning.contenders import DEFAULT, GRID, OPTION, PRESET, Contender


def _called(one: Contender) -> str:
    if one.kind == DEFAULT:
        return "the default, with no flags"
    if one.kind in (PRESET, GRID):
        return f"the {one.name}"
    return f"the default with {one.name}"


def _row(one: Contender) -> dict[str, Any]:
    return {"setting": one.name} | {goal: float(one.scores[score]) for goal, score in GOALS.items()}


class Recommendation:
    """`trials` are the sweeps of one subject. It keeps neither the ontology nor the texts."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self._trial = trial = trials[0]
        contenders, swept = trial.contenders, [(one.results, one.swept) for one in trials]
        self.default, self.choice = contenders.all[0], choose(contenders, swept, F1)
        chosen = self.choice.chosen
        self.summary: list[Text | Listing] = []
        self.blocks: list[Block] = []
        if chosen.scores[F1]:
            shown = [one for one in contenders.all if one.kind in (DEFAULT, PRESET) or one is chosen]
            shown += [trial.swept[trial.results.best()] for trial in trials]
            self.summary = [self._lead(self.choice), self._table(shown)]
            self.blocks = [*self.summary, self._snippets(trials), *self._options()]
        del self._trial

    def _lead(self, choice: Choice) -> Text:
        (chosen, unseen, passed_over), default = choice, self.default
        (precision, recall, f1), interval = chosen.scores, bootstrap(chosen.counts, F1)
        text = f"Use {_called(chosen)}. It scores F1 {f1:.3f}"
        text += f" (95% interval {interval})" if interval else ""
        text += f", with precision {precision:.3f} and recall {recall:.3f}."
        if chosen is not default:
            text += "" if unseen is None else f" On unseen documents of the same kind, expect {unseen:.3f}."
            text += f" With no flags, the default scores {default.scores[F1]:.3f}."
        if passed_over:
            text += (
                f" Here {_called(passed_over)} scores {passed_over.scores[F1]:.3f}, but choosing the highest "
                "score gains nothing on documents that did not choose it."
            )
        return Text(text, "lead")

    def _table(self, shown: list[Contender]) -> Listing:
        chosen, contenders = self.choice.chosen, self._trial.contenders
        rows = [
            _row(one) | ({"verdict": "chosen"} if one is chosen else difference(chosen.counts, one.counts))
            for one in sorted(shown, key=lambda one: (one is chosen, -one.scores[F1]))
        ]
        caption = (
            "Each against the chosen one, by a paired bootstrap over documents. With no flags, this ontology "
            f"gets the preset {' and '.join(contenders.recognised)}."
        )
        columns = dict.fromkeys(rows[0])
        rows = [columns | row for row in (rows[-1], *rows[:-1])]
        return Listing(rows, f"{self._trial.subject.folder}/choice.csv", caption)

    def _snippets(self, trials: Sequence[Trial]) -> Snippets:
        """`Annotator`'s best for each goal, after that of another system if it is the best of all."""
        system, trial = AnnotatorSettings.system, self._trial
        own = [(one.results, one.swept) for one in trials if one.system == system]
        items = [
            snippet(trial.subject, choose(trial.contenders, own, score).chosen, goal, trial.out)
            for goal, score in GOALS.items()
        ]
        if (settings := self.choice.chosen.settings) and settings.system != system:
            items.insert(0, snippet(trial.subject, self.choice.chosen, "F1", trial.out))
        return Snippets(items)

    def _options(self) -> list[Section]:
        start = self.default.scores[F1]
        rows = [
            _row(one) | {"gain in F1": float(one.scores[F1] - start)}
            for one in sorted(self._trial.contenders.all, key=lambda one: -one.scores[F1])
            if one.kind == OPTION and (one.counts != self.default.counts).any()
        ]
        caption = "The default with one value changed. Those that change no count are left out."
        file = f"{self._trial.subject.folder}/options.csv"
        listing = Listing(rows, file, caption, {"gain in F1": "+z.3f"})
        return [Section("The default's own options", [listing])] if rows else []
