"""Learning from gold which strings to add, suppress or give another id, and in what context.

Every string that the dictionary gets wrong somewhere is a candidate. Longest first, each is given the
reading that serves its occurrences best, if that beats what they have now. Then the same is tried for the
occurrences that share a neighbouring word. One article repeats its own words and habits many times, so its
votes are damped.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from conceptmatch.documents import Document, Mention
from conceptmatch.entries.entries import Entry
from conceptmatch.entries.learned import Lesson
from conceptmatch.fitting.classifier.lookups import Probes
from conceptmatch.kernels.columns import END, ENTRY, GAP_START, START
from conceptmatch.kernels.strings import Array
from conceptmatch.matching.index import Dictionary
from conceptmatch.matching.matcher import Matcher
from conceptmatch.matching.words import normaliser_of
from conceptmatch.ontology import Concept
from conceptmatch.runtime import resources
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.text.tokens import tokenize

# A wrong annotation costs F / (2 - F) of what a right one earns; this is for an F1 near 0.8.
FALSE_POSITIVE = 0.65
# A document with n occurrences of a string weighs as n ** (1 - DAMPING) separate ones.
DAMPING = 0.3
# The gain, in right annotations, that it takes to overrule the ontology and to trust a context.
TO_OVERRULE, TO_ADD_CONTEXT = 1.0, 1.5
_LONGEST = 12
_FULL_STOP = re.compile(r"[.?!]\S*\s").search


class Site(NamedTuple):
    document: int
    start: int
    end: int


def trimmed(text: str, mention: Mention) -> Mention:
    """A double click selects the space or comma after a word too."""
    spans = []
    for start, end in mention.spans:
        quoted = text[start:end]
        start, end = end - len(quoted.lstrip()), start + len(quoted.rstrip(" \t\r\n,;:"))
        spans.append((start, max(start, end)))
    return Mention(mention.id, tuple(spans))


class Teacher:
    """Gold, and all that can be looked up in it once for the lessons of any of its documents."""

    def __init__(
        self, entries: Sequence[Entry], settings: AnnotatorSettings, documents: Sequence[Document]
    ) -> None:
        self.texts, self.settings = [document.text for document in documents], settings
        self.gold: dict[Site, set[str]] = defaultdict(set)
        for number, document in enumerate(documents):
            for id, spans in (trimmed(document.text, mention) for mention in document.mentions):
                if len(spans) == 1:
                    self.gold[Site(number, *spans[0])].add(id)
        self._normal: dict[str, str] = {}
        self.tokens = [self._content_tokens(text) for text in self.texts]
        self.index = Dictionary(entries, settings.tokenizer).index(settings)
        self.found: dict[Site, frozenset[str]] = {}
        matcher = Matcher(self.index, settings)
        for site, entry in self._look_up(matcher.matches):
            self.found[site] = self.found.get(site, frozenset()) | {entries[entry].concept.id}
        sites = {*self.gold, *self.found}
        self._wrong = {s: self.text(s) for s in sites if self.found.get(s, set()) != self.gold.get(s, set())}
        self._sizes = {text: len(tokenize(text, settings.tokenizer)) for text in set(self._wrong.values())}
        texts = sorted(text for text, size in self._sizes.items() if 0 < size <= _LONGEST)
        probes = Probes([Entry(t, Concept(t, t), "exact", t) for t in texts], settings)
        self._occurrences: dict[str, list[Site]] = {text: [] for text in texts}
        for site, entry in self._look_up(probes.find):
            self._occurrences[texts[entry]].append(site)

    def _content_tokens(self, text: str) -> tuple[list[int], list[int], list[str], list[str]]:
        """The starts, ends, spellings and normal forms of the tokens that lookup sees."""
        spans, normal = tokenize(text, self.settings.tokenizer).tolist(), self._normal
        words = [text[start:end] for start, end in spans]
        new = list(set(words).difference(normal))
        normal.update(zip(new, normaliser_of(self.settings)(new), strict=True))
        stop_words = {word.lower() for word in resources.stop_words(self.settings.stop_words)}
        kept = [k for k, word in enumerate(words) if normal[word].lower() not in stop_words]
        return (
            [spans[k][0] for k in kept],
            [spans[k][1] for k in kept],
            [words[k] for k in kept],
            [normal[words[k]] for k in kept],
        )

    def text(self, site: Site) -> str:
        return " ".join(self.texts[site.document][site.start : site.end].split())

    def _look_up(self, find: Callable[[str], Array]) -> Iterator[tuple[Site, int]]:
        for number, text in enumerate(self.texts):
            matches = find(text)
            for start, end, entry in matches[matches[:, GAP_START] == 0][:, [START, END, ENTRY]].tolist():
                yield Site(number, start, end), entry

    def lessons(self, left_out: Container[int] = ()) -> list[Lesson]:
        """Those that bring the matches closest to the gold, but for the documents of these numbers."""
        learner = _Learner(self)
        for site, ids in self.found.items():
            learner.place(site, ids)
        errors = Counter(text for site, text in self._wrong.items() if site.document not in left_out)
        # In "Cells" the capital is most likely the sentence's, so the plain spelling goes first.
        candidates = sorted(
            errors.keys() & self._occurrences.keys(),
            key=lambda text: (-self._sizes[text], -errors[text], not text.islower(), text),
        )
        occurrences = {t: [s for s in self._occurrences[t] if s.document not in left_out] for t in candidates}
        lessons = [lesson for text in candidates for lesson in learner.teach(text, occurrences[text])]
        for text in candidates:
            for sites, before, after in learner.contexts(occurrences[text]):
                lessons += learner.teach(text, sites, before, after)
        return sorted(lessons, key=lambda lesson: (lesson.text.lower(), lesson))


class _Learner:
    """What the dictionary finds in the gold with the lessons so far."""

    def __init__(self, teacher: Teacher) -> None:
        self.texts, self.tokens, self.text = teacher.texts, teacher.tokens, teacher.text
        self.gold, self.settings = teacher.gold, teacher.settings
        self.found: dict[Site, frozenset[str]] = {}
        self.starting: dict[tuple[int, int], set[Site]] = defaultdict(set)
        self.ruled: dict[Site, int] = {}
        self.widest = 0

    def place(self, site: Site, ids: frozenset[str]) -> None:
        self.found[site] = ids
        self.starting[site[:2]].add(site)
        self.widest = max(self.widest, site.end - site.start)

    def rivals(self, site: Site) -> list[Site] | None:
        """The matches that one at this site would displace, or None if one of them would hide it."""
        if self.settings.find_all_matches or site in self.found:
            return []
        displaced = []
        for start in range(max(0, site.start - min(self.widest, 80)), site.end):
            for other in self.starting.get((site.document, start), ()):
                if other.end > site.start:
                    if (other.start, site.end) < (site.start, other.end):
                        return None
                    displaced.append(other)
        return displaced

    def worth(self, site: Site, ids: Iterable[str]) -> float:
        gold = self.gold.get(site, ())
        return sum(1 if id in gold else -FALSE_POSITIVE for id in ids)

    def teach(self, text: str, sites: list[Site], before: str = "", after: str = "") -> list[Lesson]:
        """Give a string its best reading at these sites, if that is worth a lesson."""
        # Of two lessons that match a site, one with context wins, and then the one spelled as the site is.
        standing = {site: 2 * bool(before or after) + (self.text(site) == text) for site in sites}
        rivals = {site: self.rivals(site) for site in sites if standing[site] > self.ruled.get(site, -1)}
        open_sites = {site: others for site, others in rivals.items() if others is not None}
        per_document = Counter(site.document for site in open_sites)
        weight = {site: per_document[site.document] ** -DAMPING for site in open_sites}
        seen = {id for site in open_sites for id in self.gold.get(site, ())}
        ids = frozenset(id for id in seen if sum(self.worth(s, [id]) * weight[s] for s in open_sites) > 0)
        gain = sum(
            weight[site]
            * (self.worth(site, ids) - sum(self.worth(s, self.found.get(s, ())) for s in (site, *others)))
            for site, others in open_sites.items()
        )
        if before or after:
            needed = TO_ADD_CONTEXT if len(per_document) > 1 else float("inf")
        else:
            needed = 0 if ids else TO_OVERRULE
        if gain <= needed + 1e-9:
            return []
        for site, others in open_sites.items():
            for other in others:
                self.found.pop(other, None)
                self.starting[other[:2]].discard(other)
            self.place(site, ids)
            self.ruled[site] = standing[site]
        lessons = []
        for id in sorted(ids) or [""]:
            right = sum(id in self.gold.get(site, ()) if id else site not in self.gold for site in open_sites)
            lessons.append(Lesson(text, id, before, after, right, len(open_sites) - right))
        return lessons

    def is_wrong(self, site: Site) -> bool:
        return self.found.get(site, frozenset()) != self.gold.get(site, frozenset())

    def contexts(self, sites: list[Site]) -> list[tuple[list[Site], str, str]]:
        """The sites that share the word before or the word after, where at least two are wrong."""
        groups: dict[tuple[bool, str], tuple[str, list[Site]]] = {}
        for site in sites:
            starts, ends, words, normal = self.tokens[site.document]
            for is_after, k in (
                (False, bisect_right(ends, site.start) - 1),
                (True, bisect_left(starts, site.end)),
            ):
                if 0 <= k < len(words):
                    gap = slice(site.end, starts[k]) if is_after else slice(ends[k], site.start)
                    if _FULL_STOP(self.texts[site.document][gap]):
                        continue
                    groups.setdefault((is_after, normal[k]), (words[k], []))[1].append(site)
        errors = {key: sum(map(self.is_wrong, group)) for key, (_, group) in groups.items()}
        return [
            (groups[key][1], *(("", groups[key][0]) if key[0] else (groups[key][0], "")))
            for key in sorted(groups, key=lambda key: (-errors[key], not key[0], key))
            if errors[key] > 1
        ]
