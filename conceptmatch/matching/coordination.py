"""Coordination: "rod and cone cells" holds "rod ... cells"; "cell growth and death", "cell ... death"."""

from conceptmatch.annotations import BY_COORDINATION
from conceptmatch.compiled import inlined, kernel, u64
from conceptmatch.matching.arrays import TRAITS, Lexicon, Scratch, Tokens
from conceptmatch.matching.splice import longest, report_path, separator, walk
from conceptmatch.matching.trie import Trie
from conceptmatch.strings import Array
from conceptmatch.text.traits import CONJUNCTION, FUNCTION

_COMMA = ord(",")
# The most tokens in one conjunct, and the most conjuncts in a list.
_WORDS, _CONJUNCTS = 3, 6


@inlined
def _is_content(tokens: Tokens, at: int) -> bool:
    return not tokens.forms[tokens.words[at], TRAITS] & FUNCTION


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


@kernel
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


@kernel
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
            return report_path(lexicon, trie, tokens, scratch, size, place, BY_COORDINATION, out, count)
    return count


@kernel
def search(lexicon: Lexicon, trie: Trie, tokens: Tokens, scratch: Scratch, out: Array) -> int:
    """Record the entries that a conjunct makes with the words that it shares with another."""
    count = 0
    for sentence in range(len(tokens.sentences)):
        floor, ceiling = tokens.sentences[sentence, 0], tokens.sentences[sentence, 1]
        for at in range(floor + 1, ceiling - 1):
            if not tokens.forms[tokens.words[u64(at)], TRAITS] & CONJUNCTION:
                continue
            pause, stop = separator(tokens, at - 1), _phrase_stop(tokens, at + 1, ceiling)
            if pause not in (0, _COMMA) or stop == at + 1:
                continue
            # A shared head: each conjunct before, with what follows the last one's own words.
            last = at - 1
            for _ in range(_CONJUNCTS):
                start, before = _phrase_start(tokens, last, floor), count
                for head in range(at + 2, min(at + 1 + _WORDS, stop)):
                    if count == before:
                        count = _complete(
                            lexicon, trie, tokens, scratch, (start, last + 1), (head, stop), out, count
                        )
                if not floor < start <= last or separator(tokens, start - 1) != _COMMA:
                    break
                last = start - 1
            # A shared modifier, if the first conjunct is an entry with it.
            for first in range(_phrase_start(tokens, at - 1, floor), at - 1):
                if not pause and _join(lexicon, trie, tokens, scratch, (first, at - 1), (at - 1, at)):
                    count = _complete(
                        lexicon, trie, tokens, scratch, (first, at - 1), (at + 1, stop), out, count
                    )
                    break
    return count
