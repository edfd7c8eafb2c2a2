"""Invented releases of the UMLS and SNOMED CT, since the real ones need a licence.

A concept has three distinct strings, of one to eight English and invented words drawn with Zipf's law.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from conceptmatch.text import english

_SOURCES = ("MSH", "SNOMEDCT_US", "NCI")
_COMMONEST = ("of", "and", "cell", "protein", "with", "disease", "gene", "left", "acid", "activity")
_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstvx" for vowel in "aeiouy"]
_BATCH = 30_000


def _strings(count: int) -> list[str]:
    chance = np.random.default_rng(0)
    invented = ["".join(parts) for parts in chance.choice(_SYLLABLES, (count // 5 + 1, 4)).tolist()]
    words = [*_COMMONEST, *chance.permutation(sorted(english.known_words())).tolist(), *invented]
    odds = np.cumsum(1 / np.arange(10, len(words) + 10))
    seen: dict[str, None] = {}
    while len(seen) < count:
        drawn = np.searchsorted(odds, chance.random((_BATCH, 8)) * odds[-1]).tolist()
        for row, size in zip(drawn, chance.integers(1, 9, _BATCH).tolist(), strict=True):
            seen[" ".join(words[k] for k in row[:size])] = None
    return list(seen)[:count]


def _save(path: Path, lines: Iterable[str], header: str = "") -> None:
    with path.open("w", encoding="utf-8") as out:
        if header:
            out.write(f"id effectiveTime active moduleId {header}\n".replace(" ", "\t"))
        out.writelines(lines)


def _umls(folder: Path, strings: list[str]) -> None:
    _save(
        folder / "MRCONSO.RRF",
        (
            f"C{k // 3:07}|ENG|{'PSS'[k % 3]}|L1|PF|S1|Y|A1||||{_SOURCES[k % 3]}|PT|{k // 3}|{text}|0|N||\n"
            for k, text in enumerate(strings)
        ),
    )


def _row(id: object, *cells: object) -> str:
    return "\t".join(map(str, (id, 20250101, 1, 900000000000207008, *cells))) + "\n"


def _snomed(folder: Path, strings: list[str]) -> None:
    """Each description is in two dialects, and each concept has six relationships, two of them to parents."""
    first, concepts = 10**8, range((len(strings) + 2) // 3)
    types = 900000000000003001, 900000000000013009, 900000000000013009
    acceptabilities = 900000000000548007, 900000000000548007, 900000000000549004
    _save(
        folder / "sct2_Concept_Snapshot_INT_20250101.txt",
        (_row(first + k, 900000000000074008) for k in concepts),
        "definitionStatusId",
    )
    _save(
        folder / "sct2_Description_Snapshot-en_INT_20250101.txt",
        (
            _row(2 * first + k, first + k // 3, "en", types[k % 3], text + " (disorder)" * (k % 3 == 0), 0)
            for k, text in enumerate(strings)
        ),
        "conceptId languageCode typeId term caseSignificanceId",
    )
    _save(
        folder / "der2_cRefset_LanguageSnapshot-en_INT_20250101.txt",
        (
            _row(f"{dialect}{k:018}", dialect, 2 * first + k, acceptabilities[k % 3])
            for k in range(len(strings))
            for dialect in (900000000000509007, 900000000000508004)
        ),
        "refsetId referencedComponentId acceptabilityId",
    )
    _save(
        folder / "sct2_Relationship_Snapshot_INT_20250101.txt",
        (
            _row(3 * first + 6 * k + n, first + k, first + k // (5 + n), 116680003 if n < 2 else 363698007)
            for k in concepts[1:]
            for n in range(6)
        ),
        "sourceId destinationId typeId",
    )


WRITERS = {"snomed": _snomed, "umls": _umls}


def write(terminology: str, folder: Path, count: int) -> float:
    """Write a release with this many strings, and give their mean length."""
    strings = _strings(count)
    folder.mkdir()
    WRITERS[terminology](folder, strings)
    return sum(map(len, strings)) / count
