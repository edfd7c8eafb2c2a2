"""A run: events come from the workers in input order, and this process writes them."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from conceptmatch.batch.cluster import map_on_cluster
from conceptmatch.batch.ledger import Ledger, stamp
from conceptmatch.batch.plan import Plan, identity
from conceptmatch.batch.processes import on_processes
from conceptmatch.batch.work import Event, Job, Step, perform, tasks
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.reading import STDIN
from conceptmatch.formats.writing import Rendered, write_file, write_pair
from conceptmatch.io.names import file_stem
from conceptmatch.runtime.progress import progress_bar


class _NothingGood(Exception):
    """Every document failed, so an output would only look like an empty result."""


def _perform_whole(job: Job, task: list[Step]) -> list[Event]:
    return list(perform(job, task))


@dataclass
class Run:
    job: Job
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

    def execute(self) -> None:
        if self.plan.is_folder:
            self._into_folder()
            return
        with closing(self._events(list(self.plan.targets))) as events, suppress(_NothingGood):
            write_file(self._good(events), self.plan.output, self.job.writer)

    def _into_folder(self) -> None:
        ledger, writer = Ledger(self.plan.output, self.fingerprint), self.job.writer
        taken: set[str] = set()
        stamps = {}
        for file in self.plan.targets:
            outputs = ledger.finished(file)
            if outputs is None or not (writer.per_document or outputs == [self.plan.targets[file]]):
                stamps[file] = stamp(file)
                ledger.remove_stale(
                    file, (writer.suffix, ".txt") if writer.per_document else (writer.suffix,)
                )
            else:
                taken.update(path.stem.casefold() for path in outputs)
                self.skipped += 1
        started = 0

        def file_number(event: Event) -> int:
            nonlocal started
            started += event is None
            return started

        files = list(stamps)
        with closing(self._events(files)) as events:
            for number, group in groupby(events, file_number):
                file, failures = files[number - 1], self.failures
                with suppress(_NothingGood):
                    outputs = self._write(self._good(group), self.plan.targets[file], taken)
                    ledger.add(file, stamps[file] if self.failures == failures else None, outputs)

    def _write(self, parts: Iterable[Rendered], target: Path, taken: set[str]) -> list[Path]:
        if not self.job.writer.per_document:
            write_file(parts, target, self.job.writer)
            return [target]
        outputs = []
        for part in parts:
            try:
                for path in (target / f"{file_stem(part.id)}{suffix}" for suffix in (".txt", ".ann")):
                    if identity(path) in self.plan.protected:
                        raise ConceptMatchError(f"The output {path} is also an input. Choose another folder.")
                outputs += write_pair(part, target, taken)
            except ConceptMatchError as error:
                self.documents -= 1
                self.annotations -= part.annotations
                self._fail(error)
        return outputs

    def _fail(self, error: ConceptMatchError) -> None:
        self.failures += 1
        self.report(str(error))

    def _good(self, events: Iterable[Event]) -> Iterator[Rendered]:
        documents, failures = self.documents, self.failures
        for event in events:
            if isinstance(event, Rendered):
                self.documents += 1
                self.annotations += event.annotations
                yield event
            elif event is not None:
                self._fail(event)
        if self.documents == documents and self.failures > failures and not self.job.writer.per_document:
            raise _NothingGood

    def _events(self, files: list[Path]) -> Generator[Event, None, None]:
        several = len(files) > 1
        with (
            closing(self._dispatch(files)) as events,
            progress_bar(
                show=self.progress,
                total=len(files) if several else None,
                unit=" files" if several else " documents",
            ) as bar,
        ):
            for event in events:
                if (event is None) == several:
                    bar.update()
                yield event

    def _dispatch(self, files: list[Path]) -> Generator[Event, None, None]:
        if not files:
            return
        if self.scheduler:
            # A worker has a working folder of its own.
            files = [file if file == STDIN else file.absolute() for file in files]
            work = tasks(files, self.job.options, 2)
            for events in map_on_cluster(self.scheduler, _perform_whole, self.job, work):
                yield from events
        elif self.workers > 1:
            yield from on_processes(
                self.job, tasks(files, self.job.options, self.workers), self.workers, self.index
            )
        else:
            yield from perform(self.job, files)
