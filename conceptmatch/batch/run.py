"""A run: events come from the workers in input order, and this process writes them."""

import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from conceptmatch.batch.ledger import Ledger, stamp
from conceptmatch.batch.plan import Plan, identity
from conceptmatch.batch.progress import counter
from conceptmatch.batch.work import Event, Job, Parsed, Step, perform, tasks, with_warnings
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import BrokenFile, Options
from conceptmatch.formats.reading import STDIN
from conceptmatch.formats.writing import Rendered, Writer, shape_of, write_pair
from conceptmatch.io import names
from conceptmatch.io.temporary import sweep_scratch
from conceptmatch.systems.system import System


class _NoOutput(Exception):
    """An output would only look like an empty result, or take the place of a better one."""


def _perform_whole(job: Job, task: list[Step]) -> list[Event]:
    return list(with_warnings(perform(job, task)))


@dataclass
class Run:
    load: Callable[[], System]
    options: Options
    writer: Writer
    plan: Plan
    fingerprint: str
    report: Callable[[str], object]
    """Told of each bad document."""
    workers: int = 1
    scheduler: str | None = None
    index: Path | None = None
    progress: bool = True

    documents: int = 0
    annotations: int = 0
    failures: int = 0
    skipped: int = 0
    spared: dict[Path, Path | None] = field(default_factory=dict)
    """Old outputs that stay, as an input could not be read to its end, and where the new results are."""
    _broken: bool = False

    def execute(self) -> None:
        sweep_scratch()
        if self.plan.is_folder:
            self._into_folder()
            return
        with self._started(list(self.plan.targets)) as events, suppress(_NoOutput):
            self.writer.write(self._good(events), self.plan.output, self._instead)

    def _instead(self, path: Path) -> Path:
        """Where a finished output goes. What was made of a part of the input never replaces an old one."""
        place = path
        if self._broken and path.exists():
            if self.plan.is_folder:
                self.spared[path] = None
                raise _NoOutput
            ending = len(names.suffix(path)) + len(".gz") * (path.suffix.lower() == ".gz")
            cut = len(path.name) - ending
            place = self.spared[path] = path.with_name(f"{path.name[:cut]}.incomplete{path.name[cut:]}")
        return self._checked(place)

    def _checked(self, path: Path) -> Path:
        if identity(path) in self.plan.protected:
            raise ConceptMatchError(f"The output {path} is also an input. Choose another folder.")
        return path

    def _into_folder(self) -> None:
        ledger, writer = Ledger(self.plan.output, self.fingerprint), self.writer
        is_brat = writer.format == "brat"
        taken: set[str] = set()
        stamps = {}
        for file in self.plan.targets:
            outputs = ledger.finished(file)
            if outputs is None or not (is_brat or outputs == [self.plan.targets[file]]):
                stamps[file] = stamp(file)
            else:
                taken.update(path.stem.casefold() for path in outputs)
                self.skipped += 1
        started = 0

        def file_number(event: Event) -> int:
            nonlocal started
            started += event is None
            return started

        files = list(stamps)
        with self._started(files) as events:
            ledger.compact()
            for number, group in groupby(events, file_number):
                file, failures, self._broken = files[number - 1], self.failures, False
                outputs = self._write(self._good(group), self.plan.targets[file], taken)
                suffixes = (writer.suffix, ".txt") if is_brat else (writer.suffix,)
                for path in set(ledger.intact(file)) - set(outputs):
                    if self._broken and path.suffix in suffixes:
                        outputs.append(path)
                    elif path.suffix in suffixes:
                        path.unlink()  # An earlier run made it, and it would pass for a result of this one.
                ledger.add(file, stamps[file] if self.failures == failures else None, outputs)

    def _write(self, parts: Iterable[Rendered], target: Path, taken: set[str]) -> list[Path]:
        if self.writer.format != "brat":
            with suppress(_NoOutput):
                self.writer.write(parts, target, self._instead)
                return [target]
            return []
        outputs = []
        with suppress(_NoOutput):
            for part in parts:
                try:
                    outputs += write_pair(part.body, target, taken, self._checked)
                except ConceptMatchError as error:
                    self.documents -= 1
                    self.annotations -= part.annotations
                    self._fail(error)
        return outputs

    def _fail(self, error: ConceptMatchError) -> None:
        self.failures += 1
        self._broken |= isinstance(error, BrokenFile)
        self.report(str(error))

    def _good(self, events: Iterable[Event]) -> Iterator[Rendered]:
        good, failures = False, self.failures
        for event in events:
            if isinstance(event, Rendered):
                good = True
                self.documents += event.documents
                self.annotations += event.annotations
                yield event
            elif isinstance(event, Warning):
                warnings.warn(event, stacklevel=1)
            elif event is not None:
                self._fail(event)
        if not good and self.failures > failures:
            raise _NoOutput

    @contextmanager
    def _started(self, files: list[Path]) -> Iterator[Iterator[Event]]:
        """Load the system, which decides the writer's columns, and yield the events of these files."""
        systems: list[System] = []
        step_for: Callable[[Path], Path | Parsed] = Path
        with ExitStack() as stack:
            if (
                not self.scheduler
                and len(files) >= self.workers > 1
                and not self.index
                and sys.platform == "linux"
            ):
                from conceptmatch.batch.ahead import reading_ahead

                ahead = reading_ahead(
                    files, self.options, self.workers - 1, lambda: systems.append(self.load())
                )
                step_for = stack.enter_context(ahead)
            system = systems[0] if systems else self.load()
            shape = shape_of(system, self.writer.shape.extra, self.writer.shape.kept)
            self.writer = self.writer._replace(shape=shape)
            job = Job(system, self.options, self.writer, self.plan.is_folder)
            events = stack.enter_context(closing(self._dispatch(job, files, step_for)))
            yield stack.enter_context(closing(self._counted(events, len(files))))

    def _counted(self, events: Iterable[Event], files: int) -> Generator[Event, None, None]:
        total, unit = (files, " files") if files > 1 else (None, " documents")
        with counter(self.progress, total, unit) as advance:
            for event in events:
                advance(event is None if total else event.documents if isinstance(event, Rendered) else 0)
                yield event

    def _dispatch(
        self, job: Job, files: list[Path], step_for: Callable[[Path], Path | Parsed]
    ) -> Generator[Event, None, None]:
        if not files:
            return
        if self.scheduler:
            from conceptmatch.batch.cluster import map_on_cluster

            # A worker has a working folder of its own.
            files = [file if file == STDIN else file.absolute() for file in files]
            for events in map_on_cluster(self.scheduler, _perform_whole, job, tasks(files, job.options, 2)):
                yield from events
        elif self.workers > 1:
            from conceptmatch.batch.processes import on_processes

            work = tasks(files, job.options, self.workers, step_for)
            yield from on_processes(job, work, self.workers, self.index)
        else:
            yield from perform(job, files)
