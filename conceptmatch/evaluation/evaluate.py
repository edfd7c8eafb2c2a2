"""Scoring any tool's output against gold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from conceptmatch.annotator import Annotator
from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.checks import concept_ids, warn
from conceptmatch.evaluation.gold import Gold, Types, gold_of
from conceptmatch.evaluation.ids import Resolved, report, resolve_gold, resolve_ids
from conceptmatch.evaluation.lists import is_listed
from conceptmatch.evaluation.metrics import as_id_sets, credit_for, pair_up
from conceptmatch.evaluation.predictions import Predicted, opened, predict
from conceptmatch.evaluation.scores import COUNTS, SCORES, score_columns, scores_of
from conceptmatch.io.files import ENCODING
from conceptmatch.ontology import Ontology, Source, as_ontology
from conceptmatch.ontology.iris import to_iri


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Micro-averaged scores. The counts are fractional where a metric gives partial credit."""

    metric: str
    tp: float
    fp: float
    fn: float
    precision: float
    recall: float
    f1: float
    ser: float
    """The slot error rate: missed credit plus unpaired predictions, per gold annotation."""
    by_document: pd.DataFrame = field(repr=False)
    by_concept: pd.DataFrame = field(repr=False)
    """`tp` and `fn` go to the gold's concept, `fp` to the prediction's."""
    only_in_gold: tuple[str, ...] = field(repr=False)
    """Documents with no predictions. Their gold counts as missed."""
    only_in_predicted: tuple[str, ...] = field(repr=False)
    """Documents with no gold, which cannot be scored."""
    gold_ids_changed: int = field(default=0, repr=False)
    """The gold annotations whose id was brought to the ontology's primary one."""
    gold_ids_unknown: int = field(default=0, repr=False)
    """Those whose id the ontology lacks. Both are 0 without an ontology."""

    def to_dict(self) -> dict[str, Any]:
        """Everything but the two tables."""
        names = ("metric", *COUNTS, *SCORES, "ser", "only_in_gold", "only_in_predicted")
        return {name: getattr(self, name) for name in (*names, "gold_ids_changed", "gold_ids_unknown")}


def evaluate(
    gold: Gold,
    predicted: Predicted,
    *,
    metric: str | None = None,
    ontology: Source | None = None,
    keep_unknown_ids: bool = False,
    type: Types = None,
    encoding: str = ENCODING,
) -> Evaluation:
    """Score predictions against gold. Each is a path or `Document`s, and gold may be several paths.

    `predicted` may also be `{document id: annotations}`, or something to run on the gold's texts: a function
    from text to `(start, end, id)`, any object with `annotate`, or a saved index.
    `metric` is `strict` (the default), `overlap`, `document`, `hierarchy` or `shared-task`; the last two need
    `ontology`. Gold that only lists each document's ids is scored by `document`, on affirmed findings.
    The ids of both sides are brought to those of `ontology`, which may be a saved index, or else to an
    `Annotator`'s own. Gold whose ids `ontology` mostly lacks is refused, and the shared task drops such ids,
    unless `keep_unknown_ids` is set. `type` keeps one type of mention, or several.
    """
    predicted = opened(predicted)
    return Scorer(gold, [predicted], metric, ontology, keep_unknown_ids, type, encoding).score(predicted)


class Scorer:
    """Gold that is read and resolved once, for any number of systems."""

    def __init__(
        self,
        gold: Gold,
        systems: Iterable[Predicted],
        metric: str | None,
        ontology: Source | None,
        keep_unknown_ids: bool,
        type: Types,
        encoding: str,
    ) -> None:
        documents, self.owner = gold_of(gold, type, encoding)
        listed = is_listed(documents)
        self.metric = (metric or ("document" if listed else "strict")).lower().replace("_", "-")
        self.type, self.encoding = type, encoding
        self.ontology = None if ontology is None else as_ontology(ontology)
        self.credit = credit_for(self.metric, self.ontology)
        self.drops_unknown = self.metric == "shared-task" and not keep_unknown_ids
        if listed and self.metric != "document":
            raise ConceptMatchError(
                f"The {metric} metric needs offsets, which this gold lacks. Leave it out."
            )
        self.gold, self.ids = Resolved(documents, 0, Counter(), Counter()), self.ontology
        if self.ontology is not None:
            self.gold = resolve_gold(documents, self.ontology, keep_unknown_ids)
        elif annotator := next((system for system in systems if isinstance(system, Annotator)), None):
            # Its ontology was not named as the gold's, so the ids that it lacks are no fault.
            self.ids = annotator.ontology
            self.gold = resolve_ids(documents, self.ids)
            if self.gold.changed:
                report(self.gold, self.ids, "gold")

    def score(self, predicted: Predicted) -> Evaluation:
        references, concepts = self.gold.documents, self.ontology
        answers = predict(predicted, references, self.owner, type=self.type, encoding=self.encoding)
        if self.ids is not None:
            resolved = resolve_ids(answers, self.ids)
            if resolved.changed or concepts is not None:
                report(resolved, self.ids, "predicted")
            answers = resolved.documents
        one_sided = _compare_sides(references, answers)
        dropped: set[str] = set()
        if self.drops_unknown and concepts is not None:
            dropped = {id for id in concept_ids([*references, *answers]) if id not in concepts}
            warn("The shared-task metric leaves out ids that the ontology lacks", dropped)

        # Each tally holds the credit earned, the credit that predictions lack, and that gold lacks.
        by_document: dict[str, list[float]] = {}
        by_concept: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
        unpaired = 0
        mentions = {document.id: document.mentions for document in answers}
        for document in references:
            wanted, found = (_unique(m, dropped) for m in (document.mentions, mentions.get(document.id, ())))
            if self.metric == "document":
                wanted, found = as_id_sets(wanted, found)
            pairs = pair_up(wanted, found, self.credit)
            earned = sum(pair.credit for pair in pairs)
            by_document[document.id] = [earned, len(found) - earned, len(wanted) - earned]
            unpaired += len(found) - len(pairs)
            for column, side in (1, found), (2, wanted):
                for mention in side:
                    by_concept[mention.id][column] += 1
            for pair in pairs:
                by_concept[pair.gold.id][0] += pair.credit
                by_concept[pair.predicted.id][1] -= pair.credit
                by_concept[pair.gold.id][2] -= pair.credit

        tp, fp, fn = (sum(counts[k] for counts in by_document.values()) for k in range(3))
        precision, recall, f1 = scores_of([tp, fp, fn]).tolist()
        ser = (fn + unpaired) / max(tp + fn, 1)
        tables = _table("document", by_document), _named(_table("id", by_concept).sort_index(), concepts)
        ids = self.gold.changed.total(), self.gold.unknown.total()
        return Evaluation(self.metric, tp, fp, fn, precision, recall, f1, ser, *tables, *one_sided, *ids)


def _unique(mentions: Iterable[Mention], dropped: set[str]) -> list[Mention]:
    return sorted({Mention.of(*m) for m in mentions if m.id not in dropped}, key=lambda m: (m.spans, m.id))


def _compare_sides(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Warn of every way in which the sides fail to match, and return the documents on one side only."""
    texts = {document.id: document.text for document in gold}
    only_in_gold = sorted(texts.keys() - {document.id for document in predicted})
    only_in_predicted = sorted(document.id for document in predicted if document.id not in texts)
    if gold and predicted and len(only_in_predicted) == len(predicted):
        raise ConceptMatchError(
            f"No document is on both sides. The gold has documents such as {gold[0].id!r}, and the "
            f"predictions such as {predicted[0].id!r}. Name them alike."
        )
    missed = {document.id for document in gold if document.mentions}.intersection(only_in_gold)
    warn("These documents have no predictions, so all their gold counts as missed", missed)
    warn("These documents have predictions but no gold, and are not scored", only_in_predicted)
    differing = [
        d.id for d in predicted if d.text and texts.get(d.id) and d.text.rstrip() != texts[d.id].rstrip()
    ]
    warn("The text differs between gold and predictions, so the offsets may too, in", differing)
    wanted, found = concept_ids(gold), concept_ids(predicted)
    prefixed = {
        spelling: id
        for id in sorted(wanted ^ found)
        if ":" in id
        for spelling in (id.rpartition(":")[2], id.replace(":", "_"), to_iri(id))
        if spelling != id
    }
    twins = sorted(
        id for id in wanted ^ found if id in prefixed and (id in wanted) != (prefixed[id] in wanted)
    )
    if len(twins) > len(wanted & found):
        raise ConceptMatchError(
            f"One side writes {twins[0]!r} where the other writes {prefixed[twins[0]]!r}, so the scores "
            "would mean nothing. Give the ontology (-d), and the ids are brought to its own."
        )
    if wanted and found and wanted.isdisjoint(found):
        warn(
            f"No predicted id is in the gold, which has ids such as {min(wanted)}. The predictions have",
            found,
        )
    return tuple(only_in_gold), tuple(only_in_predicted)


def _table(key: str, tallies: dict[str, list[float]]) -> pd.DataFrame:
    counts = np.array(list(tallies.values())).reshape(-1, 3)
    return pd.DataFrame(score_columns(counts), index=pd.Index(list(tallies), name=key))


def _named(table: pd.DataFrame, ontology: Ontology | None) -> pd.DataFrame:
    if ontology is not None:
        table.insert(0, "name", [ontology[id].name if id in ontology else "" for id in table.index])
    return table
