"""The table of matches, which kernels write and `Annotations` reads."""

# A match without a gap has 0 in both gap columns.
START, END, ENTRY, GAP_START, GAP_END, VIA, COST = range(7)
WIDTH = 7

# How a match was reached, beyond the rule that made its entry.
VIAS = ("", "abbreviations", "coordination", "signs")
DIRECT, BY_ABBREVIATION, BY_COORDINATION, BY_SIGN = range(4)
