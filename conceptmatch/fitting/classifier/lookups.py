"""The dictionary's matches, with those that a longer one hides."""

from conceptmatch.annotations import Annotations
from conceptmatch.fitting.classifier.pages import Match
from conceptmatch.kernels.columns import COST, VIA
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.index import Index
from conceptmatch.matching.matcher import Matcher
from conceptmatch.settings import AnnotatorSettings


def probing(settings: AnnotatorSettings) -> AnnotatorSettings:
    """The settings that find every occurrence of a learned string, and nothing else."""
    off = "prefer_closest", "abbreviations", "coordination", "any_order", "adjective_forms", "word_synonyms"
    return settings.replace(find_all_matches=True, **dict.fromkeys(off, False))


class Lookups:
    """For one thread."""

    def __init__(self, index: Index, settings: AnnotatorSettings) -> None:
        self._labels = index.labels
        self._known: dict[int, tuple[str, ...]] = {}
        wider = settings.replace(find_all_matches=True, fill_gaps=False)
        self._matchers = [Matcher(index, one) for one in dict.fromkeys([settings, wider])]

    def matches(self, text: str, sentences: Array | None = None) -> list[Match]:
        found: dict[object, Match] = {}
        for matcher in self._matchers:
            rows = matcher.matches(text, sentences)
            annotations = Annotations(text, rows, self._labels, None, self._known)
            for a, how in zip(annotations, rows[:, [COST, VIA]].tolist(), strict=True):
                found.setdefault((a.spans, a.id), Match(a, matcher is self._matchers[0], *how))
        return list(found.values())
