"""Tasks on local processes that share one memory-mapped index."""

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
from tempfile import TemporaryDirectory

from conceptmatch.annotations import System
from conceptmatch.annotator import Annotator
from conceptmatch.batch.work import Event, Job, Step, perform
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.writing import Writer

_job: Job


def _start(system: System | Path, options: Options, writer: Writer) -> None:
    global _job
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _job = Job(Annotator.load(system) if isinstance(system, Path) else system, options, writer)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _spool(task: list[Step], path: Path) -> Path:
    """Results wait for their turn on disk, so memory does not grow with the size of a file."""
    with path.open("wb") as stream:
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
    with TemporaryDirectory(prefix="conceptmatch-") as scratch:
        if isinstance(job.system, Annotator):
            job.system.annotate("Compile the kernels once, for all workers.")
            if index is None:
                job.system.save(index := Path(scratch, "index"))
        # The threads of torch do not survive a fork.
        context = multiprocessing.get_context("spawn" if "torch" in sys.modules else None)
        others = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(workers, context, _start, (index or job.system, job.options, job.writer))
        pending: deque[Future[Path]] = deque()
        try:
            for number, task in enumerate(tasks):
                pending.append(pool.submit(_spool, task, Path(scratch, str(number))))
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
