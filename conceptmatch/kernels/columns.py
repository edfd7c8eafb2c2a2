"""The table of matches, which kernels write and `Annotations` reads."""

# A match without a gap has 0 in both gap columns.
START, END, ENTRY, GAP_START, GAP_END, VIA, COST = range(7)
WIDTH = 7

# How a match was reached, beyond the rule that made its entry: one of these ways, plus any of the flags.
DIRECT, BY_ABBREVIATION, BY_COORDINATION, BY_SIGN = range(4)
BY_ANY_ORDER, BY_ADJECTIVE, BY_WORD_SYNONYM, BY_TYPO = 4, 8, 16, 32
_WAYS = ("", "abbreviations", "coordination", "signs")
_FLAGS = ("any_order", "adjective_forms", "word_synonyms", "typos")
VIAS = tuple(
    "+".join(filter(None, [_WAYS[via % 4], *(flag for bit, flag in enumerate(_FLAGS, 2) if via >> bit & 1)]))
    for via in range(4 << len(_FLAGS))
)
