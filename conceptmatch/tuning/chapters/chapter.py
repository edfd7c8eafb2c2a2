"""One system on one ontology: its part of the page, and the little that comparisons need of it."""

from dataclasses import dataclass

from conceptmatch.evaluation.scores import F1
from conceptmatch.report.page import Block, Listing, Text
from conceptmatch.tuning.changes import Comparer
from conceptmatch.tuning.chapters import answer, influence
from conceptmatch.tuning.chapters.mistakes import mistakes
from conceptmatch.tuning.chapters.reproduce import signature
from conceptmatch.tuning.chapters.subject import Published, Trial
from conceptmatch.tuning.contenders import Contender
from conceptmatch.tuning.effects import parameter_effects
from conceptmatch.tuning.results import Results
from conceptmatch.tuning.sweep import Sweep


@dataclass(frozen=True)
class Chapter:
    """It holds neither the ontology nor the texts, so that a study of many ontologies stays small."""

    results: Results
    published: Published | None
    unseen: float | None
    advised: float | None
    """The F1 on unseen documents, and that of the advice."""
    blocks: list[Block]
    summary: list[Text | Listing]
    """What a terminal shows."""
    signature: str
    contenders: list[Contender]

    @property
    def title(self) -> str:
        return self.results.base.title


def write_chapter(trial: Trial, swept: Sweep) -> Chapter:
    results = trial.results
    at_best = swept.annotate(results.settings[results.best()])
    summary: list[Text | Listing] = [answer.lead(trial)]
    blocks: list[Block] = [*summary]
    if trial.found_any:
        summary.append(answer.best_settings(trial))
        blocks += [summary[-1], answer.snippets(trial)]
    if trial.found_any and results.varied:
        effects = parameter_effects(results, trial.alpha)
        summary.append(influence.tests(trial, effects))
        blocks += [answer.certainty(trial), influence.spread(trial), influence.each_parameter(trial, effects)]
        comparer = Comparer(trial.subject.documents, at_best)
        changes = {
            (name, label): comparer.change(swept.annotate(results.settings[row]))
            for name in results.varied
            for label, row in results.alternatives(results.best(), name).items()
        }
        blocks.append(influence.single_changes(trial, changes))
        if len(results.varied) > 1:
            blocks.append(influence.together(trial, changes))
    blocks.append(mistakes(trial, at_best))
    unseen, advised = answer.held_out(trial, F1), answer.advised_row(trial)
    advised_f1 = None if advised is None else float(results.scores[advised, F1])
    return Chapter(
        results,
        trial.published,
        unseen[0] if unseen else None,
        advised_f1,
        blocks,
        summary,
        signature(trial),
        trial.contenders.all,
    )
