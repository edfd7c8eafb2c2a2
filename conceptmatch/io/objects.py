"""JSON, streamed: the outer levels are walked, and each value below them is decoded whole.

ijson is no faster, reads a lone surrogate and the escape after it as one other character, which shifts
offsets, and runs out of memory on 100 kB of opening brackets.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from conceptmatch.io.files import HEAD_SIZE
from conceptmatch.runtime import limits

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
# An error this near to the end of what was read may be a number, a literal or an escape cut in two.
_LONGEST_TOKEN = 12


class Cursor:
    """A place in a stream of JSON. Malformed JSON raises JSONDecodeError or RecursionError."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._text, self._at = "", 0
        self._decode = json.JSONDecoder(parse_int=_number).raw_decode

    def _read_on(self) -> bool:
        rest = self._text[self._at :]
        limits.DOCUMENT.check(len(rest) - HEAD_SIZE, f"{self._name}: a document")
        more = self._stream.read(max(min(len(rest), limits.DOCUMENT.value - len(rest)), HEAD_SIZE))
        self._text, self._at = rest + more, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_on():
                return ""
        self._at = found.start()
        return found[0]

    def _take(self, *expected: str) -> str:
        if (found := self.peek()) not in expected:
            raise json.JSONDecodeError(f"Expecting {' or '.join(map(repr, expected))}", "", 0)
        self._at += 1
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if not (cut and self._read_on()):
                    raise
                continue
            length = end - self._at
            if end <= len(self._text) - _LONGEST_TOKEN or not self._read_on():
                self._at += length
                return value

    def items(self, brackets: str = "[]") -> Iterator[None]:
        """Stop before each item of an array, which the caller must consume."""
        self._take(brackets[0])
        if self.peek() == brackets[1]:
            self._at += 1
            return
        yield
        while self._take(",", brackets[1]) == ",":
            yield

    def keys(self) -> Iterator[str]:
        """Each key of an object. The caller must consume its value."""
        for _ in self.items("{}"):
            if self.peek() != '"':
                self._take('"')
            key = self.value()
            self._take(":")
            yield key


def _number(digits: str) -> int | float:
    """Python refuses to make an integer of thousands of digits."""
    return int(digits) if len(digits) < 100 else float(digits)
