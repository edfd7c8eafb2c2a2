"""What is slow to work out of a sentence, kept while several networks are trained on the same text."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_KEPT: ContextVar[dict[Hashable, Any]] = ContextVar("kept")


@contextmanager
def remembering() -> Iterator[None]:
    token = _KEPT.set({})
    try:
        yield
    finally:
        _KEPT.reset(token)


def per_sentence(
    kind: Hashable, sentences: list[list[str]], work: Callable[[list[list[str]]], list[T]]
) -> list[T]:
    """`work` on each distinct sentence, but for those whose result of this kind is remembered."""
    known: dict[tuple[str, ...], T] = _KEPT.get({}).setdefault(kind, {})
    keys = list(map(tuple, sentences))
    if new := [key for key in dict.fromkeys(keys) if key not in known]:
        known.update(zip(new, work(list(map(list, new))), strict=True))
    return [known[key] for key in keys]
