"""Choosing among the languages of a vocabulary's strings."""

import re
from collections import Counter

from conceptmatch.ontology.concept import Concept, Part, Release
from conceptmatch.ontology.readers.inputs import warn
from conceptmatch.runtime import resources


def code(language: str) -> str:
    """`fr` for `fr-CA`, `FRE`, `fra` or `French`."""
    primary = re.split("[-_]", language.strip().lower())[0]
    if len(primary) <= 2:
        return primary
    return next((row[0] for row in resources.rows("language-codes") if primary in row), primary)


def choose(wanted: str, labels: Counter[str], name: str) -> set[str]:
    """The tags to read, given how many strings have each. One with no tag is in the file's main language."""
    counts = Counter({tag: count for tag, count in labels.items() if tag})
    if not counts:
        return {"", wanted}
    counts += Counter(en=labels[""])
    main, most = counts.most_common(1)[0]
    if wanted not in counts:
        warn(
            f"{name} has no names in the language {wanted}, so those in {main} are read. "
            f"It has: {', '.join(sorted(counts))}. Choose with language."
        )
        wanted = main
    return {wanted, ""} if wanted == "en" or counts[wanted] == most else {wanted}


def report_nameless(count: int, language: str, name: str) -> None:
    if count:
        warn(f"{name}: {count:,} concept(s) have no name in the language {language}, so they cannot match.")


def _in(translations: dict[str, Concept], concept: Concept) -> Concept:
    """A concept of which only synonyms are translated takes the first for its name."""
    other = translations.get(concept.id, Concept(concept.id, ""))
    name = other.name or next((synonym.text for synonym in other.synonyms), "")
    return concept._replace(name=name, synonyms=other.synonyms)


def translated(releases: list[Release], language: str) -> list[Release]:
    """The releases, with the strings of each translated one replaced by those of its translations."""
    originals = [release for release in releases if not release.translation]
    if not originals or len(originals) == len(releases):
        return releases
    translations = [release for release in releases if release.translation == language]
    for release in releases:
        if release.translation not in ("", language):
            warn(
                f"{release.name} is not used: it is a translation. Choose it with language "
                f"{release.translation}."
            )
    strings: dict[str, Concept] = {}
    targets: dict[int, list[Concept]] = {}
    for place, translation in enumerate(translations):
        for concept in translation.concepts:
            strings[concept.id] = strings[concept.id].merged(concept) if concept.id in strings else concept
        ids = {concept.id for concept in translation.concepts}
        shared = [sum(concept.id in ids for concept in release.concepts) for release in originals]
        if max(shared):
            # It is no source of its own, so its concepts go to the one that it translates.
            targets.setdefault(shared.index(max(shared)), []).extend(translation.concepts)
            translations[place] = translation._replace(concepts=[])
    for number, added in targets.items():
        original = originals[number]
        lacking = sum(concept.id not in strings and not concept.obsolete for concept in original.concepts)
        report_nameless(lacking, language, original.name or "The ontology")
        known = {concept.id for concept in original.concepts}
        further = [concept for concept in added if concept.id not in known]
        originals[number] = original._replace(
            concepts=[*(_in(strings, concept) for concept in original.concepts), *further],
            # An `Ontology` has its parts already.
            parts=(*original.parts, Part("", "", [c.id for c in further]))
            if original.parts and further
            else original.parts,
        )
    # Of two definitions the first stays, so the translations' notes go ahead.
    notes = [Release([], notes=release.notes) for release in translations]
    return [*notes, *originals, *(release._replace(notes=()) for release in translations)]
