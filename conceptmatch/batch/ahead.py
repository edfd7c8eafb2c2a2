"""Reading input in a process of its own: while the dictionary is built, and then beside the workers."""

import gc
import multiprocessing
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from conceptmatch.batch.children import begin_as_child, died
from conceptmatch.batch.work import Spooled, Step, spool, with_warnings

Tasks = Callable[[Callable[[], bool]], Iterator[list[Step]]]
"""Makes the tasks, given a function that says whether the workers are there to read files themselves."""

# How many tasks the reader may be ahead, each waiting on disk: at first, and once those are used up.
_HEAD_START, _LEAD = 512, 32


def _read(tasks: Tasks, scratch: Path, room: Any, ready: Any, pipe: Connection) -> None:
    begin_as_child()
    gc.freeze()
    try:
        for number, made in enumerate(with_warnings(tasks(ready.is_set))):
            task = [made] if isinstance(made, Warning) else made
            room.acquire()
            pipe.send(spool([task], scratch / f"task-{number}"))
        pipe.send(None)
    except Exception as error:
        pipe.send(error)


@contextmanager
def reading_ahead(tasks: Tasks, scratch: Path) -> Iterator[Iterator[list[Step]]]:
    """Fork a reader at once, and yield its tasks. Their documents never pass through this process."""
    context = multiprocessing.get_context("fork")
    # A task takes about a megabyte, and the temporary folder may be small.
    head_start = min(_HEAD_START, 1 + shutil.disk_usage(scratch).free // 2**23)
    room, ready, (inlet, outlet) = context.Semaphore(head_start), context.Event(), context.Pipe(False)

    def received() -> Iterator[list[Step]]:
        ready.set()
        for number in count():
            try:
                message = inlet.recv()
            except EOFError:
                raise died() from None
            if message is None:
                return
            if isinstance(message, Exception):
                raise message
            if number >= head_start - _LEAD:
                room.release()
            yield [Spooled(message)]

    reader = context.Process(target=_read, args=(tasks, scratch, room, ready, outlet))
    with inlet:
        with outlet:
            reader.start()
        try:
            yield received()
        finally:
            reader.kill()
            reader.join()
