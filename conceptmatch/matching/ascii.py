"""`words.encode` for new words of ASCII letters and digits, compiled, under the usual English settings."""

from typing import NamedTuple

from conceptmatch.kernels.compiled import i64, inner, kernel
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.matching.arrays import FOLDED, KIN, ROOT, SPELLING, TRAITS
from conceptmatch.matching.kin import LINKING
from conceptmatch.text import bits
from conceptmatch.text.rewriting import Rules, longest_ending, replace_ending, rewrite_into
from conceptmatch.text.tables import English
from conceptmatch.text.tokens import is_digit, is_lower, is_upper
from conceptmatch.text.wordtable import WordTable, locate

# The id of a word that is left to Python.
LEFT = -9
LONGEST = 60
# Each rewriting may double a word, and the table reads a little past it.
ROOM = 8 * LONGEST
_LF, _S = b"\ns"


class Mode(NamedTuple):
    plurals: bool
    respell: bool
    cuts: int
    """How many endings are cut to reach a root, or -1 if none is wanted."""


@inner
def _row(table: WordTable, word: Array, size: int) -> int:
    return i64(table.slots[locate(table, word, i64(0), size)])


@inner
def _is_same(word: Array, size: int, other: Array, other_size: int) -> bool:
    same = size == other_size
    for k in range(min(size, other_size)):
        same &= word[k] == other[k]
    return same


@inner
def _rewritten(rules: Rules, word: Array, size: int, spare: Array) -> int:
    """Rewrite a word in place, and return its new size."""
    word[size] = _LF
    size = rewrite_into(rules, word[: size + 1], spare) - 1
    for k in range(size):
        word[k] = spare[k]
    return size


@inner
def _shape(word: Array, size: int, elements: Array, known: bool) -> int:
    """The traits that follow from a word's capitals and digits."""
    capitals = lowers = parts = 0
    formula, inner_capital, last_letter = is_upper(word[0]) and size < 40, False, 0
    for k in range(size):
        byte = i64(word[k])
        if is_upper(byte):
            capitals, parts, inner_capital = capitals + 1, parts + 1, inner_capital or is_lower(last_letter)
            formula &= elements[byte, word[k + 1] if k + 1 < size and is_lower(word[k + 1]) else 0]
        elif is_lower(byte):
            lowers += 1
            formula &= k > 0 and is_upper(word[k - 1])
            inner_capital |= k > 1 and is_upper(word[k - 1]) and is_upper(word[k - 2])
        last_letter = last_letter if is_digit(byte) else byte
    letters = capitals + lowers == size
    if not capitals:
        return bits.LOWER_WORD if letters else bits.SYMBOL
    traits = bits.CAPITALS * (lowers == 0) | bits.TINY * (size <= 3 and not known)
    if not letters or capitals > is_upper(word[0]):
        traits |= bits.SYMBOL | bits.HOMOGRAPH * known | bits.ACRONYM * letters
        traits |= bits.SHOUTED * (size > 4 and capitals == size)
    traits |= bits.HOMOGRAPH * (size == 1 and word[0] in (65, 73))
    charged = letters or (capitals + lowers == size - 1 and 50 <= word[size - 1] <= 52)
    return int(
        traits
        | formula * (bits.FORMULA | bits.COMPOUND * inner_capital | bits.ION * (parts == 1 and charged))
    )


@kernel
def encode(
    english: English,
    vocabulary: WordTable,
    words: Strings,
    kin: Array,
    mode: Mode,
    room: Array,
    ids: Array,
    forms: Array,
) -> int:
    """Write each word's id and forms, or `LEFT`, and return how many are that."""
    word, other, spare = room[0], room[1], room[2]
    left = 0
    for n in range(len(ids)):
        start = words.offsets[n]
        size = words.offsets[n + 1] - start - 1
        plain = 0 < size <= LONGEST
        for k in range(size if plain else 0):
            word[k] = words.pool[start + k]
            plain &= is_lower(word[k] | 32) or is_digit(word[k])
        if not plain:
            ids[n], left = LEFT, left + 1
            continue
        if mode.plurals and size > 2 and word[size - 1] == _S:
            one, two = word[size - 3], word[size - 2]
            size -= (is_upper(one) or is_upper(two)) and not (is_lower(one) or is_lower(two))
        spelling, letters = _row(vocabulary, word, size), True
        for k in range(size):
            other[k] = word[k] | 32
            letters &= not is_digit(word[k])
        known = _row(english.known, other, size)
        traits = _shape(word, size, english.elements, english.bits[known] & bits.KNOWN > 0)
        traits |= english.bits[known] & ~(0 if traits & bits.LOWER_WORD else bits.CONJUNCTION)
        if size > 4:
            traits |= bits.MODIFIER * (longest_ending(english.modifiers, other, size)[0] > 0)
            traits |= bits.STATE * (longest_ending(english.states, other, size)[0] > 0)
            traits |= bits.PROCESS * (longest_ending(english.processes, other, size)[0] > 0)
        forms[n, TRAITS], lower = traits, size
        for k in range(size):
            word[k] = other[k]
        if mode.plurals and known:
            start = english.singulars.offsets[known]
            size = english.singulars.offsets[known + 1] - start - 1
            for k in range(size):
                word[k] = english.singulars.pool[start + k]
        elif mode.plurals and letters and size > 3:
            size = replace_ending(english.plurals, word, size)
        inflected = not _is_same(word, size, other, lower)
        if mode.respell:
            size = _rewritten(english.spellings, word, size, spare)
            lower = _rewritten(english.spellings, other, lower, spare) if inflected else lower
        # Most words are their own normal form and root, which spares two of the lookups.
        plain = traits & bits.LOWER_WORD > 0 and not inflected and _is_same(word, size, other, lower)
        ids[n], forms[n, SPELLING] = spelling if plain else _row(vocabulary, word, size), spelling
        forms[n, FOLDED] = _row(vocabulary, other, lower) if inflected else ids[n]
        root = ids[n] if mode.cuts >= 0 else 0
        if mode.cuts > 0 and longest_ending(english.endings, word, size)[0]:
            for _ in range(mode.cuts):
                size = replace_ending(english.endings, word, size)
            root = _row(vocabulary, word, size)
        forms[n, ROOT] = root
        if len(kin):
            forms[n, KIN] = LINKING if traits & (bits.LINK | bits.HOMOGRAPH) == bits.LINK else kin[root]
    return left
