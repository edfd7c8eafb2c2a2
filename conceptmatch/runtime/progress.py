"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress_bar(items: Iterable[Any] | None = None, show: bool = True, **options: Any) -> "tqdm[Any]":
    """A tqdm bar. Off a terminal it is drawn seldom, and only for work that takes a while."""
    quiet = {} if sys.stderr.isatty() else {"mininterval": 10, "delay": 2}
    return tqdm(items, disable=not show, **{"leave": False, **quiet, **options})
