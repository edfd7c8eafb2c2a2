"""Sets of labels, such as cell types or traits, each with the concepts that curators mapped it to."""

from pathlib import Path

from conceptmatch import Ontology
from conceptmatch.io.spreadsheets import read_table

# A string, its document, and its ids.
Question = tuple[str, str, set[str]]


def read_labels(path: Path, ontology: Ontology) -> list[Question]:
    """A table with the columns `label` and `gold`, where `|` parts ids of which any is right."""
    return [
        (row["label"], "", {ontology.resolve(id) or id for id in row["gold"].split("|")})
        for _, row in read_table(path, ("label", "gold"))
    ]


def halves(labels: list[Question]) -> tuple[list[Question], list[Question]]:
    """Those to develop on and those to report on: every other label by the alphabet, in any case."""
    develop = set(sorted({text.casefold() for text, *_ in labels})[1::2])
    return (
        [one for one in labels if one[0].casefold() in develop],
        [one for one in labels if one[0].casefold() not in develop],
    )
