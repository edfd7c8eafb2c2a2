"""Several systems on the same gold: each score with its interval, and the paired gaps."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from math import isnan
from typing import Any

import pandas as pd

from conceptmatch.errors import ConceptMatchError
from conceptmatch.evaluation.evaluate import Evaluation, Scorer
from conceptmatch.evaluation.gold import Gold, Types
from conceptmatch.evaluation.predictions import Predicted, opened
from conceptmatch.evaluation.scores import COUNTS, F1, SCORES
from conceptmatch.evaluation.statistics import Interval, bootstrap, paired_bootstrap
from conceptmatch.io.files import ENCODING
from conceptmatch.ontology import Source

_NO_INTERVAL = Interval(float("nan"), float("nan"))
_GAPS = ("system", "against", "difference", "low", "high", "clear")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Intervals hold the middle 95% of a bootstrap over documents. One document gives none."""

    scores: pd.DataFrame
    """A row per system, by name: the counts, and each score with its interval, as `f1_low` and `f1_high`."""
    gaps: pd.DataFrame
    """A row per two systems, the better first: the `difference` in F1, its paired interval from `low` to
    `high`, and whether that is `clear` of 0."""
    evaluations: dict[str, Evaluation]

    @classmethod
    def of(cls, evaluations: Mapping[str, Evaluation]) -> "Comparison":
        """From evaluations on the same documents."""
        counts = {name: result.by_document[list(COUNTS)].to_numpy() for name, result in evaluations.items()}
        rows = []
        for name, result in evaluations.items():
            row = {"system": name} | {count: getattr(result, count) for count in COUNTS}
            for k, score in enumerate(SCORES):
                low, high = bootstrap(counts[name], k) or _NO_INTERVAL
                row |= {score: getattr(result, score), f"{score}_low": low, f"{score}_high": high}
            rows.append(row)
        gaps = []
        for better, worse in combinations(sorted(evaluations, key=lambda name: -evaluations[name].f1), 2):
            low, high = paired_bootstrap(counts[better], counts[worse], F1) or _NO_INTERVAL
            gaps.append((better, worse, evaluations[better].f1 - evaluations[worse].f1, low, high, low > 0))
        return cls(
            pd.DataFrame(rows).set_index("system"), pd.DataFrame(gaps, columns=_GAPS), dict(evaluations)
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain values, with None for a missing interval."""

        def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
            return table.astype(object).where(table.notna(), None).to_dict("records")

        return {
            "metric": next(iter(self.evaluations.values())).metric,
            "systems": [
                row | self.evaluations[row["system"]].to_dict() for row in records(self.scores.reset_index())
            ],
            "gaps": records(self.gaps),
        }

    def _shown(self) -> list[pd.DataFrame]:
        def within(value: float, low: float, high: float) -> str:
            return f"{value:.3f}" + f" ({Interval(low, high)})" * (not isnan(low))

        scores = [
            {"system": name}
            | {f"{s} (95%)": within(row[s], row[f"{s}_low"], row[f"{s}_high"]) for s in SCORES}
            for name, row in self.scores.iterrows()
        ]
        gaps = [
            {
                "system": one,
                "against": other,
                "gap in f1 (95%)": within(*gap),
                "clear of 0": "yes" if clear else "no",
            }
            for one, other, *gap, clear in self.gaps.itertuples(index=False)
        ]
        return [pd.DataFrame(rows) for rows in (scores, gaps) if rows]

    def __repr__(self) -> str:
        return "\n\n".join(table.to_string(index=False) for table in self._shown())

    def _repr_html_(self) -> str:
        return "\n".join(table.to_html(index=False) for table in self._shown())


def compare(
    gold: Gold,
    systems: Mapping[str, Predicted],
    *,
    metric: str | None = None,
    ontology: Source | None = None,
    keep_unknown_ids: bool = False,
    type: Types = None,
    encoding: str = ENCODING,
) -> Comparison:
    """Score `{name: system}` on the same gold. A system, and each option, is as in `evaluate`."""
    if not isinstance(systems, Mapping) or not systems:
        raise ConceptMatchError('Give each system a name, as in {"mine": function, "default": annotator}.')
    systems = {name: opened(system) for name, system in systems.items()}
    scorer = Scorer(gold, systems.values(), metric, ontology, keep_unknown_ids, type, encoding)
    evaluations = {}
    for name, system in systems.items():
        try:
            with warnings.catch_warnings(record=True) as caught:
                evaluations[name] = scorer.score(system)
        except ConceptMatchError as error:
            raise ConceptMatchError(f"{name}: {error}") from None
        for warning in caught:
            warnings.warn(f"{name}: {warning.message}", warning.category, stacklevel=2)
    return Comparison.of(evaluations)
