"""Where a run's work is done: in this process, on as many others as the job is worth, or on a cluster."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from conceptmatch.batch.repeats import kept_apart
from conceptmatch.batch.work import Event, Job, Step, perform, size_of, tasks, with_warnings
from conceptmatch.formats.identity import Register
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.sources import STDIN, is_stored
from conceptmatch.io.slices import on_one_thread
from conceptmatch.io.temporary import scratch_folder
from conceptmatch.runtime.threads import count_workers

# The bytes of input that pay for starting a worker, even for the fastest lookup.
_SHARE = 2**21


class Resources(NamedTuple):
    jobs: int | None = None
    """The number of workers; -1 for one per core, and None for as many of those as the job is worth."""
    scheduler: str | None = None
    saved: Path | None = None
    """An index that holds just the run's system, if any does."""


def _visible_cores() -> int:
    """A container's quota may allow fewer. That takes longer to find, so it waits until the reader runs."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _perform_whole(job: Job, task: list[Step]) -> list[Event]:
    return list(with_warnings(perform(job, task)))


@contextmanager
def dispatched(
    load: Callable[[], Job], files: Sequence[Path], options: Options, resources: Resources, register: Register
) -> Iterator[Iterator[Event]]:
    """Load the job, and yield the events of these files. They are the same wherever the work is done."""
    jobs, scheduler, index = resources
    sizes = list(map(size_of, files))
    if jobs is None and sum(sizes) >= 2 * _SHARE:
        workers: int | None = min(_visible_cores(), sum(sizes) // _SHARE)
    else:
        workers = jobs and count_workers(jobs)
    with ExitStack() as stack:
        if not files or (workers == 1 and not scheduler):
            stack.enter_context(on_one_thread())
            events = perform(load(), files, register)
        elif scheduler:
            from conceptmatch.batch.cluster import map_on_cluster

            # A worker has a working folder of its own.
            files, job = [file if file == STDIN else file.absolute() for file in files], load()
            cluster = partial(map_on_cluster, scheduler, _perform_whole, job)
            events = kept_apart(job, tasks(files, sizes, options, 1 + (len(files) == 1)), cluster, register)
        else:
            from conceptmatch.batch.processes import on_processes

            make = partial(tasks, files, sizes, options, workers or 2)
            if workers and sys.platform == "linux" and all(map(is_stored, files)):
                from conceptmatch.batch.ahead import reading_ahead

                work = stack.enter_context(reading_ahead(make, stack.enter_context(scratch_folder())))
            else:
                work = make()
            job = load()
            processes = partial(on_processes, job, workers=workers, index=index, asked=jobs is not None)
            events = kept_apart(job, work, processes, register)
        yield stack.enter_context(closing(events))
