"""`conceptmatch map`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command, Rare
from conceptmatch.cli.options import F
from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.tables import FORMATS, table_format
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.settings.parameters import Settings

if TYPE_CHECKING:
    from conceptmatch import Candidate, Grounder, Ontology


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
    corrections: tuple[str, ...],
    **filters: Any,
) -> tuple["Grounder", "Ontology | None"]:
    """The grounder, and its ontology unless it was saved."""
    from conceptmatch import Annotator, Grounder, Ontology
    from conceptmatch.grounding.entries import read_examples
    from conceptmatch.grounding.storage import is_grounder
    from conceptmatch.io.container import is_index

    if saved := next(filter(is_grounder, dictionaries), None):
        if given := ["another -d"] * (len(dictionaries) > 1) + ["examples"] * bool(examples) + list(filters):
            raise ConceptMatchError(
                f"{saved} is a saved grounder, so {', '.join(given)} cannot be given. Build it again."
            )
        return Grounder.load(saved, encoder=encoder, corrections=corrections), None
    pairs = read_examples(examples, encoding)
    source: Annotator | Ontology
    if len(dictionaries) == 1 and is_index(dictionaries[0]):
        source = Annotator.load(dictionaries[0])
        ontology = source.ontology
    else:
        source = ontology = Ontology(dictionaries, encoding=encoding)
    return Grounder(source, pairs, encoder, corrections=corrections, **filters), ontology


def _answers(
    found: list["Candidate"], verdicts: dict[str, bool], top: int, min_score: float | None
) -> tuple[list["Candidate"], str]:
    """The candidates to write, and the kind of the first. `found` has one more than is asked for."""
    from conceptmatch.grounding.ranking import LIKELY, SAME_WORDS

    # A lone candidate is taken for the answer, and several are for someone to choose from.
    least = LIKELY * (top == 1) if min_score is None else min_score
    if not (kept := [one for one in found if one.score >= least]):
        return [], "judged" if "" in verdicts else "none"
    if verdicts.get(kept[0].id):
        return [one for rank, one in enumerate(kept) if rank < top or verdicts.get(one.id)], "judged"
    if kept[0].score < SAME_WORDS:
        return kept[:top], "alike" if kept[0].score >= LIKELY else "weak"
    if any(one.score == kept[0].score and one.name.casefold() != kept[0].name.casefold() for one in kept):
        return kept[:top] if top > 1 or min_score is not None else [], "ambiguous"
    return kept[:top], "same"


def _summary(kinds: Counter[str], top: int) -> str:
    judged = f"{kinds['judged']:,} follow your verdicts, " * bool(kinds["judged"])
    ambiguous = f"{kinds['ambiguous']:,} name several concepts equally, " * bool(kinds["ambiguous"])
    weak = f"{kinds['weak']:,} have only weak ones, " * bool(kinds["weak"])
    advice = " Add --top 3 to choose among weaker candidates." * bool(
        top == 1 and kinds["none"] + kinds["ambiguous"]
    )
    return (
        f"Of {kinds.total():,} rows, {judged}{kinds['same']:,} have a concept's very words, "
        f"{kinds['alike']:,} have approximate candidates to check, {weak}{ambiguous}and {kinds['none']:,} "
        f"are left empty.{advice}"
    )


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
    "[default: 0.5, or 0 with --top above 1]",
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
@click.option(
    "--corrections",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="Verdicts to obey: a reviewed output of map, an audit or another table of corrections. Repeatable.",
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
    corrections: tuple[str, ...],
    encoder: str | None,
    save: str | None,
    encoding: str,
    **flags: Any,
) -> None:
    """Map a column of strings to concepts.

    TABLE is CSV, TSV, Excel, Parquet or JSONL, or a .txt file with a string on each line. Every row and
    column is kept. Fill in the output's verdict and new_id, and map that table again to apply them.

    \b
      conceptmatch map -d efo.obo traits.xlsx --column trait --top 3 -o review.xlsx
      conceptmatch map -d efo.obo review.xlsx -o mapped.xlsx
    """
    from conceptmatch.grounding.review import MAPPINGS, TEXT, before_mapping, is_mapped, write_mappings
    from conceptmatch.grounding.sheet import read_sheet
    from conceptmatch.grounding.sssom import write_sssom
    from conceptmatch.grounding.storage import GROUNDER
    from conceptmatch.io import names

    for path, kind in (output, MAPPINGS), (save, GROUNDER):
        if path:
            options.refuse_overwrite(
                path, table, *dictionaries, *examples, *corrections, flags["preset"], kind=kind
            )
    if save and Path(save).resolve() == output.resolve():
        raise click.UsageError("--save and --output must be two files.")
    is_sssom = format == "sssom" or (not format and ".sssom.tsv" in output.name.lower())
    if id_column and not is_sssom:
        raise click.UsageError("--id-column is for -f sssom. Any other format keeps every column as it is.")
    if is_sssom and output.suffix.lower() in (".xlsx", ".csv", ".parquet", ".jsonl"):
        raise click.UsageError(f"SSSOM is written as TSV. Name the output {output.stem}.sssom.tsv.")
    format = "sssom" if is_sssom else table_format(output, format)

    needed = list(filter(None, (column, context_column, id_column)))
    sheet = read_sheet(table, needed or [TEXT] * is_mapped(table, encoding), encoding)
    if earlier := before_mapping(sheet, column):
        (sheet, column), corrections = earlier, (*corrections, str(table))
    if column is None and len(sheet.headings) != 1:
        raise ConceptMatchError(f"Say with --column which of {table} to map: {', '.join(sheet.headings)}.")
    if column is None:
        column = sheet.headings[0]
        if names.suffix(table) != ".txt":
            click.echo(f"Taking {column!r} for the heading. A list with none goes in a .txt file.", err=True)
    texts, contexts = sheet.strings(column), sheet.strings(context_column) if context_column else None
    grounder, ontology = _open(dictionaries, examples, encoder, encoding, corrections, **options.given(flags))
    if save:
        grounder.save(save)
    verdicts = list(map(grounder._verdicts, texts))
    wanted = max([top, *(sum(said.values()) for said in verdicts)]) + 1
    answers = [
        _answers(some, said, top, min_score)
        for some, said in zip(grounder.ground_many(texts, wanted, contexts), verdicts, strict=True)
    ]
    # Of several concepts that are accepted for a string, a context chooses.
    found = [some[:top] if contexts else some for some, _ in answers]
    if is_sssom:
        write_sssom(output, sheet, column, id_column, found, grounder, ontology)
    else:
        write_mappings(output, format, sheet, column, found, verdicts)
    click.echo(_summary(Counter(kind for _, kind in answers), top), err=True)
