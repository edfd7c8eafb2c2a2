"""A corpus's matches as a short table to judge: a row for each pair of words and concept."""

import os
import random
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from conceptmatch.curation.pairs import Pair, Pairs
from conceptmatch.curation.passages import sentence_of
from conceptmatch.curation.sheets import FORMAT_VERSION
from conceptmatch.documents import Document
from conceptmatch.formats.reading import read_documents
from conceptmatch.io.files import StrPath
from conceptmatch.io.guard import check_replaceable, forcing
from conceptmatch.io.tables import table_format, table_kind, write_rows
from conceptmatch.ontology import Source
from conceptmatch.systems.loading import load
from conceptmatch.systems.system import System

if TYPE_CHECKING:
    import pandas as pd

EXAMPLES = 5
COLUMNS: dict[str, type] = {
    **dict.fromkeys(("text", "id", "name", "verdict", "new_id"), str),
    **dict.fromkeys(("mentions", "documents"), int),
    **dict.fromkeys(("rule", *(f"example_{n + 1}" for n in range(EXAMPLES)), "examples_from", "scope"), str),
    "format_version": int,
}
AUDIT = table_kind("audit", COLUMNS)


class Audit:
    """Reads documents once. It keeps their pairs and a few sentences for each, and no document."""

    def __init__(self, system: System, documents: Iterable[Document], jobs: int = 1) -> None:
        self.documents = self.mentions = self.decided = 0
        self._pairs, self._examples = Pairs(), defaultdict[Pair, list[tuple[str, str]]](list)
        self._random = random.Random(0)
        corrections, ids = getattr(system, "_corrections", None), deque[str]()

        def texts() -> Iterator[str]:
            for document in documents:
                ids.append(str(document.id))
                yield document.text

        for found in system.annotate_many(texts(), jobs):
            id, open_ones = ids.popleft(), list(found)
            if corrections:
                open_ones = [a for a, decision, _ in corrections.judge(found.text, open_ones) if not decision]
                self.decided += len(found) - len(open_ones)
            seen: set[Pair] = set()
            for a in open_ones:
                if (pair := self._pairs.count(a, self.documents)) not in seen:
                    seen.add(pair)
                    self._sample(pair, id, found.text, a.start, a.end)
            self.documents += 1
            self.mentions += len(open_ones)

    def _sample(self, pair: Pair, document: str, text: str, start: int, end: int) -> None:
        """Reservoir sampling: a pair's first documents are no likelier to give an example than its last."""
        examples = self._examples[pair]
        if len(examples) < EXAMPLES:
            examples.append((sentence_of(text, start, end), document))
        elif (place := self._random.randrange(pair.documents)) < EXAMPLES:
            examples[place] = sentence_of(text, start, end), document

    def __len__(self) -> int:
        return len(self._examples)

    def rows(self) -> Iterator[Sequence[Any]]:
        """The cells of `COLUMNS`, with what is most worth judging first."""
        for pair in self._pairs.ranked():
            sentences, ids = zip(*self._examples[pair], strict=True)
            said = pair.text, pair.id, pair.name, "", "", pair.mentions, pair.documents, pair.rule
            yield (
                *said,
                *sentences,
                *[""] * (EXAMPLES - len(sentences)),
                " | ".join(ids),
                "matches",
                FORMAT_VERSION,
            )


def _documents(given: Any) -> Iterator[Document]:
    if isinstance(given, str | os.PathLike):
        return read_documents(given)
    if isinstance(given, Mapping):
        return (Document(str(id), text) for id, text in given.items())
    first = list(islice(rest := iter(given), 1))
    items = chain(first, rest)
    # Unlike Path.exists, this takes a text of any length.
    if any(isinstance(one, os.PathLike) or (isinstance(one, str) and os.path.exists(one)) for one in first):  # noqa: PTH110
        return read_documents(items)
    return (one if isinstance(one, Document) else Document(str(n), one) for n, one in enumerate(items, 1))


def audit(
    ontology: Source,
    documents: StrPath | Iterable[StrPath | Document] | Mapping[str, str],
    output: StrPath | None = None,
    *,
    jobs: int = 1,
    force: bool = False,
    **parameters: Any,
) -> "pd.DataFrame":
    """A row for each pair of words and concept in some documents, to be judged; see docs/corrections.md.

    `ontology` and `parameters` are as for `load`, so an annotator will do. What its `corrections` have
    decided is left out. `documents` are files and folders, `Document`s, texts, or texts by id. With `output`,
    the table is also written there. A file that somebody has worked in is replaced only with `force`.
    """
    import pandas as pd

    with forcing(force):
        if output is not None:
            table_format(output)
            check_replaceable(output, AUDIT)
        rows = list(Audit(load(ontology, **parameters), _documents(documents), jobs).rows())
        if output is not None:
            write_rows(output, COLUMNS, rows, kind=AUDIT)
    return pd.DataFrame(rows, columns=list(COLUMNS))
