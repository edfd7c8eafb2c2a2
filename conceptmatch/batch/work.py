"""What a worker does, and the tasks that it is given."""

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats import writing
from conceptmatch.formats.identity import Placed, Register, key_of
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.sources import is_stored, placed, read_file
from conceptmatch.formats.writing import Rendered, Writer
from conceptmatch.systems.system import System

T = TypeVar("T")


class Parsed(NamedTuple):
    """An input that was read already: a temporary file of lists of its documents."""

    spool: Path
    path: Path


class Keys(NamedTuple):
    """Comes before what was made of some documents: the `key_of` each, end to end."""

    joined: bytes


# In both streams, None marks the start of the next file.
Step = Path | Parsed | Placed | ConceptMatchError | None
Event = Keys | Rendered | ConceptMatchError | Warning | None

# Large enough to outweigh the cost of sending a task, and small enough to keep every worker busy.
_TASK_SIZE = 2**19
_COST_OF_A_STEP = 2**11


class Job(NamedTuple):
    system: System
    options: Options
    writer: Writer
    files_apart: bool = False
    """Whether each input has an output of its own, so that no batch may run across two."""


def perform(job: Job, task: Iterable[Step], register: Register | None = None) -> Iterator[Event]:
    """With `register`, a document that has another's id is renamed."""
    batch: list[Document] = []
    size = 0

    def finished() -> list[Event]:
        return [Keys(b"".join(map(key_of, batch))), *_annotated(job, batch)]

    for step in _unfolded(task, job.options):
        if isinstance(step, Placed):
            batch.append(register.admit(step) if register else step.document)
            size += len(step.document.text) + writing.COST_OF_A_DOCUMENT
        if batch and (size >= writing.BATCH_CHARS or (step is None and job.files_apart)):
            yield from finished()
            batch, size = [], 0
        if not isinstance(step, Placed):
            yield step
    if batch:
        yield from finished()


def with_warnings(items: Iterable[T]) -> Iterator[T | Warning]:
    """The items, and among them the warnings that making them gave, for another process to show."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConceptMatchWarning)
        for item in items:
            yield item
            while caught:
                yield cast(Warning, caught.pop(0).message)
        yield from (cast(Warning, warning.message) for warning in caught)


def _annotated(job: Job, documents: list[Document]) -> Sequence[Event]:
    ontologies = writing.ontologies_of(job.system) if job.writer.needs_ontologies else []
    try:
        found = job.system.annotate_many([document.text for document in documents])
        return job.writer.render(list(zip(documents, found, strict=True)), ontologies)
    except ConceptMatchError as error:
        if len(documents) == 1:
            return [ConceptMatchError(f"Document {documents[0].id}: {error}")]
    # Halving finds the bad documents, and keeps the others in batches.
    half = len(documents) // 2
    return [*_annotated(job, documents[:half]), *_annotated(job, documents[half:])]


def _unfolded(task: Iterable[Step], options: Options) -> Iterator[Any]:
    for step in task:
        if isinstance(step, Path):
            yield None
            yield from placed(read_file(step, options), step, options)
        elif isinstance(step, Parsed):
            yield None
            yield from placed(chain.from_iterable(unspooled(step.spool)), step.path, options)
        else:
            yield step


def unspooled(path: Path) -> Iterator[Any]:
    """What a process of this run pickled into a temporary file, which is then removed."""
    with path.open("rb") as stream:
        while stream.peek(1):
            yield pickle.load(stream)
    path.unlink()


def tasks(
    files: Sequence[Path], options: Options, workers: int, step_for: Callable[[Path], Path | Parsed] = Path
) -> Iterator[list[Step]]:
    """Workers read whole files, since parsing costs more than lookup.

    Pipes, and files too few to go round, are read here and their documents dealt out.
    """
    task: list[Step] = []
    size = 0
    for path in files:
        whole = len(files) >= workers and is_stored(path)
        for step in [step_for(path)] if whole else _unfolded([path], options):
            task.append(step)
            size += _COST_OF_A_STEP
            size += (
                path.stat().st_size if whole else len(step.document.text) if isinstance(step, Placed) else 0
            )
            if size >= _TASK_SIZE:
                yield task
                task, size = [], 0
    if task:
        yield task
