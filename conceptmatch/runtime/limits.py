"""Size limits. Each is raised by an environment variable, so that worker processes inherit it."""

import os
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError


class Limit(NamedTuple):
    variable: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        given = os.environ.get(self.variable)
        try:
            return int(given) if given else self.default
        except ValueError:
            raise ConceptMatchError(f"{self.variable} must be a whole number, not {given!r}.") from None

    def check(self, size: int, what: str) -> None:
        if size > self.value:
            raise ConceptMatchError(
                f"{what} is over the limit of {self.value:,} {self.unit}. Set {self.variable} to raise it."
            )


DOCUMENT = Limit("CONCEPTMATCH_MAX_DOCUMENT_CHARS", 100_000_000, "characters")
# What a document may have in markup, beyond the limit for its text.
MARKUP = 2**20
ENTRY = Limit("CONCEPTMATCH_MAX_ENTRY_TOKENS", 1_000, "tokens")
UNPACKED = Limit("CONCEPTMATCH_MAX_FILE_BYTES", 8 * 2**30, "bytes")
CACHE = Limit("CONCEPTMATCH_MAX_CACHE_BYTES", 4 * 2**30, "bytes")
LOOKAHEAD = Limit("CONCEPTMATCH_MAX_LOOKAHEAD_TOKENS", 1_000, "tokens")
