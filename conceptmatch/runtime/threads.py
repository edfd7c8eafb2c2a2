"""Spreading work over threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from conceptmatch.errors import ConceptMatchError

T = TypeVar("T")
R = TypeVar("R")


def count_workers(jobs: int) -> int:
    """`jobs` as a number of workers; -1 means one per core."""
    if jobs == -1:
        from joblib import cpu_count

        return int(cpu_count())
    if jobs < 1:
        raise ConceptMatchError(f"jobs must be at least 1, or -1 for one per core, not {jobs}.")
    return jobs


def on_threads(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    """`map`, a few items ahead on several threads."""
    workers = count_workers(jobs)

    def ahead() -> Iterator[R]:
        from concurrent.futures import Future, ThreadPoolExecutor

        with ThreadPoolExecutor(workers) as pool:
            pending: deque[Future[R]] = deque()
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    return map(function, items) if workers == 1 else ahead()
