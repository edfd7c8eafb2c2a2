"""What the words around a match say of it: whether it stands in a heading in capitals, or in a list."""

from conceptmatch.kernels.compiled import i64, inlined, inner, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import TRAITS, Tokens
from conceptmatch.text.bits import ACRONYM, CAPITALS, FUNCTION, HOMOGRAPH
from conceptmatch.text.tokens import is_digit, is_word_byte

_LF, _CR, _SPACE, _HYPHEN, _COLON, _OPEN, _CLOSE, _STOP = b"\n\r -:()."
# How many tokens to each side may show that a text is in capitals, and how long a list's line may be.
_REACH, _LINE = 4, 300


@inlined
def traits_at(tokens: Tokens, at: int) -> int:
    return int(tokens.forms[tokens.words[u64(at)], TRAITS])


@inlined
def _ends_line(tokens: Tokens, at: int) -> bool:
    """Whether no token follows on this one's line. Before the first, a line has ended."""
    if at < 0 or at + 1 == len(tokens.ids):
        return True
    found = False
    for k in range(i64(tokens.spans[at, 1]), i64(tokens.spans[at + 1, 0])):
        found |= tokens.data[k] in (_LF, _CR)
    return found


@inner
def in_capitals(tokens: Tokens, at: int) -> bool:
    """Whether a word in capitals stands among other ordinary words in capitals, or heads its line."""
    evidence = edges = 0
    for step in -1, 1:
        other = at
        while abs(other - at) < _REACH:
            if _ends_line(tokens, other + min(step, 0)) or (
                step > 0 and tokens.data[tokens.spans[other, 1]] == _COLON
            ):
                edges += 1
                break
            other += step
            start, traits = i64(tokens.spans[other, 0]), traits_at(tokens, other)
            if not (traits & CAPITALS or is_digit(tokens.data[start])):
                break
            if traits & ACRONYM and (traits & HOMOGRAPH or tokens.spans[other, 1] - start > 6):
                evidence += 1 + (traits & FUNCTION > 0)
    return bool(evidence + (edges == 2) * (1 + (tokens.data[tokens.spans[at, 1]] == _COLON)) > 1)


@inlined
def _numbers_a_line(data: Array, start: int) -> bool:
    """Whether a line that starts here has a label such as "2.", "b)" or "(iv)"."""
    while start + 8 < len(data) and data[start] in (_SPACE, 9, _OPEN):
        start += 1
    end = start
    while end < start + 4 and is_word_byte(data[end]):
        end += 1
    return bool(0 < end - start < 4 and data[end] in (_STOP, _CLOSE) and data[end + 1] in (_SPACE, 9))


@inner
def labels_an_item(tokens: Tokens, at: int) -> bool:
    """Whether a token numbers its line, as the line before is numbered."""
    data, start = tokens.data, i64(tokens.spans[at, 0])
    if not _numbers_a_line(data, start) or not _ends_line(tokens, at - 1):
        return False
    line = i64(tokens.spans[at - 1, 0])
    while line > max(start - _LINE, 0) and data[line - 1] not in (_LF, _CR):
        line -= 1
    return _numbers_a_line(data, line)
