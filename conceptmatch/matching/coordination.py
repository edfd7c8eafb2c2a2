"""Coordination: "rod and cone cells" holds "rod ... cells"; "cell growth and death", "cell ... death"."""

from conceptmatch.kernels.columns import BY_ADJECTIVE, BY_COORDINATION
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import FOLDED, KIN, TRAITS, UNKNOWN, Lexicon, Scratch, Tokens
from conceptmatch.matching.kin import Loose
from conceptmatch.matching.loose import goes_on, share_an_entry
from conceptmatch.matching.neighbours import traits_at
from conceptmatch.matching.reading import seek
from conceptmatch.matching.splice import longest, report_loosely, report_path, separator, walk
from conceptmatch.matching.trie import Trie
from conceptmatch.text.bits import CONJUNCTION, FUNCTION, HOMOGRAPH, LINK, MODIFIER, PARTICIPLE

_COMMA, _HYPHEN, _SLASH = b",-/"
# The most tokens in one conjunct, and the most conjuncts in a list.
_WORDS, _CONJUNCTS = 3, 6


@inlined
def _is_content(tokens: Tokens, at: int) -> bool:
    """The A of "vitamin A" is."""
    return traits_at(tokens, at) & (FUNCTION | HOMOGRAPH) != FUNCTION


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


@inlined
def _leader(tokens: Tokens, conjunction: int, floor: int) -> int:
    """The last word of the first conjunct, in a list whose others before the conjunction have one word."""
    leader = conjunction - 1
    while leader > max(floor, conjunction - _CONJUNCTS) and separator(tokens, leader - 1) == _COMMA:
        leader -= 1
    return leader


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
def _complete_loosely(
    lexicon: Lexicon,
    loose: Loose,
    allowed: int,
    tokens: Tokens,
    path: Array,
    left: tuple[int, int],
    right: tuple[int, int],
    out: Array,
    count: int,
) -> int:
    """The same, where the entry has other words: "otic and renal anomalies" holds an anomaly of the ear."""
    end = tokens.words[left[1] - 1]
    if tokens.forms[end, FOLDED] == tokens.ids[left[1] - 1]:  # A plural shares nothing.
        # A noun stays one: "oxidation and protein phosphorylation" is not oxidative.
        allowed &= ~(0 if tokens.forms[end, TRAITS] & MODIFIER else BY_ADJECTIVE)
        for first in range(left[0], left[1]):
            for last in range(right[1] - 1, right[0] - 1, -1):
                if not goes_on(tokens, last, right[1]):
                    place = first, last, left[1] - 1, right[0]
                    found = report_loosely(lexicon, loose, tokens, path, place, allowed, out, count)
                    if found > count:
                        return found
    return count


@inner
def _share_lead(
    lexicon: Lexicon,
    loose: Loose,
    allowed: int,
    tokens: Tokens,
    path: Array,
    place: tuple[int, int, int],
    out: Array,
    count: int,
) -> int:
    """Give each later conjunct what a link puts before the first: "anomalies of the ear, eye and kidney"."""
    floor, at, ceiling = place
    leader = _leader(tokens, at, floor)
    if leader == at - 1 and separator(tokens, leader):
        return count  # A comma that ends no list joins two clauses.
    start = link = _phrase_start(tokens, leader, floor)
    while (
        link > max(floor, start - 2)
        and traits_at(tokens, link - 1) & LINK
        and not separator(tokens, link - 1)
    ):
        link -= 1
    if link in (start, floor) or start > leader or separator(tokens, link - 1):
        return count
    right = at + 1 + (traits_at(tokens, at + 1) & LINK > 0)
    for word in range(leader + 1, at + 1):
        # The last conjunct counts only whole, as "of the ear and hearing loss" has no anomaly of hearing.
        own, stop = (word, word + 1) if word < at else (right, _phrase_stop(tokens, right, ceiling))
        before = count
        for first in range(_phrase_start(tokens, link - 1, floor), link):
            if count == before and stop > own:
                where = first, stop - 1, start - 1, own
                count = report_loosely(lexicon, loose, tokens, path, where, allowed, out, count)
    return count


@inner
def _share_head(
    lexicon: Lexicon,
    trie: Trie,
    loose: Loose,
    allowed: int,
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
        left, heads = (start, last + 1), min(right + (2 if suspended else _WORDS), stop)
        for head in range(right + 1, heads if tokens.ids[last] != UNKNOWN else 0):
            if count == before and tokens.ids[head] != UNKNOWN:
                count = _complete(lexicon, trie, tokens, scratch, left, (head, stop), out, count)
        end = tokens.forms[tokens.words[last], KIN]
        for head in range(right + 1, heads if allowed else 0):
            if count == before and share_an_entry(loose, end, tokens.forms[tokens.words[head], KIN]):
                path, shared = scratch.path, (head, stop)
                count = _complete_loosely(lexicon, loose, allowed, tokens, path, left, shared, out, count)
        if not floor < start <= last or separator(tokens, start - 1) != _COMMA:
            break
        last = start - 1
    return count


@inlined
def _is_known(tokens: Tokens, at: int) -> bool:
    """Whether a token is a content word of the vocabulary, in some form."""
    word = tokens.forms[tokens.words[u64(at)]]
    return bool((tokens.ids[u64(at)] != UNKNOWN or word[KIN] > 0) and _is_content(tokens, at))


@inlined
def _is_idle(tokens: Tokens, at: int) -> bool:
    """Whether a conjunction ends no list, and has no word of the vocabulary on either side."""
    if (
        _is_known(tokens, at - 1)
        or _is_known(tokens, at + 1)
        or traits_at(tokens, at + 1) & (LINK | CONJUNCTION)
    ):
        return False
    for before in range(max(at - 1 - _WORDS, 0), at):
        if tokens.spans[u64(before + 1), 0] - tokens.spans[u64(before), 1] > 1:
            return False
    return True


@kernel
def propose(
    lexicon: Lexicon,
    trie: Trie,
    tokens: Tokens,
    scratch: Scratch,
    conjunctions: Array,
    loose: Loose,
    allowed: int,
    out: Array,
) -> int:
    """Record the entries that a conjunct makes with the words that it shares, loosely as far as `allowed`."""
    count = number = i64(0)
    for sentence in range(len(tokens.sentences)):
        floor, ceiling = tokens.sentences[sentence, 0], tokens.sentences[sentence, 1]
        number = seek(conjunctions, number, floor + 1)
        while number < len(conjunctions) and conjunctions[number] < ceiling - 1:
            at, number = i64(conjunctions[number]), number + 1
            if _is_idle(tokens, at):
                continue
            right = at + 1 + (traits_at(tokens, at + 1) & CONJUNCTION > 0 and separator(tokens, at) == _SLASH)
            pause, stop = separator(tokens, at - 1), _phrase_stop(tokens, right, ceiling)
            if allowed and pause in (0, _COMMA):
                place = floor, at, ceiling
                count = _share_lead(lexicon, loose, allowed, tokens, scratch.path, place, out, count)
            # "blood and counted cells" joins two clauses, and so does a comma that ends no list.
            if stop == right or traits_at(tokens, right) & PARTICIPLE or pause not in (0, _COMMA):
                continue
            start, before = _phrase_start(tokens, at - 1, floor), count
            if pause and (start == floor or separator(tokens, start - 1) != _COMMA):
                continue
            where = floor, at - 1, right, stop
            count = _share_head(lexicon, trie, loose, allowed, tokens, scratch, where, out, count)
            # The first conjunct's modifier is shared too, if the two make an entry, alone or with the head.
            leader = _leader(tokens, at, floor)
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
