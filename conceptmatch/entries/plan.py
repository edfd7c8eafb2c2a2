"""The settings for each source of an ontology: those of the preset named, or else of the one recognised."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from conceptmatch.entries.build import build_entries
from conceptmatch.entries.entries import Entry
from conceptmatch.entries.selection import select
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import StrPath
from conceptmatch.ontology import Concept, Ontology
from conceptmatch.ontology.concept import Part
from conceptmatch.settings import AnnotatorSettings, kinds, presets
from conceptmatch.settings.parameters import Settings

_SAMPLE = 2000
_EXCLUSIONS = ("exclude", "exclude_ids", "exclude_root")


class Share(NamedTuple):
    """A source, and the settings for its concepts."""

    part: Part
    preset: StrPath
    settings: AnnotatorSettings


class Plan(NamedTuple):
    ontology: Ontology
    settings: AnnotatorSettings
    """Those of the index. Where the sources differ, it has every rule that any of them has."""
    shares: list[Share]
    recognised: bool
    given: frozenset[str]
    """The parameters by which the user chose concepts."""
    asked: AnnotatorSettings
    """Its choice of concepts is the user's alone, without a shipped preset's guesses at what is unwanted."""

    def _concepts(self) -> list[list[Concept]]:
        """Per share, those that take part. A concept that stands in several sources belongs to the first."""
        if all(share.settings == self.settings for share in self.shares):
            return [select(self.ontology, self.settings)]
        owners = {
            id: number for number, share in reversed(list(enumerate(self.shares))) for id in share.part.ids
        }
        return [
            [concept for concept in select(self.ontology, share.settings) if owners[concept.id] == number]
            for number, share in enumerate(self.shares)
        ]

    @property
    def concepts(self) -> list[Concept]:
        return [concept for concepts in self._concepts() for concept in concepts]

    def teachable(self) -> Callable[[str], bool]:
        """Whether a lesson may give an id, which the ontology need not have."""
        ontology, excluded = self.ontology, self.asked.exclude_ids
        selected = {concept.id for concept in select(ontology, self.asked)}
        return lambda id: id in selected or (id not in ontology and id not in excluded)

    def entries(self) -> list[Entry]:
        first, *others = concepts = self._concepts()
        if not others:
            return build_entries(self.ontology, self.settings, first)
        return [
            entry._replace(own=share.settings)
            for share, own in zip(self.shares, concepts, strict=True)
            for entry in build_entries(self.ontology, share.settings, own)
        ]

    def announce(self) -> None:
        """Say which presets were recognised, and what they leave out."""
        said = []
        for part, preset, settings in self.shares:
            own = settings.replace(**dict.fromkeys(self.given, ()))
            if self.recognised and preset != presets.DEFAULT:
                kept = {concept.id for concept in select(self.ontology, own)}
                lost = [c.name for id in part.ids if id not in kept and not (c := self.ontology[id]).obsolete]
                examples = ", ".join(map(repr, lost[1 :: len(lost) // 2 + 1] or lost))
                loss = f", without {len(lost):,} of its concepts, such as {examples}" if lost else ""
                said.append(f"{preset} for {part.name or 'these terms'}{loss}")
        if said:
            line = (
                f"Using the preset {'; and '.join(dict.fromkeys(said))}. The preset general turns this off."
            )
            logging.getLogger("conceptmatch").warning(line)


def recognise(ontology: Ontology, part: Part) -> str:
    """The shipped preset for one source."""
    ids = part.ids[:: len(part.ids) // _SAMPLE + 1]
    names = [ontology[id].name for id in ids]
    # A user's table is called after its file, which says nothing of its content.
    return kinds.recognise("" if part.is_term_list else part.name, ids, names)


def _has_branch(ontology: Ontology, root: str) -> bool:
    if ":" in root or root.isdigit() or root in ontology:
        return root in ontology
    try:
        return bool(ontology.branch(root))  # A tree number of MeSH.
    except ConceptMatchError:
        return False


def _adapted(
    ontology: Ontology, part: Part, given: Mapping[str, Any], values: dict[str, Any]
) -> dict[str, Any]:
    """A shipped preset's choice of concepts holds as far as the source has them, and yields to the user's."""
    parameters = AnnotatorSettings.parameters()
    published = bool(part.name) and not part.is_term_list
    present: dict[str, Callable[[str], bool]] = {
        "root": lambda root: _has_branch(ontology, root) and not ontology.branch(root).isdisjoint(part.ids),
        "exclude_root": partial(_has_branch, ontology),
        "spare_root": partial(_has_branch, ontology),
        "exclude_ids": ontology.__contains__,
        "namespace": lambda name: any(ontology[id].namespace == name for id in part.ids),
        "id_prefix": lambda name: published and any(id.startswith(f"{name}:") for id in part.ids),
    }
    kept = {
        name: tuple(filter(has, parameters[name].parse(values.get(name)))) for name, has in present.items()
    }
    if given.get("root"):
        kept |= dict.fromkeys(("exclude_root", "id_prefix", "namespace"), ())
    return {name: kept.get(name, value) for name, value in values.items()}


def plan(ontology: Ontology, preset: StrPath | None, parameters: Mapping[str, Any]) -> Plan:
    """With no `preset`, each source gets the one that it is recognised by. `parameters` hold for all."""
    shares = []
    for part in ontology.parts:
        fit = presets.Fit(recognise(ontology, part), partial(_adapted, ontology, part, parameters))
        settings = presets.resolve(AnnotatorSettings, preset, parameters, fit)
        if preset is None:  # Who excludes one more word has not asked for the others back.
            own = presets.resolve(AnnotatorSettings, None, {}, fit)
            settings = settings.replace(**{n: getattr(own, n) + getattr(settings, n) for n in _EXCLUSIONS})
        shares.append(Share(part, preset or fit.preset, settings))
    distinct = list(dict.fromkeys(share.settings for share in shares))
    asked = presets.resolve(AnnotatorSettings, preset, parameters, presets.Fit(adapt=_unselective))
    if len(distinct) != 1:
        distinct = [_union(asked, distinct)]
    if preset is not None:  # To name a preset is to ask for its subject, such as one branch.
        asked = distinct[0].replace(**{name: getattr(asked, name) for name in (*_EXCLUSIONS, "spare_root")})
    given = frozenset(name for name in Settings.parameters() if parameters.get(name) and name != "relations")
    return Plan(ontology, distinct[0], shares, preset is None, given, asked)


def _unselective(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in Settings.parameters()}


def _union(base: AnnotatorSettings, several: list[AnnotatorSettings]) -> AnnotatorSettings:
    switches = [name for name, one in base.parameters().items() if one.default in (False, True)]
    return base.replace(**{name: max(getattr(one, name) for one in [base, *several]) for name in switches})
