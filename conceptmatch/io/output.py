"""Where results go, and which format the name of the place asks for."""

import gzip
import io
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from conceptmatch.errors import ConceptMatchWarning
from conceptmatch.io.files import Instead, replacing
from conceptmatch.io.guard import Kind
from conceptmatch.io.temporary import naming

STDOUT = Path("-")


@contextmanager
def output_stream(path: Path, kind: Kind | None = None, instead: Instead = None) -> Iterator[IO[bytes]]:
    """Standard output for "-", or else a file that appears only when whole, gzipped if its name says so."""
    if path == STDOUT:
        with naming("Standard output"):
            sys.stdout.flush()
            if isinstance(getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), io.FileIO):
                # Python's own stream would fail again at exit or, if unbuffered, write a part in silence.
                with open(sys.stdout.fileno(), "wb", closefd=False) as buffered:
                    yield buffered
            else:
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()
        return
    with replacing(path, kind, instead) as temporary, temporary.open("wb") as stream:
        if is_gzipped(path):
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield stream


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_by_suffix(path: Path, formats: Mapping[str, str]) -> str:
    """The format that `formats` gives for a file's suffix. Any other file is TSV, with a warning."""
    suffix = Path(path.stem if is_gzipped(path) else path.name).suffix.lower()
    if suffix not in formats and path != STDOUT and (path.is_file() or not path.exists()):
        warnings.warn(
            f"{path} is written as TSV, since its suffix is none of {', '.join(formats)}.",
            ConceptMatchWarning,
            stacklevel=4,
        )
    return formats.get(suffix, "tsv")
