"""The arrays that the kernels share."""

from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.columns import WIDTH
from conceptmatch.kernels.strings import Array

# Token ids are rows of the vocabulary, apart from these two.
UNKNOWN, STOP = 0, -1
# The columns of `forms`: two stricter ids than the token's, and the word's traits. An entry's token ends with
# `SIGN`, its punctuation. A text's word has the id of its root, and of the root that stands for its synonyms.
SPELLING, FOLDED, TRAITS, SIGN, ROOT, KIN = range(6)
# The columns of `Lexicon.terms`.
CONCEPT, HIDDEN, RANK, BEFORE, AFTER, FLAGS = range(6)
# Its `FLAGS`: the concept has related synonyms; the entry counts only where its concept is named otherwise
# too.
RELATED, UNSURE = 1, 2
# Where joined vocabularies have their own presets, they also say what this entry's has switched off: plurals,
# `fill_gaps`, and from bit `WAYS_OFF` on the ways that `VIA` lists.
UNINFLECTED, KEEPS_GAPS, WAYS_OFF = 4, 8, 16
# An entry that is `HIDDEN` by this value rules out its own concept, and leaves the span to others.
VETO = 2
# Of the matches of one span, only the cheapest stay. A cost is a tier times TIER, plus finer differences.
TIER = 1 << 24
IN_CONTEXT, LEARNED, DEFINED, LISTED = range(4)
# The bits of `Lexicon.checks`. Indexes store them.
PER_ENTRY, SIGNS, CLOSEST, RANKED, PAUSES, IN_CAPITALS = 1, 2, 4, 8, 16, 32
SUPPORT, MARKS = 128, 256
# The table of candidates has the columns of a result, and then its first and last token, and what became of
# it: 0 while it stands, else a number from `fates`.
FIRST, LAST, FATE = range(WIDTH, WIDTH + 3)
# The entry of a candidate that only says that its span is none of the dictionary's concepts.
NO_ENTRY = -1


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


class Places(NamedTuple):
    """The tokens at which each search has anything to do, in order."""

    starts: Array
    """An entry may start here."""
    loose_starts: Array
    """This word and the next that counts share an entry."""
    conjunctions: Array
    brackets: Array
    """A bracket opens before these."""
    symbols: Array
    """No ordinary words in lower case, which may therefore be short forms."""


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
