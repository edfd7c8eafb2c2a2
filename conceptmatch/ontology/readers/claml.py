"""ClaML, in which ICD-10, its national versions and other classifications are published."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import markup
from conceptmatch.ontology import languages
from conceptmatch.ontology.concept import Concept, Notes, Release, synonyms_of
from conceptmatch.ontology.readers.inputs import Input

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_RUBRICS = ("preferredLong", "preferred", "inclusion", "definition")
# Modifiers multiply. ICD-10-GM gets some 5,000 codes from them, and OPS some 25,000.
_MOST_MODIFIED = 500_000
# In an inclusion, words in brackets may be there or not.
_OPTIONAL = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


class _Class(NamedTuple):
    """A class, or one of a modifier's."""

    code: str
    kind: str
    parents: tuple[str, ...]
    labels: list[tuple[str, str, str]]
    """Each with its rubric and its language."""
    modifiers: dict[str, set[str] | None]
    """The valid codes of each. All are if none is listed, and None stands for a modifier that is excluded."""

    def texts(self, rubric: str, spoken: set[str]) -> list[str]:
        return [text for kind, language, text in self.labels if kind == rubric and language in spoken]

    def name(self, spoken: set[str]) -> str:
        """Where there is a long title, the short one makes sense only under its parent's."""
        return [*self.texts("preferredLong", spoken), *self.texts("preferred", spoken), ""][0]


def read(file: Input) -> Release:
    title, version = "", ""
    classes: dict[str, _Class] = {}
    modifiers: dict[str, list[_Class]] = {}
    for element in markup.elements(file.stream, file.name, "Title", "Class", "ModifierClass"):
        if (tag := markup.local_name(element)) == "Title":
            title, version = element.get("name", ""), element.get("version", "")
        elif tag == "Class":
            found = _class(element, file.name)
            classes[found.code] = found
        else:
            modifiers.setdefault(element.get("modifier", ""), []).append(_class(element, file.name))
    tags = Counter(language for one in classes.values() for _, language, _ in one.labels)
    spoken = languages.choose(file.options.language, tags, file.name)
    concepts, notes = [], []
    for one in classes.values():
        included = (" ".join(_OPTIONAL.sub(" ", text).split()) for text in one.texts("inclusion", spoken))
        synonyms = synonyms_of(filter(None, dict.fromkeys(included)), "narrow")
        concepts.append(Concept(one.code, one.name(spoken), synonyms, one.kind, one.parents))
        notes += [(one.code, Notes(text)) for text in one.texts("definition", spoken)[:1]]
    languages.report_nameless(sum(not concept.name for concept in concepts), max(spoken), file.name)
    for concept in _modified(classes, modifiers, spoken):
        concepts.append(concept)
        if len(concepts) - len(classes) > _MOST_MODIFIED:
            raise ConceptMatchError(f"{file.name}: its modifiers make more than {_MOST_MODIFIED:,} codes.")
    # Records often leave the dot out.
    notes += [(c.id, Notes(alt_ids=(c.id.replace(".", ""),))) for c in concepts if "." in c.id]
    prefix = re.sub(r"[\W_]+", "", re.sub(r"-[a-z]{2}$", "", title)) or "ClaML"
    heeded = ("language",) * bool(tags.keys() - spoken)
    return Release(concepts, title, version, notes, heeded=heeded, prefix=prefix, files_terms=True)


def _class(element: markup.Element, name: str) -> _Class:
    if not (code := element.get("code", "").strip()):
        raise ConceptMatchError(f"{name}, line {element.sourceline}: a class needs a code.")
    labels = [
        (kind, languages.code(label.get(_LANGUAGE, "")), text)
        for rubric in element.iterfind("{*}Rubric")
        if (kind := rubric.get("kind", "")) in _RUBRICS
        for label in rubric.iterfind("{*}Label")
        if (text := _text(label, name))
    ]
    modifiers: dict[str, set[str] | None] = {
        by.get("code", ""): {valid.get("code", "") for valid in by.iterfind("{*}ValidModifierClass")}
        for by in element.iterfind("{*}ModifiedBy")
    }
    modifiers |= {excluded.get("code", ""): None for excluded in element.iterfind("{*}ExcludeModifier")}
    parents = tuple(filter(None, (above.get("code") for above in element.iterfind("{*}SuperClass"))))
    return _Class(code, element.get("kind", ""), parents, labels, modifiers)


def _text(label: markup.Element, name: str) -> str:
    """Without the codes that it refers to. The fragments "Diabetic:" and "ulcer" are one phrase."""
    etree.strip_elements(label, "{*}Reference", with_tail=False)
    for piece in label.iter("{*}Fragment", "{*}Para", "{*}ListItem"):
        piece.tail = f" {piece.tail or ''}"
    text = markup.text_of(label, name)
    return " ".join((text if label.find("{*}Fragment") is None else text.replace(":", " ")).split())


def _modified(
    classes: dict[str, _Class], modifiers: dict[str, list[_Class]], spoken: set[str]
) -> Iterator[Concept]:
    """The codes that are not written out, such as E11.5: each leaf with its own and inherited modifiers."""
    inner = {parent for one in classes.values() for parent in one.parents}
    is_dotted = any("." in code for code in classes)
    for leaf in classes.values() if modifiers else ():
        if leaf.code in inner or not leaf.name(spoken):
            continue
        level = [Concept(leaf.code, leaf.name(spoken))]
        for modifier, valid in _modifiers_of(leaf, classes).items():
            below = []
            for above in level if valid is not None else ():
                for ending in modifiers.get(modifier, ()):
                    code, words = above.id + ending.code, ending.name(spoken)
                    # A fifth character cannot follow the third.
                    fits = "." in code or not is_dotted
                    if fits and words and code not in classes and (not valid or ending.code in valid):
                        below.append(Concept(code, f"{above.name}, {words}", (), leaf.kind, (above.id,)))
                        yield below[-1]
            level = below or level


def _modifiers_of(leaf: _Class, classes: dict[str, _Class]) -> dict[str, set[str] | None]:
    line = {leaf.code: leaf}
    while (parent := next(iter(leaf.parents), "")) in classes and parent not in line:
        leaf = line[parent] = classes[parent]
    return {code: valid for one in reversed(line.values()) for code, valid in one.modifiers.items()}
