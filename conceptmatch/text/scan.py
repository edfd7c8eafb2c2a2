"""A text, or many joined, split into sentences and numbered words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import offsets_of
from conceptmatch.kernels.strings import Array
from conceptmatch.text.sentences import sentence_spans
from conceptmatch.text.tokens import Buffer, to_buffer, token_spans
from conceptmatch.text.wordtable import Interner


class Scan(NamedTuple):
    """All offsets are in bytes."""

    buffer: Buffer
    spans: Array
    words: Array
    """Per token, its row in the interner."""
    sentences: Array
    documents: Array
    """Where each joined text starts, and the last one ends."""


def scan(
    text: str,
    tokenizer: str,
    interner: Interner,
    sentences: Array | None = None,
    documents: Array | None = None,
) -> Scan:
    """`sentences` are the caller's own, and `documents` the bounds of joined texts, both in code points."""
    buffer = to_buffer(text, tokenizer)
    spans = token_spans(buffer, tokenizer)
    documents = np.array([0, buffer.size]) if documents is None else buffer.to_bytes(documents)
    bounds = (
        sentence_spans(buffer, documents)
        if sentences is None
        else buffer.to_bytes(sentences).astype(np.uint32)
    )
    return Scan(buffer, spans, interner.add(buffer.data, spans), bounds, documents)


def scan_joined(texts: Sequence[str], tokenizer: str, interner: Interner, split: bool = True) -> Scan:
    """Scan texts as one, a line feed after each. Each is split into sentences alone, or else is one."""
    documents = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    sentences = None if split else np.stack([documents[:-1], documents[1:] - 1], axis=1)
    return scan("\n".join([*texts, ""]), tokenizer, interner, sentences, documents)
