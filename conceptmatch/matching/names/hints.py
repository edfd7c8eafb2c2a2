"""The arrays that the rules for names read."""

from typing import NamedTuple

from conceptmatch.kernels.strings import Array

# The bits of `Hints.flags`. By `proper_names`, the entry is a symbol or a Latin name, and a `FIRM` one is its
# concept's however the document spells it out. By `one_concept`, it shares no span.
PROPER, FIRM, SINGLE = 1, 2, 4
# It is its concept's name; it counts only where the document bears it out; its vocabulary has any such rule.
OFFICIAL, DOUBTED, NAMED = 8, 16, 32
# It is a gene's symbol in capitals, and not the official one.
ALIAS = 64
# It abbreviates the genus of a species that has no synonyms, and so is little studied.
OBSCURE = 128
# Among the bits for cues, that of the words which show an acronym to be a disease's.
DISEASE = 1 << 30
# A species is its line in the word list `species-words`, from 1, or else this.
OTHER_SPECIES = 30
# The columns of `Hints.words`.
SPECIES, CUES = range(2)
# How much fame makes up for one point of cost.
FAME_OF_COST = 16


class Hints(NamedTuple):
    """Per entry, but for the last two."""

    flags: Array
    cues: Array
    """The bit of the list of cue words that bear it out."""
    species: Array
    """0, unless it is a gene among those of several species."""
    fame: Array
    """How well its concept is known."""
    heads: Array
    """The token id of its symbol's stem, or of the genus that it abbreviates."""
    orthologs: Array
    """Empty, or for several species the entry of this gene's symbol in the next one, round a ring, or -1."""
    words: Array
    """Per token id, as far as any says something: a bit for each species, and for each list of cue words."""
    present: Array
    """The species of the entries, in order."""
