"""A scan's words and sentences, with the punctuation and line ends that lookup passes over.

Only the sentences that can bear on a finding are taken. Offsets are the scan's, in bytes.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from conceptmatch.kernels.compiled import byte_mask, i64, inlined, inner, kernel, lowest_bit, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.text.tokens import FILLER, is_digit, is_upper, is_word_byte

# The columns of the tokens. The last two are left to their readers.
ID, FIRST, AFTER, AHEAD, CLAUSE, COLUMNS = range(6)
# Ids from `WORD` up are words: first any that no cue holds, and then those of the cues.
(NOTHING, LINE, PARAGRAPH, STOP, ASK, COLON, DASH, OPEN, CLOSE, COMMA) = range(10)
(PERIOD, HYPHEN, QUERY, SLASH, PLUS, MINUS, BULLET, WORD, NUMBER, ZERO, YEAR) = range(10, 21)
# The roles of single words, in the order of their bits in `Script.grammar`. cues.tsv says what each is for.
GRAMMAR = (
    *("wrap", "verb", "plural", "conjunction", "disjunction", "relative", "modifier", "condition"),
    *("pronoun", "male", "female", "bystander", "filler", "place"),
)
(WRAP, VERB, PLURAL, CONJUNCTION, DISJUNCTION, RELATIVE, MODIFIER, CONDITION) = (1 << n for n in range(8))
(PRONOUN, MALE, FEMALE, BYSTANDER, FILLER_WORD, PLACE) = (1 << n for n in range(8, len(GRAMMAR)))
# A line shorter than this was ended by its writer, and not by the margin.
FULL_LINE = 45
_ABBREVIATION = 8

# The scan has a tilde in place of a bullet, as of any symbol beyond ASCII.
_SIGNS = {"\n\r": LINE, "\f": PARAGRAPH, ";!": STOP, "?": QUERY, ":=\t|": COLON, "-": DASH, "([": OPEN}
_SIGNS |= {")]": CLOSE, ",": COMMA, ".": PERIOD, "/": SLASH, "+": PLUS, "~": BULLET}
_SIGN_IDS = np.array([next((id for s, id in _SIGNS.items() if chr(b) in s), NOTHING) for b in range(256)])
_layout_signs = byte_mask(b"\n\r\f?:=\t|")

# As `i64` does for a number, this spares callees a second compilation for the constant.
flag = cast(Callable[[bool], bool], np.bool_)


class Script(NamedTuple):
    """What is read: a scan's arrays, and what the cues make of its words."""

    data: Array
    spans: Array
    words: Array
    sentences: Array
    ids: Array
    """Per row of the scan's interner, the word's id."""
    grammar: Array
    """Per id, the bits of `GRAMMAR`."""
    cut: bool
    """Whether the sentences are a caller's, which need not end in punctuation."""


@inlined
def is_small(byte: int) -> bool:
    return 97 <= byte <= 122


@inlined
def ends_sentence(id: int) -> bool:
    return id <= ASK or id == PERIOD


@inlined
def _number(data: Array, first: int, after: int) -> int:
    if after - first == 1 and data[first] == 48:
        decimal = (data[after] == 46 and is_digit(data[after + 1])) or data[first - 1] == 46
        return NUMBER if decimal else ZERO
    century = i64(data[first]) * 10 + data[first + 1] - 11 * 48
    return YEAR if after - first == 4 and 19 <= century <= 20 and is_digit(data[after - 1]) else NUMBER


@inlined
def _line_end(data: Array, at: int, wraps: bool, full: bool) -> int:
    """A blank line ends a paragraph. A line that was only wrapped ends nothing."""
    ahead = at + 1
    while ahead < len(data) - 1 and (data[ahead] == 32 or data[ahead] == 9 or data[ahead] == FILLER):
        ahead += 1
    byte = data[ahead]
    if byte == 10 or byte == 13 or byte == 32:
        return PARAGRAPH
    return NOTHING if is_word_byte(byte) and (wraps or (full and (is_small(byte) or byte > 127))) else LINE


@inner
def _sign(script: Script, tokens: Array, count: int, at: int, line: int, last: bool) -> int:
    """Append the sign at an offset, and return the new count. With `last`, its sentence has no more words."""
    data, previous, after = script.data, i64(tokens[count - 1, ID]), at + 1
    byte = data[at]
    while data[after] == FILLER:
        after += 1
    id, ahead = i64(_SIGN_IDS[byte]), data[after]
    touches = previous >= WORD and tokens[count - 1, AFTER] == at
    if id == PERIOD:
        glued = touches and is_small(data[at - 1]) and is_upper(ahead) and is_small(data[after + 1])
        id = PERIOD if last or glued else NOTHING
    elif touches and byte in (44, 58) and is_digit(data[at - 1]) and is_digit(ahead):
        id = NOTHING
    elif id == DASH and touches and is_word_byte(ahead):
        id = HYPHEN
    elif id == QUERY and touches:
        id = ASK
    elif id == COLON:
        id = NOTHING if previous == COLON or at == line or (byte == 9 and previous < WORD) else COLON
    elif id == BULLET:
        id = BULLET if previous <= PARAGRAPH else NOTHING
    elif id == CLOSE and previous in (DASH, PLUS) and tokens[count - 2, ID] == OPEN:
        tokens[count - 2, ID], tokens[count - 2, AFTER] = MINUS if previous == DASH else PLUS, after
        return count - 1
    elif id == LINE:
        wraps, full = script.grammar[previous] & WRAP != 0, previous >= WORD and at - line >= FULL_LINE
        id = NOTHING if byte == 13 and ahead == 10 else _line_end(data, at, wraps, full)
    if id == NOTHING:
        return count
    if id <= PARAGRAPH and previous <= PARAGRAPH:
        tokens[count - 1, ID] = max(id, previous)
        return count
    tokens[count, ID], tokens[count, FIRST], tokens[count, AFTER] = id, at, after
    return count + 1


@inlined
def _layout_from(data: Array, start: int, end: int) -> int:
    """The first sign in a stretch that could show a heading, a label or a question; or else its end."""
    while start < end and not _layout_signs(data, start):
        start += 64
    return min(start + i64(lowest_bit(_layout_signs(data, start))), end) if start < end else end


@inlined
def _last_letter(data: Array, start: int, end: int) -> int:
    while end > start and not is_word_byte(data[end - 1]):
        end -= 1
    return end


@kernel
def punctuate(script: Script, start: int, end: int, findings: Array, places: Array, tokens: Array) -> int:
    """Write the tokens of one text between two `PARAGRAPH`s, and return the row of the second.

    `places` has the first sentence and word that are still unread, and is moved on. A run of line and
    paragraph ends is one token, and so is a run of colons.
    """
    data, spans, sentences = script.data, script.spans, script.sentences
    tokens[0, ID], tokens[0, FIRST], tokens[0, AFTER] = PARAGRAPH, start, start
    sentence, word, finding = places[0], places[1], i64(0)
    count, line, at, covered, follows = i64(1), start, start, start, True
    while sentence < len(sentences) and sentences[sentence, 0] < end:
        low, high = max(i64(sentences[sentence, 0]), at), min(i64(sentences[sentence, 1]), end)
        sentence += 1
        while finding < len(findings) and findings[finding, 0] < high:
            finding, covered = finding + 1, max(covered, findings[finding, 1])
        if low >= high or not (follows or covered > low or finding < len(findings)):
            continue
        # The sentence after a question or a line's end may hold an answer, or start a list. One of a few
        # letters may be a cue's abbreviated word.
        sign, wanted = _layout_from(data, low, high), follows or covered > low or high - low <= _ABBREVIATION
        follows = sign < high and _layout_from(data, _last_letter(data, low, high), high) < high
        if not wanted and sign == high:
            continue
        if not wanted and data[sign - 1] == 46 and data[sign] == 10 and high - sign < 4:
            low = sign - 1  # Only the end of its line matters.
        while word < len(spans) and spans[u64(word), 0] < low:
            word += 1
        at = low
        while at < high:
            first = i64(spans[u64(word), 0]) if word < len(spans) else high
            if at == first:
                after, id = i64(spans[u64(word), 1]), i64(script.ids[script.words[u64(word)]])
                if id == WORD and is_digit(data[u64(at)]):
                    id = _number(data, at, after)
                row = u64(count)
                tokens[row, ID], tokens[row, FIRST], tokens[row, AFTER] = id, at, after
                count, word, at = count + 1, word + 1, after + (data[u64(after)] == 32)
                continue
            if _SIGN_IDS[data[u64(at)]]:
                count = _sign(script, tokens, count, at, line, first >= high)
                line = at + 1 if data[at] == 10 or (data[at] == 13 and data[at + 1] != 10) else line
            at += 1
        if script.cut and tokens[count - 1, ID] > PARAGRAPH:
            tokens[count, ID], tokens[count, FIRST], tokens[count, AFTER] = LINE, high, high
            count += 1
    places[0], places[1] = sentence, word
    count -= count > 1 and tokens[count - 1, ID] <= PARAGRAPH
    tokens[count, ID], tokens[count, FIRST], tokens[count, AFTER] = PARAGRAPH, end, end
    tokens[count + 1, ID] = NOTHING
    return count
