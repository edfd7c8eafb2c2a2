"""Why a text matched, or why a concept did not."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import Any

import numpy as np

from conceptmatch.annotations import Annotation
from conceptmatch.annotator import Annotator
from conceptmatch.entries.selection import select
from conceptmatch.errors import ConceptMatchError
from conceptmatch.grounding.grounder import Candidate, Grounder
from conceptmatch.grounding.ranking import LEAST_USEFUL
from conceptmatch.grounding.words import IDLE
from conceptmatch.io.files import StrPath
from conceptmatch.kernels.columns import END, ENTRY, START, VIA, VIAS
from conceptmatch.kernels.compiled import offsets_of
from conceptmatch.kernels.layout import Layout
from conceptmatch.matching.arrays import FATE, NO_ENTRY, STOP, UNKNOWN
from conceptmatch.matching.fates import REASONS
from conceptmatch.matching.select import REPEATED
from conceptmatch.matching.words import Words, normaliser_of
from conceptmatch.ontology import Concept, Ontology, Source, Synonym
from conceptmatch.ontology.concept import Release
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.settings.parameters import Settings, spell
from conceptmatch.systems.loading import is_saved, load
from conceptmatch.text.sentences import split_sentences
from conceptmatch.text.tokens import tokenize

_SHOWN, _MOST_WORDS = 5, 6
_EVERY_CONCEPT: dict[str, Any] = dict.fromkeys(
    ("namespace", "id_prefix", "root", "exclude_ids", "exclude_root", "relations"), ()
)
_LOOSEST = {
    name: one.loosest for name, one in AnnotatorSettings.parameters().items() if one.loosest is not None
}


class _Explainer:
    def __init__(
        self, annotator: Annotator, ontology: Ontology | None, text: str, grounder: Grounder | None = None
    ) -> None:
        self.grounder = grounder
        self.annotator, self.ontology, self.text = annotator, ontology, text
        self.index, self.settings = annotator._index, annotator._settings
        spans = tokenize(text, self.settings.tokenizer)
        self.starts, self.tokens = spans[:, 0], [text[start:end] for start, end in spans.tolist()]
        self.normal = normaliser_of(self.settings)(self.tokens)
        self.ids = self.index.encode(Words(self.tokens), self.settings).ids
        self.found = list(annotator.annotate(text))
        self.numbers = {id: number for number, id in enumerate(self.index.labels.ids.tolist())}

    def token_lines(self) -> Iterator[str]:
        width = max(map(len, [*self.tokens, *self.normal]), default=0)
        used = np.isin(self.ids, self.index.lexicon.ids)
        sentences = np.searchsorted([end for _, end in split_sentences(self.text)], self.starts, "right")
        breaks = np.diff(sentences, prepend=0) > 0
        for token, normal, id, known, new in zip(
            self.tokens, self.normal, self.ids, used, breaks, strict=True
        ):
            if new:
                yield "  (a sentence ends here, and no match crosses it)"
            note = "stop word" if id == STOP else "" if known else "in no entry"
            yield f"  {token:{width}}  ->  {normal:{width}}  {note}".rstrip()

    def rejection_lines(self, id: str | None) -> Iterator[str]:
        """The candidates, of one concept or of any, that lookup proposed and then dropped."""
        matcher, text = self.annotator._matcher(), Layout([self.text]).text
        reading = matcher.read(text)
        rows = matcher.lookup.select(
            self.settings, reading, matcher.lookup.candidates(self.settings, reading)
        )
        rows = rows[~np.isin(rows[:, FATE], (0, REPEATED)) & (rows[:, ENTRY] != NO_ENTRY)]
        rows[:, [START, END]] = reading.scan.buffer.to_points(rows[:, [START, END]])
        lines = {}
        for start, end, entry, via, fate in rows[:, [START, END, ENTRY, VIA, FATE]].tolist():
            if (label := self.index.labels.get(entry)).id and id in (None, label.id):
                how = f", by {VIAS[via].replace('+', ' and ')}" if via else ""
                line = f"  {text[start:end]!r} fits {label.id} ({label.name}){how}, but {REASONS[fate]}."
                lines[text[start:end], label.id] = line
        yield from list(lines.values())[: 4 * _SHOWN]

    def entries_of(self, id: str) -> Any:
        return np.flatnonzero(self.index.labels.codes[:, 0] == self.numbers.get(id, -1))

    def near_misses(self) -> Iterator[str]:
        """The grounder's best concepts for any few words of the text, but for those that matched."""
        grounder = self.grounder or Grounder(self.annotator)
        ends = self.starts + [len(token) for token in self.tokens]
        telling = [at for at, token in enumerate(self.tokens) if token.lower() not in IDLE or token.isupper()]
        runs = [
            self.text[self.starts[first] : ends[last]]
            for at, first in enumerate(telling)
            for last in telling[at : at + _MOST_WORDS]
        ]
        ranked = zip(runs, grounder.ground_many(runs, _SHOWN, self.text), strict=True)
        pairs = [(one, run) for run, some in ranked for one in some if one.score >= LEAST_USEFUL]
        best: dict[str, tuple[Candidate, str]] = {}
        for one, run in sorted(pairs, key=lambda pair: (-pair[0].score, -len(pair[1]))):
            best.setdefault(one.id, (one, run))
        for a in self.found:
            best.pop(a.id, None)
        for (id, name, synonym, score), run in list(best.values())[:_SHOWN]:
            yield f"  {id} ({name}): {run!r} is like {synonym!r}, with a score of {score:.2f}."
            own = [e for e in self.entries_of(id).tolist() if self.index.labels.get(e).synonym == synonym]
            yield "  " + next(self.nearest(np.array(own, int)), "  The settings make no entry of that.")

    def nearest(self, entries: Any) -> Iterator[str]:
        """The entries that have the most of their tokens in the text, and what each lacks."""
        lexicon, words = self.index.lexicon, self.index.vocabulary.words
        present = np.isin(lexicon.ids, self.ids[self.ids > UNKNOWN])
        shared = np.diff(offsets_of(present)[lexicon.offsets])[entries]
        sizes = np.diff(lexicon.offsets)[entries]
        order = np.lexsort((entries, -shared, -shared / np.maximum(sizes, 1)))
        lines: dict[tuple[str, str], str] = {}
        for entry in entries[order[:200]].tolist():
            label = self.index.labels.get(entry)
            tokens = words.take(lexicon.ids[lexicon.offsets[entry] : lexicon.offsets[entry + 1]])
            lacking = [
                repr(token)
                + "".join(f" (it has {near!r})" for near in get_close_matches(token, self.normal, 1, 0.75))
                for token in tokens
                if token not in self.normal
            ]
            verdict = f"the text lacks {', '.join(lacking)}" if lacking else "the text has all its tokens"
            how = ", ".join(filter(None, (label.scope, label.rule)))
            line = f"  {label.id or 'suppressed'} {label.synonym!r} ({how}) reads as [{' '.join(tokens)}]"
            lines.setdefault((label.id, label.synonym), f"{line}: {verdict}")
        yield from list(lines.values())[:_SHOWN]

    def concept(self, id: str) -> Concept:
        """The ontology's concept or, for a saved index, as much of it as the index holds."""
        if self.ontology is not None and id in self.ontology:
            return self.ontology[id]
        labels = [self.index.labels.get(entry) for entry in self.entries_of(id).tolist()]
        own = dict.fromkeys(Synonym(e.synonym, e.scope) for e in labels if e.scope not in ("name", "learned"))
        return Concept(id, labels[0].name if labels else "", tuple(own))

    def changes(self) -> Iterator[dict[str, Any]]:
        for name, definition in self.settings.parameters().items():
            value = getattr(self.settings, name)
            if name in ("language", "classifier"):
                continue
            if isinstance(value, bool | int) and name != "min_length":
                yield {name: type(value)(not value)}
            elif name == "min_length":
                yield {name: 1}
            elif definition.choices:
                yield from (
                    {name: choice} for choice in definition.choices if choice not in (value, "language")
                )
            elif value and name not in _EVERY_CONCEPT:
                yield {name: ()}

    def remedies(self, id: str, wanted: Callable[[list[Annotation]], bool], several: bool) -> list[str]:
        """The changes of one setting, or else of `several` at once, that give the wanted outcome.

        They are tried on this concept and its rivals in the text alone, so each takes a moment. A
        classifier cannot be tried so, and then none is offered.
        """
        if self.annotator._ranker:
            return []
        ontology = Ontology(
            Release([self.concept(i) for i in dict.fromkeys([id, *(a.id for a in self.found)])])
        )
        base = self.settings.to_dict() | _EVERY_CONCEPT
        if base["synonyms"] == "specific" and not self._has_related():
            base["synonyms"] = "exact"
        lessons = [
            lesson
            for lesson in self.annotator.learned
            if not lesson.id or (lesson.vetoed or lesson.id) in ontology
        ]

        def works(change: dict[str, Any]) -> bool:
            try:
                return wanted(
                    list(
                        Annotator(
                            ontology, preset="general", learned=lessons, assertions=False, **base | change
                        ).annotate(self.text)
                    )
                )
            except ConceptMatchError:  # The change leaves no entry.
                return wanted([])

        if works({}):
            return []
        working = list(filter(works, self.changes()))
        if several and not working:
            working = self._fewest(works)
        return [
            " with ".join(f"{name}={spell(value)}" for name, value in change.items()) for change in working
        ]

    def _fewest(self, works: Callable[[dict[str, Any]], bool]) -> list[dict[str, Any]]:
        """Loosen everything, and take back each change that is not needed. Nothing, if it never works."""
        stemmers = dict.fromkeys((self.settings.stemmer, "porter", "lemma"))
        for change in filter(works, ({**_LOOSEST, "stemmer": stemmer} for stemmer in stemmers)):
            for name in list(change):
                rest = {other: value for other, value in change.items() if other != name}
                if change[name] == getattr(self.settings, name) or works(rest):
                    change = rest
            return [change]
        return []

    def _has_related(self) -> bool:
        labels = self.index.labels
        return "related" in labels.scopes.take(np.unique(labels.codes[:, 2]))

    def match_lines(self, a: Annotation, advise: bool) -> Iterator[str]:
        source = {"name": "its name", "learned": "the learned string"}.get(a.scope, f"its {a.scope} synonym")
        rule = f", by {a.rule.replace('+', ' and ')}" if a.rule else ""
        how = f"it matches {source} {a.synonym!r}{rule}"
        if "measurements" in a.rule:
            how = f"the text gives the direction of a measurement, so it fits {source} {a.synonym!r}{rule}"
        if a.rule == "classifier":
            how = f"the classifier found it, as like {a.synonym!r}"
        yield f"  {a.start}-{a.end} {a.text!r} is {a.id} ({a.name}): {how}."
        if advise:
            remedies = self.remedies(
                a.id, lambda found: (a.id, a.spans) not in [(b.id, b.spans) for b in found], False
            )
            learned = a.scope == "learned" or a.rule == "classifier"
            last = "a row of the learned table" if learned else f"exclude={a.synonym!r}"
            yield f"    It would not match with: {'; '.join([*remedies, last])}."

    def resolved(self, id: str) -> str:
        if id in self.numbers or (self.ontology is not None and id in self.ontology):
            return id
        if primary := self.annotator.resolve(id):
            return primary
        raise ConceptMatchError(
            f"The dictionary has no concept {id!r}. Its ids look like {next(reversed(self.numbers))}."
        )

    def miss_lines(self, id: str) -> Iterator[str]:
        concept = self.concept(id)
        yield f"{id} ({concept.name}) did not match."
        if concept.obsolete:
            yield "  It is obsolete, and obsolete concepts are never reported."
            return
        for name in _EVERY_CONCEPT if self.ontology is not None else ():
            only = Settings(relations=self.settings.relations).replace(**{name: getattr(self.settings, name)})
            if (
                self.ontology is not None
                and id in self.ontology
                and concept not in select(self.ontology, only)
            ):
                yield f"  The setting {name}={spell(getattr(only, name))} leaves it out."
                return
        yield from self.rejection_lines(id)
        yield from list(self.nearest(self.entries_of(id))) or ["  The settings leave it no entry."]
        for lesson in self.annotator.learned:
            words = normaliser_of(self.settings)(
                [lesson.text[s:e] for s, e in tokenize(lesson.text, self.settings.tokenizer)]
            )
            if lesson.id != id and lesson.vetoed in ("", id) and set(words) <= set(self.normal):
                action = (
                    f"reads {lesson.text!r} as {lesson.id}"
                    if lesson.id and not lesson.vetoed
                    else f"suppresses {lesson.text!r}"
                )
                context = f" after {lesson.before!r}" * bool(
                    lesson.before
                ) + f" before {lesson.after!r}" * bool(lesson.after)
                yield f"  A row of the learned table {action}{context}."
        remedies = self.remedies(id, lambda found: any(a.id == id for a in found), True)
        if remedies:
            yield f"  It would match with: {'; '.join(remedies)}."
        elif not self.annotator._ranker:
            yield "  Even the loosest settings do not match it."

    def lines(self, id: str | None) -> Iterator[str]:
        id = id and self.resolved(id)
        yield from ("Tokens and their normal forms", *self.token_lines(), "", "Matches")
        for number, a in enumerate(self.found):
            yield from self.match_lines(a, a.id == id or (id is None and number < 20))
        if not self.found:
            yield "  None."
        if id is None:
            if rejected := list(self.rejection_lines(None)):
                yield from ("", "Candidates that were dropped", *rejected)
            yield from ("", "Nearest entries that did not match")
            yield from list(self.near_misses()) or ["  None is like any words of the text."]
        elif all(a.id != id for a in self.found):
            yield from ("", *self.miss_lines(id))
        if ranker := self.annotator._ranker:
            yield from ("", *ranker.account(self.text, id))


def explain(
    ontology: Source, text: str, id: str | None = None, *, preset: StrPath | None = None, **parameters: Any
) -> str:
    """Say why `text` matches what it does and, given `id`, why that concept does or does not match.

    `ontology` may be an `Annotator` or a saved index too, though these hold only the synonyms in use.
    """
    if isinstance(ontology, Annotator) and (preset or parameters):
        raise ConceptMatchError("An Annotator holds its own settings. Pass the ontology to try others.")
    if isinstance(ontology, Annotator) or is_saved(ontology):
        source = None
        annotator = (
            ontology if isinstance(ontology, Annotator) else load(ontology, preset=preset, **parameters)
        )
    else:
        annotator = Annotator(ontology, preset=preset, **parameters)
        source = annotator.ontology
    if not isinstance(annotator, Annotator):
        raise ConceptMatchError(f"{ontology} is a neural model, which has no entries to explain.")
    return "\n".join(_Explainer(annotator, source, text).lines(id))
