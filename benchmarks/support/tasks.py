"""What a system is trained and scored on: one ontology, or GO's three branches pooled."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from benchmarks.corpora import CORPORA, GO_BRANCHES, ONTOLOGIES, Corpus
from benchmarks.support import options
from conceptmatch.documents import Document
from conceptmatch.evaluation.ids import resolve_ids
from conceptmatch.ontology import Ontology
from conceptmatch.ontology.concept import Release

POOLED = "GO"


@dataclass
class Task:
    corpus: Corpus
    name: str
    stand_ins: Mapping[str, Path]

    @property
    def parts(self) -> list[str]:
        return list(GO_BRANCHES) if self.name == POOLED else [self.name]

    @cached_property
    def ontology(self) -> Ontology:
        """Of a file that holds all of GO, only this task's branches."""
        if self.parts[0] not in GO_BRANCHES:
            return self.corpus.ontology(self.name, self.stand_ins.get(self.name))
        releases = []
        for part in self.parts:
            whole = self.corpus.ontology(part, self.stand_ins.get(part))
            branch = self.corpus.selection(part, whole)["namespace"]
            concepts = [concept for concept in whole.concepts if branch in (None, concept.namespace)]
            releases.append(Release(concepts, part))
        return Ontology(releases)

    @cached_property
    def unused_ids(self) -> list[str]:
        """To be left out of dictionaries and predictions."""
        return sorted({id for part in self.parts for id in self.corpus.unused_ids(part)})

    @property
    def parameters(self) -> dict[str, Any]:
        """What a user without gold would give `Annotator`, beside the ontology."""
        unused = {"exclude_ids": self.unused_ids} if self.unused_ids else {}
        return {"preset": self.corpus.preset, **self.corpus.conventions_of(self.name), **unused}

    @property
    def has_stand_in(self) -> bool:
        return any(part in self.stand_ins for part in self.parts)

    @property
    def title(self) -> str:
        files = sorted({self.stand_ins[part].name for part in self.parts if part in self.stand_ins})
        return f"{self.name} on {self.corpus.name}" + f" (stand-in: {', '.join(files)})" * bool(files)

    def documents(self, *splits: str) -> list[Document]:
        """The gold, with the ontology's primary ids."""
        documents = pooled(*(self.corpus.documents(part, *splits) for part in self.parts))
        return resolve_ids(documents, self.ontology).documents


def pooled(*parts: list[Document]) -> list[Document]:
    """Each document once, with its mentions from every part."""
    found: dict[str, Document] = {}
    for document in (document for part in parts for document in part):
        earlier = found[document.id].mentions if document.id in found else ()
        found[document.id] = replace(document, mentions=earlier + document.mentions)
    return list(found.values())


def _names(context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    source = options.corpus_in(context)
    groups = {"ALL": list(source.ontologies)}
    if len(source.ontologies) > 1:
        groups[POOLED] = [POOLED]
    elif context.get_parameter_source("names") is ParameterSource.DEFAULT:
        return groups["ALL"]
    names: list[str] = []
    for name in given:
        names += groups.get(name.upper()) or [source.ontology_name(name)]
    return list(dict.fromkeys(names))


ontology = click.option(
    "--ontology",
    "names",
    multiple=True,
    default=[POOLED],
    show_default=True,
    metavar="NAME|all",
    callback=_names,
    help=f"One of {', '.join(ONTOLOGIES)}; all of them; or GO for its three branches pooled. Repeatable. "
    "The corpora beside CRAFT have only one.",
)
corpus = options.corpus("craft-4", ["craft-4", "sample"])


def tasks_of(corpus: str, names: list[str], dictionaries: tuple[str, ...]) -> list[Task]:
    """The tasks that `--corpus`, `--ontology` and `--dictionary` name."""
    parts = [part for name in names for part in Task(CORPORA[corpus], name, {}).parts]
    stand_ins = options.stand_ins(dictionaries, parts)
    return [Task(CORPORA[corpus], name, stand_ins) for name in names]


def task_of(corpus: str, stand_in: Path | None = None) -> Task:
    """The task of a corpus that has one ontology."""
    (name,) = CORPORA[corpus].ontologies
    return Task(CORPORA[corpus], name, {name: stand_in} if stand_in else {})
