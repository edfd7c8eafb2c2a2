"""The order file and the codes file of ICD-10-CM and ICD-10-PCS, whose columns have fixed widths."""

import re

from conceptmatch.errors import ConceptMatchError
from conceptmatch.ontology.concept import Concept, Notes, Release, Synonym
from conceptmatch.ontology.readers.inputs import Input

ORDER, CODES = (rf"icd10(cm|pcs)[-_]{kind}(?!.*addenda).*\.txt" for kind in ("order", "codes"))
_ORDER_START = re.compile(r"[0-9]{5} [0-9A-Z]{3}[0-9A-Z ]{4} [01] ")
_ORDER_LINE = re.compile(r"[0-9]{5} (?P<code>[0-9A-Z]{3}[0-9A-Z ]{4}) [01] (?P<short>.{60}) (?P<long>.+)")
_CODES_LINE = re.compile(r"(?P<code>[0-9A-Z]{3}[0-9A-Z ]{4}) (?P<short>)(?P<long>\S.*)")
# In a user's list of words, too, a short symbol may have a name after it.
_CODES_START = re.compile(
    r"(?:(?=[A-Z][0-9][0-9A-Z]+  |[0-9][0-9A-Z]{6} )[0-9A-Z ]{7} [A-Z][^\t\n]*\n\s*){3}"
)


def recognises(file: Input) -> bool:
    return any(map(_ORDER_START.match, file.start.split("\n", 9)[:9])) or bool(_CODES_START.match(file.start))


def read(file: Input) -> Release:
    pattern = _CODES_LINE if _CODES_START.match(file.start) else _ORDER_LINE
    names: dict[str, tuple[str, str]] = {}
    for number, line in enumerate(file.lines(), 1):
        if match := pattern.fullmatch(line.strip()):
            names[match["code"].strip()] = match["long"].strip(), match["short"].strip()
        elif line.strip() and (names or _ORDER_START.match(line)):
            raise ConceptMatchError(
                f"{file.name}, line {number}: expected a code and its descriptions at their fixed columns. "
                "Is the file cut short, or edited?"
            )
    # Only the codes of procedures start with a digit, and they are written without a dot.
    of_procedures = any(code[0].isdigit() for code in names)

    def written(code: str) -> str:
        return code if of_procedures or len(code) == 3 else f"{code[:3]}.{code[3:]}"

    concepts, notes = [], []
    for code, (name, short) in names.items():
        above = [written(code[:end]) for end in range(3, len(code)) if code[:end] in names]
        synonyms = (Synonym(short, "exact"),) if short not in ("", name) else ()
        concepts.append(Concept(written(code), name, synonyms, parents=tuple(above[-1:])))
        if written(code) != code:
            notes.append((written(code), Notes(alt_ids=(code,))))
    title = "ICD-10-PCS" if of_procedures else "ICD-10-CM"
    year = re.search("20[0-9]{2}", file.path.name)
    return Release(concepts, title, year[0] if year else "", notes, prefix=title.replace("-", ""))
