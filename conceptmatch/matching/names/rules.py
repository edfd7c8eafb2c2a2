"""Where the rules for names join the lookup."""

import numpy as np

from conceptmatch.kernels.strings import Array
from conceptmatch.matching.arrays import Scratch, Tokens
from conceptmatch.matching.index import Index
from conceptmatch.matching.names import checks, context, slashes
from conceptmatch.matching.select import Policy, select
from conceptmatch.text.scan import Scan

_ONLY_RIVALS = Policy(nested=True, settled=True, fill_gaps=False)


class Names:
    """For one thread."""

    def __init__(self, index: Index, scratch: Scratch) -> None:
        self._index, self._hints = index, index.structures["names"]
        self._evidence = context.Evidence.of(scratch.attested, index.vocabulary_size)

    def check(self, tokens: Tokens, candidates: Array) -> None:
        checks.check(self._index.lexicon, self._hints.flags, tokens, candidates)

    def propose(self, tokens: Tokens, found: Array, out: Array) -> int:
        index = self._index
        return slashes.propose(index.lexicon, index.structure("trie"), self._hints, tokens, found, out)

    def select(self, candidates: Array, scan: Scan, tokens: Tokens, policy: Policy) -> Array:
        """The document has its say once overlaps are settled, and before the cheapest reading wins."""
        lexicon, attested = self._index.lexicon, self._evidence.attested
        rows = select(candidates, lexicon, scan, policy._replace(leaves_rivals=True), attested)
        context.weigh(
            rows, lexicon, self._hints, tokens, scan.documents, self._evidence, np.empty(len(rows), np.int64)
        )
        return select(rows, lexicon, scan, _ONLY_RIVALS, attested)
