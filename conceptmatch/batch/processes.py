"""Tasks on local processes that share one index: by being forked, or else by mapping its file."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from conceptmatch.annotations import System
from conceptmatch.annotator import Annotator
from conceptmatch.batch.work import Event, Job, Step, perform
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.temporary import naming, scratch_folder

_job: Job


def _start(system: System | Path, *rest: Any) -> None:
    global _job
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _job = Job(Annotator.load(system) if isinstance(system, Path) else system, *rest)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _spool(task: list[Step], path: Path) -> Path:
    """Results wait for their turn on disk, so memory does not grow with the size of a file."""
    with naming(path), path.open("wb") as stream:
        for event in perform(_job, task):
            pickle.dump(event, stream)
    return path


def _replay(path: Path) -> Iterator[Event]:
    with path.open("rb") as stream, suppress(EOFError):
        while True:
            yield pickle.load(stream)
    path.unlink()


def on_processes(
    job: Job, tasks: Iterable[list[Step]], workers: int, index: Path | None
) -> Generator[Event, None, None]:
    """The events of the tasks, in order. `index` is the file that the system was loaded from, if any."""
    # The threads of torch do not survive a fork, and only on Linux do the system's own libraries.
    forks = sys.platform == "linux" and "torch" not in sys.modules
    with scratch_folder() as scratch:
        if isinstance(job.system, Annotator):
            # The kernels are compiled or loaded once, for all workers.
            list(perform(job, [Document("", "A first text.")]))
        if forks or type(job.system) is not Annotator or job.system.assertions:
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
                    yield from _replay(pending.popleft().result())
            while pending:
                yield from _replay(pending.popleft().result())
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
