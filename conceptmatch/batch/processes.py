"""Tasks on local processes that share one index: by being forked, or else by mapping its file."""

import multiprocessing
import pickle
import sys
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any

from conceptmatch.annotator import Annotator
from conceptmatch.batch.children import begin_as_child
from conceptmatch.batch.work import Event, Job, Step, perform, unspooled, with_warnings
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.identity import Placed
from conceptmatch.io.temporary import naming, scratch_folder
from conceptmatch.systems.system import System

_job: Job


def _start(system: System | Path, *rest: Any) -> None:
    global _job
    begin_as_child()
    _job = Job(Annotator.load(system) if isinstance(system, Path) else system, *rest)


def _spool(task: list[Step], path: Path) -> Path:
    """Results wait for their turn on disk, so memory does not grow with the size of a file."""
    with naming(path), path.open("wb") as stream:
        for event in with_warnings(perform(_job, task)):
            pickle.dump(event, stream)
    return path


def on_processes(
    job: Job, tasks: Iterable[list[Step]], workers: int, index: Path | None
) -> Generator[Iterable[Event], None, None]:
    """The events of each task, in order. `index` is a file that holds just this system, if any does."""
    # The threads of torch do not survive a fork, and only on Linux do the system's own libraries.
    forks = sys.platform == "linux" and "torch" not in sys.modules
    with scratch_folder() as scratch:
        if forks or isinstance(job.system, Annotator):
            # The kernels are compiled or loaded once, for all workers.
            list(perform(job, [Placed(Document("", "A first text."), "", 1)]))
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
                pending.append(pool.submit(_spool, task, scratch / str(number)))
                if len(pending) > 2 * workers:
                    yield unspooled(pending.popleft().result())
            while pending:
                yield unspooled(pending.popleft().result())
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            if isinstance(error, BrokenExecutor):
                raise ConceptMatchError(
                    "A worker died, perhaps for lack of memory. Use fewer --jobs."
                ) from None
            raise
        finally:
            pool.shutdown()
