"""Recording the warnings and log messages of some work, so that its cached result can give them again."""

import logging
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from conceptmatch.errors import ConceptMatchWarning

Notice = tuple[int, str]
"""The level of a log message, or 0 for a warning, and the text."""

_LOGGER = logging.getLogger("conceptmatch")
# The filters of warnings belong to the whole process.
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def recording() -> Iterator[list[Notice]]:
    """Yield a list that gets this thread's notices. The warnings among them are given when the block ends."""
    notices: list[Notice] = []
    thread = threading.get_ident()

    def logged(record: logging.LogRecord) -> bool:
        # Lower levels tell of progress.
        if record.thread == thread and record.levelno >= logging.WARNING:
            notices.append((record.levelno, record.getMessage()))
        return True

    def warned(message: Any, category: type[Warning], *rest: Any) -> None:
        if threading.get_ident() == thread and category is ConceptMatchWarning:
            notices.append((0, str(message)))
        else:
            show(message, category, *rest)

    try:
        with _ONE_AT_A_TIME, warnings.catch_warnings(action="always", category=ConceptMatchWarning):
            show, warnings.showwarning = warnings.showwarning, warned  # type: ignore[assignment]
            _LOGGER.addFilter(logged)
            yield notices
    finally:
        _LOGGER.removeFilter(logged)
        give(notice for notice in notices if not notice[0])


def give(notices: Iterable[Notice]) -> None:
    for level, text in notices:
        if level:
            _LOGGER.log(level, "%s", text)
        else:
            warnings.warn(text, ConceptMatchWarning, stacklevel=2)
