"""Which files a run reads, and where each one's output goes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.identity import common_folder, longer_names, name_of
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.sources import STDIN, document_files, exists, files_inside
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
    names: dict[str, str]
    """The `longer_names` of the files."""
    root: str
    """Their `common_folder`."""
    has_pdf: bool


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
    files = [(source, file) for source in sources for file in document_files(source, options, out)]
    inside = list(files_inside((file for _, file in files), options))
    longer = longer_names(inside)
    for source, file in files:
        below = file.parent.relative_to(source) if file != source else Path()
        # A letter may be there both as Word and as PDF.
        keeps_suffix = names.suffix(file) in names.LAID_OUT and name_of(file, longer).endswith(file.name)
        name = ("stdin" if file == STDIN else file.name if keeps_suffix else names.stem(file)) + writer.suffix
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
    has_pdf = options.format == "pdf" or any(names.suffix(file) == ".pdf" for file in inside)
    return Plan(targets, out, is_folder, protected, sources, longer, common_folder(inside), has_pdf)


def _first_clash(keyed: Iterable[tuple[Path, str]]) -> tuple[Path, Path] | None:
    seen: dict[str, Path] = {}
    for path, key in keyed:
        if seen.setdefault(key, path) != path:
            return seen[key], path
    return None
