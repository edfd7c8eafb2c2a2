"""A name for a mention's place that holds however its document arrives: pasted, in a file or in gold.

It is a hash of the text and the mention's offsets, both without white space, as in `d5f0c2a9e41b7d368:4-11`.
"""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import xxhash

from conceptmatch.documents import Span
from conceptmatch.kernels.strings import Array

PLACE = re.compile(r"d[0-9a-f]{16}:[0-9]{1,12}-[0-9]{1,12}(?:\+[0-9]{1,12}-[0-9]{1,12})?")
_BLANK = [0xFEFF, *(point for point in range(0x3001) if chr(point).isspace())]


class Places:
    """The places of one text."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def digest(self) -> str:
        solid = "".join(self.text.replace("\ufeff", "").split())
        # The letter keeps a spreadsheet from reading it as a number.
        return "d" + xxhash.xxh3_64_hexdigest(solid.encode(errors="surrogatepass"))

    @cached_property
    def _solid(self) -> Array:
        points = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), np.uint32)
        return np.flatnonzero(~np.isin(points, _BLANK))

    def of(self, spans: Iterable[Span]) -> str:
        counted = np.searchsorted(self._solid, list(spans)).tolist()
        return f"{self.digest}:" + "+".join(f"{start}-{end}" for start, end in counted)

    def spans(self, place: str) -> tuple[Span, ...]:
        """The fragments that a place stands for, or none if it has been altered to lie outside the text."""
        pairs = [tuple(map(int, part.split("-"))) for part in place.partition(":")[2].split("+")]
        edges = [edge for pair in pairs for edge in pair]
        if edges != sorted(edges) or not all(start < end <= len(self._solid) for start, end in pairs):
            return ()
        return tuple((int(self._solid[start]), int(self._solid[end - 1]) + 1) for start, end in pairs)
