"""A run: events come from the workers in input order, and this process writes them."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from conceptmatch.batch.dispatch import Resources, dispatched
from conceptmatch.batch.ledger import INCOMPLETE, Ledger, outside, stamp
from conceptmatch.batch.plan import Plan
from conceptmatch.batch.progress import counter
from conceptmatch.batch.work import Event, Job, Keys
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats.identity import Register, name_of
from conceptmatch.formats.inputs import BrokenFile, Options
from conceptmatch.formats.writing import (
    Rendered,
    Writer,
    is_folder_of_packets,
    packet_file,
    shape_of,
    write_pair,
)
from conceptmatch.io import names
from conceptmatch.io.guard import Kind, check_replaceable, check_unread, objection, refuse
from conceptmatch.io.output import is_gzipped
from conceptmatch.io.temporary import sweep_scratch
from conceptmatch.systems.system import System

_ASIDE = ".conceptmatch-gone"


class _NoOutput(Exception):
    """An output would only look like an empty result, or take the place of a better one."""


def _warn(message: str) -> None:
    warnings.warn(message, ConceptMatchWarning, stacklevel=2)


def _incomplete(path: Path) -> Path:
    cut = len(path.name) - len(names.suffix(path)) - len(".gz") * is_gzipped(path)
    return path.with_name(path.name[:cut] + INCOMPLETE + path.name[cut:])


@dataclass
class Run:
    load: Callable[[], System]
    options: Options
    writer: Writer
    plan: Plan
    fingerprint: str
    report: Callable[[str], object]
    """Told of each bad document."""
    resources: Resources
    progress: bool = True

    documents: int = 0
    annotations: int = 0
    failures: int = 0
    skipped: int = 0
    spared: dict[Path, Path | None] = field(default_factory=dict)
    """Old outputs that stay, as an input could not be read to its end, and where the new results are."""
    _broken: bool = False
    _register: Register = field(default_factory=Register)
    _keys: dict[Path, bytearray] = field(default_factory=dict)
    _others: dict[Path, str] = field(default_factory=dict)
    """The files of the output folder that hold results of inputs that this run does not read."""

    def execute(self) -> None:
        sweep_scratch()
        self.options = self.options._replace(names=self.plan.names, root=self.plan.root)
        if self.plan.has_pdf:
            self.writer = self.writer.with_pages()
        with closing(self._register):
            self._execute()
        if not self.writer.patient:
            self._register.report()

    def _execute(self) -> None:
        output = self.plan.output
        if self.plan.is_folder:
            self._into_folder()
        elif self.writer.format == "phenopacket" and is_folder_of_packets(output):
            self._into_packets()
        else:
            check_replaceable(output, self.writer.kind)
            with self._started(list(self.plan.targets)) as events, suppress(_NoOutput):
                self.writer.write(self._good(events), output, self._instead)
                if output.is_file() and not self.spared:
                    self._remove([_incomplete(output)], self.writer.kind)

    def _instead(self, path: Path) -> Path:
        """Where a finished output goes. What was made of a part of the input never replaces an old one."""
        place = path
        if self._broken and path.exists():
            if self.plan.is_folder:
                self.spared[path] = None
                raise _NoOutput
            place = self.spared[path] = _incomplete(path)
        return self._checked(place)

    def _checked(self, path: Path) -> Path:
        check_unread(path, self.plan.protected)
        return path

    def _own(self, path: Path) -> Path:
        """Two patients' folders may each have a notes.csv, and one patient's notes may be in two tables."""
        if path in self._others:
            refuse(path, f"holds results of {self._others[path]}, which this run does not read")
        return self._checked(path)

    def _remove(self, stale: Iterable[Path], kind: Kind) -> None:
        """Remove what an earlier run made, since it would pass for a result of this one."""
        for path in filter(Path.exists, stale):
            if reason := objection(path, kind):
                _warn(f"{path} is no result of this run, but stays, since it {reason}.")
            else:
                self._checked(path).unlink()

    def _set_aside_orphans(self, ledger: Ledger) -> None:
        """The results of inputs that have left a folder cannot be made again, so they are not removed."""
        aside = self.plan.output / _ASIDE
        orphans = ledger.orphans(self.plan.sources)
        orphans = {path: input for path, input in orphans.items() if not objection(path, self.writer.kind)}
        for path in orphans:
            target = aside / path.relative_to(self.plan.output)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
        if orphans:
            _warn(
                f"Moved {len(orphans):,} result(s) to {aside}, since their inputs are gone, "
                f"such as {min(orphans.values())}."
            )

    def _by_file(self, files: list[Path], events: Iterable[Event]) -> Iterator[tuple[Path, Iterator[Event]]]:
        started = -1

        def file_of(event: Event) -> Path:
            nonlocal started
            started += event is None
            if isinstance(event, Keys):
                self._keys.setdefault(files[started], bytearray()).extend(event.joined)
            return files[started]

        return groupby(events, file_of)

    def _longer_name(self, file: Path) -> str:
        name = name_of(file, self.plan.names)
        return "" if name == names.document_id(file) else name

    def _record(self, ledger: Ledger, file: Path, read_as: list[int] | None, outputs: Iterable[Path]) -> None:
        ledger.add(file, read_as, outputs, self._longer_name(file), bytes(self._keys.pop(file, b"")))

    def _reserve_ids(self, ledger: Ledger) -> None:
        """Those of the results that earlier runs left in the folder."""
        for keys in ledger.keys_of_others(self.plan.targets, set(self.plan.targets.values())):
            self._register.add(keys)

    def _into_packets(self) -> None:
        """A patient's documents may be in several inputs, so all are read before any packet is written."""
        folder, files, kind = self.plan.output, list(self.plan.targets), self.writer.kind
        ledger = Ledger(folder, self.fingerprint, self.writer.suffix, outside(folder))
        self._others = ledger.others(files, self.plan.sources)
        self._reserve_ids(ledger)
        outputs: dict[Path, set[Path]] = {file: set() for file in files}
        earlier = {file: set(ledger.outputs(file)) for file in files}

        def noted(events: Iterable[Event]) -> Iterator[Event]:
            for file, group in self._by_file(files, events):
                for event in group:
                    if isinstance(event, Rendered):
                        patients = (patient for patient, _ in event.body.findings)
                        outputs[file].update(self._own(packet_file(folder, id, set())) for id in patients)
                    yield event

        with self._started(files, apart=True) as events, suppress(_NoOutput):
            self.writer.write(self._good(noted(events)), folder, self._instead)
            ledger.compact()
            for file in files:
                # A document that failed may be the only one of its patient.
                self._record(ledger, file, None, outputs[file] | (earlier[file] if self.failures else set()))
            self._remove(sorted(set().union(*earlier.values()) - ledger.claimed()), kind)
            self._set_aside_orphans(ledger)

    def _into_folder(self) -> None:
        ledger = Ledger(self.plan.output, self.fingerprint, self.writer.suffix)
        self._others = ledger.others(self.plan.targets, self.plan.sources)
        is_brat, general = self.writer.format == "brat", self.writer.kind
        intact: set[Path] = set()
        kind = general._replace(looks_untouched=lambda path: path in intact or general.looks_untouched(path))
        taken: set[str] = set()
        stamps, finished = {}, []
        for file, target in self.plan.targets.items():
            outputs = ledger.finished(file, self._longer_name(file))
            if (
                outputs is not None
                and (is_brat or outputs == [target])
                and self._register.add(ledger.keys(file))
            ):
                taken.update(path.stem.casefold() for path in outputs)
                finished.append(file)
                continue
            stamps[file] = stamp(file)
            intact.update(ledger.intact(file))
            # The names of a table's documents are not known yet. Those are checked as they come.
            standoff = target / f"{names.file_stem(names.document_id(file))}.ann"
            for path in [standoff, *ledger.outputs(file)] if is_brat else [self._own(target)]:
                if path.suffix == self.writer.suffix:
                    check_replaceable(path, kind)
        self._reserve_ids(ledger)
        self.skipped, files = len(finished), list(stamps)
        with self._started(files, apart=True) as events:
            ledger.compact()
            for file in finished:
                ledger.confirm(file)
            for file, group in self._by_file(files, events):
                failures, self._broken = self.failures, False
                outputs = self._write(self._good(group), self.plan.targets[file], taken, kind)
                stale = sorted(ledger.outputs(file).keys() - outputs - self._others.keys())
                if not self._broken:
                    # A document may have moved to an input that is done already.
                    self._remove((path for path in stale if path.stem.casefold() not in taken), kind)
                outputs += filter(Path.exists, stale) if self._broken else ()
                self._record(ledger, file, stamps[file] if self.failures == failures else None, outputs)
        self._set_aside_orphans(ledger)

    def _write(self, parts: Iterable[Rendered], target: Path, taken: set[str], kind: Kind) -> list[Path]:
        outputs = []
        with suppress(_NoOutput):
            if self.writer.format != "brat":
                return self.writer.write(parts, target, self._instead, kind)
            for part in parts:
                try:
                    outputs += write_pair(part.body, target, taken, kind, self._own)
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
            elif isinstance(event, ConceptMatchError):
                self._fail(event)
        if not good and self.failures > failures:
            raise _NoOutput

    @contextmanager
    def _started(self, files: list[Path], apart: bool = False) -> Iterator[Iterator[Event]]:
        """Load the system, which decides the writer's columns, and yield the events of these files."""

        def load() -> Job:
            system = self.load()
            shape = shape_of(system, self.writer.shape.extra, self.writer.shape.kept)
            self.writer = self.writer._replace(shape=shape)
            return Job(system, self.options, self.writer, apart)

        with (
            dispatched(load, files, self.options, self.resources, self._register) as events,
            closing(self._counted(events, len(files))) as counted,
        ):
            yield counted

    def _counted(self, events: Iterable[Event], files: int) -> Generator[Event, None, None]:
        total, unit = (files, " files") if files > 1 else (None, " documents")
        with counter(self.progress, total, unit) as advance:
            for event in events:
                advance(event is None if total else event.documents if isinstance(event, Rendered) else 0)
                yield event
