"""Coordination: "rod and cone cells" holds "rod ... cells"; "cell growth and death", "cell ... death"."""

from conceptmatch.kernels.columns import BY_COORDINATION
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import Lexicon, Scratch, Tokens
from conceptmatch.matching.context import traits_at
from conceptmatch.matching.splice import longest, report_path, separator, walk
from conceptmatch.matching.trie import Trie
from conceptmatch.text.bits import CONJUNCTION, FUNCTION, HOMOGRAPH, PARTICIPLE

_COMMA, _HYPHEN, _SLASH = b",-/"
# The most tokens in one conjunct, and the most conjuncts in a list.
_WORDS, _CONJUNCTS = 3, 6


@inlined
def _is_content(tokens: Tokens, at: int) -> bool:
    return bool(
        traits_at(tokens, at) & (FUNCTION | HOMOGRAPH) != FUNCTION
    )  # The A of "vitamin A" is content.


@inlined
def _phrase_start(tokens: Tokens, last: int, floor: int) -> int:
    """The start of the run of content words, unbroken by punctuation, that ends at `last`."""
    first = last + 1
    while first > max(floor, last + 1 - _WORDS) and _is_content(tokens, first - 1):
        if first <= last and separator(tokens, first - 1):
            break
        first -= 1
    return first


@inlined
def _phrase_stop(tokens: Tokens, first: int, ceiling: int) -> int:
    stop = first
    while (
        stop < min(ceiling, first + 2 * _WORDS)
        and _is_content(tokens, stop)
        and not separator(tokens, stop - 1)
    ):
        stop += 1
    return stop


@inner
def _join(
    lexicon: Lexicon,
    trie: Trie,
    tokens: Tokens,
    scratch: Scratch,
    left: tuple[int, int],
    right: tuple[int, int],
) -> int:
    """The length of the longest entry made of all the `left` tokens and the first few `right` ones, or 0."""
    size = left[1] - left[0]
    if walk(trie, tokens, scratch, 0, left[0], left[1]) < size:
        return 0
    length = walk(trie, tokens, scratch, size, right[0], right[1])
    return longest(lexicon, trie, tokens, scratch, size + 1, length) if length > size else 0


@inner
def _complete(
    lexicon: Lexicon,
    trie: Trie,
    tokens: Tokens,
    scratch: Scratch,
    left: tuple[int, int],
    right: tuple[int, int],
    out: Array,
    count: int,
) -> int:
    """Record the longest entry that ends the `left` phrase and goes on with the `right` one."""
    for first in range(left[0], left[1]):
        size = _join(lexicon, trie, tokens, scratch, (first, left[1]), right)
        if size:
            place = first, scratch.path[size - 1], left[1] - 1, right[0]
            return report_path(lexicon, trie, tokens, scratch, size, place, i64(BY_COORDINATION), out, count)
    return count


@inner
def _share_head(
    lexicon: Lexicon,
    trie: Trie,
    tokens: Tokens,
    scratch: Scratch,
    place: tuple[int, int, int, int],
    out: Array,
    count: int,
) -> int:
    """Complete each conjunct before the conjunction with what follows the last one's own words."""
    floor, last, right, stop = place
    # In "CD4- and CD8-positive", the hyphen says just where the shared words begin.
    suspended = tokens.data[tokens.spans[last, 1]] == tokens.data[tokens.spans[right, 1]] == _HYPHEN
    suspended &= right + 1 < stop and tokens.spans[right + 1, 0] == tokens.spans[right, 1] + 1
    for _ in range(_CONJUNCTS):
        start, before = _phrase_start(tokens, last, floor), count
        for head in range(right + 1, min(right + (2 if suspended else _WORDS), stop)):
            if count == before:
                count = _complete(lexicon, trie, tokens, scratch, (start, last + 1), (head, stop), out, count)
        if not floor < start <= last or separator(tokens, start - 1) != _COMMA:
            break
        last = start - 1
    return count


@kernel
def search(lexicon: Lexicon, trie: Trie, tokens: Tokens, scratch: Scratch, out: Array) -> int:
    """Record the entries that a conjunct makes with the words that it shares with another."""
    count = i64(0)
    for sentence in range(len(tokens.sentences)):
        floor, ceiling = tokens.sentences[sentence, 0], tokens.sentences[sentence, 1]
        for at in range(floor + 1, ceiling - 1):
            if not traits_at(tokens, at) & CONJUNCTION:
                continue
            right = at + 1 + (traits_at(tokens, at + 1) & CONJUNCTION > 0 and separator(tokens, at) == _SLASH)
            pause, stop = separator(tokens, at - 1), _phrase_stop(tokens, right, ceiling)
            # "blood and counted cells" joins two clauses, and so does a comma that ends no list.
            if stop == right or traits_at(tokens, right) & PARTICIPLE or pause not in (0, _COMMA):
                continue
            start, before = _phrase_start(tokens, at - 1, floor), count
            if pause and (start == floor or separator(tokens, start - 1) != _COMMA):
                continue
            count = _share_head(lexicon, trie, tokens, scratch, (floor, at - 1, right, stop), out, count)
            # The first conjunct's modifier is shared too, if the two make an entry, alone or with the head.
            leader = at - 1
            while leader > max(floor, at - _CONJUNCTS) and separator(tokens, leader - 1) == _COMMA:
                leader -= 1
            for first in range(_phrase_start(tokens, leader, floor), leader):
                modifier = first, leader
                if count > before or _join(lexicon, trie, tokens, scratch, modifier, (leader, leader + 1)):
                    for word in range(leader + 1, at):
                        count = _complete(
                            lexicon, trie, tokens, scratch, modifier, (word, word + 1), out, count
                        )
                    count = _complete(lexicon, trie, tokens, scratch, modifier, (right, stop), out, count)
                    break
    return count
