"""Plain text: a file is a document, and offsets count its own line ends."""

from collections.abc import Iterator
from typing import TextIO

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item, attempt
from conceptmatch.io.files import open_text
from conceptmatch.io.names import file_stem, stem
from conceptmatch.runtime import limits

# Where standoff files keep their texts, seen from their own folder. The last is CRAFT's layout.
_TEXT_FOLDERS = ". texts txt ../texts ../txt ../Text ../text ../Articles ../../../../articles/txt"
_ENDS = (".txt", ".TXT", ".txt.gz")


def whole_text(stream: TextIO, name: str) -> str:
    blocks, size = [], 0
    while block := stream.read(2**20):
        blocks.append(block)
        size += len(block)
        limits.DOCUMENT.check(size, name)
    return "".join(blocks)


def read(file: Input) -> Iterator[Item]:
    def document() -> Document:
        with file.text(newline="") as stream:
            return Document(file.id, whole_text(stream, file.name))

    yield attempt(document)


def text_beside(file: Input, *ids: str, needed: bool = True) -> str | None:
    """The text of a standoff file, or of the document that it gives these names. Gold must have one."""
    is_gold = file.options.role == "gold"
    stems = [file_stem(id) for id in ids] or [file.path.stem, stem(file.path)]
    names = dict.fromkeys(f"{name}{end}" for name in stems for end in _ENDS)
    for place in _TEXT_FOLDERS.split() if is_gold else ["."]:
        if not (folder := file.path.parent / place).is_dir():
            continue
        # Only in a folder of texts does a file of the very same name hold the text.
        for path in (folder / name for name in ([*names] if place == "." else [*names, *stems])):
            if path.is_file() and not (file.path.is_file() and path.samefile(file.path)):
                with open_text(path, file.options.encoding, newline="") as stream:
                    return whole_text(stream, str(path))
    if is_gold and needed:
        raise ConceptMatchError(
            f"{file.name} has no text. Put {stems[-1]}.txt beside it, or in a folder named texts."
        )
    return None
