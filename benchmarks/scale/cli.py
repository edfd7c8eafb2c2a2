"""How annotation scales: `python -m benchmarks.scale`."""

import os
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.corpora import CORPORA
from benchmarks.speed.abstracts import packed, records, write
from benchmarks.support import options
from benchmarks.support.timing import Usage, best_in_turn, watch
from conceptmatch.annotator import Annotator
from conceptmatch.errors import missing_extra

_FILES = 10
_ROUNDS = 3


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

            member = packed(records([document.text for document in source.documents(name)]), each)
            parts = [write(Path(folder, f"{n}.xml.gz"), [member]) for n in range(_FILES)]
            short = _annotate(index, parts[:1], 1)
            long = _annotate(index, [write(Path(folder, "long.xml.gz"), [member] * _FILES)], 1)
            click.echo(
                f"Peak memory on one file: {short.resident:.0f} MB for {each:,} abstracts, "
                f"{long.resident:.0f} MB for {each * _FILES:,}"
            )
            one, two = best_in_turn([partial(_annotate, index, parts, jobs) for jobs in (1, 2)], _ROUNDS)
            click.echo(f"Memory of a worker, beyond what it shares: {two.worker:.0f} MB")
            click.echo(
                f"{each * _FILES:,} abstracts in {_FILES} files: "
                f"{one.seconds:.1f} s with one worker ({each * _FILES / one.seconds:,.0f} a second), "
                f"{two.seconds:.1f} s with two, {one.seconds / two.seconds:.2f} times as fast"
            )
