"""The default's scan, proposals, checks and selection, against a plain Python version on seeded texts.

The words are chosen so that no rule derives an entry from them, and the texts have no conjunction or bracket.
"""

import random
import re
from collections import namedtuple

import pytest

from conceptmatch import Annotator

WORDS = ["rod", "cone", "disk", "loop", "stalk", "tip"]
ACRONYMS = ["QX", "ZJ"]
GAPS = [" "] * 8 + ["-", ", ", ". ", " of ", " of the ", " in "]
LINKS = ("of", "the", "in")
Candidate = namedtuple("Candidate", "start end id cost literal unsure")


def singular(word):
    return word if word in ACRONYMS else word.lower().removesuffix("s")


def proposed(terms, text):
    tokens = list(re.finditer(r"\w+", text))
    for first in range(len(tokens)):
        for last in range(first, min(first + 8, len(tokens))):
            start, end, found = (
                tokens[first].start(),
                tokens[last].end(),
                [t[0] for t in tokens[first : last + 1]],
            )
            if re.search("[,.]", text[start:end]) or found[0] in LINKS or found[-1] in LINKS:
                continue
            normal = list(map(singular, found))
            counted = [word for word in normal if word not in LINKS]
            for id, strings in terms.items():
                for number, string in enumerate(strings):
                    words, rank = string.split(), 3 * bool(number)
                    keeps_head = counted != normal or counted[-1] == words[-1]
                    if normal == words:
                        distance = sum(
                            (a != b) + (a.lower() != b.lower()) for a, b in zip(found, words, strict=True)
                        )
                        yield Candidate(
                            start,
                            end,
                            id,
                            rank + distance + 4 * (string in ACRONYMS),
                            True,
                            string in ACRONYMS,
                        )
                    elif sorted(counted) == sorted(words) and "in" not in normal and keeps_head:
                        yield Candidate(start, end, id, rank + 20 + len(words), False, False)


def checked(candidates, text):
    def in_address(start):
        return "://" in re.split(r"\s", text[:start])[-1]

    return [c for c in candidates if not in_address(c.start)]


def selected(candidates):
    literal = [c for c in candidates if c.literal]
    standing = [
        c for c in candidates if c.literal or not any(c.start < o.start < c.end < o.end for o in literal)
    ]
    chosen, taken = [], 0
    for start in sorted({c.start for c in standing}):
        if start >= taken:
            taken = max(c.end for c in standing if c.start == start)
            rivals = [c for c in standing if (c.start, c.end) == (start, taken)]
            chosen += [c for c in rivals if c.cost == min(r.cost for r in rivals)]
    named = {c.id for c in chosen if not c.unsure}
    spans = {}
    for c in chosen:
        if c.id in named:
            spans.setdefault((c.start, c.end), set()).add(c.id)
    alone = {id for ids in spans.values() if len(ids) == 1 for id in ids}
    return sorted((*span, id) for span, ids in spans.items() for id in ids & alone or ids)


@pytest.mark.parametrize("seed", range(4))
def test_the_default_equals_the_plain_version(seed):
    rng = random.Random(seed)
    for _ in range(25):
        terms = {
            f"X:{n}": list(dict.fromkeys(" ".join(rng.sample(WORDS, rng.randint(1, 3))) for _ in range(2)))
            for n in range(6)
        }
        for acronym in ACRONYMS:
            terms[rng.choice(list(terms))].append(acronym)
        annotator = Annotator(terms, word_synonyms=False)
        spellings = [
            *WORDS * 3,
            *map(str.title, WORDS),
            *(f"{w}s" for w in WORDS),
            *ACRONYMS,
            "other",
            "http://x.org/rod",
        ]
        texts = ["".join(rng.choice(spellings) + rng.choice(GAPS) for _ in range(25)) for _ in range(4)]
        for text, found in zip(texts, annotator.annotate_many(texts), strict=True):
            expected = selected(checked(proposed(terms, text), text))
            assert [(a.start, a.end, a.id) for a in found] == expected, (terms, text)
