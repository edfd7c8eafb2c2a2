"""The arrays that the kernels share."""

from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.strings import Array

# Token ids are rows of the vocabulary, apart from these two.
UNKNOWN, STOP = 0, -1
# The columns of `forms`: two stricter ids than the token's, the word's traits, and an entry's punctuation.
SPELLING, FOLDED, TRAITS, SIGN = range(4)
# In place of `SIGN`, a text's word has the id of its root, and then that of the root which stands for its
# synonyms.
ROOT, KIN = 3, 4
# The columns of `Lexicon.terms`.
CONCEPT, HIDDEN, RANK, BEFORE, AFTER, FLAGS = range(6)
# Its `FLAGS`: the concept has related synonyms; the entry counts only where its concept is named otherwise
# too.
LOOSE, UNSURE = 1, 2
# An entry that is `HIDDEN` by this value rules out its own concept, and leaves the span to others.
VETO = 2
# Of the matches of one span, only the cheapest stay. A cost is a tier times TIER, plus finer differences.
TIER = 1 << 24
IN_CONTEXT, LEARNED, DEFINED, LISTED = range(4)
# The bits of `Lexicon.checks`.
PER_ENTRY, SIGNS, CLOSEST, RANKED, PAUSES, IN_CAPITALS, ITEMS, SUPPORT = (1 << bit for bit in range(8))


class Lexicon(NamedTuple):
    """The entries, as runs of token ids."""

    offsets: Array
    ids: Array
    forms: Array
    """Per token of an entry. Empty without `checks`."""
    terms: Array
    """Per entry."""
    checks: int
    """What a match must pass beyond equal token ids."""


class Tokens(NamedTuple):
    """A text without its stop words."""

    data: Array
    spans: Array
    ids: Array
    words: Array
    forms: Array
    """Per word. Empty without `Lexicon.checks`."""
    sentences: Array
    """The first token of each sentence, and the one after its last."""


class Scratch(NamedTuple):
    """One thread's working memory. Kernels leave `upcoming`, `filed` and `attested` as they found them."""

    path: Array
    """Per token of the entry in hand, the position of the text's token that it matches."""
    nodes: Array
    upcoming: Array
    filed: Array
    links: Array
    attested: Array

    @classmethod
    def of(cls, lexicon: Lexicon, vocabulary_size: int) -> "Scratch":
        longest = int(np.diff(lexicon.offsets).max(initial=0)) + 8
        return cls(
            np.zeros(longest, np.int64),
            np.zeros(longest, np.int64),
            np.full(vocabulary_size, ABSENT, np.int32),
            np.zeros(vocabulary_size, np.int32),
            np.empty((len(lexicon.ids) + 1, 2), np.int32),
            np.zeros(len(lexicon.terms), bool),
        )


ABSENT = 2**31 - 1
