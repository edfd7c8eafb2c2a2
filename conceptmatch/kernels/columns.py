"""The table of matches, which kernels write and `Annotations` reads."""

# A match without a gap has 0 in both gap columns.
START, END, ENTRY, GAP_START, GAP_END, VIA, COST = range(7)
WIDTH = 7

# `VIA` has a bit for each rule of lookup that a match needed, beyond the one that made its entry.
WAYS = (
    *("abbreviations", "coordination", "any_order", "adjective_forms", "word_synonyms", "typos"),
    *("loose_wording", "signs", "measurements"),
)
BY_ABBREVIATION, BY_COORDINATION, BY_ANY_ORDER, BY_ADJECTIVE, BY_WORD_SYNONYM, BY_TYPO = 1, 2, 4, 8, 16, 32
BY_LOOSE_WORDING, BY_SIGN, BY_MEASUREMENT = 64, 128, 256
VIAS = tuple("+".join(way for bit, way in enumerate(WAYS) if via >> bit & 1) for via in range(1 << len(WAYS)))
