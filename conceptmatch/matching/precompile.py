"""Compiling the largest kernels in other processes, while this one compiles those that it needs first.

numba compiles on one core, and only when a kernel is called. So the kernels here are compiled for arguments
that are empty, but have the types of real ones.
"""

import atexit
import multiprocessing
import subprocess
import sys
from contextlib import suppress
from functools import cache
from typing import Any

import numba
import numpy as np

from conceptmatch.kernels.cache import is_cached
from conceptmatch.kernels.compiled import frozen
from conceptmatch.kernels.strings import Strings
from conceptmatch.matching import contiguous, coordination, kin, short_forms
from conceptmatch.matching.arrays import Lexicon, Scratch, Tokens
from conceptmatch.matching.trie import Trie
from conceptmatch.runtime.threads import count_workers
from conceptmatch.settings import AnnotatorSettings

_children: list["subprocess.Popen[bytes]"] = []


def calls() -> list[tuple[Any, tuple[Any, ...]]]:
    """Each kernel with its arguments. Those that stand together share most of their code."""

    def empty(kind: type, dimensions: int = 1) -> Any:
        return np.zeros((0,) * dimensions, kind)

    small, large, out = empty(np.int32), empty(np.int64), empty(np.int64, 2)
    lexicon = frozen(Lexicon(small.copy(), small.copy(), empty(np.int32, 2), empty(np.int32, 2), 0))
    trie = frozen(Trie(small.copy(), large.copy(), empty(np.uint64, 2), small.copy(), small.copy()))
    tokens = Tokens(empty(np.uint8), empty(np.uint32, 2), small, empty(np.uint32), empty(np.int32, 2), out)
    scratch, words = Scratch.of(lexicon, 0), frozen(Strings(empty(np.uint8), large.copy()))
    common, space = (lexicon, trie, tokens, scratch), (empty(np.int32, 2), small, empty(np.uint8))
    return [
        (contiguous.propose, (lexicon, trie, tokens, small, scratch, True, out)),
        (short_forms.propose, (*common, small, small, words, large, out, space, out)),
        (coordination.propose, (*common, small, kin.NOTHING, 0, out)),
    ]


def start(settings: AnnotatorSettings) -> None:
    """Hand out the kernels, if these settings need them all."""
    if settings.abbreviations and settings.coordination:
        _start()


@cache
def _start() -> None:
    """Not if they are cached, there is one core, or this process is a worker itself."""
    if multiprocessing.parent_process() or is_cached(coordination.propose):
        return
    silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    for share in {1: [], 2: ["012"]}.get(count_workers(-1), ["01", "2"]):
        with suppress(OSError):
            _children.append(subprocess.Popen([sys.executable, "-P", "-m", __name__, share], **silent))
            atexit.register(_children[-1].kill)


def pending() -> bool:
    return bool(_children)


def finish() -> None:
    """Wait for them. What a process failed to cache is compiled here when it is called."""
    for child in list(_children):
        child.wait()
    _children.clear()


if __name__ == "__main__":
    for number in sys.argv[1]:
        kernel, arguments = calls()[int(number)]
        kernel.compile(tuple(map(numba.typeof, arguments)))
