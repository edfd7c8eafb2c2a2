"""What stands beside a grid: the default, the presets that fit the ontology, and its own options."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from conceptmatch.documents import Document
from conceptmatch.entries.plan import plan
from conceptmatch.evaluation.scores import F1, scores_of
from conceptmatch.evaluation.statistics import cross_validate
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.index import Dictionary
from conceptmatch.matching.matcher import Matcher
from conceptmatch.ontology import Ontology
from conceptmatch.runtime.bulk import building
from conceptmatch.runtime.progress import progress_bar
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.settings.parameters import Settings, spell
from conceptmatch.tuning.counting import counter_of, text_starts

DEFAULT, PRESET, OPTION, COMBINED, GRID = "no flags", "preset", "option", "options together", "grid"
_FOR_ANY_ONTOLOGY = (presets.DEFAULT, "high-precision", "high-recall")
# These describe the texts, serve `fit`, or choose ConceptMapper's ways, which the paper's grid has.
_NO_OPTIONS = (
    *("language", "classifier", "tokenizer", "match_obsolete"),
    *("search_strategy", "order_independent", "case_match", "stop_words"),
)
# An option joins others if it alone adds this much to F1.
_WORTH_JOINING = 0.002


class Contender(NamedTuple):
    kind: str
    name: str
    keywords: dict[str, Any]
    """What `Annotator` takes beside the ontology."""
    settings: Settings | None
    """None where joined sources differ in theirs."""
    counts: Array
    """Per document: true positives, false positives and false negatives."""

    @property
    def scores(self) -> Array:
        return scores_of(self.counts.sum(axis=0))


def _lineage(name: str) -> set[str]:
    """A shipped preset, and those that it extends."""
    parent = presets.shipped(name).get("extends")
    return {name} | (_lineage(parent) if parent else set())


def _fitting_presets(recognised: set[str], namespaces: tuple[str, ...]) -> Iterator[str]:
    family = {kin for name in recognised for kin in _lineage(name)} - {presets.DEFAULT}
    for name in presets.names():
        own = presets.resolve(AnnotatorSettings, name, {}).namespace
        elsewhere = own and namespaces and set(own).isdisjoint(namespaces)
        if (name in _FOR_ANY_ONTOLOGY or family & _lineage(name)) and not elsewhere:
            yield name


def _options(default: AnnotatorSettings, fixed: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Every other value of one rule."""
    for name, parameter in default.parameters().items():
        if name in (*fixed, *_NO_OPTIONS, *Settings.parameters()):
            continue
        if parameter.english and default.language != "en":
            continue
        values = parameter.choices or (parameter.default, parameter.loosest)
        if isinstance(parameter.default, bool):
            values = (False, True)
        yield from ({name: v} for v in values if v is not None and v != getattr(default, name))


def _title(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in changes.items())


class Contenders:
    """Each is scored on every document, with the parameters `fixed`. The first of `all` is the default."""

    def __init__(
        self,
        ontology: Ontology,
        documents: Sequence[Document],
        fixed: Mapping[str, Any],
        options: bool,
        progress: bool = False,
    ) -> None:
        self._ontology, self._fixed, self._gold = ontology, dict(fixed), counter_of(documents)
        texts = [document.text for document in documents]
        self._text, self._starts = "\n".join([*texts, ""]), text_starts(texts)
        self._scored: dict[Any, Array] = {}
        self.all: list[Contender] = []
        default = plan(ontology, None, fixed)
        self.recognised = list(dict.fromkeys(str(share.preset) for share in default.shares))
        fitting = _fitting_presets(set(self.recognised), default.settings.namespace)
        self._changes = list(_options(default.settings, fixed)) if options else []
        tried: list[tuple[str, str, dict[str, Any]]] = [(DEFAULT, DEFAULT, {})]
        tried += [(PRESET, f"preset {n}", {"preset": n}) for n in fitting if [n] != self.recognised]
        self._first_option = len(tried)
        tried += [(OPTION, _title(changes), changes) for changes in self._changes]
        with progress_bar(show=progress, total=len(tried), desc="The default and its kin", unit="run") as bar:
            for one in tried:
                self._add(*one)
                bar.update()
        self._combined: dict[str, int] = {}
        # Each fold combines what helps on its own training documents, so that its held-out ones stay unseen.
        counts = np.stack([contender.counts for contender in self.all])
        self.combination(counts.sum(axis=1))
        cross_validate(counts, self._prepare_fold)

    def _prepare_fold(self, totals: Array) -> int:
        self.combination(totals)
        return 0

    def _add(self, kind: str, name: str, changes: Mapping[str, Any]) -> None:
        keywords = {**changes, **self._fixed}
        parameters = {name: value for name, value in keywords.items() if name != "preset"}
        planned = plan(self._ontology, keywords.get("preset"), parameters)
        own, settings = tuple(share.settings for share in planned.shares), planned.settings
        if own not in self._scored:
            with building():
                index = Dictionary(planned.entries(), settings.tokenizer).index(settings)
            matches = Matcher(index, settings).matches(self._text, None, self._starts)
            self._scored[own] = self._gold.count(matches, index.labels, self._gold.concepts(index.labels))
        whole = settings if set(own) == {settings} else None
        self.all.append(Contender(kind, name, keywords, whole, self._scored[own]))

    def combination(self, totals: Array) -> int:
        """The place in `all` of the options that help by these totals, together; the default's if few do."""
        f1 = scores_of(totals)[:, F1]
        gains = f1[self._first_option : self._first_option + len(self._changes)] - f1[0]
        changes: dict[str, Any] = {}
        for place in np.argsort(gains, kind="stable").tolist():
            changes |= self._changes[place] if gains[place] >= _WORTH_JOINING else {}
        if len(changes) < 2:
            return 0
        if (name := _title(dict(sorted(changes.items())))) not in self._combined:
            self._combined[name] = len(self.all)
            self._add(COMBINED, name, changes)
        return self._combined[name]
