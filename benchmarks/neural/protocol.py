"""The tagger paper's protocol: its split, its rewritten sentences and its scores per token.

The rewriting reads the gold, so no score from here can be set beside a strict F1.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, product
from typing import NamedTuple

from conceptmatch.documents import Document, Mention
from conceptmatch.neural.tags import Sentence, with_mentions
from conceptmatch.ontology import Ontology

MOST_TOKENS = 71
OUTSIDE = "O"


class Token(NamedTuple):
    """A token to which the gold or the tagger gives a concept."""

    gold: str
    predicted: str
    confidence: float | None = None
    entropy: float | None = None


class Rewritten(NamedTuple):
    words: list[str]
    gaps: list[str]
    """The white space after each word."""
    mentions: list[tuple[str, range]]

    @property
    def labels(self) -> list[str]:
        ids = {at: id for id, tokens in self.mentions for at in tokens}
        return [ids.get(at, OUTSIDE) for at in range(len(self.words))]


def split(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """The training and test articles. The paper's 80-20 split is unpublished, so every fifth is tested."""
    ordered = sorted(documents, key=lambda document: (len(document.id), document.id))
    return [document for at, document in enumerate(ordered) if at % 5 != 4], ordered[4::5]


def _copies(sentence: Sentence, mentions: list[Mention]) -> Iterator[Rewritten]:
    """A copy for each choice among overlapping mentions, without the words that the choice leaves out."""
    covered = [(m.id, sorted({*chain(*map(sentence.covered, m.spans))})) for m in mentions]
    groups: list[list[tuple[str, list[int]]]] = []
    claimed: set[int] = set()
    for id, tokens in sorted((mention for mention in covered if mention[1]), key=lambda m: m[1]):
        if tokens[0] not in claimed:
            groups.append([])
        groups[-1].append((id, tokens))
        claimed.update(range(tokens[0], tokens[-1] + 1))
    starts = {start for start, _ in sentence.spans}
    for choice in product(*groups):
        chosen = {at for _, tokens in choice for at in tokens}
        kept = [at for at in range(len(sentence.words)) if at in chosen or at not in claimed][:MOST_TOKENS]
        places = [(id, [kept.index(at) for at in tokens if at in kept]) for id, tokens in choice]
        yield Rewritten(
            [sentence.words[at] for at in kept],
            ["" if at + 1 in kept and sentence.spans[at][1] in starts else " " for at in kept],
            [(id, range(some[0], some[-1] + 1)) for id, some in places if some],
        )


def rewrite(document: Document) -> list[Rewritten]:
    return [copy for sentence, mentions in with_mentions(document) for copy in _copies(sentence, mentions)]


def located(sentence: Rewritten, start: int = 0) -> tuple[str, Sentence]:
    """A sentence's text, and its tokens' places if it stands at `start`."""
    pieces = [word + gap for word, gap in zip(sentence.words, sentence.gaps, strict=True)]
    starts = accumulate(map(len, pieces), initial=start)
    spans = [(at, at + len(word)) for at, word in zip(starts, sentence.words, strict=False)]
    return "".join(pieces), Sentence(sentence.words, spans)


def as_document(id: str, sentences: list[Rewritten]) -> Document:
    """Rewritten sentences as a text to train on, a paragraph each."""
    text, mentions = "", []
    for sentence in sentences:
        own, tokens = located(sentence, len(text))
        mentions += [Mention(concept, tokens.offsets([some])) for concept, some in sentence.mentions]
        text += own + "\n\n"
    return Document(id, text, tuple(mentions))


def divided(documents: Sequence[Document], unit: str) -> tuple[list[Document], list[Rewritten]]:
    """The rewritten texts to train on and the sentences to test on, with whole articles or sentences apart.

    Sentences are shuffled, and those to train on are dealt into as many texts as there would be articles.
    """
    training, test = split(documents)
    if unit == "articles":
        return [as_document(d.id, rewrite(d)) for d in training], [s for d in test for s in rewrite(d)]
    sentences = [sentence for document in documents for sentence in rewrite(document)]
    random.Random(0).shuffle(sentences)
    cut, hands = len(sentences) // 5, len(training)
    return [as_document(str(at), sentences[cut + at :: hands]) for at in range(hands)], sentences[:cut]


def scored(sentence: Rewritten, pieces: Sequence[Token]) -> list[Token]:
    """The tokens that count. As in the paper, a word that hyphens or slashes join is one token.

    Its gold and its prediction are each the first that any of its pieces has.
    """
    words: list[list[Token]] = []
    for at, piece in enumerate(pieces):
        joined = at and not sentence.gaps[at - 1] and {"-", "/"} & {*sentence.words[at - 1 : at + 1]}
        if not joined:
            words.append([])
        words[-1].append(piece)
    tokens = (
        next((piece for piece in word if piece.predicted != OUTSIDE), word[0])._replace(
            gold=next((piece.gold for piece in word if piece.gold != OUTSIDE), OUTSIDE)
        )
        for word in words
    )
    return [token for token in tokens if token[:2] != (OUTSIDE, OUTSIDE)]


def class_scores(tokens: Sequence[Token]) -> dict[str, float]:
    """The F1 of each class in the gold. That of O is 0, since its right answers are left out."""
    gold, predicted = Counter(t.gold for t in tokens), Counter(t.predicted for t in tokens)
    right = Counter(t.gold for t in tokens if t.gold == t.predicted)
    return {label: 2 * right[label] / (count + predicted[label]) for label, count in gold.items()}


def modified_f1(tokens: Sequence[Token]) -> float:
    """The mean F1 of the classes, O included, weighted by their support."""
    scores = class_scores(tokens)
    return sum(scores[token.gold] for token in tokens) / max(len(tokens), 1)


def jaccard(tokens: Sequence[Token], ontology: Ontology) -> float:
    """The mean Jaccard index of the two concepts' ancestors, and 0 against O."""

    @cache
    def index(gold: str, predicted: str) -> float:
        ones, others = ontology.ancestors(gold).keys(), ontology.ancestors(predicted).keys()
        return len(ones & others) / len(ones | others)

    return sum(index(token.gold, token.predicted) for token in tokens) / max(len(tokens), 1)
