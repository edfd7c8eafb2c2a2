"""A saved grounder: a NumPy `.npz` file of its entries and corrections, and of any encoder's vectors.

The index is made again on opening, so a file does not depend on how a release normalises words.
"""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from conceptmatch.errors import ConceptMatchError
from conceptmatch.grounding.entries import Entries
from conceptmatch.io.files import StrPath, replacing
from conceptmatch.io.guard import Kind
from conceptmatch.kernels.strings import Array
from conceptmatch.version import __version__

FORMAT, VERSION = "conceptmatch-grounder", 2
_LISTS, _ARRAYS = Entries._fields[:3], Entries._fields[3:]


def is_grounder(path: StrPath) -> bool:
    """A zip file names its first member at byte 30."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as stream:
        return stream.read(30 + len(FORMAT))[30:] == FORMAT.encode()


GROUNDER = Kind("grounder", is_grounder, editable=False)


def write(path: StrPath, entries: Entries, about: dict[str, Any], vectors: Array | None) -> None:
    header = {"version": VERSION, "made_by": __version__, "about": about}
    header |= {name: getattr(entries, name) for name in _LISTS}
    arrays: dict[str, Any] = {FORMAT: np.frombuffer(json.dumps(header).encode(), np.uint8)}
    arrays |= {name: getattr(entries, name) for name in _ARRAYS}
    if vectors is not None:
        arrays["vectors"] = vectors.astype(np.float16)
    with replacing(path, GROUNDER) as temporary, temporary.open("wb") as stream:
        np.savez_compressed(stream, **arrays)


def read(path: StrPath) -> tuple[Entries, dict[str, Any], Array | None]:
    if not is_grounder(path):
        cause = "is not a saved grounder" if Path(path).exists() else "does not exist"
        raise ConceptMatchError(f"{path} {cause}. Make one with Grounder.save, or conceptmatch map --save.")
    data = io.BytesIO(Path(path).read_bytes())
    try:
        with np.load(data, allow_pickle=False) as arrays:
            header = json.loads(arrays[FORMAT].tobytes())
            if header["version"] <= VERSION:
                entries = Entries(*(header[name] for name in _LISTS), *(arrays[name] for name in _ARRAYS))
                vectors = arrays["vectors"].astype(np.float32) if "vectors" in arrays else None
                return entries, header["about"] | {"format": header["version"]}, vectors
    except MemoryError:
        raise
    except Exception:  # NumPy passes on whatever zipfile and its parser of headers raise.
        raise ConceptMatchError(
            f"The grounder {path} is damaged or cut short. Copy or build it again."
        ) from None
    raise ConceptMatchError(
        f"The grounder {path} has format {header['version']}, newer than this release's {VERSION}. "
        "Upgrade conceptmatch."
    )
