"""`python -m benchmarks.count`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.corpora import CORPORA
from benchmarks.support.timing import watch

JOBS = {
    "plain": [],
    "roll-up": ["--roll-up"],
    "by-document": ["--by", "document"],
    "pairs": ["--pairs", "document", "--min-count", "5"],
}


def _write(path: Path, concepts: list[str], rows: int, documents: int) -> None:
    """Rows in no order, whose concepts follow Zipf's law, and of which a tenth are negated."""
    rng, weights = np.random.default_rng(0), 1 / np.arange(1, len(concepts) + 1)
    with path.open("w", encoding="utf-8") as table:
        table.write("document\tstart\tend\tid\tname\ttext\tspans\tnegated\n")
        for low in range(0, rows, 10**5):
            size = min(10**5, rows - low)
            owners, negated = rng.integers(documents, size=size).tolist(), (rng.random(size) < 0.1).tolist()
            starts = rng.integers(2000, size=size).tolist()
            chosen = rng.choice(len(concepts), size, p=weights / weights.sum()).tolist()
            table.writelines(
                f"{30_000_000 + owner}\t{at}\t{at + 10}\t{concepts[k]}\tsome words\t\t{str(no).lower()}\n"
                for owner, at, k, no in zip(owners, starts, chosen, negated, strict=True)
            )


@click.command()
@click.option("--rows", default=10**7, show_default=True, type=click.IntRange(1))
@click.option("--documents", default=2 * 10**6, show_default=True, type=click.IntRange(1))
@click.option(
    "--job", "jobs", multiple=True, type=click.Choice(list(JOBS)), help="Repeatable.  [default: all]"
)
def command(rows: int, documents: int, jobs: tuple[str, ...]) -> None:
    """Count a made-up table of HPO's concepts, and report the time and peak memory."""
    corpus = CORPORA["bc8"]
    path, ontology = corpus.ontology_path(corpus.ontologies[0]), corpus.ontology(corpus.ontologies[0])
    with TemporaryDirectory() as folder:
        table = Path(folder, "found.tsv")
        _write(table, [f"{c.id}\t{c.name}" for c in ontology.concepts if not c.obsolete], rows, documents)
        click.echo("| Options | Seconds | MB |\n| --- | --- | --- |")
        for job in jobs or JOBS:
            usage = watch("conceptmatch", "count", table, "-d", path, *JOBS[job])
            click.echo(f"| {' '.join(JOBS[job]) or 'none'} | {usage.seconds:.0f} | {usage.resident:.0f} |")
