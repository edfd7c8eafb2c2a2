"""The dictionary's matches, with those that a longer one hides."""

from conceptmatch.annotations import Annotations
from conceptmatch.fitting.classifier.pages import Match
from conceptmatch.kernels.columns import BY_SIGN, BY_TYPO, COST, VIA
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
        self._matcher = Matcher(index, settings)
        self._choices = settings, settings.replace(find_all_matches=True, fill_gaps=False)

    def matches(self, text: str, sentences: Array | None = None) -> list[Match]:
        lookup, reading = self._matcher.lookup, self._matcher.read(text, sentences)
        candidates = lookup.candidates(self._choices[0], reading)
        found: dict[object, Match] = {}
        for settings in self._choices:
            rows = lookup.results(settings, reading, lookup.select(settings, reading, candidates))
            annotations = Annotations(text, rows, self._labels, None, self._known)
            for a, (cost, via) in zip(annotations, rows[:, [COST, VIA]].tolist(), strict=True):
                # Stored classifiers know a sign as 3, and no flag above that of typos.
                via = via % (2 * BY_TYPO) | 3 * (via & BY_SIGN > 0)
                found.setdefault((a.spans, a.id), Match(a, settings is self._choices[0], cost, via))
        return list(found.values())
