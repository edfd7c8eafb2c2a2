"""Files that look like documents and are not read. Each is refused by name, with the way out."""

import re
from collections.abc import Iterator

from conceptmatch.errors import ConceptMatchError
from conceptmatch.formats.inputs import Input, Item
from conceptmatch.io import names

SUFFIXES = (".doc", ".rtf", ".odt")
"""A folder's letters are refused aloud. Its pictures are more often figures, and are passed over."""

_CONVERT = "Save it as .docx, in Word or with `soffice --convert-to docx FILE`."
_OFFICE = b"\xd0\xcf\x11\xe0"
_REFUSALS = {
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|.{4}ftyp(heic|avif|mif1)"
    rb"|.{128}DICM": "is an image. Turn it into text by OCR first, as `tesseract FILE NAME` does.",
    rb"(\xef\xbb\xbf)?\s*\{\\rtf": f"is RTF. {_CONVERT}",
    rb"PK.{28}mimetype.{0,64}opendocument\.text": f"is an OpenDocument text (.odt). {_CONVERT}",
    _OFFICE + b".*" + "EncryptedPackage".encode("utf-16-le"): "is encrypted. Save a copy without a password.",
}


def reason(file: Input) -> str:
    for start, refusal in _REFUSALS.items():
        if re.match(start, file.head, re.DOTALL):
            return refusal
    suffix = names.suffix(file.path)
    # Excel's old files start as Word's do, and are refused as tables.
    is_word = suffix in (".doc", ".docx") or "WordDocument".encode("utf-16-le") in file.head
    if file.head.startswith(_OFFICE) and is_word:
        return f"is in Word's old format (.doc){', or is encrypted' * (suffix == '.docx')}. {_CONVERT}"
    return ""


def read(file: Input) -> Iterator[Item]:
    yield ConceptMatchError(f"{file.name} {reason(file) or f'is not read. {_CONVERT}'}")
