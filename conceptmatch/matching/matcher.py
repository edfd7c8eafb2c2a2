"""Looking up one text after another, normalising each distinct word only once."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.matching import ascii
from conceptmatch.matching.arrays import KIN, TRAITS
from conceptmatch.matching.index import Index
from conceptmatch.matching.kin import NOTHING
from conceptmatch.matching.lookup import Lookup, Reading
from conceptmatch.matching.words import Encoded, Words, clitic_of, normaliser_of
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.bits import SYMBOL
from conceptmatch.text.normalise import ENDINGS
from conceptmatch.text.scan import scan
from conceptmatch.text.tables import tables
from conceptmatch.text.typos import SHORTEST
from conceptmatch.text.wordtable import Interner, find

# The word cache starts afresh once it holds more words or bytes than this, which bounds it near 40 MB.
MOST_WORDS, MOST_BYTES = 2**18, 2**24


def _compiled_encoder(
    index: Index, settings: AnnotatorSettings
) -> Callable[[Strings, Array, Array], int] | None:
    usual = (settings.language, settings.case_match, settings.stop_words) == ("en", "per_entry", "none")
    if not usual or settings.stemmer not in ("plural", "none"):
        return None
    cuts = ENDINGS if settings.adjective_forms else 0 if settings.is_loose else -1
    mode = ascii.Mode(settings.stemmer == "plural", settings.spelling_variants, cuts)
    english, room = tables(), np.zeros((3, ascii.ROOM), np.uint8)
    kin = index.structures.get("loose", NOTHING).kin
    return lambda words, ids, forms: ascii.encode(
        english, index.vocabulary, words, kin, mode, room, ids, forms
    )


class Matcher:
    """One thread's lookup and word cache."""

    def __init__(self, index: Index, settings: AnnotatorSettings) -> None:
        self._index, self._settings = index, settings
        self.lookup = Lookup(index)
        self._compiled = _compiled_encoder(index, settings)
        self._forget()

    def _forget(self) -> None:
        self.interner = Interner(2**14)
        clitic = clitic_of(self._settings, partial(find, self._index.vocabulary))
        self._encoded = Encoded(
            np.zeros(1, np.int32), np.zeros((int(self._index.lexicon.checks > 0), KIN + 1), np.int32), clitic
        )
        self._known = 1
        self._normal = [""]

    def _learn_new_words(self) -> None:
        known, size = self._known, len(self.interner)
        if size > len(self._encoded.ids):
            ids, forms, clitic = self._encoded
            forms = np.pad(forms, ((0, 2 * size - len(forms)), (0, 0))) if len(forms) else forms
            self._encoded = Encoded(np.resize(ids, 2 * size), forms, clitic)
        words = self.interner.words(known)
        self._encode(words, self._encoded.ids[known:size], self._encoded.forms[known:size])
        if callable(self._settings.search_strategy):
            self._normal[known:] = normaliser_of(self._settings)(words.tolist())
        self._known = size

    def _encode(self, words: Strings, ids: Array, forms: Array) -> None:
        """Compiled as far as that goes. Most of the words that are left have only to lose an accent."""
        rows = np.arange(len(ids))
        if self._compiled:
            if self._compiled(words, ids, forms) and not self._settings.typos:
                rows = np.flatnonzero(ids == ascii.LEFT)
                spelled = Strings.of(normaliser_of(self._settings).spell(words.take(rows)))
                some = ids[rows], forms[rows]
                self._compiled(spelled._replace(pool=spelled.pool.copy()), *some)
                ids[rows], forms[rows] = some
            rows = np.flatnonzero((ids == ascii.LEFT) | self._may_be_typos(words, ids, forms))
        if len(rows):
            new = self._index.encode(
                Words(words.take(rows) if self._compiled else words.tolist()), self._settings
            )
            ids[rows], forms[rows[: len(new.forms)]] = new.ids, new.forms

    @cached_property
    def _in_use(self) -> Array:
        return np.bincount(self._index.lexicon.ids, minlength=self._index.vocabulary_size) > 0

    def _may_be_typos(self, words: Strings, ids: Array, forms: Array) -> Array | bool:
        if not self._settings.typos:
            return False
        long = (np.diff(words.offsets) > SHORTEST) & (forms[:, TRAITS] & SYMBOL == 0)
        return np.asarray(long & ~self._in_use[np.maximum(ids, 0)])

    def read(self, text: str, sentences: Array | None = None, documents: Array | None = None) -> Reading:
        """Scan a text or, given their bounds in `documents`, several that were joined.

        Its words are rows of `interner`, which only grows, or else is replaced by a new one.
        """
        if self._known > MOST_WORDS or self.interner.pool_size > MOST_BYTES:
            self._forget()
        scanned = scan(text, self._settings.tokenizer, self.interner, sentences, documents)
        if len(self.interner) > self._known:
            self._learn_new_words()
        return self.lookup.read(self._settings, scanned, self._encoded, self._normal)

    def matches(self, text: str, sentences: Array | None = None, documents: Array | None = None) -> Array:
        return self.lookup.matches(self._settings, self.read(text, sentences, documents))
