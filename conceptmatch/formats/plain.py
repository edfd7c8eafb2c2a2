"""Plain text: a file is a document, and offsets count its own line ends."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item
from conceptmatch.io.files import open_text
from conceptmatch.io.names import stem
from conceptmatch.runtime import limits

# Where standoff files keep their texts, seen from their own folder. The last is CRAFT's layout.
_TEXT_FOLDERS = (".", "texts", "txt", "../texts", "../txt", "../../../../articles/txt")
_ENDS = (".txt", ".TXT", ".txt.gz")


def _whole(stream: TextIO, name: str) -> str:
    blocks, size = [], 0
    while block := stream.read(2**20):
        blocks.append(block)
        size += len(block)
        limits.DOCUMENT.check(size, name)
    return "".join(blocks)


def read(file: Input) -> Iterator[Item]:
    with file.text(newline="") as stream:
        text = _whole(stream, file.name)
    yield Document(file.id, text)


def text_beside(file: Input) -> str | None:
    """The text of a standoff file. Gold must have one; predictions need not."""
    names = dict.fromkeys(f"{name}{end}" for name in (file.path.stem, stem(file.path)) for end in _ENDS)
    folders = _TEXT_FOLDERS if file.options.role == "gold" else _TEXT_FOLDERS[:1]
    for path in (Path(file.path.parent, folder, name) for folder in folders for name in names):
        if path.is_file():
            with open_text(path, file.options.encoding, newline="") as stream:
                return _whole(stream, str(path))
    if file.options.role == "gold":
        raise ConceptMatchError(
            f"{file.name} has no text. Put {stem(file.path)}.txt beside it, or in a folder named texts."
        )
    return None
