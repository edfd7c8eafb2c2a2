"""PDF: the words of each page and where they stand, as PDFium reads them. Nothing in the file is run."""

import ctypes
import math
import re
import threading
import unicodedata
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

from conceptmatch.documents import Document
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning, missing_extra
from conceptmatch.formats.inputs import Input, Item, attempt
from conceptmatch.formats.paragraphs import document_of
from conceptmatch.formats.reflow import Line, Word, lines_of, reflowed
from conceptmatch.runtime import limits

# PDFium may be used by only one thread at a time.
_LOCK = threading.Lock()
_DEFLATED = re.compile(rb"(?<!end)stream(?:\r\n|\r|\n)(?=[\x08\x18(8HXhx])")
# PDFium has this in place of a hyphen that ends a line.
_HYPHEN = "\x02"
_WORD = re.compile(r"[^\s\x02]*\x02|[^\s\x02]+")
_CITATION = re.compile(r"(?<=[a-z]{4})[0-9]+(?:[,–-][0-9]+)*(?=\W*$)")
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd-\uffff]")
# Word's bullets come from symbol fonts, and so from Unicode's private area.
_BULLETS = frozenset("\uf0b7\uf0a7\uf0d8\uf076\uf0fc")
# A page with more has a plot, whose points are no bullets.
_MOST_OBJECTS = 5000
_OCR = "Add a text layer by OCR, as `ocrmypdf --force-ocr` does."


def read(file: Input) -> Iterator[Item]:
    yield attempt(_document, file)


def _document(file: Input) -> Document:
    try:
        import pypdfium2 as pdfium
    except ImportError:
        raise missing_extra(f"{file.name}: reading PDF", "documents") from None
    data = file.stream.read()
    _check_unpacked(data, file.name)
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as pdf:
            pages, scans = _pages(pdf, file.name)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise ConceptMatchError(
                f"{file.name} is an encrypted PDF. Open it with its password, and save a copy without one."
            ) from None
        raise ConceptMatchError(
            f"{file.name} is truncated or damaged, or is no PDF. Get a new copy."
        ) from None
    if not any(pages) or len(scans) == len(pages):
        raise ConceptMatchError(f"{file.name} is a PDF with no text to read, such as a scan. {_OCR}")
    if scans:
        listed = ", ".join(map(str, scans[:20])) + ", ..." * (len(scans) > 20)
        message = f"{file.name} has no text to read on page {listed}, as in a scan. {_OCR}"
        warnings.warn(message, ConceptMatchWarning, stacklevel=2)
    paragraphs, starts = reflowed(pages)
    return replace(document_of(file.id, paragraphs), pages=starts)


def _check_unpacked(data: bytes, name: str) -> None:
    """PDFium inflates a stream whole, so each is measured first. Pictures are never inflated."""
    starts = [found.end() for found in _DEFLATED.finditer(data)]
    total = 0
    for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
        if re.search(rb"/Subtype\s*/Image", data[max(start - 1024, 0) : start].rpartition(b"obj")[2]):
            continue
        packed = data[start:end]
        with suppress(zlib.error):
            while packed:  # A stream may be deflated several times.
                packed = zlib.decompressobj().decompress(packed, limits.DOCUMENT.value + limits.MARKUP + 1)
                total += len(packed)
                limits.DOCUMENT.check(len(packed) - limits.MARKUP, f"{name}, unpacked,")
                limits.UNPACKED.check(total, f"{name}, unpacked,")


def _pages(pdf: Any, name: str) -> tuple[list[list[Line]], list[int]]:
    """The lines of each page, and the numbers of the pages that show something and have no text."""
    from pypdfium2 import raw

    pages, scans, size = [], [], 0
    for number in range(len(pdf)):
        if pdf.get_formtype():  # What was typed into a form becomes text of the page.
            with closing(pdf[number]) as page:
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(pdf[number]) as page, closing(page.get_textpage()) as characters:
            limits.DOCUMENT.check(size := size + characters.count_chars(), name)
            words = list(_words(characters.raw, characters.count_chars()))
            text = "".join(word.text for word in words)
            if 2 * text.count("\ufffd") > len(text):  # Its fonts do not say which letters they draw.
                words = []
            if _is_scan(page, text if words else ""):
                scans.append(number + 1)
            left, bottom, right, top = page.get_cropbox()
            turned = 2 * sum(word.direction % 2 for word in words) > len(words)
            pages.append(
                lines_of(list(_with_bullets(words, page)), number, top - bottom if turned else right - left)
            )
    return pages, scans


def _with_bullets(words: list[Word], page: Any) -> Iterator[Word]:
    """A browser draws a list's bullets as shapes. Each becomes a word, as Word's are."""
    from pypdfium2 import raw

    is_plain = raw.FPDFPage_CountObjects(page) <= _MOST_OBJECTS
    shapes = page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1) if is_plain else ()
    boxes = (shape.get_bounds() for shape in shapes)
    dots = [(x0, x1, (y0 + y1) / 2) for x0, y0, x1, y1 in boxes if 2 < x1 - x0 < 8 and 2 < y1 - y0 < 8]
    baseline = math.inf
    for word in words:
        if not word.direction and abs(word.baseline - baseline) > word.size / 2:
            for left, right, middle in dots:
                if 0 < word.left - right < 1.5 * word.size and 0 < middle - word.baseline < 0.7 * word.size:
                    yield word._replace(text="•", left=left, right=right)
                    break
        baseline = word.baseline
        yield word


def _is_scan(page: Any, text: str) -> bool:
    """A scanner or a fax may stamp a line of text on the picture of a page."""
    from pypdfium2 import raw

    if not text:
        return bool(raw.FPDFPage_CountObjects(page))
    if len(text) >= 80:
        return False
    boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1))
    covers = any((x1 - x0) * (y1 - y0) > 0.8 * math.prod(page.get_size()) for x0, y0, x1, y1 in boxes)
    # OCR lays its text over the picture, unseen.
    modes = (raw.FPDFTextObj_GetTextRenderMode(own) for own in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    return covers and raw.FPDF_TEXTRENDERMODE_INVISIBLE not in modes


def _words(page: Any, count: int) -> Iterator[Word]:
    """In the order in which the file draws them, which is nearly always that of reading."""
    from pypdfium2 import raw

    text = "".join(chr(min(raw.FPDFText_GetUnicode(page, n), 0x10FFFF)) for n in range(count))
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    font = ctypes.create_string_buffer(128)

    def word(start: int, end: int) -> Word:
        raw.FPDFText_GetMatrix(page, start, matrix)
        direction = round(math.atan2(matrix.b, matrix.a) / math.pi * 2) % 4
        # Points are complex numbers, so that a product turns sideways text upright.
        turn, edges = (-1j) ** direction, list[float]()
        for character in start, end - 1:
            raw.FPDFText_GetLooseCharBox(page, character, box)
            edges += (complex(box.left, box.top) * turn).real, (complex(box.right, box.bottom) * turn).real
        raw.FPDFText_GetCharOrigin(page, start, x, y)
        font.value = b""
        raw.FPDFText_GetFontInfo(page, start, font, len(font), None)
        return Word(
            _spelled(text[start:end]),
            min(edges),
            max(edges),
            (complex(x.value, y.value) * turn).imag,
            max(abs(raw.FPDFText_GetFontSize(page, start)) * math.hypot(matrix.c, matrix.d), 1),
            bool(re.search(rb"(?i)bold|black|medi|cmbx|[.-]B$", font.value)),
            direction,
            spaced=text[start - 1] in " \t\xa0",
        )

    for found in _WORD.finditer(text):
        start, end = found.span()
        if citation := _CITATION.search(found[0][:100]):
            cuts = start, start + citation.start(), start + citation.end(), end
            yield from (word(low, high) for low, high in pairwise(cuts) if low < high)
        else:
            yield word(start, end)


def _spelled(text: str) -> str:
    """With its pairs of surrogates, its ligatures and its loose accents as Unicode has them."""
    if text in _BULLETS:
        return "•"
    text = text.replace(_HYPHEN, "-")
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = re.sub("[\ufb00-\ufb06]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", text)
    return _NO_LETTER.sub("\ufffd", text)
