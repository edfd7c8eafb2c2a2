"""A sweep's counts as scores, and the choice of the best setting."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from conceptmatch.evaluation.scores import F1, score_columns, scores_of
from conceptmatch.kernels.strings import Array
from conceptmatch.settings import presets
from conceptmatch.settings.parameters import spell
from conceptmatch.tuning.contenders import GRID, Contender
from conceptmatch.tuning.sweep import Sweep


def _labels(values: tuple[Any, ...]) -> tuple[str, ...]:
    """A short, distinct name for each value, even for two lambdas or two long word lists."""
    names = [name if len(name := spell(value)) <= 40 else f"{name[:37]}..." for value in values]
    return tuple(f"{name} #{n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1))


class Results:
    """The scores of every setting of one system. A setting is known by its row in the grid's product."""

    def __init__(self, swept: Sweep) -> None:
        self.base, self.grid, self.settings, self.counts = (
            swept.base,
            swept.grid,
            swept.settings,
            swept.counts,
        )
        self.documents = [document.id for document in swept.documents]
        self.labels = {name: _labels(values) for name, values in self.grid.items()}
        self.totals: Array = self.counts.sum(axis=1)
        self.scores = scores_of(self.totals)
        # Per row, the place of each parameter's value in the grid.
        places = list(product(*(range(len(values)) for values in self.grid.values())))
        self.places = np.array(places, np.int64).reshape(len(self.settings), len(self.grid))
        self._rows = np.arange(len(self.settings)).reshape([len(values) for values in self.grid.values()])
        self._departures = np.array(
            [
                sum(getattr(one, name) != getattr(self.base, name) for name in self.grid)
                for one in self.settings
            ]
        )

    @property
    def varied(self) -> list[str]:
        """The parameters that have more than one value."""
        return [name for name, values in self.grid.items() if len(values) > 1]

    def place(self, name: str) -> Array:
        """Per row, the place of this parameter's value."""
        return self.places[:, list(self.grid).index(name)]

    def cube(self, values: Array, *first: str) -> Array:
        """One value per row, arranged with an axis for each named parameter and a last for all the others."""
        axes = [list(self.grid).index(name) for name in first]
        moved = np.moveaxis(self._rows, axes, range(len(axes)))
        arranged: Array = values[moved.reshape(*moved.shape[: len(axes)], -1)]
        return arranged

    def row(self, values: Mapping[str, Any]) -> int | None:
        """The row of the base setting with these values, if the sweep has it."""
        wanted = self.base.replace(**values)
        return self.settings.index(wanted) if wanted in self.settings else None

    def best(self, score: int = F1, totals: Array | None = None) -> int:
        """The row with the highest score. Ties go to F1, then to the setting nearest the base."""
        scores = self.scores if totals is None else scores_of(totals)
        return int(np.lexsort((self._departures, -scores[:, F1], -scores[:, score]))[0])

    def by_nearness(self) -> list[int]:
        """The rows, those nearest the base first."""
        return list(np.argsort(self._departures, kind="stable").tolist())

    def alternatives(self, row: int, name: str) -> dict[str, int]:
        """The rows that differ from one in this parameter alone, by its value's label."""
        rows = self.cube(np.arange(len(self.settings)), name)
        line = rows[:, np.argwhere(rows == row)[0, 1]].tolist()
        return {label: other for label, other in zip(self.labels[name], line, strict=True) if other != row}

    def equivalents(self, row: int) -> dict[str, str]:
        """A setting, with the values that give the same counts in every combination; "any" if all do."""
        same = (self.totals == self.totals[row]).all(axis=1)[self._rows]
        box = [[place] for place in self.places[row].tolist()]
        for axis, size in enumerate(same.shape):
            box[axis] = [k for k in range(size) if same[np.ix_(*box[:axis], [k], *box[axis + 1 :])].all()]
        return {
            name: "any" if len(places) == len(labels) > 1 else " / ".join(labels[k] for k in places)
            for (name, labels), places in zip(self.labels.items(), box, strict=True)
        }

    def pareto_front(self) -> Array:
        """The rows that no other beats in both precision and recall, from the highest recall down."""
        order = np.lexsort((-self.scores[:, 0], -self.scores[:, 1]))
        record = np.maximum.accumulate(self.scores[order, 0])
        front: Array = order[np.diff(record, prepend=-1) > 0]
        return front

    def contenders(self, preset: str | None) -> list[Contender]:
        """Each row, with its swept parameters and the others that differ from the preset."""
        start, title = presets.resolve(type(self.base), preset, {}), self.base.title
        names = [
            n for n, value in self.base.to_dict().items() if n in self.grid or value != getattr(start, n)
        ]
        named = {"preset": preset} if preset else {}
        return [
            Contender(
                GRID, f"best of the {title} grid", named | {n: getattr(one, n) for n in names}, one, counts
            )
            for one, counts in zip(self.settings, self.counts, strict=True)
        ]

    def frame(self) -> pd.DataFrame:
        """A row per setting: the parameters, then the counts and scores. Functions and lists go by name."""
        columns: dict[str, Any] = {}
        for name, values in self.grid.items():
            shown = [
                v if isinstance(v, int) else label for v, label in zip(values, self.labels[name], strict=True)
            ]
            columns[name] = [shown[place] for place in self.place(name).tolist()]
        return pd.DataFrame(columns | score_columns(self.totals))
