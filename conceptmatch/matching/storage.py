"""An index as named arrays, and so as a file."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io import container
from conceptmatch.io.container import Contents, Section
from conceptmatch.io.files import StrPath
from conceptmatch.kernels.compiled import frozen
from conceptmatch.kernels.strings import Array, Strings
from conceptmatch.labels import Labels
from conceptmatch.matching.arrays import SPELLING, TRAITS, Lexicon
from conceptmatch.matching.index import STRUCTURES, Index
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.text.languages import Language, language
from conceptmatch.text.traits import traits
from conceptmatch.text.wordtable import WordTable


def flatten(index: Index) -> dict[str, Array]:
    """Every array of an index, by dotted name."""

    def leaves(name: str, value: Any) -> Iterator[tuple[str, Array]]:
        if isinstance(value, tuple):
            for field, part in zip(value._fields, value, strict=True):  # type: ignore[attr-defined]
                yield from leaves(f"{name}.{field}", part)
        else:
            yield name, np.ascontiguousarray(value)

    parts = {"vocabulary": index.vocabulary, "lexicon": index.lexicon, "labels": index.labels}
    return dict(leaf for name, part in (parts | index.structures).items() for leaf in leaves(name, part))


def assemble(arrays: dict[str, Array]) -> Index:
    """The inverse of `flatten`."""
    for array in arrays.values():
        array.flags.writeable = False

    def part(cls: Any, name: str) -> Any:
        paths = [f"{name}.{field}" for field in cls._fields]
        return cls(*(np.asarray(arrays[path]) if path in arrays else part(Strings, path) for path in paths))

    lexicon = part(Lexicon, "lexicon")
    stored = {name.split(".")[0] for name in arrays}
    return Index(
        part(WordTable, "vocabulary"),
        lexicon._replace(checks=int(lexicon.checks[0])),
        part(Labels, "labels"),
        {name: part(cls, name) for name, (cls, _) in STRUCTURES.items() if name in stored},
    )


def save(
    path: StrPath, index: Index, description: dict[str, Any], sections: Mapping[str, Section] | None = None
) -> None:
    container.write(path, Contents(description, flatten(index), dict(sections or {})))


def load(path: StrPath) -> tuple[Index, AnnotatorSettings, Contents]:
    contents = container.read(path)
    index, stored = assemble(contents.arrays), contents.description["settings"]
    try:
        # Format 1 has what `swap_of` made among its entries.
        settings = AnnotatorSettings().replace(**presets.migrated(stored | {"swap_of": False}))
    except ConceptMatchError as error:
        raise ConceptMatchError(f"The index {path} needs a newer conceptmatch. {error}") from None
    if contents.version == 1 and settings.is_loose:
        index.lexicon = _with_all_traits(index, language(settings.language))
    return index, settings, contents


def _with_all_traits(index: Index, tongue: Language) -> Lexicon:
    """Format 1 lacks some of those that loose matching reads."""
    forms = index.lexicon.forms.copy()
    rows, places = np.unique(forms[:, SPELLING], return_inverse=True)
    forms[:, TRAITS] = np.array([traits(word, tongue) for word in index.vocabulary.words.take(rows)])[places]
    return frozen(index.lexicon._replace(forms=forms))
