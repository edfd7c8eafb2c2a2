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


def scan(text: str, tokenizer: str, interner: Interner, sentences: Array | None = None) -> Scan:
    """`sentences` are the caller's own, in code points."""
    buffer = to_buffer(text, tokenizer)
    spans = token_spans(buffer, tokenizer)
    bounds = sentence_spans(buffer) if sentences is None else buffer.to_bytes(sentences).astype(np.uint32)
    return Scan(buffer, spans, interner.add(buffer.data, spans), bounds, np.array([0, buffer.size]))


def scan_joined(texts: Sequence[str], tokenizer: str, interner: Interner, split: bool = True) -> Scan:
    """Scan texts as one, a line feed after each. Each is split into sentences alone, or else is one."""
    buffer = to_buffer("\n".join([*texts, ""]), tokenizer)
    documents = buffer.to_bytes(offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1))
    sentences = np.stack([documents[:-1], documents[1:] - 1], axis=1)
    if split and texts:
        parts = (sentence_spans(to_buffer(text, tokenizer)) for text in texts)
        sentences = np.concatenate([part + start for part, start in zip(parts, documents, strict=False)])
    spans = token_spans(buffer, tokenizer)
    return Scan(buffer, spans, interner.add(buffer.data, spans), sentences.astype(np.uint32), documents)
