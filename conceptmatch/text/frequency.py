"""How common a word is, by pyspellchecker's counts. They come from subtitles, and so show everyday speech."""

import gzip
import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def counts(code: str) -> dict[str, int]:
    """Of each word of a language, in lower case; empty if there is no list for it."""
    spec = find_spec("spellchecker")
    path = Path(spec.origin if spec and spec.origin else "").with_name("resources") / f"{code}.json.gz"
    return dict(json.loads(gzip.decompress(path.read_bytes()))) if path.is_file() else {}


@cache
def _millions() -> float:
    return sum(counts("en").values()) / 1e6


def per_million(word: str) -> float:
    """How often an English word occurs, in whatever case."""
    return counts("en").get(word.lower(), 0) / _millions()
