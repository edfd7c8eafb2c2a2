"""The ConText algorithm: one pass over a text's tokens, which opens and closes the scopes of its cues.

A set of kinds is an integer with a bit for each. docs/assertions.md gives the rules in words.
"""

from typing import Any, NamedTuple

from conceptmatch.assertions import clauses
from conceptmatch.assertions.punctuation import (
    AFTER,
    AHEAD,
    ASK,
    BULLET,
    BYSTANDER,
    CLAUSE,
    CLOSE,
    COLON,
    COMMA,
    CONJUNCTION,
    DASH,
    DISJUNCTION,
    FEMALE,
    FILLER_WORD,
    FIRST,
    HYPHEN,
    ID,
    LINE,
    MALE,
    MINUS,
    NUMBER,
    OPEN,
    PARAGRAPH,
    PERIOD,
    PLACE,
    PLURAL,
    SLASH,
    STOP,
    VERB,
    WORD,
    WRAP,
    Script,
    ends_sentence,
    flag,
    is_small,
    punctuate,
)
from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, load8, u64
from conceptmatch.kernels.strings import Array
from conceptmatch.text.tokens import is_upper

KINDS = 5
ALL = (1 << KINDS) - 1
# Set in every role that a cue has, so that it can have one for no kind.
HAS = 1 << KINDS
# A cue's roles. The first two have a column for each reach, from a word to a sentence. `WHOLE` is set where
# a role takes up the cue's words, so that no other cue starts among them.
BEFORE, BEHIND, ANSWER, HEADING, FALSE, END, BOTH, WHOLE, ROLES = 0, 3, 6, 7, 8, 9, 10, 11, 12
NEGATED, UNCERTAIN, HISTORICAL, HYPOTHETICAL, OTHER_PERSON = range(KINDS)
# In place of the cue that negates a finding, where this is only the place of something else.
EXEMPT = -1
FOR_GOOD = 2**62
# Scopes, from the narrowest. The first three are the reaches.
IN_WORD, IN_PHRASE, IN_SENTENCE, IN_NAME, IN_BRACKETS, IN_LIST, IN_SECTION = range(7)
# The other rows of the state: where the scopes of each kind last ended, and single values.
SINCE, PLACES = 7, 8
STATE = (9, 10)
# In a scope's row, after the cue for each kind: the kinds that are open, and the offset where it stops.
KINDS_OPEN, UNTIL = KINDS, KINDS + 1
# `COVER` is the furthest end of the findings reached. `MUTED` has the kinds that the list and the section
# have lost for this sentence, and `OUTER` those that were open before an aside. `JOINED` is where the phrase
# would start if "and" ended none. The findings that start before `SITE` are places.
NEXT_SPAN, COVER, PHRASE, MUTED, FIRST_SPAN, LAST_SPAN, OUTER, JOINED, SITE = range(9)
# The most tokens in the label before a colon.
LABEL = 5
# The most words that are looked past for an answer, a reporting verb or a place.
NEAR = 5


class Tables(NamedTuple):
    """The cues as a trie of token ids."""

    grammar: Array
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
        matters = (id < WORD) | (tables.cues[u64(node)] != 0) | ((node != 0) & goes_on)
        matters |= tables.grammar[u64(id)] & ~(WRAP | FILLER_WORD | BYSTANDER) != 0
        ahead += (at - ahead) * matters
        tokens[u64(at), AHEAD], tokens[u64(at), CLAUSE], following = ahead, 0, id


@inlined
def _match(tables: Tables, tokens: Array, at: int, role: int) -> tuple[int, int]:
    """The longest cue with a role, or with any, and the token after it. A hyphen may stand for a space."""
    node, cue, after = i64(tables.roots[u64(tokens[u64(at), ID])]), i64(0), at + 1
    edges = tables.edges
    while node:
        at += 1
        ended = i64(tables.cues[u64(node)])
        if ended and tokens[u64(at - 1), ID] != HYPHEN and (role == ROLES or tables.roles[ended, role]):
            cue, after = ended, at
        id = i64(tokens[u64(at), ID])
        slot = slot_of(node, id, len(edges))
        while edges[u64(slot), 0] and (edges[u64(slot), 0] != node or edges[u64(slot), 1] != id):
            slot = slot + 1 & len(edges) - 1
        if edges[u64(slot), 0] or id != HYPHEN:
            node = i64(edges[u64(slot), 2])
    return cue, after


@inner
def _cue_at(tables: Tables, tokens: Array, at: int) -> tuple[int, int]:
    return _match(tables, tokens, at, i64(ROLES))


@inlined
def _mark(out: Array, cues: Array, span: int, kinds: int) -> None:
    for kind in range(KINDS):
        if kinds >> kind & 1 and not out[span, kind]:
            out[span, kind] = cues[kind]


@inner
def _reach(work: Work, offset: int) -> None:
    """Give the open scopes to the findings that start before an offset."""
    state, spans = work.state, work.spans
    span = state[PLACES, NEXT_SPAN]
    while span < state[PLACES, LAST_SPAN] and spans[u64(span), 0] < offset:
        state[PLACES, COVER] = max(state[PLACES, COVER], spans[u64(span), 1])
        if spans[span, 0] < state[PLACES, SITE]:
            work.out[span, NEGATED] = EXEMPT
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
    state[IN_PHRASE, KINDS_OPEN], state[PLACES, PHRASE], state[PLACES, JOINED] = 0, offset, offset
    if kinds:
        state[IN_SENTENCE, KINDS_OPEN] &= ~kinds
        state[IN_BRACKETS, KINDS_OPEN] &= ~kinds
        for kind in range(KINDS):
            if kinds >> kind & 1:
                state[SINCE, kind] = offset


@inner
def _look_back(work: Work, kind: int, cue: int, since: int, low: int, high: int) -> None:
    """Give a cue to the findings from `since` on that end between `low` and `high`."""
    for span in range(work.state[PLACES, NEXT_SPAN] - 1, work.state[PLACES, FIRST_SPAN] - 1, -1):
        if work.spans[span, 0] < since:
            break
        if low <= work.spans[span, 1] <= high and (low or work.out[span, kind] != EXEMPT):
            work.out[span, kind] = cue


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
    return _colon_ahead(work.tokens, after, 3 if is_upper(work.data[work.tokens[after, FIRST]]) else 1) > 0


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
    capitals = after - first > 4 and is_upper(work.data[first])
    for byte in work.data[first:after]:
        capitals &= not is_small(byte)
    return bool(capitals or work.tokens[colon + 1, ID] <= PARAGRAPH)


@inlined
def _is_idle(tables: Tables, tokens: Array, at: int) -> bool:
    """Whether a word adds nothing to an answer, as those around "no" in "she has no history of this"."""
    return bool(tables.grammar[tokens[at, ID]] & (FILLER_WORD | VERB | MALE | FEMALE))


@inner
def _repeats_label(tables: Tables, work: Work, colon: int, at: int) -> int:
    """The cue at a token if it negates the label's own last word, as in "Edema: no pitting edema"; or 0."""
    tokens, data = work.tokens, work.data
    cue, after = _cue_at(tables, tokens, at)
    size = tokens[colon - 1, AFTER] - tokens[colon - 1, FIRST]
    if tables.roles[cue, BEFORE + IN_SENTENCE] >> NEGATED & 1:
        for word in range(after, after + NEAR):
            if tokens[word, ID] < WORD:
                break
            differs = load8(data, tokens[word, FIRST]) ^ load8(data, tokens[colon - 1, FIRST])
            # Capitals differ from small letters in one bit.
            same = not (differs & u64(0x5F5F5F5F5F5F5F5F)) << u64(8 * max(8 - size, 0))
            if same and tokens[word, AFTER] - tokens[word, FIRST] == size:
                return cue
    return i64(0)


@inner
def _find_answer(tables: Tables, work: Work, at: int) -> tuple[int, int]:
    """The answer that follows the separator at a token, and the token after it; 0 for either if none."""
    tokens, id = work.tokens, work.tokens[at, ID]
    for start in range(at + 1, at + 2 + NEAR):
        cue, after = _match(tables, tokens, start, i64(ANSWER))
        kinds = tables.roles[cue, ANSWER]
        if id <= PARAGRAPH:
            # "Yes" or "no" alone on the next line or in the next cell. On a line, "Absent" is a heading.
            ends = tokens[after, ID]
            alone = ends == PARAGRAPH or (ends == LINE and not tables.roles[cue, HEADING])
            return cue * (alone and kinds & ~(1 << NEGATED) == HAS), after
        while (
            cue
            and not kinds >> OTHER_PERSON & 1
            and after < start + 2 * NEAR
            and _is_idle(tables, tokens, after)
        ):
            after += 1
        if cue and _stands_alone(work, after) and (id != OPEN or tokens[after, ID] == CLOSE):
            return cue, after + (id == OPEN)
        cue = _repeats_label(tables, work, at, start) if id == COLON else i64(0)
        if cue:
            return cue, i64(0)
        if not _is_idle(tables, tokens, start):
            break
    return i64(0), i64(0)


@inner
def _answer(tables: Tables, work: Work, at: int, labelled: bool) -> int:
    """Apply an answer that follows the separator at a token. Return the token after it, or 0."""
    state, id, offset = work.state, work.tokens[at, ID], i64(work.tokens[at, FIRST])
    cue, after = _find_answer(tables, work, at)
    if not cue:
        return i64(0)
    kinds = i64(tables.roles[cue, ANSWER]) if after else i64(1 << NEGATED)
    whole = (id in (COLON, ASK)) and not labelled
    since = state[SINCE, NEGATED] if whole else state[PLACES, PHRASE]
    for kind in range(KINDS):
        # An answer of no kind, such as "yes", takes back a negation.
        if kinds >> kind & 1 or (kinds == HAS and kind == NEGATED):
            _look_back(work, kind, i64(0) if kinds == HAS else cue, since, i64(0), offset)
    if after:
        _close(state, i64(ALL) if id <= COLON else i64(0), offset)
    return after


@inner
def _stands_by(tables: Tables, tokens: Array, after: int) -> bool:
    """Whether the person named before a token only reports, or comes along: "lives with her son and has"."""
    grammar, joint = tables.grammar, after + (tokens[after, ID] == COMMA)
    joint += grammar[tokens[joint, ID]] & CONJUNCTION != 0
    if joint > after:
        return bool(grammar[tokens[joint, ID]] & VERB)
    for at in range(after, after + NEAR + 1):
        word = grammar[tokens[at, ID]]
        if word & BYSTANDER:
            # What is "noted to have" a finding does not note it.
            return not (grammar[tokens[at + 1, ID]] & BYSTANDER and _is_idle(tables, tokens, at + 2))
        if not word & (FILLER_WORD | VERB):
            break
    return False


@inner
def _apply(tables: Tables, work: Work, cue: int, at: int, after: int, bracketed: bool) -> None:
    """Apply a cue to what lies behind it, and open its scopes."""
    tokens, state, roles = work.tokens, work.state, tables.roles[cue]
    first, last = i64(tokens[at, FIRST]), i64(tokens[after - 1, AFTER])
    earlier = state[PLACES, COVER]
    _reach(work, first + 1)
    forward = i64(roles[BEFORE] | roles[BEFORE + 1] | roles[BEFORE + 2])
    if state[PLACES, COVER] > last or (state[PLACES, COVER] == last and earlier > first):
        # The cue is part of a finding's name, and bears only on the findings nested in it.
        _open(state, i64(IN_NAME), forward, cue, state[PLACES, COVER])
        return
    if forward == HAS | 1 << OTHER_PERSON and _stands_by(tables, tokens, after):
        return
    # A cue that can look either way looks back from the end of a phrase, and forward from elsewhere.
    id, behind = tokens[after, ID], roles[BEHIND] | roles[BEHIND + 1] | roles[BEHIND + 2]
    if tokens[at, ID] == MINUS:
        back = clauses.signs_follow(tokens, at)
    else:
        back = id < WORD and id != HYPHEN and id != COLON
        back |= tables.roles[_cue_at(tables, tokens, after)[0], END] != 0
    if back:
        forward &= ~behind | roles[BOTH]
    else:
        behind &= ~forward | roles[BOTH]
    if forward >> NEGATED & 1:
        state[PLACES, SITE] = 0
    previous = i64(tokens[at - 1 - (tokens[at - 1, ID] == HYPHEN), AFTER])
    phrase = state[PLACES, JOINED if tables.grammar[tokens[at, ID]] & PLURAL else PHRASE]
    for reach in range(IN_SENTENCE + 1):
        for kind in range(KINDS):
            if not (roles[BEHIND + reach] & behind) >> kind & 1:
                continue
            if reach == IN_WORD:
                _look_back(work, kind, cue, phrase, previous, last)
            else:
                _look_back(
                    work, kind, cue, phrase if reach == IN_PHRASE else state[SINCE, kind], i64(0), previous
                )
            if reach == IN_SENTENCE:
                state[SINCE, kind] = first
        kinds, scope, until = roles[BEFORE + reach] & forward & ALL, reach, i64(FOR_GOOD)
        if reach == IN_WORD:
            until = i64(tokens[after + (id == HYPHEN), FIRST]) + 1
        elif reach == IN_SENTENCE and bracketed:
            scope = IN_BRACKETS
        if kinds:
            _open(state, scope, kinds, cue, until)
    if behind & ALL:
        state[PLACES, PHRASE] = state[PLACES, JOINED] = last


@inner
def _follow_clause(work: Work, at: int) -> None:
    """End the scopes that belong to the clause before a token."""
    state, marks, offset = work.state, work.tokens[at, CLAUSE], i64(work.tokens[at, FIRST])
    kinds = i64(0)
    if marks & clauses.ASIDE:
        state[PLACES, OUTER] = state[IN_SENTENCE, KINDS_OPEN]
    if marks & clauses.RESUMES:
        kinds, state[IN_PHRASE, KINDS_OPEN] = ALL & ~state[PLACES, OUTER] & ~(1 << HYPOTHETICAL), 0
    if marks & clauses.STARTS:
        kinds = 1 << NEGATED | 1 << UNCERTAIN | (marks & clauses.SUBJECT != 0) << HISTORICAL
    state[IN_SENTENCE, KINDS_OPEN] &= ~kinds
    if marks & clauses.WHOLE:
        _close(state, kinds, offset)


@inner
def _mark_site(tables: Tables, work: Work, at: int) -> None:
    """Take the words after "in", or after a place and its comma or conjunction, for a place."""
    tokens, state = work.tokens, work.state
    if not tables.grammar[tokens[at, ID]] & PLACE:
        span = state[PLACES, NEXT_SPAN] - 1
        if span < state[PLACES, FIRST_SPAN] or work.out[span, NEGATED] != EXEMPT:
            return
        if work.spans[span, 1] != tokens[at - 1 - (tokens[at - 1, ID] == COMMA), AFTER]:
            return
    end = at + 1
    while end < at + NEAR and tokens[end, ID] >= WORD:
        if tables.grammar[tokens[end, ID]] & (VERB | CONJUNCTION | DISJUNCTION):
            break
        end += 1
    state[PLACES, SITE] = tokens[end, FIRST]


@inner
def _heading(tables: Tables, work: Work, cue: int, at: int, after: int, sentence: int) -> int:
    """Start a section if the cue stands as a heading. Return the token after the heading, or 0."""
    tokens, state = work.tokens, work.state
    offset, follows = i64(tokens[at, FIRST]), tokens[after, ID]
    starts = at == sentence or (at == sentence + 1 and tokens[sentence, ID] < WORD)
    labels = follows == COLON and (starts or is_upper(work.data[offset]))
    if not (labels or (starts and (follows <= PARAGRAPH or follows == DASH))):
        return i64(0)
    colon, after = after, after + (follows > PARAGRAPH)
    _close(state, i64(ALL), offset)
    state[IN_LIST, KINDS_OPEN] = state[IN_SECTION, KINDS_OPEN] = state[PLACES, MUTED] = 0
    _reach(work, i64(tokens[after, FIRST]))
    answer, end = _find_answer(tables, work, colon)
    denied = answer != 0 and (end == 0 or tables.roles[answer, ANSWER] >> NEGATED & 1 != 0)
    # A heading such as "Allergies" names a subject, and is no finding.
    kind, said = (i64(NEGATED), answer) if denied else (i64(HYPOTHETICAL), cue)
    _look_back(work, kind, said, offset, i64(0), i64(tokens[colon, FIRST]))
    # "Family history: none." is a whole section.
    if not (denied and end and ends_sentence(tokens[end, ID])):
        _open(state, i64(IN_SECTION), i64(tables.roles[cue, HEADING]), cue, i64(FOR_GOOD))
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
        roles = tables.roles[_cue_at(tables, tokens, at)[0]]
        if not (fresh or roles[BEFORE + IN_SENTENCE]):
            state[IN_SECTION, KINDS_OPEN] = 0
    return itemised


@inner
def _end_scopes(
    tables: Tables, work: Work, cue: int, at: int, after: int, spared: bool, bracketed: bool
) -> None:
    """Apply a cue whose role is `end`. With `spared`, it ends only the phrase."""
    tokens, state = work.tokens, work.state
    kinds, joined = i64(tables.roles[cue, END] & ALL), state[PLACES, JOINED]
    if tokens[after - 1, CLAUSE] & clauses.STRANGER:
        kinds &= ~(1 << OTHER_PERSON)
    if bracketed:
        state[IN_BRACKETS, KINDS_OPEN] &= ~kinds
    kinds *= not (spared or bracketed)
    _close(state, kinds, i64(tokens[at, FIRST]))
    if tokens[at, ID] != COLON:
        state[PLACES, MUTED] |= kinds
    if not kinds and tables.grammar[tokens[at, ID]] & CONJUNCTION:
        state[PLACES, JOINED] = joined


@inner
def _read(tables: Tables, work: Work, count: int) -> None:
    """Read the `count` tokens of one text."""
    tokens, state, roles = work.tokens, work.state, tables.roles
    # The token in hand, the first of its sentence, and those after the last heading and the last cue.
    at = sentence = heading = opener = i64(0)
    bracketed = labelled = itemised = listing = flag(False)
    outer = i64(0)  # The kinds that a phrase had open at a bracket.
    _link(tables, tokens, count)
    clauses.mark_clauses(tokens, tables.grammar, count)
    while tokens[u64(min(at, count)), AHEAD] < count:
        at = i64(tokens[u64(at), AHEAD])
        id, offset = tokens[u64(at), ID], i64(tokens[u64(at), FIRST])
        cue, after = _match(tables, tokens, at, i64(ROLES))
        span = state[PLACES, NEXT_SPAN]
        if span < state[PLACES, LAST_SPAN] and work.spans[u64(span), 0] < offset:
            _reach(work, offset)
        in_name = state[PLACES, COVER] > offset
        if tokens[u64(at), CLAUSE] and not in_name:
            _follow_clause(work, at)
        if id <= OPEN and id != STOP and at > sentence and not in_name:
            answered = _answer(tables, work, at, labelled)
            if answered:
                at, labelled = answered, labelled or id == COLON
                continue
        if roles[cue, HEADING] and not in_name:
            body = _heading(tables, work, cue, at, after, sentence)
            if body:
                at = sentence = heading = body
                bracketed = labelled = flag(False)
                continue
        if roles[cue, END] and not in_name:
            introduces = id == COLON and (at == opener or tokens[at + 1, ID] <= PARAGRAPH)
            _end_scopes(tables, work, cue, at, after, introduces, bracketed)
        if id == COMMA and not (in_name or bracketed):
            # A list of two has no comma, so ", and" joins something else to what is negated.
            if not listing and tables.grammar[tokens[at + 1, ID]] & CONJUNCTION:
                state[IN_SENTENCE, KINDS_OPEN] &= ~(1 << NEGATED)
            listing = True
        if roles[cue, WHOLE]:
            listing &= roles[cue, BEFORE + IN_SENTENCE] >> NEGATED & 1 == 0
            if not roles[cue, FALSE]:
                _apply(tables, work, cue, at, after, bracketed)
            at = opener = after
            continue
        may_be_site = id == COMMA or tables.grammar[u64(id)] & (PLACE | CONJUNCTION | DISJUNCTION)
        if may_be_site and at > sentence and not in_name:
            _mark_site(tables, work, at)
        at += 1
        if id == COLON:
            labelled = True
        elif id == OPEN:
            bracketed, outer = True, state[IN_PHRASE, KINDS_OPEN]
        elif id == CLOSE and bracketed:
            bracketed, state[IN_BRACKETS, KINDS_OPEN], state[IN_PHRASE, KINDS_OPEN] = flag(False), 0, outer
        elif ends_sentence(id) and (id <= PARAGRAPH or not in_name):
            if state[IN_SENTENCE, KINDS_OPEN] | state[IN_LIST, KINDS_OPEN] | state[IN_SECTION, KINDS_OPEN]:
                itemised = _go_on(tables, work, at, heading, itemised)
            _close(state, i64(ALL), offset)
            state[IN_WORD, KINDS_OPEN] = state[IN_NAME, KINDS_OPEN] = state[PLACES, MUTED] = 0
            state[PLACES, OUTER] = ALL
            sentence, bracketed, labelled = at, flag(False), flag(False)
    _reach(work, i64(FOR_GOOD))


@kernel
def assert_all(cues: Any, scanned: Any, arrays: Any, texts: Array, findings: Array, places: Array) -> None:
    """Read each text that has findings.

    `texts` has the offset of each, and `findings` its first row in `work.spans`; both have a last row for
    the end. `cues`, `scanned` and `arrays` are `Tables`, `Script` and `Work` as plain tuples, whose types
    numba tells far sooner. `places` is for `punctuate`, and zeroed.
    """
    tables, script, work = Tables(*cues), Script(*scanned), Work(*arrays)
    state = work.state
    for text in range(len(texts) - 1):
        low, high = findings[text], findings[text + 1]
        if low < high:
            for row in range(STATE[0]):
                for column in range(STATE[1]):
                    state[row, column] = 0
            state[PLACES, NEXT_SPAN], state[PLACES, FIRST_SPAN], state[PLACES, LAST_SPAN] = low, low, high
            own = work.spans[low:high]
            _read(tables, work, punctuate(script, texts[text], texts[text + 1], own, places, work.tokens))
    for span in range(len(work.out)):
        work.out[span, NEGATED] = max(work.out[span, NEGATED], 0)
