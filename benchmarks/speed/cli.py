"""Our speed beside the peers': whole processes from file to file, and then passes over texts in memory."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.corpora import CORPORA
from benchmarks.speed.files import Files
from benchmarks.speed.passes import FORMATS, growth, ratios, side_by_side
from benchmarks.support import options
from benchmarks.support.timing import watch
from conceptmatch.errors import missing_extra
from conceptmatch.report.page import Listing, Section, Text, write_page
from conceptmatch.version import __version__


def _grid(arguments: str, shared: list[str], passes: float) -> dict[str, Any]:
    """Time a whole `benchmarks.grid` command."""
    with TemporaryDirectory() as folder:
        seconds, peak, *_ = watch("benchmarks.grid", *arguments.split(), *shared, "--out", folder)
    return {"grid": arguments, "seconds": seconds, "PhraseMatcher passes": seconds / passes, "peak MB": peak}


@click.command("benchmarks.speed", help=__doc__)
@options.ontology("CL", "GO_BP", "PR")
@click.option("--corpus", type=click.Choice(list(CORPORA)), default="craft-2012", show_default=True)
@options.dictionary
@click.option(
    "--grid",
    "grids",
    multiple=True,
    metavar="'ARGUMENTS'",
    help="Also time benchmarks.grid with these arguments, in warm PhraseMatcher passes. Repeatable.",
)
@click.option(
    "--abstracts", type=click.IntRange(0), default=60_000, show_default=True, help="0 skips the files."
)
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True, help="Of each whole process.")
@click.option(
    "--baseline",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A checkout of another release, to compare start-up with.",
)
@click.option(
    "--large-vocabulary",
    metavar="FILE",
    type=click.Path(exists=True, path_type=Path),
    help="With --baseline, the vocabulary for the start-up of one abstract, such as NCBITaxon.",
)
@options.out("results/speed")
@options.jobs
def command(
    ontologies: list[str],
    corpus: str,
    dictionaries: tuple[str, ...],
    grids: tuple[str, ...],
    abstracts: int,
    rounds: int,
    baseline: Path | None,
    large_vocabulary: Path | None,
    out: Path,
    jobs: int,
) -> None:
    if not all(map(find_spec, ("ahocorasick_rs", "flashtext2", "spacy", "psutil", "gilda"))):
        raise missing_extra("The speed benchmark", "peers")
    source, stand_ins = CORPORA[corpus], options.stand_ins(dictionaries, ontologies)
    sections, passes = [], {}

    def add(title: str, *blocks: Listing | Text) -> None:
        sections.append(Section(title, list(blocks)))
        click.echo("\n".join([title, *(b.text if isinstance(b, Text) else str(b) for b in blocks), ""]))

    if abstracts:
        name = "GO_BP" if "GO_BP" in ontologies else ontologies[0]
        obo = stand_ins.get(name) or source.ontology_path(name)
        with TemporaryDirectory(prefix="conceptmatch-") as folder:
            files = Files(Path(folder), [d.text for d in source.documents(name)], max(abstracts, 6), rounds)
            table, long = files.against_the_script(obo), files.ten_times(obo)
            more = f"Ten times the abstracts take us {long.seconds:.1f} s and {long.together:.0f} MB."
            add(f"From file to file: {abstracts:,} abstracts and all of {obo.name}", table, Text(more))
            if corpus != "sample":
                hpo = CORPORA["gsc-plus"].ontology_path("HPO")
                add(
                    f"{abstracts // 30:,} abstracts and HPO",
                    files.against_the_annotators(hpo, abstracts // 30),
                )
            if baseline:
                add(f"Start-up, against {baseline.name}", files.start_up(large_vocabulary or obo, baseline))
    for name in ontologies:
        ontology, documents = source.ontology(name, stand_ins.get(name)), source.documents(name)
        selection = source.selection(name, ontology)
        rows = side_by_side(ontology, selection, documents)
        passes[name] = rows["PhraseMatcher"]["warm ms"] / 1e3
        add(
            f"{name} on {corpus}" + " (stand-in)" * (name in stand_ins),
            Listing(
                [{"system": system} | row for system, row in rows.items()], f"{name}.csv", formats=FORMATS
            ),
            Text(ratios(rows)),
            Text(growth(ontology, selection, [document.text for document in documents])),
        )
    if grids:
        shared = [
            "--corpus",
            corpus,
            "--jobs",
            str(jobs),
            *(f"--dictionary={n}={p}" for n, p in stand_ins.items()),
        ]
        formats = FORMATS | {"seconds": ".1f", "PhraseMatcher passes": ".1f"}
        unit = "GO_BP" if "GO_BP" in passes else ontologies[0]
        add(
            f"Whole commands, against a pass with {unit}",
            Listing([_grid(grid, shared, passes[unit]) for grid in grids], "grid.csv", formats=formats),
        )
    write_page(out / "report.html", "Speed", sections, [f"conceptmatch {__version__}"])
