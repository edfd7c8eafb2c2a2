"""What the rules for names ask of one candidate or token."""

from conceptmatch.kernels.columns import COST, ENTRY
from conceptmatch.kernels.compiled import i64, inlined, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import (
    FATE,
    NO_ENTRY,
    RANK,
    TIER,
    Lexicon,
    Tokens,
)
from conceptmatch.matching.names.hints import (
    Hints,
)


@inlined
def stands_with(rows: Array, hints: Hints, k: int, flag: int) -> bool:
    """Whether a row stands, and its entry has a flag."""
    return bool(not rows[k, FATE] and rows[k, ENTRY] != NO_ENTRY and hints.flags[rows[k, ENTRY]] & flag)


@inlined
def hint_at(hints: Hints, tokens: Tokens, at: int, column: int) -> int:
    word = tokens.ids[u64(at)]
    return i64(hints.words[u64(word), column]) if word < len(hints.words) else 0


@inlined
def is_verbatim(row: Array, lexicon: Lexicon) -> bool:
    return bool(row[COST] % TIER == lexicon.terms[row[ENTRY], RANK] % TIER)


@inlined
def has_all(hints: Hints, entry: int, flags: int) -> bool:
    return bool(hints.flags[entry] & flags == flags)
