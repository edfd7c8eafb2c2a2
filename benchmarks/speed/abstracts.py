"""PubMed XML made from a corpus's prose, in records padded with authors and references as real ones are."""

import gzip
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

_CHARS, _TITLE_WORDS = 1500, 14
# Real abstracts never stop bringing words that were not seen before.
_NEW_WORDS = 2


def records(texts: Sequence[str]) -> Iterator[str]:
    """Without end, and the same on every run."""
    lines = [line for text in texts for line in text.split("\n")]
    prose = " ".join([line for line in lines if len(line) > 300] or lines)
    rng, filler = random.Random(0), escape(prose[:200_000]).split()

    def some(tag: str, count: int, attributes: str = "") -> str:
        return f"<{tag}{attributes}>{' '.join(rng.choices(filler, k=count))}</{tag}>"

    def author() -> str:
        names = some("LastName", 1) + some("ForeName", 1) + "<Initials>A</Initials>"
        place = f"<AffiliationInfo>{some('Affiliation', 12)}</AffiliationInfo>"
        return f'<Author ValidYN="Y">{names}{place}</Author>\n'

    def heading() -> str:
        return f"<MeshHeading>{some('DescriptorName', 2, attributes)}</MeshHeading>\n"

    def reference() -> str:
        id = f'<ArticleId IdType="pubmed">{rng.randrange(10**7)}</ArticleId>'
        return f"<Reference>{some('Citation', 8)}<ArticleIdList>{id}</ArticleIdList></Reference>\n"

    attributes = ' UI="D001" MajorTopicYN="N"'
    for pmid in range(1, 10**9):
        start = prose.find(". ", rng.randrange(max(len(prose) - 2 * _CHARS, 1))) + 2
        words = escape(prose[start : start + _CHARS]).split(" ")
        for at in rng.sample(range(len(words)), _NEW_WORDS):
            words[at] = "".join(rng.choices("abcdeilmnoprstuy", k=9))
        authors, headings, references = (
            "".join(make() for _ in range(count))
            for make, count in ((author, 6), (heading, 10), (reference, 12))
        )
        yield (
            f'<PubmedArticle><MedlineCitation Status="MEDLINE"><PMID Version="1">{pmid}</PMID><Article>'
            f"<Journal>{some('Title', 3)}</Journal>"
            f"<ArticleTitle>{' '.join(words[:_TITLE_WORDS])}</ArticleTitle>"
            f"<Abstract><AbstractText>{' '.join(words[_TITLE_WORDS:])}</AbstractText></Abstract>"
            f"<AuthorList>{authors}</AuthorList></Article><MeshHeadingList>{headings}</MeshHeadingList>"
            f"</MedlineCitation><PubmedData><ReferenceList>{references}</ReferenceList></PubmedData>"
            "</PubmedArticle>\n"
        )


def packed(source: Iterator[str], count: int) -> bytes:
    """The next records as a gzip member, which can stand in any number of files."""
    return gzip.compress("".join(islice(source, count)).encode(), 4)


def write(path: Path, members: Sequence[bytes]) -> Path:
    head = b'<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>\n'
    with path.open("wb") as stream:
        stream.writelines([gzip.compress(head), *members, gzip.compress(b"</PubmedArticleSet>\n")])
    return path
