"""From cues to the arrays that the kernels read."""

import re
from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from conceptmatch.annotations import ASSERTED
from conceptmatch.assertions import scopes
from conceptmatch.assertions.cues import REACHES, SIDES, Cue
from conceptmatch.assertions.punctuation import (
    COLUMNS,
    GRAMMAR,
    ID,
    PARAGRAPH,
    WORD,
    YEAR,
    Script,
    punctuate,
)
from conceptmatch.assertions.scopes import Tables
from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.cache import stored_arrays
from conceptmatch.kernels.strings import Array, Strings, encode
from conceptmatch.text.scan import scan
from conceptmatch.text.wordtable import Interner

_COLUMNS = {"before": [scopes.BEFORE], "after": [scopes.BEHIND], "both": [scopes.BEFORE, scopes.BEHIND]}
_COLUMNS |= {
    "answer": [scopes.ANSWER],
    "heading": [scopes.HEADING],
    "false": [scopes.FALSE],
    "end": [scopes.END],
}


class Compiled(NamedTuple):
    trie: Tables
    words: dict[str, int]
    """The id of each word of the cues, in lower case."""
    phrases: tuple[str, ...]
    """Each cue's phrase."""

    def ids_of(self, words: Strings) -> Array:
        return _ids_of(self.words, words)


def _ids_of(ids: dict[str, int], words: Strings) -> Array:
    return np.fromiter(map(ids.get, map(str.lower, words.tolist()), repeat(WORD)), np.int32, words.size)


def _numbered(words: Sequence[str]) -> dict[str, int]:
    return {word: id for id, word in enumerate(words, YEAR + 1)}


def _paths(phrases: Sequence[str]) -> tuple[list[str], list[tuple[int, ...]]]:
    """The words of the phrases, and each phrase's token ids."""
    # Between two words of its own, a phrase is read as it would be within a sentence.
    lines = (f"x{' ' * (not re.match('-[a-z]', phrase))}{phrase} x\n\n" for phrase in phrases)
    interner = Interner()
    read = scan("".join(lines).replace("####", "2000").replace("#", "1"), "unicode", interner)
    words = [word for word in interner.words(1).tolist() if not "0" <= word[0] <= "9"]
    ids, size = _ids_of(_numbered(words), interner.words()), read.buffer.size
    grammar, tokens = np.zeros(YEAR + 1 + len(words), np.int32), np.empty((size + 3, COLUMNS), np.int32)
    script = Script(read.buffer.data, read.spans, read.words, read.sentences, ids, grammar, False)
    count = punctuate(script, 0, size, np.array([[0, size]]), np.zeros(2, np.int64), tokens)
    found = tokens[: count + 1, ID].tolist()
    ends = [k for k, id in enumerate(found) if id == PARAGRAPH]
    return words, [tuple(found[low + 2 : high - 1]) for low, high in pairwise(ends)]


def _kinds(cue: Cue) -> int:
    named = cue.kind.split()
    return scopes.HAS | sum(1 << k for k, kind in enumerate(ASSERTED) if kind in named or "all" in named)


def _arrays(tables: Sequence[Sequence[Cue]]) -> list[Array]:
    rows = [(n, cue, phrase) for n, table in enumerate(tables) for cue in table for phrase in cue.phrases()]
    words, paths = _paths([phrase.lower() for _, _, phrase in rows] or ["x"])
    latest = {path: n for (n, _, _), path in zip(rows, paths, strict=False)}
    names, roles, grammar = [""], [[0] * scopes.ROLES], np.zeros(YEAR + 1 + len(words), np.int32)
    nodes: dict[tuple[int, int], int] = {}
    ends: dict[int, int] = {}
    for (n, cue, phrase), path in zip(rows, paths, strict=False):
        if not path:
            raise ConceptMatchError(f"The cue {phrase!r} holds no word, and no punctuation that is read.")
        if latest[path] == n and cue.role in GRAMMAR:
            grammar[path[-1]] |= 1 << GRAMMAR.index(cue.role)
        if cue.role not in _COLUMNS or latest[path] != n:
            continue
        node = 0
        for id in path:
            node = nodes.setdefault((node, id), len(nodes) + 1)
        if ends.setdefault(node, len(names)) == len(names):
            names.append(phrase)
            roles.append([0] * scopes.ROLES)
        own, reaches = roles[ends[node]], cue.role in SIDES
        for column in _COLUMNS[cue.role]:
            own[column + reaches * REACHES.index(cue.reach or "sentence")] |= _kinds(cue)
        own[scopes.BOTH] |= _kinds(cue) * (cue.role == "both")
        own[scopes.WHOLE] |= reaches or cue.role == "false"
    roots = np.zeros(len(grammar), np.int32)
    size, slots = 1 << (4 * len(nodes)).bit_length(), {}
    for (parent, id), node in nodes.items():
        if not parent:
            roots[id] = node
            continue
        slot = scopes.slot_of(parent, id, size)
        while slot in slots:
            slot = (slot + 1) % size
        slots[slot] = parent, id, node
    edges, cues = np.zeros((size, 3), np.int32), np.zeros(len(nodes) + 1, np.int32)
    edges[list(slots)] = np.array(list(slots.values()), np.int32).reshape(-1, 3)
    cues[list(ends)] = list(ends.values())
    return [grammar, roots, edges, cues, np.array(roles, np.int8), *Strings.of(words), *Strings.of(names)]


def compile_cues(tables: Sequence[Sequence[Cue]], keep: bool = False) -> Compiled:
    """A table's rows for a phrase replace an earlier one's. With `keep`, later processes reuse the work."""
    arrays = stored_arrays(lambda: _arrays(tables), encode(repr(tables))) if keep else _arrays(tables)
    words, phrases = (Strings(*arrays[k : k + 2]).tolist() for k in (5, 7))
    return Compiled(Tables(*arrays[:5]), _numbered(words), tuple(phrases))
