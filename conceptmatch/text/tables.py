"""What `english`, `traits` and the word lists know, as arrays for a kernel."""

from functools import cache
from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.cache import stored_arrays
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.runtime import resources
from conceptmatch.text import english
from conceptmatch.text.bits import (
    CONJUNCTION,
    FUNCTION,
    GREEK,
    KNOWN,
    LINK,
    LOOSE_LINK,
    PARTICIPLE,
    QUALIFIER,
)
from conceptmatch.text.folding import GREEK_NAMES
from conceptmatch.text.languages import language
from conceptmatch.text.rewriting import Rules, endings_of, listed, listed_rules
from conceptmatch.text.traits import ENDINGS, traits
from conceptmatch.text.wordtable import Interner, WordTable


class English(NamedTuple):
    known: WordTable
    singulars: Strings
    bits: Array
    """Per known word, the traits that its letters do not show."""
    plurals: Rules
    spellings: Rules
    endings: Rules
    modifiers: Rules
    states: Rules
    processes: Rules
    elements: Array
    """Per capital and next letter, or 0 for none: whether they are the symbol of an element."""


def _arrays() -> list[Array]:
    words = sorted(
        word
        for word in english.known_words() | GREEK_NAMES | resources.words("qualifiers")
        if word.isascii() and word == word.lower()
    )
    interner, tongue = Interner(len(words) + 1), language("en")
    interner.add_words(words)
    listed_traits = FUNCTION | CONJUNCTION | PARTICIPLE | LINK | LOOSE_LINK | KNOWN | GREEK | QUALIFIER
    bits = [0, *(traits(word, tongue) & listed_traits for word in words)]
    elements = np.zeros((128, 128), bool)
    for symbol in resources.words("elements"):
        elements[tuple(symbol.ljust(2, "\0").encode())] = True
    return [
        *interner.table(),
        *Strings.of(["", *map(english.singular, words)]),
        np.array(bits, np.int32),
        *endings_of(english.plural_rules()),
        *listed_rules("spellings"),
        *endings_of(listed("word-endings")),
        *(array for some in ENDINGS.values() for array in endings_of((f"{end}$", "") for end in some)),
        elements,
    ]


@cache
def tables() -> English:
    lists = b"".join(path.read_bytes() for path in sorted((resources.FOLDER / "words").glob("*.txt")))
    arrays = stored_arrays(_arrays, lists)
    for array in arrays[:6]:
        array.flags.writeable = False
    rules = (Rules(*arrays[k : k + 3]) for k in range(7, len(arrays) - 1, 3))
    return English._make([WordTable(*arrays[:4]), Strings(*arrays[4:6]), arrays[6], *rules, arrays[-1]])
