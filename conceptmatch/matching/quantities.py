"""The quantities that a vocabulary's own names call high or low, such as "Low blood potassium levels"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import xxhash

from conceptmatch.annotations import Labels
from conceptmatch.kernels.strings import Array, Strings, encode
from conceptmatch.runtime import resources
from conceptmatch.text.directions import CENTILE, DIRECTIONS, HIGH, HINTS, LOW
from conceptmatch.text.rewriting import rewrite
from conceptmatch.text.scan import scan_joined
from conceptmatch.text.wordtable import Interner


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# What a word is to a quantity's name. A word of the name itself has a larger number, which is its hash.
STRANGE, BREAK, HINT, PASSED = range(4)
BLOOD, ELSEWHERE = "blood", "elsewhere"
SPECIMENS = dict.fromkeys(["blood", "serum", "plasma", "circulating", "venous", "arterial"], BLOOD)
SPECIMENS |= dict.fromkeys(["urine", "urinary", "urinalysis"], "urine")
SPECIMENS |= dict.fromkeys(["csf", "cerebrospinal", "lumbar"], "csf")
_OTHER_SPECIMENS = "fluid aspirate marrow stool sweat diet dietary culture cultures medium"
# A specimen that the sentence has named holds for the quantities after it.
_CONTEXT = re.compile(rf"(?i)\b(?:({'|'.join(SPECIMENS)})(?: fluid)?|{_OTHER_SPECIMENS.replace(' ', '|')})\b")
_IDLE = _set(
    "level concentration count number activity value amount result test measurement fluid excretion hour h "
    "initial repeat admission baseline peak maximum current laboratory lab patient s peripheral whole spot "
    "estimated measured"
)
# These narrow a quantity, where the vocabulary has a term for that.
_QUALIFIERS = _set(
    "total fasting random corrected adjusted ionized ionised absolute intact morning basal birth"
)
# Alone, these name no quantity of the blood: "blood pressure" and "plasma cells" need both their words.
_VAGUE = _set("pressure cell white red volume flow sugar gas viscosity oxygen loss vessel ph antibody")
_BREAKS = _set(
    "show shows showing shown reveal reveals revealing including include includes demonstrating indicating "
    "remains found today now still again notable significant marked mild severe persistent requiring due"
)
_DIRECTED = re.compile(
    r"(?i)(?:(?P<word>increased|elevated|raised|high|prolonged|large|decreased|reduced|diminished|low"
    r"|shortened|small) (?P<name>.+)|(?P<subject>.+) (?:(?P<last>increased|elevated|decreased|deficiency)"
    r"|(?:(?P<up>>|greater than|above)|<|less than|below) (?:the )?"
    r"(?P<centile>\d+)(?:rd|th) (?:per)?centile))$"
)
# "Hyperalaninemia" and "fasting hypoglycemia" are such names too, in Greek.
_GREEK = re.compile(
    r"(?i)(?:(direct|conjugated|unconjugated|indirect|fasting) )?hyp(er|o)(\w{5,}?)(a?emia|uria)$"
)
_SIZES = {"large": HIGH, "small": LOW}


class Name(NamedTuple):
    """A quantity's name, without regard to order, spelling or plurals."""

    core: frozenset[str]
    extras: frozenset[str]
    """Its qualifiers, numbers and words for a specimen."""
    specimen: str

    @classmethod
    def of(cls, words: Iterable[str]) -> "Name":
        kept = frozenset(words) - _IDLE
        extras = frozenset(
            word for word in kept if word in _QUALIFIERS or word in SPECIMENS or word.isdigit()
        )
        specimens = {SPECIMENS[word] for word in extras if word in SPECIMENS}
        return cls(kept - extras, extras, max(specimens, default=""))

    @property
    def needs(self) -> frozenset[str]:
        """The extras that a text must have too."""
        return self.extras if self.core <= _VAGUE else self.extras - SPECIMENS.keys()


class Quantity(NamedTuple):
    entry: int
    direction: int
    specimen: str
    needs: frozenset[str]
    rank: tuple[bool, int]
    """First comes a concept with a name of its own, such as anemia, and then one with more names."""


def _words(strings: Sequence[str], forms: dict[str, str]) -> list[list[str]]:
    """Each string's words in their plain spelling. `forms` is given the ways in which they were written."""
    interner = Interner()
    scan = scan_joined([string.lower() for string in strings], "unicode", interner, False)
    written = interner.words().tolist()
    plain = [w[:-1] if len(w) > 3 and re.search("[^sui]s$", w) else w for w in rewrite("spellings", written)]
    forms |= {f"{word}s": own for word, own in zip(written, plain, strict=True) if len(word) > 2}
    forms |= dict(zip(plain, plain, strict=True)) | dict(zip(written, plain, strict=True))
    rows = scan.words.tolist()
    bounds = pairwise(np.searchsorted(scan.spans[:, 0], scan.documents).tolist())
    return [[plain[row] for row in rows[low:high]] for low, high in bounds]


def _in_english(string: str) -> list[str]:
    """The string or, for a Greek one, each way in which its substance may be spelled."""
    if not (greek := _GREEK.match(string)):
        return [string]
    qualifier, side, stem, place = greek.groups("")
    start = f"{'increased' if side == 'er' else 'decreased'} {'urine' if place == 'uria' else 'blood'}"
    return [f"{start} {qualifier} {stem}{ending}" for ending in ("", "e", "um", "ium")]


def _directed(strings: Strings) -> Iterator[tuple[int, "re.Match[str]"]]:
    for row, string in enumerate(strings.tolist()):
        yield from ((row, found) for found in map(_DIRECTED.match, _in_english(string)) if found)


def _direction(found: "re.Match[str]", words: list[str]) -> int:
    """0 where the first word tells of no measure, as in "low back pain" and "small hand"."""
    if found["centile"]:
        return HIGH if found["up"] else LOW
    word = (found["word"] or found["last"]).lower()
    if word == "deficiency":
        return LOW
    if word == "shortened":
        return LOW * ("time" in words or "interval" in words)
    if word in _SIZES:
        return _SIZES[word] * ("circumference" in words)
    measured = len(words) == 1 or "weight" in words or any(w in _IDLE or w in SPECIMENS for w in words)
    return DIRECTIONS[word] * (measured or word not in ("high", "low"))


class Quantities:
    """They are derived from an index's labels, so a stored index needs nothing more."""

    def __init__(self, labels: Labels, usable: Array) -> None:
        """`usable` says of each entry whether a measurement may stand for it."""
        rows, firsts = np.unique(labels.codes[usable, 1], return_index=True)
        entries = dict(zip(rows.tolist(), np.flatnonzero(usable)[firsts].tolist(), strict=True))
        found = [(entries[row], match) for row, match in _directed(labels.synonyms) if row in entries]
        names = Counter(labels.codes[list(entries.values()), 0].tolist())
        self._forms = {form: word for word in _IDLE for form in (word, f"{word}s")}
        self._table: dict[frozenset[str], list[Quantity]] = defaultdict(list)
        self._centiles: dict[int, float] = {}
        self._concepts = labels.codes[:, 0]
        strings = _words([match["name"] or match["subject"] for _, match in found], self._forms)
        for (entry, match), words in zip(found, strings, strict=True):
            name = Name.of(word for word in words if word not in ("of", "in", "the"))
            if name.core and (direction := _direction(match, words)):
                concept = int(self._concepts[entry])
                rank = not _DIRECTED.match(labels.names.get(concept)), names[concept]
                self._table[name.core].append(
                    Quantity(entry, direction, name.specimen or BLOOD, name.needs, rank)
                )
                if match["centile"]:
                    self._centiles[concept] = min(int(match["centile"]), 100 - int(match["centile"]))
        self._add_other_names()
        self._codes = self._code_words()
        self.keys = np.unique(np.array([sum(map(_hash, core)) for core in self._table], np.int64))
        """The sum of the hashes of each name's words."""

    def _add_other_names(self) -> None:
        groups = resources.rows("quantities")
        names = map(Name.of, _words([name for group in groups for name in group], self._forms))
        for group in groups:
            same = [next(names) for _ in group]
            known = [
                (q, n)
                for n in same
                for q in self._table.get(n.core, ())
                if n.needs - SPECIMENS.keys() <= q.needs
            ]
            for name in same:
                self._table[name.core] += (
                    q._replace(needs=q.needs - n.extras | name.needs) for q, n in known
                )

    def _code_words(self) -> dict[str, int]:
        named = frozenset().union(*self._table)
        codes = {form: _hash(word) for form, word in self._forms.items() if word in named}
        codes |= dict.fromkeys([*resources.words("function-words"), *_BREAKS], BREAK)
        codes |= {form: PASSED for form, word in self._forms.items() if word in _IDLE}
        return (
            codes
            | dict.fromkeys([*_QUALIFIERS, *SPECIMENS], PASSED)
            | dict.fromkeys([*DIRECTIONS, *HINTS], HINT)
        )

    def codes_of(self, words: Strings) -> Array:
        """A participle or an adverb that is in no name breaks one."""
        codes = self._codes
        lowered = map(str.lower, words.tolist())
        return np.array([codes.get(word) or int(word.endswith(("ed", "ly"))) for word in lowered], np.int64)

    def entry(
        self, words: Sequence[str], before: str, place: str, direction: int, centile: float | None
    ) -> int | None:
        """The entry for a name's words, given the text `before` them and any specimen after them."""
        name = Name.of(self._forms.get(word, word) for word in map(str.lower, words))
        named = _CONTEXT.findall(before)[-1:]
        specimen = (
            SPECIMENS.get(place)
            or name.specimen
            or (SPECIMENS.get(named[0].lower(), ELSEWHERE) if named else BLOOD)
        )
        extras = name.extras | {place} | ({"birth"} if re.search(r"(?i)\bat birth\b", before) else set())
        fitting = [
            quantity
            for quantity in self._table.get(name.core, ())
            if (quantity.direction, quantity.specimen) == (direction, specimen) and quantity.needs <= extras
        ]
        if not fitting:
            return None
        entry = max(fitting, key=lambda quantity: (len(quantity.needs), quantity.rank, -quantity.entry)).entry
        return (
            entry
            if centile is None or centile < self._centiles.get(int(self._concepts[entry]), CENTILE)
            else None
        )


def _hash(word: str) -> int:
    """Small enough that a name's words add up without overflow."""
    return xxhash.xxh64_intdigest(encode(word)) >> 12 | 4
