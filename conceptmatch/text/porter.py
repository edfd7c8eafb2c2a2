"""Porter's stemmer, compiled. It equals nltk's with `MARTIN_EXTENSIONS` and no lower-casing."""

import numpy as np

from conceptmatch.kernels.compiled import inlined, inner, kernel
from conceptmatch.kernels.strings import Array

_E, _I, _L, _S, _T, _W, _X, _Y, _Z = b"eilstwxyz"


def _rules(text: str) -> Array:
    """Per rule, its suffix and its replacement, each as a length and then letters."""
    pairs = [rule.partition(">")[::2] for rule in text.split()]
    return np.array([[[len(s), *s.ljust(7).encode()] for s in pair] for pair in pairs], np.int64)


_PLURALS = _rules("sses>ss ies>i ss>ss s")
_PARTICIPLES = _rules("eed>ee ed ing")
_SILENT_E = _rules("at>ate bl>ble iz>ize")
_STEP_2 = _rules(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e ousli>ous "
    "ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive "
    "biliti>ble logi>log"
)
_STEP_3 = _rules("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_STEP_4 = _rules("ion al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize")


@inner
def _first_rule(word: Array, size: int, rules: Array) -> int:
    for rule in range(len(rules)):
        length, k = rules[rule, 0, 0], 0
        while k < length <= size and word[size - 1 - k] == rules[rule, 0, length - k]:
            k += 1
        if k == length:
            return rule
    return -1


@inlined
def _apply(word: Array, size: int, rules: Array, rule: int) -> int:
    stem = size - rules[rule, 0, 0]
    for k in range(rules[rule, 1, 0]):
        word[stem + k] = rules[rule, 1, k + 1]
    return int(stem + rules[rule, 1, 0])


@inner
def _shape(word: Array, size: int) -> tuple[int, bool, int]:
    """Porter's measure m, whether there is a vowel, and a bit for each of the last three that is one."""
    measure, vowels, any_vowel = 0, 0, False
    for k in range(size):
        letter = word[k]
        vowel = letter in (97, 101, 105, 111, 117) or (letter == _Y and k > 0 and not vowels & 1)
        measure += vowels & 1 and not vowel
        any_vowel |= vowel
        vowels = (vowels << 1 | vowel) & 7
    return measure, any_vowel, vowels


@inlined
def _ends_short(word: Array, size: int) -> bool:
    """Porter's *o: consonant, vowel, consonant, the last not w, x or y."""
    return size >= 3 and _shape(word, size)[2] == 0b010 and word[size - 1] not in (_W, _X, _Y)


@inlined
def _strip_participle(word: Array, size: int) -> int:
    rule = _first_rule(word, size, _PARTICIPLES)
    if rule < 0:
        return size
    stem = size - _PARTICIPLES[rule, 0, 0]
    measure, any_vowel, vowels = _shape(word, stem)
    if rule == 0:
        return size - (measure > 0)
    if not any_vowel:
        return size
    if _first_rule(word, stem, _SILENT_E) >= 0 or (measure == 1 and _ends_short(word, stem)):
        word[stem] = _E
        return int(stem + 1)
    doubled = stem >= 2 and word[stem - 1] == word[stem - 2] and not vowels & 1
    return int(stem - (doubled and word[stem - 1] not in (_L, _S, _Z)))


@inlined
def _strip(word: Array, size: int, rules: Array, least_measure: int) -> int:
    rule = _first_rule(word, size, rules)
    if rule < 0 or _shape(word, size - rules[rule, 0, 0])[0] < least_measure:
        return size
    return _apply(word, size, rules, rule)


@inlined
def _stem(word: Array, size: int) -> int:
    """Stem a word in place and return its new length."""
    if size <= 2:
        return size
    size = _strip_participle(word, _strip(word, size, _PLURALS, 0))
    if word[size - 1] == _Y and _shape(word, size - 1)[1]:
        word[size - 1] = _I
    size = _strip(word, _strip(word, size, _STEP_2, 1), _STEP_3, 1)
    if _first_rule(word, size, _STEP_4) != 0 or (size > 3 and word[size - 4] in (_S, _T)):
        size = _strip(word, size, _STEP_4, 2)
    if word[size - 1] == _E:
        measure = _shape(word, size - 1)[0]
        size -= measure > 1 or (measure == 1 and not _ends_short(word, size - 1))
    if size > 1 and word[size - 1] == word[size - 2] == _L and _shape(word, size - 1)[0] > 1:
        size -= 1
    return size


@kernel
def _stem_lines(letters: Array) -> int:
    """Stem words that each end in a line feed, in place, and return the new length of the whole."""
    start = written = 0
    for letter in letters:
        if letter == 10:
            written = start + _stem(letters[start:], written - start)
            start = written + 1
        letters[written] = letter
        written += 1
    return written


def stem_all(words: list[str]) -> list[str]:
    letters = np.frombuffer("\n".join([*words, ""]).encode("utf-32-le", "surrogatepass"), np.uint32).copy()
    return str(letters[: _stem_lines(letters)].data, "utf-32-le", "surrogatepass").split("\n")[:-1]
