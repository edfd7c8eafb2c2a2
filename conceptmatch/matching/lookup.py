"""Scan, propose, check, select. `Annotator`, the sweep, the classifier and `explain` all come here."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from conceptmatch.kernels.strings import Array
from conceptmatch.matching import (
    contiguous,
    coordination,
    custom,
    kin,
    loose,
    precompile,
    short_forms,
    skip_any,
    unordered,
)
from conceptmatch.matching.arrays import FATE, Places, Scratch, Tokens
from conceptmatch.matching.checks import check
from conceptmatch.matching.index import Index
from conceptmatch.matching.reading import places_in, tokens_of
from conceptmatch.matching.select import Policy, results, select
from conceptmatch.matching.words import Encoded, ways_of
from conceptmatch.runtime import limits
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.scan import Scan

if TYPE_CHECKING:
    from conceptmatch.matching.measurements import Measurements
    from conceptmatch.matching.names.rules import Names

_NO_FILTER = np.zeros(0, np.int64)
_NO_FILTER.flags.writeable = False


class Reading(NamedTuple):
    """A scanned text in an index's terms."""

    scan: Scan
    tokens: Tokens
    places: Places
    normal: list[str]
    """Every word's normal form, if a user's strategy needs it."""


def structures_of(settings: AnnotatorSettings) -> list[str]:
    """The structures that a lookup with these settings searches, the strategy's own first."""
    names = ["trie"] * (settings.abbreviations or settings.coordination)
    if callable(settings.search_strategy):
        return names
    if settings.search_strategy != "contiguous":
        return ["anchors", *names]
    return ["bags" if settings.order_independent else "trie", *names]


class Lookup:
    """An index with one thread's working memory."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._scratch = Scratch.of(index.lexicon, index.vocabulary_size)
        self._out = np.empty((1024, FATE + 1), np.int64)

    @cached_property
    def _entries(self) -> custom.Entries:
        return custom.view(self.index.lexicon, self.index.vocabulary.words.tolist(), self.index.labels)

    @cached_property
    def _measurements(self) -> "Measurements":
        # Its patterns take a moment to compile, and few vocabularies need them.
        from conceptmatch.matching.measurements import Measurements

        return Measurements(self.index)

    @cached_property
    def _names(self) -> "Names | None":
        if "names" not in self.index.structures:
            return None
        from conceptmatch.matching.names.rules import Names

        return Names(self.index, self._scratch)

    def _run(self, search: Callable[[Array], int], used: int = 0) -> int:
        """Append a kernel's candidates to the first `used`, running it again if it needed more room."""
        while (count := used + search(self._out[used:])) > len(self._out):
            self._out, old = np.empty((count * 5 // 4, FATE + 1), np.int64), self._out
            self._out[:used] = old[:used]
        return count

    def read(self, settings: AnnotatorSettings, scan: Scan, encoded: Encoded, normal: list[str]) -> Reading:
        """What it gives serves all the settings that agree on the index and its structures."""
        for name in structures_of(settings):
            self.index.structure(name)
        tokens, structures = tokens_of(scan, *encoded, settings.hyphens), self.index.structures
        seconds = structures["trie"].seconds if "trie" in structures else _NO_FILTER
        return Reading(
            scan, tokens, places_in(tokens, seconds, structures.get("loose", kin.NOTHING).pairs), normal
        )

    def _walks_trie(self, settings: AnnotatorSettings) -> bool:
        return settings.search_strategy == "contiguous" and not settings.order_independent

    def _strategy(self, settings: AnnotatorSettings, reading: Reading) -> Callable[[Array], int]:
        lexicon, scratch, strategy = self.index.lexicon, self._scratch, settings.search_strategy
        tokens = reading.tokens
        if callable(strategy):
            words = [reading.normal[word] for word in tokens.words.tolist()]
            proposed = custom.propose(strategy, self._entries, words, tokens.sentences)
            return partial(custom.confirm, lexicon, tokens, proposed, scratch.path)
        structure = self.index.structure(structures_of(settings)[0])
        if self._walks_trie(settings):
            every = settings.find_all_matches or lexicon.checks > 0
            return partial(
                contiguous.propose, lexicon, structure, tokens, reading.places.starts, scratch, every
            )
        if strategy == "contiguous":
            return partial(unordered.propose, lexicon, structure, tokens, scratch, settings.find_all_matches)
        overlap, lookahead = strategy == "skip_any_allow_overlap", max(1, min(limits.LOOKAHEAD.value, 2**30))
        mode = skip_any.Mode(settings.order_independent, settings.find_all_matches, overlap, lookahead)
        spare = np.empty((2, len(tokens.ids) + 1), np.int32)
        return partial(skip_any.propose, lexicon, structure, tokens, scratch, mode, spare)

    def candidates(self, settings: AnnotatorSettings, reading: Reading) -> Array:
        """All that is proposed, checked. The table holds until the next call, and its offsets are bytes."""
        scan, tokens, places, _ = reading
        lexicon, scratch = self.index.lexicon, self._scratch
        bags, allowed = (
            (self.index.structure("loose"), ways_of(settings)) if settings.is_loose else (kin.NOTHING, 0)
        )
        if precompile.pending():  # Rather than wait idly, compile what comes later by running it on nothing.
            nothing = self._out[:0]
            loose.propose(lexicon, bags, tokens, places.loose_starts[:0], allowed, scratch.path, nothing)
            check(lexicon, tokens, nothing)
            self.results(settings, reading, self.select(settings, reading, nothing))
            precompile.finish()
        count = literal = self._run(self._strategy(settings, reading))
        if allowed:
            how = places.loose_starts, allowed, scratch.path
            count = self._run(partial(loose.propose, lexicon, bags, tokens, *how), count)
        if settings.abbreviations:
            documents = np.searchsorted(scan.sentences[:, 0], scan.documents)
            known = (
                self.index.vocabulary.words,
                documents,
                self._out[literal:count],
                short_forms.work_space(places),
            )
            common = lexicon, self.index.structure("trie"), tokens, scratch
            count = self._run(
                partial(short_forms.propose, *common, places.brackets, places.symbols, *known), count
            )
        if settings.coordination:
            common = lexicon, self.index.structure("trie"), tokens, scratch
            count = self._run(
                partial(coordination.propose, *common, places.conjunctions, bags, allowed), count
            )
        if lexicon.checks:
            check(lexicon, tokens, self._out[:count])
        if self._names:
            self._names.check(tokens, self._out[:count])
            if settings.coordination:
                count = self._run(partial(self._names.propose, tokens, self._out[:literal]), count)
        if settings.measurements and len(
            found := self._measurements.propose(scan, tokens, self._out[:count])
        ):
            return np.concatenate([self._out[:count], found])
        return self._out[:count]

    def select(self, settings: AnnotatorSettings, reading: Reading, candidates: Array) -> Array:
        """A copy of the candidates in order, each with its fate."""
        policy = Policy(settings.find_all_matches, not self._walks_trie(settings), settings.fill_gaps)
        if self._names:
            return self._names.select(candidates, reading.scan, reading.tokens, policy)
        return select(candidates, self.index.lexicon, reading.scan, policy, self._scratch.attested)

    def results(self, settings: AnnotatorSettings, reading: Reading, selected: Array) -> Array:
        """The table of matches: the selected rows that stand, in code points."""
        return results(selected, self.index.lexicon, reading.scan, settings.fill_gaps)

    def matches(self, settings: AnnotatorSettings, reading: Reading) -> Array:
        return self.results(
            settings, reading, self.select(settings, reading, self.candidates(settings, reading))
        )
