"""What still goes wrong at the best setting."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from conceptmatch.annotations import Annotations
from conceptmatch.evaluation.causes import (
    CAUSES,
    LISTED_CAUSES,
    LONGEST_TERM,
    Error,
    find_errors,
    find_listed_errors,
    found_by_length,
)
from conceptmatch.evaluation.lists import is_listed
from conceptmatch.report.page import Block, Listing, Quote, Section, Text
from conceptmatch.tuning.chapters.subject import Trial

_ROWS = 15
_CONTEXT = 36


def _quote(error: Error) -> Quote:
    if not error.mention.spans:
        return Quote("", "", "")
    text, start, end = error.document.text, error.mention.start, error.mention.end
    inside = text[start:end] if end - start <= 80 else f"{text[start : start + 38]} … {text[end - 38 : end]}"
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    if start > _CONTEXT:
        before = re.sub(r"^\S*\s", "… ", before)
    if end + _CONTEXT < len(text):
        after = re.sub(r"\s\S*\Z", " …", after)
    return Quote(*(re.sub(r"[\s\0]+", " ", part) for part in (before, inside, after)))


def _commonest(trial: Trial, errors: Sequence[Error]) -> list[dict[str, Any]]:
    ontology = trial.subject.ontology
    groups = defaultdict(list)
    for error in errors:
        groups[error.text.lower(), error.mention.id, error.cause].append(error)
    return [
        {
            "count": len(group),
            "in context": _quote(first := group[0]),
            "id": first.mention.id,
            "concept": ontology[first.mention.id].name
            if first.mention.id in ontology
            else "(not in the ontology)",
            "entry": first.entry,
            "cause": first.cause,
            "document": first.document.id,
        }
        for group in sorted(groups.values(), key=len, reverse=True)[:_ROWS]
    ]


def mistakes(trial: Trial, at_best: Sequence[Annotations]) -> Section:
    subject = trial.subject
    listed = is_listed(subject.documents)
    errors = (find_listed_errors if listed else find_errors)(subject.ontology, subject.documents, at_best)
    wrong, missed = ([error for error in errors if error.missed == side] for side in (False, True))
    counts = [Counter(error.cause for error in side) for side in (wrong, missed)]
    causes = [
        {
            "cause": cause,
            "false positives": counts[0][cause],
            "misses": counts[1][cause],
            "share of errors": (counts[0][cause] + counts[1][cause]) / len(errors),
            "meaning": meaning,
        }
        for cause, meaning in (LISTED_CAUSES if listed else CAUSES).items()
        if errors
    ]
    names = {0: "no name", LONGEST_TERM: f"{LONGEST_TERM} or more"}
    lengths = [
        {
            "words in the name": names.get(words, str(words)),
            "gold": gold,
            "found": found,
            "recall": found / gold,
        }
        for words, (found, gold) in found_by_length(subject.ontology, subject.documents, errors).items()
    ]
    blocks: list[Block] = [
        Text(f"At the grid's best F1, false positives number {len(wrong):,} and misses {len(missed):,}."),
        Listing(
            causes,
            trial.file("causes.csv"),
            "Each error goes under the first cause that fits.",
            {"share of errors": ".0%"},
            ["share of errors"],
        ),
        Listing(
            _commonest(trial, wrong),
            trial.file("false-positives.csv"),
            "The commonest false positives, with the entry that matched.",
        ),
        Listing(
            _commonest(trial, missed),
            trial.file("misses.csv"),
            "The commonest misses, with the entry that matched in their place, or else their own.",
        ),
        Listing(
            lengths,
            trial.file("recall-by-length.csv"),
            "Recall by the length of the concept's name.",
            bars=["recall"],
        ),
    ]
    return Section("What still goes wrong", blocks)
