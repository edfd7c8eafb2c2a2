"""Where a sentence's clauses start, as far as its verbs, commas and conjunctions show it."""

from conceptmatch.assertions.punctuation import (
    AFTER,
    AHEAD,
    CLAUSE,
    CLOSE,
    COLON,
    COMMA,
    CONDITION,
    CONJUNCTION,
    DASH,
    DISJUNCTION,
    FEMALE,
    FILLER_WORD,
    FIRST,
    HYPHEN,
    ID,
    MALE,
    MINUS,
    MODIFIER,
    NUMBER,
    OPEN,
    PARAGRAPH,
    PERIOD,
    PLURAL,
    PLUS,
    PRONOUN,
    RELATIVE,
    SLASH,
    VERB,
    WORD,
    ends_sentence,
    flag,
)
from conceptmatch.kernels.compiled import i64, inlined, inner, u64
from conceptmatch.kernels.strings import Array

# The bits of a token's `CLAUSE`. A clause `STARTS` there, which may have its own `SUBJECT`, and may follow a
# `WHOLE` clause and not a mere list. An `ASIDE` on the subject ("a boy with ...") lasts until the sentence
# `RESUMES` at its verb. A pronoun that stands for a relative is a `STRANGER`.
STARTS, SUBJECT, WHOLE, ASIDE, RESUMES, STRANGER = (1 << n for n in range(6))
# The most tokens between two signs of a run such as "cough+ rash- wheeze+".
_RUN = 6


@inlined
def _side(tokens: Array, at: int) -> int:
    """-1 for a sign that touches only the word before it, 1 for only the word after it, and else 0."""
    left = tokens[at - 1, ID] >= WORD and tokens[at - 1, AFTER] == tokens[at, FIRST]
    right = tokens[at + 1, ID] >= WORD and tokens[at + 1, FIRST] == tokens[at, AFTER]
    return i64(right) - i64(left)


@inner
def _is_minus(tokens: Array, at: int) -> bool:
    """Whether a dash is one of a run of signs, all on the same side of their words."""
    side, following = _side(tokens, at), tokens[at + 1, ID]
    # A bullet, a number's sign and "-ve" are none.
    short = side > 0 and tokens[at + 1, AFTER] - tokens[at + 1, FIRST] < 3
    if not side or short or following == NUMBER or tokens[at - 1, ID] <= PARAGRAPH:
        return False
    if side < 0 and following in (COMMA, PERIOD):
        return True
    for step in range(-1, 2, 2):
        other = at + step
        while abs(other - at) <= _RUN and not ends_sentence(tokens[other, ID]):
            if tokens[other, ID] in (PLUS, MINUS) and _side(tokens, other) == side:
                return True
            other += step
    return False


@inner
def signs_follow(tokens: Array, at: int) -> bool:
    """Whether a minus belongs to the words before it. Between spaces it does if its run ends in a sign."""
    side = _side(tokens, at)
    if side:
        return side < 0
    if tokens[at - 1, ID] < WORD:
        return False
    last = at
    for ahead in range(at + 1, at + 8 * _RUN):
        id = tokens[ahead, ID]
        if id < WORD and id not in (HYPHEN, SLASH, PLUS, MINUS):
            break
        last = ahead
    return bool(tokens[last, ID] in (PLUS, MINUS))


@inner
def _start_clause(
    tokens: Array, grammar: Array, verb: int, joint: int, earlier: int, joints: int, whole: bool
) -> bool:
    """Mark the start of a verb's clause, unless the `joints` before it only join the items of its subject.

    `joint` is the last of them and `earlier` the one before. With `whole`, a verb stood before them.
    """
    plural, comma = grammar[tokens[verb, ID]] & PLURAL != 0, tokens[joint, ID] == COMMA
    word = grammar[tokens[joint + comma, ID]]
    joined, listing = word & CONJUNCTION != 0, joints > 1 and tokens[earlier, ID] == COMMA
    subject = verb > joint + 1 + (comma and joined)
    if grammar[tokens[verb - 1, ID]] & PRONOUN and verb > joint + 3:
        joint = verb - 1  # The sentence runs on.
    elif word & DISJUNCTION or (not whole and (not comma or (listing and subject and (joined or plural)))):
        return False
    elif whole and plural and subject and listing and joints == 2 and not comma:
        joint = earlier  # "A was found, B and C were not."
    tokens[joint, CLAUSE] |= STARTS | SUBJECT * subject | WHOLE * whole
    return True


@inner
def _read_sentence(tokens: Array, grammar: Array, first: int) -> int:
    """Mark the tokens of a sentence, or of what follows a label. Return the token that ends it."""
    # The last verb, the last two joints and the last comma; 0 for none.
    verb = joint = earlier = comma = joints = depth = patient = relative = i64(0)
    whole = aside = subordinate = split = flag(False)
    at = i64(tokens[u64(first), AHEAD])
    while not (ends_sentence(tokens[u64(at), ID]) or tokens[u64(at), ID] == COLON):
        id = i64(tokens[u64(at), ID])
        word = i64(grammar[u64(id)])
        if id == DASH and _is_minus(tokens, at):
            tokens[at, ID] = MINUS
        sex = word & (MALE | FEMALE)
        if sex:
            if not word & PRONOUN:
                relative = sex
            elif sex == relative and sex != patient:
                tokens[at, CLAUSE] |= STRANGER
            elif not patient:
                patient = sex
        depth = max(depth + (id == OPEN) - (id == CLOSE), 0)
        if depth:
            id, word = WORD, i64(0)  # Nothing in brackets starts a clause.
        if id == COMMA or word & (CONJUNCTION | DISJUNCTION) != 0:
            if id == COMMA or tokens[at - 1, ID] != COMMA:
                joint, earlier, joints = at, joint, joints + 1
            comma = at if id == COMMA else comma * (comma != at - 1)
        elif word & VERB != 0 and tokens[at - 1, ID] != HYPHEN:
            # Not the verb of a relative clause, nor the second of "does not have".
            second = verb > 0 and at - verb <= 1 + (grammar[tokens[at - 1, ID]] & FILLER_WORD != 0)
            if not (subordinate or second):
                if aside and not whole and grammar[tokens[at - 1, ID]] & CONJUNCTION == 0:
                    tokens[at, CLAUSE] |= RESUMES
                elif joints:
                    split |= _start_clause(tokens, grammar, at, joint, earlier, joints, whole)
                whole = True
            verb, joints, subordinate = at, i64(0), False
        subordinate |= word & RELATIVE != 0
        if word & MODIFIER != 0 and not (whole or aside) and joints == 0 and at > first:
            tokens[at, CLAUSE] |= ASIDE
            aside = True
        at = i64(tokens[u64(at + 1), AHEAD])
    # After "If ...", the main clause starts at the last comma, whatever its verb.
    if comma and not split and grammar[tokens[first, ID]] & CONDITION:
        tokens[comma, CLAUSE] |= STARTS
    return at


@inlined
def mark_clauses(tokens: Array, grammar: Array, count: int) -> None:
    at = i64(0)
    while at < count:
        at = _read_sentence(tokens, grammar, at + 1)
