"""Babelon tables of translations, and the tables of translated synonyms that are published with them."""

import re
from collections import Counter

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.spreadsheets import trimmed
from conceptmatch.ontology import iris, languages
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym
from conceptmatch.ontology.readers.inputs import Input, warn

COLUMNS = ("subject_id", "translation_value")
_MEANINGS = iris.SCOPES | {"label": "name", "prefLabel": "name", "altLabel": "exact", "0000118": "exact"}
_MEANINGS |= {"0000115": "definition", "definition": "definition"}
# A table of synonyms gives its predicate and language once, in a row of ROBOT's template strings.
_TEMPLATE = re.compile(r"AL (\S+)@([\w-]+)(?: +SPLIT=(.+))?")


def read(file: Input) -> Release:
    rows: dict[str, list[tuple[str, str, str]]] = {}
    predicate, language, separator, unknown = "", "", "", Counter[str]()
    for line, row in trimmed(file.table.rows(COLUMNS)):
        id, text = iris.to_id(row["subject_id"]), row["translation_value"]
        if id == "ID" and (template := _TEMPLATE.match(text)):
            predicate, language, separator = template.groups("")
        # The tables of synonyms have the status in whichever column they can spare.
        elif text and "NOT_TRANSLATED" not in map(str.upper, row.values()):
            stated, tag = row.get("predicate_id") or predicate, row.get("translation_language") or language
            if not (id and stated and tag):
                raise ConceptMatchError(
                    f"{file.name}, line {line}: each row needs a subject_id, a predicate_id and a "
                    "translation_language."
                )
            if meaning := _MEANINGS.get(re.split("[:#_]", stated)[-1]):
                texts = map(str.strip, text.split(separator)) if separator else [text]
                rows.setdefault(languages.code(tag), []).extend((id, meaning, one) for one in texts if one)
            else:
                unknown[stated] += 1
    if unknown:
        warn(f"{file.name}: the translations of {', '.join(unknown)} are not used.")
    if not rows:
        return Release([], translation=languages.code(language) or file.options.language)
    chosen = (
        file.options.language if file.options.language in rows else max(rows, key=lambda tag: len(rows[tag]))
    )
    concepts, notes = [], []
    for id, meaning, text in rows[chosen]:
        if meaning == "definition":
            notes.append((id, Notes(text)))
        else:
            concepts.append(
                Concept(id, text) if meaning == "name" else Concept(id, "", (Synonym(text, meaning),))
            )
    return Release(concepts, notes=notes, translation=chosen, heeded=("language",))
