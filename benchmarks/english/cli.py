"""Matches per 10,000 words of plain English with no biology in it, where every match is wrong.

The text is the Python language reference, which comes with Python, unless you name your own.
"""

from collections import Counter
from pathlib import Path
from pydoc_data.topics import topics

import click

from conceptmatch import Annotator

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def rate(annotator: Annotator, texts: list[str]) -> tuple[float, Counter[str]]:
    """With the words that were found."""
    found = Counter(a.text for text in texts for a in annotator.annotate(text))
    return 1e4 * found.total() / sum(len(text.split()) for text in texts), found


def reference() -> list[str]:
    return list(dict.fromkeys(topics.values()))


@click.command("benchmarks.english", help=__doc__)
@click.argument("vocabularies", nargs=-1, required=True, type=_FILE)
@click.option("--preset", help="For every vocabulary.  [default: the one that it is recognised by]")
@click.option("--text", "files", multiple=True, type=_FILE, help="A text file, as one document. Repeatable.")
def command(vocabularies: tuple[Path, ...], preset: str | None, files: tuple[Path, ...]) -> None:
    texts = [file.read_text(encoding="utf-8") for file in files] or reference()
    click.echo(f"{sum(len(text.split()) for text in texts):,} words", err=True)
    click.echo("vocabulary\tper 10,000 words\tcommonest")
    for path in vocabularies:
        matches, found = rate(Annotator(path, preset=preset), texts)
        click.echo(f"{path.name}\t{matches:.1f}\t{', '.join(f'{w} ({n})' for w, n in found.most_common(8))}")
