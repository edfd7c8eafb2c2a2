"""A results folder and its page, filled one sweep at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conceptmatch.evaluation.lists import is_listed
from conceptmatch.evaluation.scores import F1
from conceptmatch.evaluation.statistics import FOLDS
from conceptmatch.report.page import Block, Listing, Section, Text, write_page
from conceptmatch.tuning.chapters import comparison, folder
from conceptmatch.tuning.chapters.chapter import Chapter, write_chapter
from conceptmatch.tuning.chapters.recommendation import Recommendation
from conceptmatch.tuning.chapters.subject import Subject, Trial
from conceptmatch.tuning.characteristics import Characteristics
from conceptmatch.tuning.sweep import Sweep


@dataclass
class _Part:
    """One ontology."""

    folder: str
    source: str
    alpha: float
    limits: list[Text]
    characteristics: Characteristics
    chapters: list[Chapter] = field(default_factory=list)
    recommendation: Recommendation = field(init=False)


def _limits(subject: Subject) -> list[Text]:
    """What the data does not allow one to conclude."""
    warnings = list(subject.warnings)
    if subject.stand_in:
        warnings.append(
            f"{subject.name} is read from {subject.stand_in}, a stand-in for the release that the gold was "
            "made with. Its scores are no reproduction of published ones."
        )
    if len(subject.documents) == 1:
        warnings.append(
            "There is only one document, so there are no intervals and no cross-validation. The scores "
            "describe that document, and it cannot be concluded that any setting is best on another."
        )
    elif len(subject.documents) < FOLDS:
        warnings.append(
            f"With only {len(subject.documents)} documents, the intervals and the cross-validation are rough."
        )
    gold = [mention.id for document in subject.documents for mention in set(document.mentions)]
    limits = [Text(warning, "warning") for warning in warnings]
    if is_listed(subject.documents):
        text = (
            "The gold has no offsets, so each document's affirmed ids are scored. Annotate with assertions."
        )
        limits.append(Text(text, "note"))
    if unknown := [id for id in gold if id not in subject.ontology]:
        text = (
            f"{len(unknown):,} of the {len(gold):,} gold annotations have an id that the ontology lacks, "
            f"such as {min(unknown)}. They count as misses."
        )
        limits.append(Text(text, "warning" if len(unknown) > len(gold) / 20 else "note"))
    return limits


def _plain(block: Text | Listing) -> str:
    return block.text if isinstance(block, Text) else f"{block.caption}\n{block}"


class Report:
    """`warnings` may be added to until the page is written."""

    def __init__(self, out: Path, corpus: str, warnings: Sequence[str] = ()) -> None:
        self._kind = folder.prepare(out)
        self.out, self.corpus, self.warnings = out, corpus, list(warnings)
        self._parts: dict[str, _Part] = {}
        self._sweeps: list[dict[str, Any]] = []

    def __len__(self) -> int:
        return len(self._parts)

    def add(self, trials: Sequence[Trial], swept: Sweep) -> None:
        """Store the last sweep's tables at once, and keep only what the page needs of it."""
        trial, subject = trials[-1], trials[-1].subject
        entry = folder.write_results(trial, self._kind)
        chapter, recommendation = write_chapter(trial, swept), Recommendation(trials)
        if subject.label not in self._parts:
            self._parts[subject.label] = _Part(
                subject.folder, subject.source, trial.alpha, _limits(subject), trial.characteristics
            )
        self._parts[subject.label].chapters.append(chapter)
        self._parts[subject.label].recommendation = recommendation
        self._sweeps.append(entry | {"signature": chapter.signature})
        folder.write_manifest(self.out, self.corpus, self._sweeps, self._kind)

    def _chapters(self) -> dict[str, list[Chapter]]:
        return {label: part.chapters for label, part in self._parts.items()}

    def _blocks(self, label: str) -> list[Block]:
        part = self._parts[label]
        grids = [Section(f"The {chapter.title} grid", chapter.blocks) for chapter in part.chapters]
        if len(grids) > 1:
            systems = comparison.between_systems(label, part.chapters, part.folder, part.alpha, part.source)
            grids.insert(0, Section("The systems", systems))
        blocks = [*part.recommendation.blocks, *(grids if len(grids) > 1 else self._only_grid(part))]
        return [*blocks[:1], *part.limits, *blocks[1:]]

    @staticmethod
    def _only_grid(part: _Part) -> list[Block]:
        """Its sections stand at the page's top level, after one for what precedes them."""
        [chapter] = part.chapters
        opening: list[Block] = [block for block in chapter.blocks if not isinstance(block, Section)]
        return [Section(f"The {chapter.title} grid", opening), *chapter.blocks[len(opening) :]]

    def _overview(self) -> Listing:
        rows = []
        for label, part in self._parts.items():
            (chosen, unseen, _), default = part.recommendation.choice, part.recommendation.default
            scores = {"F1": float(chosen.scores[F1]), "unseen F1": unseen}
            rows.append(
                {"ontology": label, "use": chosen.name, **scores, "no flags": float(default.scores[F1])}
            )
        return Listing(
            rows, "overview/choice.csv", "The best of all for each ontology, and the default's F1."
        )

    def write(self) -> None:
        blocks: list[Block] = [Text(warning, "warning") for warning in self.warnings]
        if len(self) == 1:
            (label,) = self._parts
            title, file = f"Settings for {self._parts[label].source}", self._parts[label].folder
            blocks += self._blocks(label)
        else:
            title, file = f"Settings for {len(self)} ontologies on {self.corpus}", "overview"
            blocks += [self._overview(), *comparison.between_ontologies(self._chapters(), self.corpus)]
            blocks += [Section(label, self._blocks(label)) for label in self._parts]
        rows = [{"ontology": label} | part.characteristics.described() for label, part in self._parts.items()]
        caption = (
            "The concepts that take part, without obsolete ones. A mean comes with its standard deviation."
        )
        table = Listing(rows, f"{file}/ontology/characteristics.csv", caption)
        blocks.append(Section("The ontology" if len(self) == 1 else "The ontologies", [table]))
        signatures = [chapter.signature for part in self._parts.values() for chapter in part.chapters]
        write_page(self.out / folder.PAGE, title, blocks, signatures, self._kind)

    def __str__(self) -> str:
        """The answers, for a terminal."""
        paragraphs = [f"Note: {warning}" for warning in self.warnings]
        for part in self._parts.values():
            paragraphs += [f"== {part.source} ==", *(f"Note: {limit.text}" for limit in part.limits)]
            paragraphs += map(_plain, part.recommendation.summary)
            for chapter in part.chapters:
                paragraphs += [*map(_plain, chapter.summary), chapter.signature]
        if len(self._sweeps) > 1:
            paragraphs += [f"== Overview of {self.corpus} ==", str(self._overview())]
            paragraphs.append(str(comparison.best_table(self._chapters())))
        return "\n\n".join([*paragraphs, f"The report is {self.out / folder.PAGE}"])
