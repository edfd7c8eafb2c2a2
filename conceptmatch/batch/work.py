"""What a worker does, and the tasks that it is given."""

import copyreg
import pickle
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from conceptmatch.documents import Document, Section, Text
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats import writing
from conceptmatch.formats.identity import Placed, Register, key_of
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.sources import is_stored, placed, read_file
from conceptmatch.formats.writing import Rendered, Writer
from conceptmatch.io.temporary import naming
from conceptmatch.runtime.bulk import building
from conceptmatch.systems.system import System

T = TypeVar("T")


class Spooled(NamedTuple):
    """Steps that were read already, and wait in a temporary file."""

    path: Path


class Keys(NamedTuple):
    """Comes before what was made of some documents: the `key_of` each, end to end."""

    joined: bytes


# In both streams, None marks the start of the next file.
Step = Path | Spooled | Placed | ConceptMatchError | Warning | None
Event = Keys | Rendered | ConceptMatchError | Warning | None

# Large enough to outweigh the cost of sending a task, and small enough to keep every worker busy.
_TASK_SIZE = 2**20
_COST_OF_A_FILE = 2**12
# One reader keeps about this many workers busy.
_FED_BY_ONE = 4


class Job(NamedTuple):
    system: System
    options: Options
    writer: Writer
    files_apart: bool = False
    """Whether each input has an output of its own, so that no batch may run across two."""


def perform(job: Job, task: Iterable[Step], register: Register | None = None) -> Generator[Event, None, None]:
    """With `register`, a document that has another's id is renamed."""
    batch: list[Placed] = []
    size = 0

    def finished() -> list[Event]:
        documents = [step.document for step in batch]
        keys = b"".join(map(key_of, documents))
        if register and not register.add(keys):
            documents = list(map(register.admit, batch))
            keys = b"".join(map(key_of, documents))
        return [Keys(keys), *_annotated(job, documents)]

    for step in _unfolded(task, job.options):
        if isinstance(step, Placed):
            batch.append(step)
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
        elif isinstance(step, Spooled):
            yield from _unfolded(chain.from_iterable(unspooled(step.path)), options)
        else:
            yield step


def _packed(step: Placed) -> tuple[Any, ...]:
    """A document as plain values. Pickled as objects, abstracts would take a fifth of a run's time."""
    fields, text = vars(step.document).copy(), step.document.text
    fields["text"], fields["sections"] = text[:], tuple(map(tuple, step.document.sections))
    edges = (text.blocks, text.marks) if isinstance(text, Text) else None
    return _unpacked, (fields, edges, step[1:])


def _unpacked(fields: dict[str, Any], edges: Any, place: tuple[Any, ...]) -> Placed:
    fields["sections"] = tuple([tuple.__new__(Section, section) for section in fields["sections"]])
    if edges:
        fields["text"] = Text(fields["text"], *edges)
    vars(document := object.__new__(Document)).update(fields)
    return tuple.__new__(Placed, (document, *place))


def spool(items: Iterable[Any], path: Path) -> Path:
    """Pickle items into a temporary file, for another process of this run."""
    try:
        with naming(path), path.open("wb") as stream:
            for item in items:
                pickler = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
                pickler.dispatch_table = {**copyreg.dispatch_table, Placed: _packed}
                pickler.dump(item)
    except OSError as error:
        if error.filename == str(path):
            remedy = "Work waits there for its turn. Make room, set TMPDIR, or use --jobs 1"
            raise OSError(error.errno, f"{error.strerror}. {remedy}", error.filename) from None
        raise
    return path


def unspooled(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:
        while stream.peek(1):
            with building():
                item = pickle.load(stream)
            yield item


def size_of(path: Path) -> int:
    """In bytes, as it is stored. Of a pipe it is not known."""
    return path.stat().st_size if is_stored(path) else 0


def tasks(
    files: Sequence[Path],
    sizes: Sequence[int],
    options: Options,
    workers: int,
    have_started: Callable[[], bool] = lambda: True,
) -> Iterator[list[Step]]:
    """Workers read whole files, since parsing costs as much as lookup.

    A pipe, or a file that is far more than a worker's share, is read here and its documents are dealt out.
    So is any file until the workers `have_started`.
    """
    largest = 1.5 * sum(sizes) / min(workers, _FED_BY_ONE)
    task: list[Step] = []
    filled = 0
    for path, size in zip(files, sizes, strict=True):
        whole = 0 < size <= largest and have_started()
        for step in [path] if whole else _unfolded([path], options):
            task.append(step)
            if isinstance(step, Placed):
                filled += len(step.document.text) + writing.COST_OF_A_DOCUMENT
            else:
                filled += size * whole + _COST_OF_A_FILE
            if filled >= _TASK_SIZE:
                yield task
                task, filled = [], 0
    if task:
        yield task
