"""Tasks on local processes that share one index: by being forked, or else by mapping its file."""

import gc
import math
import multiprocessing
import sys
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

from conceptmatch.batch.children import begin_as_child, died
from conceptmatch.batch.work import Event, Job, Step, perform, spool, unspooled, with_warnings
from conceptmatch.documents import Document
from conceptmatch.formats.identity import Placed
from conceptmatch.io.slices import on_one_thread
from conceptmatch.io.temporary import scratch_folder
from conceptmatch.runtime.threads import count_workers
from conceptmatch.systems.system import System

_job: Job


def _start(system: System | Path, *rest: Any) -> None:
    from conceptmatch.annotator import Annotator

    global _job
    begin_as_child()
    _job = Job(Annotator.load(system) if isinstance(system, Path) else system, *rest)


def _work(task: list[Step], path: Path) -> Path:
    """Results wait for their turn on disk, so memory does not grow with the size of a file."""
    with on_one_thread():
        return spool(with_warnings(perform(_job, task)), path)


def _results(path: Path) -> Iterator[Event]:
    try:
        yield from unspooled(path)
    finally:
        path.unlink(missing_ok=True)


def _forks() -> bool:
    # The threads of torch do not survive a fork, and only on Linux do the system's own libraries.
    return sys.platform == "linux" and "torch" not in sys.modules


def on_processes(
    job: Job, tasks: Iterable[list[Step]], workers: int | None, index: Path | None, asked: bool
) -> Generator[Iterable[Event], None, None]:
    """The events of each task, in order. `index` is a file that holds just this system, if any does.

    Unless workers are `asked` for, or the input's size has told their number, this process works alone until
    that has taken longer than starting them would.
    """
    tasks = iter(tasks)
    if not (asked or (workers and _forks())):
        # torch uses all cores itself.
        patience = math.inf if "torch" in sys.modules else 0.5 if _forks() else 3
        deadline = math.inf
        for task in tasks:
            if time.process_time() > deadline:
                tasks = chain([task], tasks)
                break
            yield perform(job, task)
            deadline = min(deadline, time.process_time() + patience)  # The first task loads the kernels too.
        else:
            return
    if not (asked and workers):
        workers = min(allowed := count_workers(-1), workers or allowed)
    yield from _pooled(job, tasks, workers, index) if workers > 1 else (perform(job, task) for task in tasks)


def _pooled(
    job: Job, tasks: Iterable[list[Step]], workers: int, index: Path | None
) -> Iterator[Iterable[Event]]:
    from conceptmatch.annotator import Annotator

    with scratch_folder() as scratch:
        if (forks := _forks()) or isinstance(job.system, Annotator):
            # The kernels are compiled or loaded once, for all workers.
            list(perform(job, [Placed(Document("", "A first text."), "", 1)]))
            gc.freeze()  # A worker's collector would otherwise touch, and so copy, all that it inherits.
        if forks or not isinstance(job.system, Annotator):
            index = None
        elif index is None:
            job.system.save(index := scratch / "index", ontology=job.writer.needs_ontologies)
        context = multiprocessing.get_context("fork" if forks else "spawn")
        others = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(workers, context, _start, (index or job.system, *job[1:]))
        pending: deque[Future[Path]] = deque()
        try:
            pool.submit(int)  # Forks the workers before a reader here can start a thread.
            for number, task in enumerate(tasks):
                pending.append(pool.submit(_work, task, scratch / str(number)))
                if len(pending) > 2 * workers:
                    yield _results(pending.popleft().result())
            while pending:
                yield _results(pending.popleft().result())
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            if isinstance(error, BrokenExecutor):
                raise died() from None
            raise
        finally:
            pool.shutdown()
