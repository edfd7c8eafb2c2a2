"""From an id as somebody wrote it to the vocabulary's own."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from urllib.parse import unquote

from conceptmatch.ontology import iris
from conceptmatch.ontology.concept import Concept, Notes

# Other names under which corpora and resolvers know an id space.
_PREFIXES = {
    "msh": "mesh",
    "mim": "omim",
    "hpo": "hp",
    "pro": "pr",
    "orpha": "orphanet",
    "umls_cui": "umls",
    "cui": "umls",
    **dict.fromkeys(("gene", "geneid", "entrez", "entrezgene", "ncbi_gene"), "ncbigene"),
    **dict.fromkeys(("taxon", "taxonomy", "taxid", "species", "ncbi_taxon"), "ncbitaxon"),
    **dict.fromkeys(("snomed", "sct", "sctid", "snomed_ct", "snomedct_us"), "snomedct"),
    "rxcui": "rxnorm",
    "lnc": "loinc",
}
_RESOLVERS = re.compile(
    r"https?://(?:www\.)?(?:"
    r"(?:identifiers\.org|bioregistry\.io|n2t\.net|purl\.bioontology\.org/ontology|ncbi\.nlm\.nih\.gov)"
    r"/(?:([\w.]+)/)?|id\.nlm\.nih\.gov/(mesh)/(?:[0-9]{4}/)?|(omim)\.org/entry/)([^/]+)/?"
)
_UNDERSCORED = re.compile(r"([A-Za-z]+)_(\w*[0-9]\w*)")


def _parts(id: str) -> tuple[str, str]:
    """The prefix, if any, and the rest, spelled so that equal ids have equal parts."""
    if "://" in id:
        id = iris.at_home(id) or iris.to_id(id)
        if known := _RESOLVERS.fullmatch(id):
            *spaces, local = filter(None, known.groups())
            local = unquote(local)
            id = local if ":" in local else ":".join([*spaces, local])
        elif "://" in id:
            cut = max(id.rfind("/"), id.rfind("#")) + 1
            return id[:cut].partition("://")[2], id[cut:]
    prefix, colon, local = id.lower().partition(":")
    if not colon:
        prefix, local = match.groups() if (match := _UNDERSCORED.fullmatch(prefix)) else ("", prefix)
    elif "_" in local and (match := _UNDERSCORED.fullmatch(local)) and prefix in (match[1], "obo"):
        prefix, local = match.groups()
    return _PREFIXES.get(prefix, prefix), local.strip()


class Resolver:
    def __init__(
        self, concepts: Mapping[str, Concept], notes: Mapping[str, Notes], prefixes: Mapping[str, str]
    ) -> None:
        """`prefixes` has one for each id that is a bare code of a known terminology."""
        self._concepts, self._notes, self._prefixes = concepts, notes, prefixes
        self._primaries: dict[str, str | None] = {}
        self._owners: dict[str, list[str]] = {}
        for id, note in notes.items():
            for other in note.alt_ids if id in concepts else ():
                self._owners.setdefault(other, []).append(id)

    def resolve(self, id: str) -> str | None:
        id = id.strip()
        if id in self._concepts or id in self._owners:
            return self._primary(id)
        prefix, local = _parts(id.removeprefix("<").removesuffix(">"))
        spellings = self._by_local.get(local, ())
        if not prefix:
            return self._only(known for _, known in spellings)
        exact = [known for space, known in spellings if space == prefix]
        # A vocabulary's bare `D003110` is `MESH:D003110`, but a bare number could be anybody's.
        return self._only(exact or (known for space, known in spellings if not space and not local.isdigit()))

    @cached_property
    def _by_local(self) -> dict[str, list[tuple[str, str]]]:
        spellings: dict[str, list[tuple[str, str]]] = {}
        for id in (*self._concepts, *self._owners):
            iri = self._notes[id].iri if id in self._notes else ""
            curie = f"{self._prefixes[id]}:{id}" if id in self._prefixes else id
            for prefix, local in set(map(_parts, {id, curie, iri or id})):
                spellings.setdefault(local, []).append((prefix, id))
        return spellings

    def _only(self, ids: Iterable[str]) -> str | None:
        found = set(map(self._primary, ids))
        return found.pop() if len(found) == 1 else None

    def _primary(self, id: str) -> str | None:
        """Follow merges and replacements for as long as there is one way to go, and each way once."""
        path: dict[str, None] = {}
        step: str | None = id
        while step is not None and step not in path and step not in self._primaries:
            path[step] = None
            step = self._successor(step)
        steps = list(path)
        if step in path:  # Replacements that go round in a circle replace nothing.
            circle = steps[steps.index(step) :]
            self._primaries.update({one: one if one in self._concepts else None for one in circle})
            del steps[-len(circle) :]
        last = None if step is None else self._primaries[step]
        for one in reversed(steps):
            self._primaries[one] = last = last or (one if one in self._concepts else None)
        return self._primaries[id]

    def _successor(self, id: str) -> str | None:
        if id in self._concepts and not self._concepts[id].obsolete:
            return None
        onward = self._notes[id].replaced_by if id in self._notes else ()
        if len(onward) != 1 or (onward[0] not in self._concepts and onward[0] not in self._owners):
            owners = [owner for owner in self._owners.get(id, ()) if owner != id]
            onward = tuple([owner for owner in owners if not self._concepts[owner].obsolete] or owners)
        return onward[0] if len(onward) == 1 else None
