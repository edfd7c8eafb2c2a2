"""A run's progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def counter(show: bool, total: int | None, unit: str) -> Iterator[Callable[[int], None]]:
    """A function that counts steps. A short run ends before it has paid for importing tqdm."""
    bar, done, due = None, 0, time.monotonic() + (0.5 if sys.stderr.isatty() else 10)

    def advance(steps: int) -> None:
        nonlocal bar, done
        done += steps
        if bar is not None:
            bar.update(steps)
        elif show and time.monotonic() > due:
            from conceptmatch.runtime.progress import progress_bar

            bar = stack.enter_context(progress_bar(total=total, unit=unit, initial=done, delay=0))

    with ExitStack() as stack:
        yield advance


def say(message: str) -> None:
    """Print to standard error. On a terminal a message must make room for the bar."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(message, file=sys.stderr)
    else:
        print(message, file=sys.stderr)
