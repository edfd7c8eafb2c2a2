"""How annotation scales: `python -m benchmarks.scale`.

The input is PubMed XML made here: pieces of the corpus as abstracts, in records padded with authors and
references, since parsing those is most of the work on the real files.
"""

import gzip
import os
import time
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import click

from benchmarks.corpora import CORPORA
from benchmarks.support import options
from benchmarks.support.timing import Usage, best_in_turn, watch
from conceptmatch.annotator import Annotator
from conceptmatch.errors import missing_extra

_ABSTRACT_CHARS = 1400
_FILES = 10
_ROUNDS = 3
_AUTHOR = (
    '<Author ValidYN="Y"><LastName>Name</LastName><ForeName>Given</ForeName><Initials>G</Initials>'
    "<AffiliationInfo><Affiliation>Department of Biology, A University, A City, A Country.</Affiliation>"
    "</AffiliationInfo></Author>"
)
_REFERENCE = (
    "<Reference><Citation>A Journal. 2020 Jan;12(3):45-67</Citation><ArticleIdList>"
    '<ArticleId IdType="pubmed">12345678</ArticleId></ArticleIdList></Reference>'
)
_RECORD = (
    "<PubmedArticle><MedlineCitation><PMID>{id}</PMID><Article><ArticleTitle>{title}</ArticleTitle>"
    f"<Abstract><AbstractText>{{abstract}}</AbstractText></Abstract><AuthorList>{_AUTHOR * 6}</AuthorList>"
    f"</Article></MedlineCitation><PubmedData><ReferenceList>{_REFERENCE * 15}</ReferenceList></PubmedData>"
    "</PubmedArticle>\n"
)


def _records(text: str, count: int) -> bytes:
    pieces = (text[start : start + _ABSTRACT_CHARS] for start in cycle(range(0, len(text), _ABSTRACT_CHARS)))
    return "".join(
        _RECORD.format(id=id, title=escape(piece[:100]), abstract=escape(piece[100:]))
        for id, piece in enumerate(islice(pieces, count), 1)
    ).encode()


def _write(path: Path, packed_records: bytes) -> Path:
    path.write_bytes(
        gzip.compress(b"<PubmedArticleSet>") + packed_records + gzip.compress(b"</PubmedArticleSet>")
    )
    return path


def _annotate(index: Path, inputs: list[Path], jobs: int) -> Usage:
    return watch("conceptmatch", "annotate", "-d", index, *inputs, "--jobs", jobs)


@click.command()
@options.ontology("NCBITaxon")
@options.dictionary
@click.option("--corpus", type=click.Choice(list(CORPORA)), default="craft-2012", show_default=True)
@click.option("--abstracts", type=click.IntRange(_FILES), default=100_000, show_default=True)
def command(ontologies: list[str], dictionaries: tuple[str, ...], corpus: str, abstracts: int) -> None:
    """Measure loading an index, the memory of a long file and of a worker, and the gain from two workers."""
    if not find_spec("psutil"):
        raise missing_extra("Measuring memory", "peers")
    source, stand_ins = CORPORA[corpus], options.stand_ins(dictionaries, ontologies)
    each = abstracts // _FILES
    for name in ontologies:
        with TemporaryDirectory(prefix="conceptmatch-") as folder:
            index = Path(folder, "index")
            Annotator({"X:1": "cell"}).annotate("Keep the compiling of kernels out of the cell times.")
            started = time.perf_counter()
            ontology = source.ontology(name, stand_ins.get(name))
            annotator = Annotator(ontology, **source.selection(name, ontology))
            build = time.perf_counter() - started
            annotator.save(index)
            started = time.perf_counter()
            Annotator.load(index)
            load = time.perf_counter() - started
            click.echo(f"{name}{' (stand-in)' * (name in stand_ins)}, {corpus}, {os.cpu_count()} cores")
            click.echo(
                f"Index of {index.stat().st_size / 1e6:.1f} MB: built in {build:.2f} s, "
                f"loaded in {load:.3f} s, {build / load:.0f} times faster"
            )

            records = _records("\n".join(document.text for document in source.documents(name)), each)
            packed, size = gzip.compress(records, 6), len(records) * _FILES / 1e6
            parts = [_write(Path(folder, f"{n}.xml.gz"), packed) for n in range(_FILES)]
            short = _annotate(index, parts[:1], 1)
            long = _annotate(index, [_write(Path(folder, "long.xml.gz"), packed * _FILES)], 1)
            click.echo(
                f"Peak memory on one file: {short.resident:.0f} MB for {each:,} abstracts, "
                f"{long.resident:.0f} MB for {each * _FILES:,}"
            )
            one, two = best_in_turn([partial(_annotate, index, parts, jobs) for jobs in (1, 2)], _ROUNDS)
            click.echo(f"Memory of a worker, beyond what it shares: {two.worker:.0f} MB")
            click.echo(
                f"{each * _FILES:,} abstracts in {_FILES} files ({size:.0f} MB of XML): "
                f"{one.seconds:.1f} s with one worker ({each * _FILES / one.seconds:,.0f} a second), "
                f"{two.seconds:.1f} s with two, {one.seconds / two.seconds:.2f} times as fast"
            )
