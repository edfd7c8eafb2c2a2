"""The presets and word lists of `dictionaries/`."""

from functools import cache
from pathlib import Path

# The wheel holds the folder inside the package; a checkout has it beside the package.
_PACKAGE = Path(__file__).parents[1]
FOLDER = next(path for path in (_PACKAGE / "dictionaries", _PACKAGE.parent / "dictionaries") if path.is_dir())


@cache
def rows(name: str) -> tuple[tuple[str, ...], ...]:
    """The lines of a word list, split at spaces, without comments."""
    lines = (FOLDER / "words" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return tuple(tuple(line.split()) for line in lines if line.strip() and not line.startswith("#"))


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(word for row in rows(name) for word in row)


def stop_words(setting: str | tuple[str, ...]) -> frozenset[str]:
    """The words that a value of the `stop_words` parameter stands for."""
    if isinstance(setting, tuple):
        return frozenset(setting)
    return frozenset() if setting == "none" else words(f"{setting}-stop-words")
