"""What a worker does, and the tasks that it is given."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from conceptmatch.annotations import System
from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.reading import is_stored, read_file
from conceptmatch.formats.writing import Rendered, Writer

# In both streams, None marks the start of the next file.
Step = Path | Document | ConceptMatchError | None
Event = Rendered | ConceptMatchError | None

# Large enough to outweigh the cost of sending a task, and small enough to keep every worker busy.
_TASK_SIZE = 2**19
_COST_OF_A_STEP = 2**11


class Job(NamedTuple):
    system: System
    options: Options
    writer: Writer


def perform(job: Job, task: Iterable[Step]) -> Iterator[Event]:
    for step in task:
        if isinstance(step, Path):
            yield from perform(job, _opened(step, job.options))
        elif isinstance(step, Document):
            try:
                yield job.writer.render(step, job.system.annotate(step.text))
            except ConceptMatchError as error:
                yield ConceptMatchError(f"Document {step.id}: {error}")
        else:
            yield step


def _opened(path: Path, options: Options) -> Iterator[Step]:
    yield None
    yield from read_file(path, options)


def tasks(files: Sequence[Path], options: Options, workers: int) -> Iterator[list[Step]]:
    """Workers read whole files, since parsing costs more than lookup.

    Pipes, and files too few to go round, are read here and their documents dealt out.
    """
    task: list[Step] = []
    size = 0
    for path in files:
        whole = len(files) >= workers and is_stored(path)
        for step in [path] if whole else _opened(path, options):
            task.append(step)
            size += _COST_OF_A_STEP
            size += path.stat().st_size if whole else len(step.text) if isinstance(step, Document) else 0
            if size >= _TASK_SIZE:
                yield task
                task, size = [], 0
    if task:
        yield task
