"""A search strategy written by the user, in plain Python."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.compiled import i64, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.labels import Labels
from conceptmatch.matching.accept import record, report
from conceptmatch.matching.arrays import RANK, Lexicon, Tokens
from conceptmatch.matching.unordered import align


class EntryView(NamedTuple):
    """An entry, as a user's strategy sees it and yields it back."""

    tokens: tuple[str, ...]
    id: str
    synonym: str
    number: int


# The entries of each sequence of normalised tokens.
Entries = Mapping[tuple[str, ...], tuple[EntryView, ...]]
Strategy = Callable[[Sequence[str], Entries], Iterable[tuple[int, int, Any]]]


def view(lexicon: Lexicon, vocabulary: list[str], labels: Labels) -> Entries:
    ids, offsets = lexicon.ids.tolist(), lexicon.offsets.tolist()
    entries: dict[tuple[str, ...], list[EntryView]] = {}
    for number in range(len(lexicon.terms)):
        if tokens := tuple(vocabulary[id] for id in ids[offsets[number] : offsets[number + 1]]):
            label = labels.get(number)
            entries.setdefault(tokens, []).append(EntryView(tokens, label.id, label.synonym, number))
    return MappingProxyType({tokens: tuple(same) for tokens, same in entries.items()})


def propose(strategy: Strategy, entries: Entries, words: list[str], sentences: Array) -> Array:
    """Run a strategy over each sentence. Returns rows of first token, last token and entry number."""
    found = []
    for start, stop in sentences.tolist():
        for match in strategy(tuple(words[start:stop]), entries) if stop > start else ():
            first, last, entry = (
                match if isinstance(match, tuple | list) and len(match) == 3 else (0, 0, None)
            )
            ours = isinstance(entry, EntryView) and entry in entries.get(entry.tokens, ())
            if not ours or not 0 <= first <= last < stop - start:
                raise ConceptMatchError(
                    f"A search strategy must yield (first, last, entry), with first <= last among the "
                    f"sentence's {stop - start} tokens and an entry from its second argument, "
                    f"not {match!r:.120}."
                )
            found.append((start + first, start + last, entry.number))
    return np.array(found, np.int64).reshape(-1, 3)


@kernel
def confirm(lexicon: Lexicon, tokens: Tokens, proposed: Array, path: Array, out: Array) -> int:
    """Check the matches that have just their entry's tokens, and take the strategy's word for the rest."""
    count = 0
    for k in range(len(proposed)):
        first, last, entry = proposed[k, 0], proposed[k, 1], proposed[k, 2]
        if align(lexicon, tokens, entry, first, last - first + 1, path):
            count = report(lexicon, tokens, entry, path, first, last, out, count)
        else:
            cost = lexicon.terms[entry, RANK] * (lexicon.checks > 0)
            count = record(lexicon, tokens, entry, first, last, cost, i64(0), out, count)
    return count
