"""`conceptmatch map`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command, Rare
from conceptmatch.cli.options import F
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.tables import FORMATS, table_format, write_rows
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.settings.parameters import Settings

if TYPE_CHECKING:
    from conceptmatch.grounding.grounder import Candidate, Grounder
    from conceptmatch.grounding.sheet import Sheet

_ADDED = {"id": str, "name": str, "synonym": str, "score": float, "rank": int}


def _filters(function: F) -> F:
    function = click.option(
        "--synonyms", metavar="all|exact|none|SCOPES", cls=Rare, help="Which synonyms to use.  [default: all]"
    )(function)
    for name in reversed(Settings.parameters()):
        function = options.flag_for(AnnotatorSettings.parameters()[name])(function)
    return function


def _open(
    dictionaries: tuple[str, ...],
    examples: tuple[str, ...],
    encoder: str | None,
    encoding: str,
    **filters: Any,
) -> tuple["Grounder", Callable[[str], str]]:
    """The grounder, and what gives an id's IRI."""
    from conceptmatch import Annotator, Grounder, Ontology
    from conceptmatch.grounding.entries import read_examples
    from conceptmatch.grounding.storage import is_grounder
    from conceptmatch.io.container import is_index
    from conceptmatch.ontology.iris import to_iri

    if saved := next(filter(is_grounder, dictionaries), None):
        if given := ["another -d"] * (len(dictionaries) > 1) + ["examples"] * bool(examples) + list(filters):
            raise ConceptMatchError(
                f"{saved} is a saved grounder, so {', '.join(given)} cannot be given. Build it again."
            )
        return Grounder.load(saved, encoder=encoder), to_iri
    pairs = read_examples(examples, encoding)
    if len(dictionaries) == 1 and is_index(dictionaries[0]):
        annotator = Annotator.load(dictionaries[0])
        return Grounder(annotator, pairs, encoder, **filters), lambda id: annotator.details(id).iri
    ontology = Ontology(dictionaries, encoding=encoding)
    return Grounder(ontology, pairs, encoder, **filters), lambda id: ontology.details(id).iri


def _write(path: Path, format: str, sheet: "Sheet", found: Sequence[Sequence["Candidate"]]) -> None:
    """A row for each candidate, and one for a string that has none."""
    from conceptmatch.grounding.sssom import MAPPINGS

    columns: dict[str, type] = {}
    added = [(f"mapped_{name}", kind) for name, kind in _ADDED.items()]
    for written, kind in [*zip(sheet.headings, sheet.typed(), strict=True), *added]:
        name, number = written, 1
        while name in columns or (number > 1 and name in sheet.headings):
            name = f"{written}_{(number := number + 1)}"
        columns[name] = kind
    unmatched: list[Any] = [[None] * len(_ADDED)]
    rows = (
        [*row, *cells]
        for row, candidates in zip(sheet.rows, found, strict=True)
        for cells in [(*one, rank) for rank, one in enumerate(candidates, 1)] or unmatched
    )
    write_rows(path, columns, rows, format, MAPPINGS)


@click.command("map", cls=Command)
@options.dictionary
@click.argument("table", type=click.Path(path_type=Path))
@click.option("--column", metavar="HEADING", help="The strings to map.  [default: the only column]")
@click.option(
    "--top", default=1, show_default=True, type=click.IntRange(1), metavar="N", help="Candidates per string."
)
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Leave out candidates below this. From 0.9 they have the same words.  "
    "[default: 0.1, or 0 with --top above 1]",
)
@click.option(
    "-o", "--output", default="-", type=click.Path(path_type=Path), help="[default: standard output]"
)
@click.option(
    "-f",
    "--format",
    type=click.Choice([*FORMATS, "sssom"], case_sensitive=False),
    metavar="NAME",
    help=f"{', '.join(FORMATS)} or sssom.  [default: by the suffix of -o, or tsv]",
)
@click.option(
    "--context-column",
    metavar="HEADING",
    cls=Rare,
    help="Text around each string, for abbreviations and ties.",
)
@click.option(
    "--id-column", metavar="HEADING", cls=Rare, help="Each row's subject_id in SSSOM.  [default: its number]"
)
@click.option(
    "--examples", multiple=True, metavar="PATH", help="Gold, or a table of text and id. Repeatable."
)
@click.option("--encoder", metavar="NAME|FOLDER", cls=Rare, help="A sentence encoder, such as SapBERT.")
@click.option("--save", metavar="FILE", cls=Rare, help="Also save the grounder, which -d then opens.")
@click.option("--preset", metavar="NAME|FILE", help="Take the filters of these settings.")
@options.encoding
@_filters
def command(
    dictionaries: tuple[str, ...],
    table: Path,
    column: str | None,
    top: int,
    min_score: float | None,
    output: Path,
    format: str | None,
    context_column: str | None,
    id_column: str | None,
    examples: tuple[str, ...],
    encoder: str | None,
    save: str | None,
    encoding: str,
    **flags: Any,
) -> None:
    """Map a column of strings to concepts.

    TABLE is CSV, TSV, Excel, Parquet or JSONL, or a .txt file with a string on each line. Every row and
    column is kept.

    \b
      conceptmatch map -d efo.obo traits.xlsx --column trait --top 5 -o mapped.xlsx
    """
    from conceptmatch.grounding.ranking import LEAST_USEFUL, SAME_WORDS
    from conceptmatch.grounding.sheet import read_sheet
    from conceptmatch.grounding.sssom import MAPPINGS, write_sssom
    from conceptmatch.grounding.storage import GROUNDER
    from conceptmatch.io import names

    for path, kind in (output, MAPPINGS), (save, GROUNDER):
        if path:
            options.refuse_overwrite(path, table, *dictionaries, *examples, flags["preset"], kind=kind)
    if save and Path(save).resolve() == output.resolve():
        raise click.UsageError("--save and --output must be two files.")
    is_sssom = format == "sssom" or (not format and ".sssom.tsv" in output.name.lower())
    if id_column and not is_sssom:
        raise click.UsageError("--id-column is for -f sssom. Any other format keeps every column as it is.")
    if is_sssom and output.suffix.lower() in (".xlsx", ".csv", ".parquet", ".jsonl"):
        raise click.UsageError(f"SSSOM is written as TSV. Name the output {output.stem}.sssom.tsv.")
    format = "sssom" if is_sssom else table_format(output, format)

    sheet = read_sheet(table, list(filter(None, (column, context_column, id_column))), encoding)
    if column is None and len(sheet.headings) != 1:
        raise ConceptMatchError(f"Say with --column which of {table} to map: {', '.join(sheet.headings)}.")
    if column is None:
        column = sheet.headings[0]
        if names.suffix(table) != ".txt":
            click.echo(f"Taking {column!r} for the heading. A list with none goes in a .txt file.", err=True)
    texts, contexts = sheet.strings(column), sheet.strings(context_column) if context_column else None
    grounder, iri_of = _open(dictionaries, examples, encoder, encoding, **options.given(flags))
    if save:
        grounder.save(save)
    # A lone candidate is taken for the answer, and several are for someone to choose from.
    least = LEAST_USEFUL * (top == 1) if min_score is None else min_score
    found = [[c for c in some if c.score >= least] for some in grounder.ground_many(texts, top, contexts)]
    if is_sssom:
        write_sssom(output, sheet, column, id_column, found, grounder, iri_of)
    else:
        _write(output, format, sheet, found)
    same, none = sum(some[0].score >= SAME_WORDS for some in found if some), sum(not some for some in found)
    click.echo(
        f"Of {len(found):,} rows, {same:,} have a concept's very words, {len(found) - same - none:,} have "
        f"approximate candidates to check, and {none:,} have none.",
        err=True,
    )
