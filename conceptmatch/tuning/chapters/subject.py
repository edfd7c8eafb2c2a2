"""What a report is about: one ontology with its gold, and one system's sweep of it."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.documents import Document
from conceptmatch.kernels.strings import Array, encode
from conceptmatch.ontology import Ontology
from conceptmatch.tuning.characteristics import Characteristics
from conceptmatch.tuning.contenders import Contender, Contenders
from conceptmatch.tuning.results import Results


class Published(NamedTuple):
    """A paper's best result for one system."""

    precision: float
    recall: float
    f1: float
    setting: Mapping[str, tuple[Any, ...]]
    """The values that reach it. A parameter that is absent may have any."""

    @property
    def scores(self) -> Array:
        return np.array(self[:3])


@dataclass(frozen=True)
class Subject:
    name: str
    ontology: Ontology
    documents: Sequence[Document]
    corpus: str
    code: str = "ontology"
    """A Python expression for the ontology."""
    stand_in: str = ""
    """The file that takes the place of the release that the gold was made with, if any."""
    published: Mapping[str, Published] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """The parameters that hold for the default and the presets too."""

    @property
    def label(self) -> str:
        return f"{self.name} (stand-in)" if self.stand_in else self.name

    @property
    def folder(self) -> str:
        """The name, made safe as one part of a path on any system."""
        return re.sub(r"[^A-Za-z0-9_-]+", "_", self.name).strip("_-")[:80] or "ontology"

    @property
    def source(self) -> str:
        return f"{self.label} on {self.corpus}"

    @cached_property
    def signature(self) -> str:
        digest = hashlib.sha256()
        for document in self.documents:
            digest.update(
                encode(f"{document.id}\0{document.text}\0{sorted(set(map(tuple, document.mentions)))}\0")
            )
        release = " ".join(
            filter(None, (self.stand_in, self.ontology.version, f"{len(self.ontology)} concepts"))
        )
        return (
            f"corpus:{self.corpus}, {len(self.documents)} documents, {digest.hexdigest()[:12]}"
            f"|ontology:{self.label}, {release}"
        )


@dataclass(frozen=True)
class Trial:
    """One system's results on a subject."""

    subject: Subject
    results: Results
    preset: str | None
    """What the base setting started from."""
    alpha: float
    characteristics: Characteristics
    contenders: Contenders
    out: Path

    @cached_property
    def swept(self) -> list[Contender]:
        return self.results.contenders(self.preset)

    @property
    def system(self) -> str:
        return self.results.base.system

    @property
    def published(self) -> Published | None:
        return self.subject.published.get(self.system)

    @property
    def source(self) -> str:
        return f"{self.results.base.title}, {self.subject.source}"

    @property
    def found_any(self) -> bool:
        return bool(self.results.totals[:, 0].any())

    def file(self, name: str) -> str:
        return f"{self.subject.folder}/{self.system}/{name}"
