"""Ids that repeat, in a run whose workers each see only their own task."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice

from conceptmatch.batch.work import Event, Job, Keys, Spooled, Step, perform
from conceptmatch.formats.identity import Register

Workers = Callable[[Iterable[list[Step]]], Generator[Iterable[Event], None, None]]
"""Gives the events of each task, in order."""


def kept_apart(
    job: Job, tasks: Iterable[list[Step]], workers: Workers, register: Register
) -> Generator[Event, None, None]:
    """The events that one process would give. This one does a task again if an id in it is another's."""
    sent: deque[list[Step]] = deque()

    def noted() -> Iterator[list[Step]]:
        for task in tasks:
            sent.append(task)
            yield task

    with closing(workers(noted())) as results:
        for events in results:
            task, passed = sent.popleft(), 0
            for event in events:
                if isinstance(event, Keys) and not register.add(event.joined):
                    yield from islice(perform(job, task, register), passed, None)
                    break
                passed += not isinstance(event, Warning)
                yield event
            for step in task:
                if isinstance(step, Spooled):
                    step.path.unlink()
