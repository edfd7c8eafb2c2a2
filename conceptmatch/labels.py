"""The strings of annotations, stored once each, so that a table of matches holds only numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.kernels.strings import Array, Strings


class Label(NamedTuple):
    """What an annotation says of the entry that matched."""

    id: str
    name: str
    synonym: str = ""
    scope: str = ""
    rule: str = ""


class Labels(NamedTuple):
    """The label of every entry. Concepts are numbered in the order of their ids."""

    ids: Strings
    names: Strings
    synonyms: Strings
    scopes: Strings
    rules: Strings
    codes: Array
    """Per entry, its row in: `ids` and `names`, `synonyms`, `scopes`, `rules`."""

    @classmethod
    def of(cls, labels: Sequence[Label]) -> "Labels":
        rows = [((label.id, label.name), *label[2:]) for label in labels]
        columns: list[list[Any]] = [sorted({row[k] for row in rows}) for k in range(4)]
        codes = np.zeros((len(rows), 4), np.int32)
        for k, column in enumerate(columns):
            number = {value: n for n, value in enumerate(column)}
            codes[:, k] = [number[row[k]] for row in rows]
        ids, names = (Strings.of([concept[k] for concept in columns[0]]) for k in range(2))
        return cls(ids, names, Strings.of(columns[1]), Strings.of(columns[2]), Strings.of(columns[3]), codes)

    def get(self, entry: int) -> Label:
        concept, synonym, scope, rule = self.codes[entry].tolist()
        return Label(
            self.ids.get(concept),
            self.names.get(concept),
            self.synonyms.get(synonym),
            self.scopes.get(scope),
            self.rules.get(rule),
        )


class Coded(NamedTuple):
    """An optional column of annotations: strings, and each row's places among them."""

    values: Sequence[str]
    codes: Array

    @classmethod
    def of(cls, strings: Sequence[str], *shape: int) -> "Coded":
        """The empty string has the code 0."""
        numbers = {"": 0}
        codes = np.array([numbers.setdefault(string, len(numbers)) for string in strings], np.int32)
        return cls(tuple(numbers), codes.reshape(-1, *shape))
