"""Running the kernels over a scanned text. `Annotator` and the sweep both come through here."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from conceptmatch.kernels.columns import BY_ADJECTIVE, BY_ANY_ORDER, BY_WORD_SYNONYM, WIDTH
from conceptmatch.kernels.strings import Array
from conceptmatch.matching import contiguous, coordination, custom, loose, short_forms, skip_any, unordered
from conceptmatch.matching.arrays import STOP, TRAITS, Scratch, Tokens
from conceptmatch.matching.finish import finish
from conceptmatch.matching.index import Index
from conceptmatch.matching.tokens import token_ids, token_ranges
from conceptmatch.matching.words import Encoded
from conceptmatch.runtime import limits
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.bits import TYPO
from conceptmatch.text.scan import Scan


def tokens_of(scan: Scan, encoded: Encoded) -> Tokens:
    spans, words = scan.spans, scan.words
    ids, any_stop = token_ids(scan.buffer.data, spans, words, encoded.ids, encoded.clitic)
    if any_stop:
        kept = np.flatnonzero(ids != STOP)
        spans, words, ids = spans.take(kept, axis=0), words[kept], ids[kept]
    return Tokens(scan.buffer.data, spans, ids, words, encoded.forms, token_ranges(spans, scan.sentences))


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
        self._out = np.empty((1024, WIDTH), np.int64)

    @cached_property
    def _entries(self) -> custom.Entries:
        return custom.view(self.index.lexicon, self.index.vocabulary.words.tolist(), self.index.labels)

    def _run(self, search: Callable[[Array], int], used: int = 0) -> int:
        """Append a kernel's matches to the first `used`, running it again if it needed more room."""
        while (count := used + search(self._out[used:])) > len(self._out):
            self._out, old = np.empty((count * 5 // 4, WIDTH), np.int64), self._out
            self._out[:used] = old[:used]
        return count

    def _strategy(
        self, settings: AnnotatorSettings, tokens: Tokens, normal: list[str]
    ) -> Callable[[Array], int]:
        lexicon, scratch, strategy = self.index.lexicon, self._scratch, settings.search_strategy
        if callable(strategy):
            words = [normal[word] for word in tokens.words.tolist()]
            proposed = custom.propose(strategy, self._entries, words, tokens.sentences)
            return partial(custom.confirm, lexicon, tokens, proposed, scratch.path)
        structure = self.index.structure(structures_of(settings)[0])
        if strategy == "contiguous":
            search = unordered.search if settings.order_independent else contiguous.search
            return partial(search, lexicon, structure, tokens, scratch, settings.find_all_matches)
        overlap, lookahead = strategy == "skip_any_allow_overlap", max(1, min(limits.LOOKAHEAD.value, 2**30))
        mode = skip_any.Mode(settings.order_independent, settings.find_all_matches, overlap, lookahead)
        spare = np.empty((2, len(tokens.ids) + 1), np.int32)
        return partial(skip_any.search, lexicon, structure, tokens, scratch, mode, spare)

    def matches(self, settings: AnnotatorSettings, scan: Scan, tokens: Tokens, normal: list[str]) -> Array:
        """The finished table of matches. `normal` is every word's normal form, for a user's strategy."""
        lexicon = self.index.lexicon
        count = direct = self._run(self._strategy(settings, tokens, normal))
        allowed = BY_ANY_ORDER * settings.any_order | BY_ADJECTIVE * settings.adjective_forms
        allowed |= BY_WORD_SYNONYM * settings.word_synonyms
        bags = self.index.structure("loose") if allowed else loose.NOTHING
        if allowed:
            starts = np.empty(len(tokens.ids) + 1, np.int32)
            how = allowed, settings.find_all_matches, self._scratch.path, starts, self._out[:direct]
            count = self._run(partial(loose.search, lexicon, bags, tokens, *how), count)
        if settings.abbreviations or settings.coordination:
            common = lexicon, self.index.structure("trie"), tokens, self._scratch
            if settings.abbreviations:
                documents = np.searchsorted(scan.sentences[:, 0], scan.documents)
                count = self._run(
                    partial(
                        short_forms.search,
                        *common,
                        self.index.vocabulary.words,
                        documents,
                        settings.more_definitions,
                        self._out[direct:count],
                        short_forms.work_space(tokens),
                    ),
                    count,
                )
            if settings.coordination:
                count = self._run(partial(coordination.search, *common, bags, allowed), count)
        drop_nested = (count > direct or settings.signs) and not settings.find_all_matches
        typos = tokens.spans[tokens.forms[tokens.words, TRAITS] & TYPO > 0 if settings.typos else slice(0), 0]
        return finish(self._out[:count], lexicon, scan, self._scratch, drop_nested, settings.fill_gaps, typos)
