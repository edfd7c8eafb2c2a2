"""Which files a run reads, and where each one's output goes."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.sources import STDIN, document_files, exists
from conceptmatch.formats.writing import Writer
from conceptmatch.io import archives, names
from conceptmatch.io.guard import Identity, check_unread, identities


class Plan(NamedTuple):
    targets: dict[Path, Path]
    """Each input file, in order, with the file (for brat, the folder) that its annotations go to."""
    output: Path
    is_folder: bool
    """Whether each input has outputs of its own."""
    protected: frozenset[Identity]
    """Every file that is read."""
    sources: list[Path]
    """The files and folders that were named."""


def names_folder(output: str) -> bool:
    return Path(output).is_dir() or output.endswith(("/", "\\"))


def plan(
    inputs: Sequence[str], output: str, options: Options, writer: Writer, also_read: Iterable[Path]
) -> Plan:
    out = Path(output)
    is_brat, is_packets = writer.format == "brat", writer.format == "phenopacket"
    is_folder = is_brat or names_folder(output)
    if is_folder and (out == STDIN or out.is_file()):
        raise ConceptMatchError("This output is a folder of files. Name a folder with -o.")
    is_folder &= not is_packets  # A patient's documents may be in several inputs.
    sources = list(map(Path, inputs))
    if not any(map(exists, sources)):
        raise ConceptMatchError(f"{sources[0]}: no such file or folder. To annotate a string, pipe it in.")
    targets: dict[Path, Path] = {}
    for source in sources:
        for file in document_files(source, options, out):
            below = file.parent.relative_to(source) if file != source else Path()
            name = ("stdin" if file == STDIN else names.stem(file)) + writer.suffix
            targets.setdefault(file, out / below / name if is_folder and not is_brat else out)
    read = (path if path.exists() else archives.holder(path) or path for path in [*targets, *also_read])
    protected = identities(read)
    for target in set(targets.values()):
        check_unread(target, protected)
    if is_brat:
        if out.resolve() in {file.parent.resolve() for file in targets if file != STDIN}:
            raise ConceptMatchError(f"The output would overwrite the input in {out}. Choose another folder.")
    elif is_folder and (clash := _first_clash((f, str(t).casefold()) for f, t in targets.items())):
        raise ConceptMatchError(
            f"{clash[0]} and {clash[1]} would both be written to {targets[clash[1]]}. Rename one, or name "
            "a folder that holds both."
        )
    elif clash := _first_clash(
        (f, names.stem(f)) for f in targets if names.suffix(f) == ".txt" and not is_folder
    ):
        message = f"{clash[0]} and {clash[1]} have the same document id. Rename one to tell their rows apart."
        warnings.warn(message, ConceptMatchWarning, stacklevel=2)
    return Plan(targets, out, is_folder, protected, sources)


def _first_clash(keyed: Iterable[tuple[Path, str]]) -> tuple[Path, Path] | None:
    seen: dict[str, Path] = {}
    for path, key in keyed:
        if seen.setdefault(key, path) != path:
            return seen[key], path
    return None
