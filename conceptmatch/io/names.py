"""Between file names and document ids."""

import hashlib
import re
from pathlib import PurePath

_PACKED = r"(?:\.gz|\.bz2|\.xz|\.zip)?$"
_ENDINGS = (
    "txt|text|ann|a1|a2|bionlp|knowtator|bioc|pubtator|xml|nxml|pxml|json|jsonl|ndjson|csv|tsv|xlsx|parquet"
    "|nbib|medline|ris|tar|tgz"
)
LAID_OUT = (".docx", ".pdf", ".html", ".htm", ".xhtml")
# `a.pdf.txt` is the text of the document `a.pdf`.
_SUFFIXES = re.compile(rf"(?<=.)(?:\.(?:docx|pdf|x?html?)|(?:\.(?:{_ENDINGS}))*){_PACKED}", re.IGNORECASE)
_SUFFIX = re.compile(rf"(?<=.)(\.[^.]*?)?{_PACKED}", re.IGNORECASE)
_UNSAFE = re.compile(r'[\x00-\x1f"*/:<>?\\|]|^\.')
_ESCAPE = re.compile(r"%([01][0-9A-F]|2[2AF]|3[ACEF]|[57]C|(?<=^%)2E)")
_LONGEST_NAME = 200


def is_hidden(name: str) -> bool:
    """Whether a file or folder is hidden, or an editor's copy."""
    return name.startswith((".", "~$", "__MACOSX")) or name.endswith("~")


def suffix(path: PurePath) -> str:
    """The last suffix in lower case, leaving aside one of compression."""
    match = _SUFFIX.search(path.name)
    return (match[1] or "").lower() if match else ""


def stem(path: PurePath) -> str:
    """A file's name without its format suffixes: `v1.2.txt.knowtator.xml` gives `v1.2`."""
    return _SUFFIXES.sub("", path.name, count=1)


def document_id(path: PurePath) -> str:
    """The id of the one document in a file. It undoes the escapes of `file_stem`."""
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), stem(path))


def file_stem(id: str) -> str:
    """A document id as one harmless part of a path."""
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", id).encode(errors="backslashreplace")
    if not name or len(name) > _LONGEST_NAME:
        name = name[:_LONGEST_NAME] + b"-" + hashlib.sha256(name).hexdigest()[:16].encode()
    return name.decode(errors="ignore")
