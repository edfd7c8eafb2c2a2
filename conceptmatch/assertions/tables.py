"""From cues to the arrays that the kernels read."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from conceptmatch.annotations import ASSERTED
from conceptmatch.assertions import scopes, tokens
from conceptmatch.assertions.cues import REACHES, SIDES, Cue
from conceptmatch.assertions.scopes import Tables
from conceptmatch.assertions.tokens import COLUMNS, EDGE, ID, PARAGRAPH, PERIOD, WORD, YEAR, Words
from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.strings import PADDING, Array

_COLUMNS = {"before": [scopes.BEFORE], "after": [scopes.BEHIND], "both": [scopes.BEFORE, scopes.BEHIND]}
_COLUMNS |= {
    "answer": [scopes.ANSWER],
    "heading": [scopes.HEADING],
    "false": [scopes.FALSE],
    "end": [scopes.END],
}
# The bytes for small letters beyond ASCII. The last stands for every letter that no cue holds.
_SMALL = [byte for byte in range(128, 256) if byte & 32]
_STAND_INS = {"-": "‐‑‒–—―−", "\a": "•◦▪▫●○■‣·*", "\n": "\x85\u2028", EDGE: "\u2029", ",": "，", ";": "；。"}
_STAND_INS |= {":": "：", "(": "（", ")": "）"}


def stand_ins(phrases: Sequence[str]) -> Array:
    """The byte for each code point up to 0xFFFF."""
    characters = np.arange(2**16, dtype=np.uint32).view("U1")
    table = np.where(np.strings.isalnum(characters), _SMALL[-1], ord(" ")).astype(np.uint8)
    table[np.strings.isupper(characters) & (table == _SMALL[-1])] -= 32
    table[:128] = range(128)
    table[0x300:0x370] = _SMALL[-1]  # Combining accents.
    for stand_in, group in _STAND_INS.items():
        table[[ord(character) for character in group if not character.isascii()]] = ord(stand_in)
    letters = sorted(c for c in set("".join(phrases).lower()) if "\x7f" < c <= "\uffff" and c.isalnum())
    if len(letters) >= len(_SMALL):
        raise ConceptMatchError(f"Cues can hold {len(_SMALL) - 1} letters beyond ASCII, not {len(letters)}.")
    for letter, byte in zip(letters, _SMALL, strict=False):
        if len(letter.upper()) == 1 and not letter.upper().isascii():
            table[ord(letter.upper())] = byte - 32
        table[ord(letter)] = byte
    return table


def to_bytes(text: str, table: Array) -> Array:
    """A byte for each code point, and then padding."""
    if text.isascii():
        return np.frombuffer(bytearray(text + " " * PADDING, "ascii"), np.uint8)
    data = np.full(len(text) + PADDING, ord(" "), np.uint8)
    tokens.narrow(np.array([text]).view(np.uint32), table, data)
    return data


def _number(phrases: Sequence[str], table: Array) -> tuple[Words, list[tuple[int, ...]]]:
    """Number the words of the phrases, and give each phrase's token ids."""
    # After a word of its own, a phrase is read as it would be within a sentence.
    lines = (("x" if phrase[0] == "-" and phrase[1:2].isalpha() else "x ") + phrase for phrase in phrases)
    text = EDGE.join(lines).replace("####", "2000").replace("#", "0")
    data, found = to_bytes(text, table), np.empty((len(text) + 3, COLUMNS), np.int32)
    empty = Words(np.zeros(1, np.int64), np.full(1, WORD, np.int32), *np.zeros((2, YEAR + 1), bool))
    found = found[: tokens.tokenize(empty, data, 0, len(text), len(text), found) + 1]
    ids, keys = found[:, ID].astype(np.int64), np.empty(len(found), np.int64)
    tokens.keys_of(data, found, keys)
    distinct, numbers = np.unique(keys[ids == WORD], return_inverse=True)
    ids[ids == WORD] = numbers + YEAR + 1
    # So sparse that a word of the text seldom meets a second slot.
    size = 1 << (16 * len(distinct)).bit_length()
    words = Words(
        np.zeros(size, np.int64),
        np.full(size, WORD, np.int32),
        *np.zeros((2, YEAR + 1 + len(distinct)), bool),
    )
    for id, key in enumerate(distinct.tolist(), YEAR + 1):
        slot = (key >> 40) % size
        while words.keys[slot]:
            slot = (slot + 1) % size
        words.keys[slot], words.ids[slot] = key, id
    listed = ids.tolist()
    return words, [tuple(listed[a + 2 : b]) for a, b in pairwise(np.flatnonzero(ids == PARAGRAPH).tolist())]


def _kinds(cue: Cue) -> int:
    named = cue.kind.split()
    return scopes.HAS | sum(1 << k for k, kind in enumerate(ASSERTED) if kind in named or "all" in named)


def compile_cues(tables: Sequence[Sequence[Cue]]) -> tuple[Tables, Array, tuple[str, ...]]:
    """The trie, the stand-ins and each cue's phrase. A table's rows for a phrase replace an earlier one's."""
    rows = [(n, cue, phrase) for n, table in enumerate(tables) for cue in table for phrase in cue.phrases()]
    phrases = [phrase.lower() for _, _, phrase in rows]
    table = stand_ins(phrases)
    words, paths = _number(phrases, table) if rows else _number(["x"], table)
    latest = {path: n for (n, _, _), path in zip(rows, paths, strict=False)}
    names, roles = [""], [[0] * scopes.ROLES]
    nodes: dict[tuple[int, int], int] = {}
    ends: dict[int, int] = {}
    for (n, cue, phrase), path in zip(rows, paths, strict=False):
        if not path:
            raise ConceptMatchError(f"The cue {phrase!r} holds no word, and no punctuation that is read.")
        if cue.role == "wrap":
            words.wraps[path[-1]] = latest[path] == n or words.wraps[path[-1]]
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
    roots = np.zeros(len(words.wraps), np.int32)
    size, slots, ids = 1 << (4 * len(nodes)).bit_length(), {}, [0, *(id for _, id in nodes)]
    for (parent, id), node in nodes.items():
        if id == PERIOD:
            words.dotted[ids[parent]] = True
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
    trie = Tables(words, roots, edges, cues, np.array(roles, np.int8))
    return trie, table, tuple(names)
