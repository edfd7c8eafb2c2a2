"""Taggers trained on gold. torch is imported only when one is trained or opened."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from conceptmatch.neural.tagger import Tagger, train

__all__ = ["Tagger", "train"]


def __getattr__(name: str) -> Any:
    # The command line reads `recipe` for its help, which should not wait for numba.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.tagger"), name)
