"""Scoring any tool's output against gold."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from conceptmatch.annotations import Annotation, System
from conceptmatch.documents import Document, Mention
from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.checks import check_gold, concept_ids, warn
from conceptmatch.evaluation.metrics import credit_for, pair_up
from conceptmatch.evaluation.scores import COUNTS, SCORES, score_columns, scores_of
from conceptmatch.formats.reading import read_gold, read_predictions
from conceptmatch.io.files import ENCODING, StrPath
from conceptmatch.ontology import Ontology, Source, as_ontology

Documents = StrPath | Iterable[Document]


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

    def to_dict(self) -> dict[str, Any]:
        """Everything but the two tables."""
        names = ("metric", *COUNTS, *SCORES, "ser", "only_in_gold", "only_in_predicted")
        return {name: getattr(self, name) for name in names}


def evaluate(
    gold: Documents,
    predicted: Documents | Mapping[str, Iterable[Annotation | Mention]] | System,
    *,
    metric: str = "strict",
    ontology: Source | None = None,
    keep_unknown_ids: bool = False,
    encoding: str = ENCODING,
) -> Evaluation:
    """Score predictions against gold. Each is a path or `Document`s.

    `predicted` may also be `{document id: annotations}`, or a system, which is run on the gold's texts.
    `metric` is `strict`, `overlap`, `hierarchy` or `shared-task`; the last two need `ontology`. The
    shared task drops ids that the ontology lacks from both sides, unless `keep_unknown_ids` is set.
    """
    metric = metric.lower().replace("_", "-")
    concepts = None if ontology is None else as_ontology(ontology)
    credit = credit_for(metric, concepts)
    references = read_gold(gold, encoding=encoding)
    if isinstance(predicted, System):
        results = zip(references, predicted.annotate_many(d.text for d in references), strict=True)
        answers = [Document(d.id, d.text, found.mentions()) for d, found in results]
    else:
        answers = read_predictions(predicted, encoding=encoding)
    if concepts is not None:
        check_gold(references, concepts)
    only_in_gold, only_in_predicted = _compare_sides(references, answers)
    dropped: set[str] = set()
    if metric == "shared-task" and concepts is not None and not keep_unknown_ids:
        dropped = {id for id in concept_ids([*references, *answers]) if id not in concepts}
        warn("The shared-task metric leaves out ids that the ontology lacks", dropped)

    # Each tally holds the credit earned, the credit that predictions lack, and the credit that gold lacks.
    by_document: dict[str, list[float]] = {}
    by_concept: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
    unpaired = 0
    mentions = {document.id: document.mentions for document in answers}
    for document in references:
        wanted, found = (_unique(m, dropped) for m in (document.mentions, mentions.get(document.id, ())))
        pairs = pair_up(wanted, found, credit)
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
    return Evaluation(
        metric, tp, fp, fn, precision, recall, f1, ser, *tables, only_in_gold, only_in_predicted
    )


def _unique(mentions: Iterable[Mention], dropped: set[str]) -> list[Mention]:
    return sorted({Mention.of(*m) for m in mentions if m.id not in dropped}, key=lambda m: (m.spans, m.id))


def _compare_sides(gold: Sequence[Document], predicted: Sequence[Document]) -> tuple[tuple[str, ...], ...]:
    """Warn of every way in which the sides fail to match, and return the documents on one side only."""
    texts = {document.id: document.text for document in gold}
    only_in_gold = sorted(texts.keys() - {document.id for document in predicted})
    only_in_predicted = sorted(document.id for document in predicted if document.id not in texts)
    if gold and predicted and len(only_in_predicted) == len(predicted):
        raise ConceptMatchError(
            f"No document is on both sides. The gold has documents such as {gold[0].id!r}, and the "
            f"predictions such as {predicted[0].id!r}. Name them alike."
        )
    warn("These documents have no predictions, so all their gold counts as missed", only_in_gold)
    warn("These documents have predictions but no gold, and are not scored", only_in_predicted)
    differing = [
        d.id for d in predicted if d.text and texts.get(d.id) and d.text.rstrip() != texts[d.id].rstrip()
    ]
    warn("The text differs between gold and predictions, so the offsets may too, in", differing)
    wanted, found = concept_ids(gold), concept_ids(predicted)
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
