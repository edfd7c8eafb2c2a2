"""A long XML file of records as short, whole documents, each proved well-formed without building a tree.

Inflating and checking release the GIL, so a thread does both while its caller works on the slice before.
"""

import io
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from lxml import etree

T = TypeVar("T")

# The first slices are short, so that results start at once. The thread waits for the GIL a few times a slice,
# which long ones outweigh.
FIRST_SIZE, FULL_SIZE = 2**16, 2**21
_ALONE = ContextVar("alone", default=False)


class Slice(NamedTuple):
    data: bytes
    is_whole: bool
    """Whether `data` is a well-formed document. If not, it and all later slices are one: the file's rest."""


class _NoTree:
    """A parser's target with no handlers, so that libxml2 never calls back."""

    def close(self) -> None:
        pass


def _is_well_formed(document: bytes) -> bool:
    target: Any = _NoTree()
    parser: Any = etree.XMLParser(target=target, resolve_entities=False, huge_tree=True)
    try:
        etree.fromstring(document, parser)
    except etree.XMLSyntaxError:
        return False
    # A fault of namespaces is only logged. An entity that the DTD may declare is none.
    return all(entry.type_name == "WAR_UNDECLARED_ENTITY" for entry in parser.error_log)


def slices(
    stream: io.BufferedReader, opening: bytes, end_tag: bytes, closing: bytes
) -> Generator[Slice, None, None]:
    """Cut a stream that starts with `opening`, up to and with its root's tag, after records' end tags.

    A slice that is well-formed between `opening` and `closing` was cut between two of the root's children,
    and outside any comment. So the file is well-formed if each slice and its rest are.
    """
    stream.read(len(opening))
    rest, size = b"", FIRST_SIZE
    while block := stream.read(size):
        cut = block.rfind(end_tag) + len(end_tag)
        if cut < len(end_tag):
            rest += block
            if len(rest) > FULL_SIZE:
                break
        else:
            document = b"".join((opening, rest, memoryview(block)[:cut], closing))
            if not _is_well_formed(document):
                rest += block
                break
            rest = block[cut:]
            del block
            yield Slice(document, True)
        size = min(2 * size, FULL_SIZE)
    yield Slice(opening + rest, False)
    while block := stream.read(FIRST_SIZE):
        yield Slice(block, False)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Within this block, reading starts no thread."""
    token = _ALONE.set(True)
    try:
        yield
    finally:
        _ALONE.reset(token)


def ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """The same items, made on a thread, two in advance."""
    if _ALONE.get():
        yield from items
        return
    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, items, None) for _ in range(2))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item


class Chained(io.RawIOBase):
    """Blocks of bytes as a stream."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._current = iter(blocks), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._current.readinto(buffer)) and (block := next(self._blocks, None)):
            self._current = io.BytesIO(block)
        return count
