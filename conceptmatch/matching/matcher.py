"""Looking up one text after another, normalising each distinct word only once."""

import numpy as np

from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import KIN
from conceptmatch.matching.index import Index
from conceptmatch.matching.lookup import Lookup, tokens_of
from conceptmatch.matching.words import Encoded, Words, normaliser_of
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.scan import scan
from conceptmatch.text.wordtable import Interner

# The word cache starts afresh once it holds more words or bytes than this, which bounds it near 40 MB.
MOST_WORDS, MOST_BYTES = 2**18, 2**24


class Matcher:
    """One thread's lookup and word cache."""

    def __init__(self, index: Index, settings: AnnotatorSettings) -> None:
        self._index, self._settings = index, settings
        self._lookup = Lookup(index)
        self._forget()

    def _forget(self) -> None:
        self._interner = Interner(2**14)
        self._encoded = Encoded(np.zeros(1, np.int32), np.zeros((1, KIN + 1), np.int32))
        self._known = 1
        self._normal = [""]

    def _learn_new_words(self) -> None:
        known, size = self._known, len(self._interner)
        words = Words(self._interner.words(known).tolist())
        new = self._index.encode(words, self._settings)
        if size > len(self._encoded.ids):
            ids, forms, _ = self._encoded
            self._encoded = Encoded(
                np.resize(ids, 2 * size), np.resize(forms, (2 * size, KIN + 1)), new.clitic
            )
        self._encoded.ids[known:size] = new.ids
        self._encoded.forms[known : known + len(new.forms)] = new.forms
        if callable(self._settings.search_strategy):
            self._normal[known:] = words.normal(normaliser_of(self._settings))
        self._known = size

    def matches(self, text: str, sentences: Array | None, documents: Array | None = None) -> Array:
        """The matches of a text or, given their bounds in `documents`, of several that were joined."""
        if self._known > MOST_WORDS or self._interner.pool_size > MOST_BYTES:
            self._forget()
        scanned = scan(text, self._settings.tokenizer, self._interner, sentences, documents)
        if len(self._interner) > self._known:
            self._learn_new_words()
        tokens = tokens_of(scanned, self._encoded)
        return self._lookup.matches(self._settings, scanned, tokens, self._normal)
