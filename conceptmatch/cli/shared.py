"""What holds for every command: no flag is dropped, and wherever `-d` is, it is read in the same way."""

import copy
from collections import Counter
from contextlib import suppress
from typing import Any

import click

from conceptmatch.cli.help import Rare
from conceptmatch.errors import ConceptMatchError
from conceptmatch.settings import AnnotatorSettings, presets

# These report the NAME of -d NAME=FILE. The others take it too, so that one -d serves every command.
_NAMING = ("annotate", "audit", "serve")
_ROLES = "id, name, synonyms, broad, parents, definition, ignore and others"
_READING = (
    Rare(
        ["--dictionary-column", "dictionary_columns"],
        multiple=True,
        metavar="ROLE=HEADING",
        help=f"What a column of a term list holds, by heading or number. Roles: {_ROLES}. Repeatable.",
    ),
    Rare(
        ["--umls-source", "umls_sources"],
        multiple=True,
        metavar="SAB",
        help="Read only this source of MRCONSO.RRF, such as MSH. Repeatable.",
    ),
    Rare(
        ["--semantic-type", "semantic_types"],
        multiple=True,
        metavar="TUI|NAME",
        help="Read only UMLS concepts of this type, such as T047. Repeatable.",
    ),
)
_LANGUAGE = Rare(["--language"], metavar="CODE", help="Of the vocabulary's names.  [default: en]")


def refuse_repeats(command: click.Command, arguments: list[str], parent: click.Context) -> None:
    """Of a flag that takes one value, click would keep the last."""
    context = click.Context(command, parent, command.name, resilient_parsing=True)
    *_, order = command.make_parser(context).parse_args(list(arguments))
    for option, times in Counter(order).items():
        if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.count):
            flags = "/".join(option.opts + option.secondary_opts)
            raise click.UsageError(f"{flags} is given {times} times, but takes one value.", context)


def with_reading_flags(command: click.Command) -> click.Command:
    """The command gets its dictionaries with these flags, which a `VocabularyFile` brings to `Ontology`."""
    names = [parameter.name for parameter in command.params]
    if "dictionaries" not in names or not (callback := command.callback):
        return command

    def run(dictionaries: tuple[Any, ...], **flags: Any) -> Any:
        if command.name not in _NAMING:
            from conceptmatch.systems.independent import split_name

            dictionaries = tuple(split_name(source)[1] for source in dictionaries)
        keywords = {
            "columns": _columns(flags.pop("dictionary_columns")),
            "sources": flags.pop("umls_sources"),
            "semantic_types": flags.pop("semantic_types"),
            "language": flags["language"] if "language" in names else flags.pop("language"),
        }
        if not keywords["language"] and flags.get("preset"):
            keywords["language"] = _language_of(flags["preset"])
        if keywords := {key: value for key, value in keywords.items() if value}:
            dictionaries = _carrying(dictionaries, keywords)
        return callback(dictionaries=dictionaries, **flags)

    added = [*_READING, *[_LANGUAGE] * ("language" not in names)]
    extended = copy.copy(command)
    extended.params, extended.callback = [*command.params, *added], run
    return extended


def _language_of(preset: str) -> str | None:
    with suppress(ConceptMatchError):  # The command knows which system the preset must be for.
        if (language := presets.resolve(AnnotatorSettings, preset, {}).language) != "en":
            return language
    return None


def _columns(given: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for value in given:
        role, _, heading = map(str.strip, value.partition("="))
        if not heading:
            raise click.UsageError(f"--dictionary-column takes ROLE=HEADING, as in name=Drug, not {value!r}.")
        columns.setdefault(role, []).append(heading)
    return columns


def _carrying(dictionaries: tuple[str, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    from conceptmatch.ontology.readers.inputs import VocabularyFile
    from conceptmatch.systems.loading import is_saved

    if keywords.keys() - {"language"} and all(map(is_saved, dictionaries)):
        raise click.UsageError(
            "--dictionary-column, --umls-source and --semantic-type say how to read a vocabulary, "
            "so -d must name one, and not a saved index or a model."
        )
    return tuple(VocabularyFile(path, keywords, len(dictionaries) > 1) for path in dictionaries)
