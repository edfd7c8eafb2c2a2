"""The ConText algorithm: one pass over a text's tokens, which opens and closes the scopes of its cues.

A set of kinds is an integer with a bit for each. docs/assertions.md gives the rules in words.
"""

from typing import Any, NamedTuple

from conceptmatch.assertions.tokens import (
    AFTER,
    AHEAD,
    ASK,
    BULLET,
    CLOSE,
    COLON,
    DASH,
    FIRST,
    HYPHEN,
    ID,
    NUMBER,
    OPEN,
    PARAGRAPH,
    PERIOD,
    SLASH,
    WORD,
    Words,
    is_capital,
    is_small,
    tokenize,
)
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import Array

KINDS = 5
ALL = (1 << KINDS) - 1
# Set in every role that a cue has, so that it can have one for no kind.
HAS = 1 << KINDS
# A cue's roles. The first two have a column for each reach, from a word to a sentence. `WHOLE` is set where
# a role takes up the cue's words, so that no other cue starts among them.
BEFORE, BEHIND, ANSWER, HEADING, FALSE, END, BOTH, WHOLE, ROLES = 0, 3, 6, 7, 8, 9, 10, 11, 12
NEGATED = 0
FOR_GOOD = 2**62
# Scopes, from the narrowest. The first three are the reaches.
IN_WORD, IN_PHRASE, IN_SENTENCE, IN_NAME, IN_BRACKETS, IN_LIST, IN_SECTION = range(7)
# The other rows of the state: where the scopes of each kind last ended, and single values.
SINCE, PLACES = 7, 8
STATE = (9, 8)
# In a scope's row, after the cue for each kind: the kinds that are open, and the offset where it stops.
KINDS_OPEN, UNTIL = KINDS, KINDS + 1
# `COVER` is the furthest end of the findings reached. `MUTED` has the kinds that the list and the section
# have lost for this sentence.
NEXT_SPAN, COVER, PHRASE, MUTED, FIRST_SPAN, LAST_SPAN = range(6)
# The most tokens in the label before a colon.
LABEL = 5


class Tables(NamedTuple):
    """The cues as a trie of token ids."""

    words: Words
    roots: Array
    """Per id, the node that it leads to from the root; 0 for none."""
    edges: Array
    """A hash table of the other edges: a node, an id, and the node that they lead to."""
    cues: Array
    """Per node, the cue that ends there; 0 for none."""
    roles: Array
    """Per cue and role, the kinds."""


class Work(NamedTuple):
    data: Array
    tokens: Array
    state: Array
    spans: Array
    """The start and end of each finding, in order of start."""
    out: Array
    """Per finding and kind, the cue; zeroed."""


@inlined
def slot_of(node: int, id: int, size: int) -> int:
    return (node * 0x9E3779B1 + id * 0x85EBCA6B) >> 12 & size - 1


@inlined
def _link(tables: Tables, tokens: Array, count: int) -> None:
    """Point each token to the first from it on that is punctuation or may start a cue, without a branch."""
    ahead = tokens[count, AHEAD] = count
    following = i64(PARAGRAPH)
    for at in range(count - 1, -1, -1):
        id = i64(tokens[u64(at), ID])
        node = i64(tables.roots[u64(id)])
        goes_on = (tables.edges[u64(slot_of(node, following, len(tables.edges))), 0] != 0) | (
            following == HYPHEN
        )
        matters = (id <= PERIOD) | (tables.cues[u64(node)] != 0) | ((node != 0) & goes_on)
        ahead += (at - ahead) * matters
        tokens[u64(at), AHEAD], following = ahead, id


@inlined
def _pass_over(tables: Tables, tokens: Array, at: int, offset: int) -> int:
    """From a sentence's start to the last period before an offset, if no heading or list lies between."""
    last, at = at, i64(tokens[u64(at), AHEAD])
    while tokens[u64(at), FIRST] < offset and tokens[u64(at), ID] > PARAGRAPH:
        id = tokens[u64(at), ID]
        if id in (COLON, DASH):
            break
        if id == PERIOD and not tables.words.dotted[u64(tokens[u64(at - 1), ID])]:
            last = at
        at = i64(tokens[u64(at + 1), AHEAD])
    return last


@inlined
def _match(tables: Tables, tokens: Array, at: int) -> tuple[int, int]:
    """The longest cue from a token on, and the token after it. A hyphen may stand for a space."""
    node, cue, after = i64(tables.roots[u64(tokens[u64(at), ID])]), i64(0), at + 1
    edges = tables.edges
    while node:
        at += 1
        if tables.cues[u64(node)] and tokens[u64(at - 1), ID] != HYPHEN:
            cue, after = i64(tables.cues[u64(node)]), at
        id = i64(tokens[u64(at), ID])
        slot = slot_of(node, id, len(edges))
        while edges[u64(slot), 0] and (edges[u64(slot), 0] != node or edges[u64(slot), 1] != id):
            slot = slot + 1 & len(edges) - 1
        if edges[u64(slot), 0] or id != HYPHEN:
            node = i64(edges[u64(slot), 2])
    return cue, after


@inlined
def _mark(out: Array, cues: Array, span: int, kinds: int) -> None:
    for kind in range(KINDS):
        if kinds >> kind & 1 and not out[span, kind]:
            out[span, kind] = cues[kind]


@inlined
def _reach(work: Work, offset: int) -> None:
    """Give the open scopes to the findings that start before an offset."""
    state, spans = work.state, work.spans
    span = state[PLACES, NEXT_SPAN]
    while span < state[PLACES, LAST_SPAN] and spans[u64(span), 0] < offset:
        state[PLACES, COVER] = max(state[PLACES, COVER], spans[u64(span), 1])
        for scope in range(IN_SECTION + 1):
            kinds = state[scope, KINDS_OPEN]
            if kinds and spans[span, 0] < state[scope, UNTIL]:
                _mark(
                    work.out, state[scope], span, kinds & ~state[PLACES, MUTED] if scope >= IN_LIST else kinds
                )
        span += 1
        state[PLACES, NEXT_SPAN] = span


@inlined
def _open(state: Array, scope: int, kinds: int, cue: int, until: int) -> None:
    if scope in (IN_WORD, IN_NAME):
        state[scope, KINDS_OPEN] = 0
    state[scope, KINDS_OPEN] |= kinds & ALL
    state[scope, UNTIL] = until
    for kind in range(KINDS):
        if kinds >> kind & 1:
            state[scope, kind] = cue


@inlined
def _close(state: Array, kinds: int, offset: int) -> None:
    """End the phrase, and the sentence as far as these kinds go."""
    state[IN_PHRASE, KINDS_OPEN], state[PLACES, PHRASE] = 0, offset
    if kinds:
        state[IN_SENTENCE, KINDS_OPEN] &= ~kinds
        state[IN_BRACKETS, KINDS_OPEN] &= ~kinds
        for kind in range(KINDS):
            if kinds >> kind & 1:
                state[SINCE, kind] = offset


@inner
def _look_back(work: Work, kind: int, cue: int, since: int, offset: int, touching: bool) -> None:
    """Give a cue to the findings between two offsets, or to those that end at the second."""
    for span in range(work.state[PLACES, NEXT_SPAN] - 1, work.state[PLACES, FIRST_SPAN] - 1, -1):
        if work.spans[span, 0] < since:
            break
        end = work.spans[span, 1]
        if end == offset or (end < offset and not touching):
            work.out[span, kind] = cue


@inlined
def _ends_sentence(id: int) -> bool:
    return id <= ASK or id == PERIOD


@inlined
def _colon_ahead(tokens: Array, at: int, most: int) -> int:
    """The colon or question mark that ends a label of up to `most` tokens; 0 for none."""
    for ahead in range(at, at + most + 1):
        id = tokens[ahead, ID]
        if id in (COLON, ASK):
            return ahead
        if id < WORD and id != HYPHEN and id != SLASH:
            break
    return i64(0)


@inlined
def _stands_alone(work: Work, after: int) -> bool:
    """Whether only punctuation or the next label follows an answer."""
    id = work.tokens[after, ID]
    if id < WORD:
        return bool(id != HYPHEN and id != SLASH and id != COLON)
    return _colon_ahead(work.tokens, after, 3 if is_capital(work.data[work.tokens[after, FIRST]]) else 1) > 0


@inlined
def _is_item(work: Work, at: int) -> bool:
    """Whether a line starts with a bullet, a number or an indent."""
    tokens = work.tokens
    id, first = tokens[at, ID], tokens[at, FIRST]
    numbered = id == NUMBER and (tokens[at + 1, ID] == PERIOD or tokens[at + 1, ID] == CLOSE)
    return bool(id in (DASH, BULLET) or numbered or work.data[first - 1] in (32, 9))


@inner
def _is_title(work: Work, at: int) -> bool:
    """Whether a sentence starts with a label that is alone on its line, or in capitals."""
    colon = _colon_ahead(work.tokens, at, LABEL)
    if colon <= at or work.tokens[colon, ID] != COLON:
        return False
    first, after = work.tokens[at, FIRST], work.tokens[colon, FIRST]
    capitals = after - first > 4
    for byte in work.data[first:after]:
        capitals &= not is_small(byte)
    return bool(capitals or work.tokens[colon + 1, ID] <= PARAGRAPH)


@inner
def _answer(tables: Tables, work: Work, at: int, labelled: bool) -> int:
    """Apply an answer that follows the separator at a token. Return the token after it, or 0."""
    tokens, state = work.tokens, work.state
    cue, after = _match(tables, tokens, at + 1)
    kinds, id, offset = tables.roles[cue, ANSWER], tokens[at, ID], i64(tokens[at, FIRST])
    if not kinds or not _stands_alone(work, after) or (id == OPEN and tokens[after, ID] != CLOSE):
        return i64(0)
    whole = (id in (COLON, ASK)) and not labelled
    since = state[SINCE, NEGATED] if whole else state[PLACES, PHRASE]
    for kind in range(KINDS):
        # An answer of no kind, such as "yes", takes back a negation.
        if kinds >> kind & 1 or (kinds == HAS and kind == NEGATED):
            _look_back(work, kind, i64(0) if kinds == HAS else cue, since, offset, False)
    _close(state, i64(ALL) if id in (COLON, ASK) else i64(0), offset)
    return i64(after + (id == OPEN))


@inner
def _apply(tables: Tables, work: Work, cue: int, at: int, after: int, bracketed: bool) -> None:
    """Apply a cue to what lies behind it, and open its scopes."""
    tokens, state, roles = work.tokens, work.state, tables.roles[cue]
    first, last = i64(tokens[at, FIRST]), i64(tokens[after - 1, AFTER])
    earlier = state[PLACES, COVER]
    _reach(work, first + 1)
    forward = roles[BEFORE] | roles[BEFORE + 1] | roles[BEFORE + 2]
    if state[PLACES, COVER] > last or (state[PLACES, COVER] == last and earlier > first):
        # The cue is part of a finding's name, and bears only on the findings nested in it.
        _open(state, i64(IN_NAME), forward, cue, state[PLACES, COVER])
        return
    # A cue that can look either way looks back from the end of a phrase, and forward from elsewhere.
    id, behind = tokens[after, ID], roles[BEHIND] | roles[BEHIND + 1] | roles[BEHIND + 2]
    if (id < WORD and id != HYPHEN and id != COLON) or tables.roles[_match(tables, tokens, after)[0], END]:
        forward &= ~behind | roles[BOTH]
    else:
        behind &= ~forward | roles[BOTH]
    previous = i64(tokens[at - 1 - (tokens[at - 1, ID] == HYPHEN), AFTER])
    for reach in range(IN_SENTENCE + 1):
        for kind in range(KINDS):
            if (roles[BEHIND + reach] & behind) >> kind & 1:
                since = state[PLACES, PHRASE]
                if reach == IN_SENTENCE:
                    since, state[SINCE, kind] = state[SINCE, kind], first
                _look_back(work, kind, cue, since, previous, reach == IN_WORD)
        kinds, scope, until = roles[BEFORE + reach] & forward & ALL, reach, i64(FOR_GOOD)
        if reach == IN_WORD:
            until = i64(tokens[after + (id == HYPHEN), FIRST]) + 1
        elif reach == IN_SENTENCE and bracketed:
            scope = IN_BRACKETS
        if kinds:
            _open(state, scope, kinds, cue, until)
    if behind & ALL:
        state[PLACES, PHRASE] = last


@inner
def _heading(tables: Tables, work: Work, cue: int, at: int, after: int, sentence: int) -> int:
    """Start a section if the cue stands as a heading. Return the token after the heading, or 0."""
    tokens, state = work.tokens, work.state
    offset, follows = i64(tokens[at, FIRST]), tokens[after, ID]
    starts = at == sentence or (at == sentence + 1 and tokens[sentence, ID] < WORD)
    labels = follows == COLON and (starts or is_capital(work.data[offset]))
    if not (labels or (starts and (follows <= PARAGRAPH or follows == DASH))):
        return i64(0)
    after += follows > PARAGRAPH
    _close(state, i64(ALL), offset)
    state[IN_LIST, KINDS_OPEN] = state[IN_SECTION, KINDS_OPEN] = state[PLACES, MUTED] = 0
    _reach(work, i64(tokens[after, FIRST]))
    # "Family history: none." is a whole section.
    answer, end = _match(tables, tokens, after)
    if not (tables.roles[answer, ANSWER] >> NEGATED & 1 and _ends_sentence(tokens[end, ID])):
        _open(state, i64(IN_SECTION), tables.roles[cue, HEADING], cue, i64(FOR_GOOD))
    return i64(after)


@inner
def _go_on(tables: Tables, work: Work, at: int, heading: int, itemised: bool) -> bool:
    """Start or end the list, and end the section, at the start of a sentence.

    `heading` is the token after the section's heading. Returns whether the list is one of marked items.
    """
    tokens, state = work.tokens, work.state
    id, fresh = tokens[at - 1, ID], at - 1 == heading
    if id <= PARAGRAPH:
        item, introduced = _is_item(work, at), at > 1 and tokens[at - 2, ID] == COLON
        if introduced:
            for column in range(UNTIL + 1):
                state[IN_LIST, column] = state[IN_SENTENCE, column]
            itemised = item
        elif not item and (itemised or id == PARAGRAPH):
            state[IN_LIST, KINDS_OPEN] = 0
        # A section that starts on its heading's line, or with an item, goes on only in items.
        brief = tokens[heading, ID] > PARAGRAPH or _is_item(work, heading + 1)
        if not fresh and not item and (id == PARAGRAPH or brief):
            state[IN_SECTION, KINDS_OPEN] = 0
    if _is_title(work, at):
        state[IN_LIST, KINDS_OPEN] = 0
        roles = tables.roles[_match(tables, tokens, at)[0]]
        if not (fresh or roles[BEFORE + IN_SENTENCE]):
            state[IN_SECTION, KINDS_OPEN] = 0
    return itemised


@inner
def _read(tables: Tables, work: Work, count: int) -> None:
    """Read the `count` tokens of one text."""
    tokens, state, roles = work.tokens, work.state, tables.roles
    # The token in hand, the first of its sentence, and those after the last heading and the last cue.
    at = sentence = heading = opener = i64(0)
    bracketed = labelled = itemised = False
    _link(tables, tokens, count)
    while tokens[u64(min(at, count)), AHEAD] < count:
        at = i64(tokens[u64(at), AHEAD])
        id = tokens[u64(at), ID]
        cue, after = _match(tables, tokens, at)
        if id > PERIOD and not cue:
            at += 1
            continue
        offset = i64(tokens[u64(at), FIRST])
        _reach(work, offset)
        in_name = state[PLACES, COVER] > offset
        if id >= ASK and id <= OPEN and at > sentence and not in_name:
            answered = _answer(tables, work, at, labelled)
            if answered:
                at, labelled = answered, labelled or id == COLON
                continue
        if roles[cue, HEADING] and not in_name:
            body = _heading(tables, work, cue, at, after, sentence)
            if body:
                at = sentence = heading = body
                bracketed = labelled = False
                continue
        if roles[cue, END] and not in_name:
            kinds = roles[cue, END] & ALL
            if bracketed:
                state[IN_BRACKETS, KINDS_OPEN] &= ~kinds
            if bracketed or (id == COLON and (at == opener or tokens[at + 1, ID] <= PARAGRAPH)):
                kinds = 0
            _close(state, kinds, offset)
            state[PLACES, MUTED] |= 0 if id == COLON else kinds
        if roles[cue, WHOLE]:
            if not roles[cue, FALSE]:
                _apply(tables, work, cue, at, after, bracketed)
            at = opener = after
            continue
        at += 1
        if id == COLON:
            labelled = True
        elif id == OPEN:
            bracketed = True
        elif id == CLOSE and bracketed:
            bracketed, state[IN_BRACKETS, KINDS_OPEN], state[IN_PHRASE, KINDS_OPEN] = False, 0, 0
        elif _ends_sentence(id) and (id <= PARAGRAPH or not in_name):
            if state[IN_SENTENCE, KINDS_OPEN] | state[IN_LIST, KINDS_OPEN] | state[IN_SECTION, KINDS_OPEN]:
                itemised = _go_on(tables, work, at, heading, itemised)
            _close(state, i64(ALL), offset)
            state[IN_WORD, KINDS_OPEN] = state[IN_NAME, KINDS_OPEN] = state[PLACES, MUTED] = 0
            sentence, bracketed, labelled = at, False, False
            span = state[PLACES, NEXT_SPAN]
            if span == state[PLACES, LAST_SPAN]:
                break
            if not (in_name or state[IN_LIST, KINDS_OPEN] or state[IN_SECTION, KINDS_OPEN]):
                at = _pass_over(tables, tokens, at, work.spans[span, 0])
    _reach(work, i64(FOR_GOOD))


@kernel
def assert_all(cues: Any, arrays: Any, texts: Array, findings: Array) -> None:
    """Read each text that has findings.

    `texts` has the offset of each, and `findings` its first row in `work.spans`; both have a last row for
    the end. A character that is no letter follows each text. `cues` and `arrays` are `Tables` and `Work` as
    plain tuples, whose types numba tells far sooner.
    """
    tables, work = Tables(Words(*cues[0]), *cues[1:]), Work(*arrays)
    state = work.state
    for text in range(len(texts) - 1):
        if findings[text] < findings[text + 1]:
            for row in range(STATE[0]):
                for column in range(STATE[1]):
                    state[row, column] = 0
            state[PLACES, NEXT_SPAN] = state[PLACES, FIRST_SPAN] = findings[text]
            state[PLACES, LAST_SPAN] = findings[text + 1]
            start, end = texts[text], texts[text + 1] - 1
            enough = start
            for span in range(findings[text], findings[text + 1]):
                enough = max(enough, work.spans[span, 1])
            _read(tables, work, tokenize(tables.words, work.data, start, enough, end, work.tokens))
