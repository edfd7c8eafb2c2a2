"""The mentions that one verdict settles: those of the same words and the same concept."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from conceptmatch.annotations import Annotation
from conceptmatch.curation.wordings import wording


@dataclass(slots=True, eq=False)
class Pair:
    id: str
    name: str
    source: str
    mentions: int = 0
    documents: int = 0
    last_document: int = -1
    _forms: dict[tuple[str, str], int] = field(default_factory=dict)
    """The mentions of each spelling and rule."""

    @property
    def text(self) -> str:
        """The commonest spelling."""
        return " ".join(self._commonest(0).split())

    @property
    def rule(self) -> str:
        return self._commonest(1)

    def _commonest(self, part: int) -> str:
        counts: dict[str, int] = {}
        for form, count in self._forms.items():
            counts[form[part]] = counts.get(form[part], 0) + count
        return max(counts, key=counts.__getitem__)


class Pairs:
    """Counts the annotations of one document after another."""

    def __init__(self) -> None:
        self._pairs: dict[tuple[str, str], Pair] = {}

    def count(self, a: Annotation, document: int) -> Pair:
        if (pair := self._pairs.get(key := (wording(a.text), a.id))) is None:
            pair = self._pairs[key] = Pair(a.id, a.name, a.source)
        pair.mentions += 1
        pair.documents += pair.last_document != document
        pair.last_document = document
        pair._forms[a.text, a.rule] = pair._forms.get((a.text, a.rule), 0) + 1
        return pair

    def ranked(self) -> Iterable[Pair]:
        """The commonest are most worth judging. Weighting them by rule or length removes few more errors."""
        return sorted(
            self._pairs.values(), key=lambda pair: (-pair.mentions, -pair.documents, pair.text, pair.id)
        )
