"""The quantities that a vocabulary's own names call high or low, such as "Low blood potassium levels"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import xxhash

from conceptmatch.kernels.strings import Array, Strings, encode
from conceptmatch.labels import Labels
from conceptmatch.runtime import resources
from conceptmatch.text.directions import CENTILE, DIRECTIONS, HIGH, HINTS, LOW, Context, Verdict
from conceptmatch.text.rewriting import rewrite
from conceptmatch.text.scan import scan_joined
from conceptmatch.text.wordtable import Interner


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A word's code has the bits of `HINTS`, then these, and above them the hash of a word that some name has. A
# word that has none of them, or only `SPECIMEN`, is strange, and its phrase names no quantity.
BREAK, PASSED, SPECIMEN, BIRTH, HASHED = 16, 32, 64, 128, 256
BLOOD, ELSEWHERE = "blood", "elsewhere"
SPECIMENS = dict.fromkeys(["blood", "serum", "plasma", "circulating", "venous", "arterial"], BLOOD)
SPECIMENS |= dict.fromkeys(["urine", "urinary", "urinalysis"], "urine")
SPECIMENS |= dict.fromkeys(["csf", "cerebrospinal", "lumbar"], "csf")
_OTHER_SPECIMENS = _set("fluid aspirate marrow stool sweat diet dietary culture cultures medium")
_IDLE = _set(
    "level concentration count number activity value amount result test measurement fluid excretion hour h "
    "initial repeat admission baseline peak maximum current laboratory lab patient s peripheral whole spot "
    "estimated measured"
)
# These narrow a quantity, where the vocabulary has a term for that.
_QUALIFIERS = _set(
    "total fasting random corrected adjusted ionized ionised absolute intact morning basal birth"
)
# A name with "centile" counts only on such a scale.
_EXTRAS = _QUALIFIERS.union(SPECIMENS, ["centile"])
# Alone, these name no quantity of the blood: "blood pressure" and "plasma cells" need both their words.
_VAGUE = _set("pressure cell white red volume flow sugar gas viscosity oxygen loss vessel ph antibody")
_BREAKS = _set(
    "show shows showing shown reveal reveals revealing including include includes demonstrating indicating "
    "remains found today now still again notable significant marked mild severe persistent requiring due "
    "rose fell"
)
_FIRST_WORDS = (
    *("increased", "elevated", "raised", "high", "prolonged", "large"),
    *("decreased", "reduced", "diminished", "low", "shortened", "small"),
)
_LAST_WORDS = ("increased", "elevated", "decreased", "deficiency")
_ENDINGS = (*_LAST_WORDS, "centile", "emia", "uria")
_DIRECTED = re.compile(
    rf"(?i)(?:(?P<word>{'|'.join(_FIRST_WORDS)}) (?P<name>.+)"
    rf"|(?P<subject>.+) (?:(?P<last>{'|'.join(_LAST_WORDS)})"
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
        extras = (kept & _EXTRAS).union(filter(str.isdigit, kept))
        specimens = [SPECIMENS[word] for word in extras if word in SPECIMENS]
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
    scan = scan_joined(strings, "unicode", interner, False)
    written = interner.words().tolist()
    plain = [
        w[:-1] if len(w) > 3 and w[-1] == "s" and w[-2] not in "sui" else w
        for w in rewrite("spellings", written)
    ]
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
    for row, string in enumerate(map(str.lower, strings.tolist())):
        if string.startswith(_FIRST_WORDS) or string.endswith(_ENDINGS):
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
            name = Name.of(set(words) - {"of", "in", "the"})
            if name.core and (direction := _direction(match, words)):
                concept = int(self._concepts[entry])
                rank = not _DIRECTED.match(labels.names.get(concept)), names[concept]
                self._table[name.core].append(
                    Quantity(entry, direction, name.specimen or BLOOD, name.needs, rank)
                )
                if match["centile"]:
                    self._centiles[concept] = min(int(match["centile"]), 100 - int(match["centile"]))
        self._add_other_names()
        for rivals in self._table.values():
            rivals.sort(
                key=lambda quantity: (len(quantity.needs), quantity.rank, -quantity.entry), reverse=True
            )
        hashes = {word: _hash(word) for word in frozenset().union(*self._table)}
        self._codes = self._code_words(hashes)
        self.keys = np.unique(
            np.array([sum(map(hashes.__getitem__, core)) for core in self._table], np.int64)
        )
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

    def _code_words(self, hashes: dict[str, int]) -> dict[str, int]:
        codes = {form: hashes[word] for form, word in self._forms.items() if word in hashes}
        codes |= dict.fromkeys((resources.words("function-words") | _BREAKS) - {"i"}, BREAK)
        codes |= {form: PASSED for form, word in self._forms.items() if word in _IDLE or word in _QUALIFIERS}
        codes |= dict.fromkeys(_EXTRAS, PASSED) | {word: BREAK | hints for word, hints in HINTS.items()}
        codes |= {word: codes.get(word, 0) | SPECIMEN for word in (*SPECIMENS, *_OTHER_SPECIMENS)}
        return codes | {"birth": PASSED | BIRTH}

    def codes_of(self, words: Strings) -> Array:
        """A participle or an adverb that is in no name breaks one."""
        codes, lowered = self._codes, map(str.lower, words.tolist())
        return np.array(
            [codes.get(word) or BREAK * word.endswith(("ed", "ly")) for word in lowered], np.int64
        )

    def entry(self, words: Sequence[str], named: str, context: Context, verdict: Verdict) -> int | None:
        """The entry for a name's words. If they name no specimen, the one last `named` holds."""
        name = Name.of([self._forms.get(word, word) for word in map(str.lower, words)])
        earlier = SPECIMENS.get(named.lower(), ELSEWHERE) if named else BLOOD
        wanted = verdict.direction, SPECIMENS.get(context.specimen) or name.specimen or earlier
        extras = name.extras | {
            context.specimen,
            "birth" * context.at_birth,
            "centile" * (verdict.centile is not None),
        }
        for quantity in self._table.get(name.core, ()):
            if (quantity.direction, quantity.specimen) == wanted and quantity.needs <= extras:
                limit = self._centiles.get(int(self._concepts[quantity.entry]), CENTILE)
                return quantity.entry if verdict.centile is None or verdict.centile < limit else None
        return None


def _hash(word: str) -> int:
    """Small enough that a name's words add up without overflow."""
    return (xxhash.xxh64_intdigest(encode(word)) >> 20 | 1) * HASHED
