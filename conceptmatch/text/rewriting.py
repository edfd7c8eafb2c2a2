"""Replacing parts of words by a table of rules, a list of words at a time."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from conceptmatch.kernels.compiled import i64, inlined, inner, kernel, u64
from conceptmatch.kernels.strings import PADDING, Array, encode
from conceptmatch.runtime import resources

_LF = 10
# The trie's column for each byte. Column 0 leads nowhere.
_COLUMNS = np.array([(b"\n" + bytes(range(97, 123))).find(byte) + 1 for byte in range(256)], np.uint8)


class Rules(NamedTuple):
    """A trie of patterns. Node 1 starts those for anywhere in a word, and node 2 those for its start."""

    following: Array
    least: Array
    """Per node, the letters that must come before its pattern; -1 if no pattern ends there."""
    replacements: Array
    """Per node, the length and then the bytes."""


def rules_of(pairs: Iterable[tuple[str, str]]) -> Rules:
    """In a pattern `^` and `$` are a word's edges, and each leading dot is a letter that must come before."""
    nodes: dict[tuple[int, int], int] = {}
    ends = {}
    for pattern, replacement in pairs:
        node = 1 + pattern.startswith("^")
        for byte in pattern.lstrip("^.").replace("$", "\n").encode():
            node = nodes.setdefault((node, _COLUMNS[byte]), len(nodes) + 3)
        ends[node] = pattern.count("."), (replacement + "\n" * pattern.endswith("$")).encode()
    size = len(nodes) + 3
    rules = Rules(np.zeros((size, 28), np.uint16), np.full(size, -1, np.int8), np.zeros((size, 24), np.uint8))
    rules.following[tuple(zip(*nodes, strict=True))] = list(nodes.values())
    for node, (least, data) in ends.items():
        rules.least[node], rules.replacements[node, : len(data) + 1] = least, [len(data), *data]
    return rules


def endings_of(pairs: Iterable[tuple[str, str]]) -> Rules:
    """For `replace_ending`, rules whose patterns all end in `$`."""
    return rules_of(("." * end.count(".") + end.strip(".$")[::-1], new) for end, new in pairs)


def listed(name: str) -> list[tuple[str, str]]:
    return [(row[0], "".join(row[1:])) for row in resources.rows(name)]


@cache
def listed_rules(name: str) -> Rules:
    return rules_of(listed(name))


@inner
def rewrite_into(rules: Rules, lines: Array, out: Array) -> int:
    """Copy words that each end in a line feed, replacing the longest pattern at each place, left to right."""
    at = written = start = 0
    while at < len(lines):
        best = length = 0
        for root in range(1, 2 + (at == start)):
            node, end = rules.following[u64(root), _COLUMNS[lines[u64(at)]]], at + 1
            while node:
                if 0 <= rules.least[node] <= at - start and end - at > length:
                    best, length = int(node), end - at
                if lines[u64(end - 1)] == _LF:
                    break
                node, end = rules.following[node, _COLUMNS[lines[u64(end)]]], end + 1
        if best:
            for k in range(1, rules.replacements[best, 0] + 1):
                out[written] = rules.replacements[best, k]
                written += 1
        else:
            out[u64(written)], written, length = lines[u64(at)], written + 1, 1
        at += length
        if lines[u64(at - 1)] == _LF:
            start = at
    return written


@inlined
def longest_ending(endings: Rules, word: Array, size: int) -> tuple[int, int]:
    """The node of the rule for a word's longest ending, or 0, and where that starts."""
    node, at, best, start = u64(1), size, u64(0), size
    while at and node:
        at -= 1
        node = u64(endings.following[node, _COLUMNS[word[u64(at)]]])
        if 0 <= endings.least[node] <= at:
            best, start = node, at
    return i64(best), start


@inner
def replace_ending(endings: Rules, word: Array, size: int) -> int:
    """As `rewrite_into` would with the same rules, but in place. Returns the word's new size."""
    node, start = longest_ending(endings, word, size)
    for k in range(endings.replacements[node, 0]):
        word[start + k] = endings.replacements[node, k + 1]
    return int(start + endings.replacements[node, 0])


@kernel
def _rewrite(rules: Rules, lines: Array, out: Array) -> int:
    return rewrite_into(rules, lines, out)


def rewrite_lines(rules: Rules, lines: Array) -> Array:
    """No replacement is over twice as long as its pattern. The result has padding behind it."""
    out = np.empty(2 * len(lines) + PADDING, np.uint8)
    return out[: _rewrite(rules, lines, out)]


def rewrite(name: str, words: list[str], times: int = 1) -> list[str]:
    """The words as the rules of a word list make them."""
    lines = np.frombuffer(bytearray(encode("\n".join([*words, ""]))), np.uint8)
    for _ in range(times):
        lines = rewrite_lines(listed_rules(name), lines)
    return str(lines.data, "utf-8", "surrogatepass").split("\n")[:-1]
