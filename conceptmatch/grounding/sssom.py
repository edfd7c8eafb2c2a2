"""Mappings as SSSOM/TSV 1.0: a YAML header in comments, and then a table."""

import json
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from conceptmatch.grounding.grounder import Candidate, Grounder
from conceptmatch.grounding.ranking import SAME_WORDS
from conceptmatch.grounding.review import MAPPINGS
from conceptmatch.grounding.sheet import Sheet
from conceptmatch.io.cells import as_string
from conceptmatch.io.output import output_stream
from conceptmatch.io.tables import chunk_of
from conceptmatch.ontology import Ontology
from conceptmatch.ontology.iris import to_iri
from conceptmatch.version import __version__

_COLUMNS = (
    "subject_id subject_label predicate_id object_id object_label mapping_justification confidence "
    "match_string other"
)
# A narrow synonym says less than its concept covers, so the concept is the broader.
_PREDICATES = {"narrow": "skos:broadMatch", "broad": "skos:narrowMatch", "related": "skos:relatedMatch"}
_CURIE = re.compile(r"([A-Za-z_][\w.-]*):(?!//)(.+)", re.ASCII).fullmatch
_IRI = re.compile(r"(\w+://.*[/#=])(.+)").fullmatch
# For what has no IRI of its own. The domain is reserved, so it names nobody's concepts.
_NOWHERE = "https://example.org/"


class _Prefixes(dict[str, str]):
    """The `curie_map`, which grows as ids are shortened."""

    def curie(self, id: str, space: str, iri_of: Callable[[str], str]) -> str:
        """`space` is the prefix for an id that has none."""
        if curie := _CURIE(id):
            prefix, local = curie.groups()
            iri = "" if prefix in self else iri_of(id)
            base = iri.removesuffix(local) if iri.endswith(local) else f"{_NOWHERE}{prefix}/"
        elif whole := _IRI(id):
            base, local = whole.groups()
            prefix = next((p for p, known in self.items() if known == base), f"{space}{len(self)}")
        else:
            prefix, local, base = space, id, f"{_NOWHERE}{space}/"
        self.setdefault(prefix, base)
        return f"{prefix}:{quote(local, safe='/%:')}"


def _other(sheet: Sheet, row: Sequence[Any], used: set[int]) -> str:
    """The rest of a row, as `key=value|key=value`."""
    pairs = ((sheet.headings[at], as_string(cell)) for at, cell in enumerate(row) if at not in used)
    escapes = str.maketrans({"|": "%7C", "=": "%3D", "\n": "%0A", "\r": "%0D", "\t": "%09"})
    return "|".join(f"{key.translate(escapes)}={value.translate(escapes)}" for key, value in pairs if value)


def write_sssom(
    path: Path,
    sheet: Sheet,
    column: str,
    id_column: str | None,
    found: Sequence[Sequence[Candidate]],
    grounder: Grounder,
    ontology: Ontology | None,
) -> None:
    """A row without an id is `input:` and its number. One without a candidate maps to `sssom:NoTermFound`."""
    prefixes = _Prefixes()
    ids = sheet.strings(id_column) if id_column else [""] * len(sheet.rows)
    used = {sheet.place(name) for name in (column, id_column) if name}

    def object_id(id: str) -> str:
        if ontology is None or id not in ontology:
            return prefixes.curie(id, "term", to_iri)
        return prefixes.curie(ontology.curie(id), "term", lambda _: ontology.details(id).iri)

    def rows() -> Iterator[list[Any]]:
        everything = zip(ids, sheet.strings(column), sheet.rows, found, strict=True)
        for number, (id, text, row, candidates) in enumerate(everything, 1):
            subject = (
                prefixes.curie(id or f"{'row' * bool(id_column)}{number}", "input", to_iri),
                " ".join(text.split()),
            )
            other = _other(sheet, row, used)
            if not candidates:
                yield [
                    *subject,
                    "skos:exactMatch",
                    "sssom:NoTermFound",
                    "",
                    "semapv:LexicalMatching",
                    None,
                    "",
                    other,
                ]
            for candidate in candidates:
                predicate, reason = "skos:closeMatch", "semapv:LexicalSimilarityThresholdMatching"
                if candidate.score >= SAME_WORDS:
                    reason = "semapv:LexicalMatching"
                    if scope := grounder._scope_of(candidate):
                        predicate = _PREDICATES.get(scope, "skos:exactMatch")
                elif grounder._ranker.encoder:
                    reason = "semapv:CompositeMatching"
                if grounder._verdicts(text).get(candidate.id):
                    reason = "semapv:ManualMappingCuration"
                target = object_id(candidate.id), candidate.name
                yield [*subject, predicate, *target, reason, candidate.score, candidate.synonym, other]

    columns = dict.fromkeys(_COLUMNS.split(), str)
    table = chunk_of("tsv", columns, [list(columns), *rows()])
    about = {
        "mapping_set_id": f"https://w3id.org/sssom/mappings/{uuid.uuid5(uuid.NAMESPACE_URL, table.decode())}",
        "license": "https://w3id.org/sssom/license/unspecified",
        "object_source": prefixes.curie(grounder.ontology_name or "terms", "source", to_iri),
        "object_source_version": grounder.ontology_version,
        "mapping_tool": "conceptmatch",
        "mapping_tool_version": __version__,
    }
    # A JSON string is a YAML one too.
    lines = [
        "curie_map:",
        *(f"  {json.dumps(p)}: {json.dumps(base)}" for p, base in sorted(prefixes.items())),
    ]
    lines += [f"{key}: {json.dumps(value)}" for key, value in about.items() if value]
    with output_stream(path, MAPPINGS) as stream:
        stream.write("".join(f"#{line}\n" for line in lines).encode() + table)
