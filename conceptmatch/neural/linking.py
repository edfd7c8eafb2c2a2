"""The model whose network only marks mentions. A grounder names them, with any concept of the ontology."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from conceptmatch.grounding.grounder import Grounder
from conceptmatch.neural.evidence import Evidence, marks_of
from conceptmatch.neural.features import Words
from conceptmatch.neural.gold import Marked
from conceptmatch.neural.model import Model, Prediction, printable
from conceptmatch.neural.network import Encoded
from conceptmatch.neural.tags import Sentence

_LEAST_CHANCE = 0.05
# The power of the grounder's score. That allows for strings with no concept, and a marked mention has one.
_TRUST = 0.3


def _clash(one: Prediction, other: Prediction, nests: bool) -> bool:
    """Mentions never cross. One may lie inside another, of another concept, if the gold has that."""
    (a,), (b,) = one.fragments, other.fragments
    if a.stop <= b.start or b.stop <= a.start:
        return False
    return not nests or one.id == other.id or (a.start - b.start) * (a.stop - b.stop) > 0


def _text(sentence: Sentence, tokens: range, document: str) -> str:
    return document[sentence.spans[tokens[0]][0] : sentence.spans[tokens[-1]][1]]


@dataclass(kw_only=True)
class LinkingModel(Model):
    grounder: Grounder
    evidence: Evidence
    nests: bool = False

    @property
    def size(self) -> int:
        return len(self.grounder._ranker.entries.ids)

    def learn(self, marked: Sequence[Marked]) -> list[Tensor]:
        marks = [
            marks_of(
                len(sentence.words), (sentence.covered(m.spans[0]) for m in mentions if len(m.spans) == 1)
            )
            for _, sentence, mentions in marked
        ]
        self.evidence.learn(
            [(m.document, printable(m.sentence.words), x) for m, x in zip(marked, marks, strict=True)]
        )
        inner = [
            any(
                o.start <= m.start and m.end <= o.end and o.spans != m.spans and len(o.spans) == 1
                for o in mentions
            )
            for *_, mentions in marked
            for m in mentions
        ]
        self.nests = bool(np.mean(inner) > 0.01)
        return list(map(torch.from_numpy, marks))

    def loss(self, batch: list[Encoded], targets: list[Tensor]) -> Tensor:
        logits = self.network.spans(self.network(batch), batch)
        return binary_cross_entropy_with_logits(logits, torch.cat(targets).to(logits), reduction="sum")

    def encode(
        self, given: list[tuple[str, Sentence]], columns: dict[str, list[str]] | None = None
    ) -> list[Encoded]:
        encoded = super().encode(given, columns)
        whole: list[Encoded] = []
        for document, group in groupby(zip(given, encoded, strict=True), lambda pair: pair[0][0]):
            parts = [part for _, part in group]
            words: list[Words] = [part.words for part in parts]
            signs = torch.split(torch.from_numpy(self.evidence.of(words, document)), list(map(len, words)))
            whole += [part._replace(signs=own) for part, own in zip(parts, signs, strict=True)]
        return whole

    @torch.no_grad()
    def predict(self, given: list[tuple[str, Sentence]], encoded: list[Encoded]) -> list[list[Prediction]]:
        spans: list[tuple[int, range, float]] = []
        for batch in self.batches(encoded):
            some = [encoded[at] for at in batch]
            chances = self.network.spans(self.network(some), some).sigmoid().cpu().numpy()
            sizes = [len(one.words) for one in some]
            owners, starts = (
                np.repeat(batch, sizes).tolist(),
                np.repeat(np.cumsum(sizes) - sizes, sizes).tolist(),
            )
            for token, width in np.argwhere(chances > _LEAST_CHANCE).tolist():
                first = token - starts[token]
                spans.append((owners[token], range(first, first + width + 1), chances.item(token, width)))
        texts = [_text(given[at][1], tokens, given[at][0]) for at, tokens, _ in spans]
        named = self.grounder.ground_many(texts, 1, [given[at][0] for at, *_ in spans])
        candidates = [
            (at, Prediction(best.id, [tokens], chance * best.score**_TRUST, None, best.name))
            for (at, tokens, chance), some_named in zip(spans, named, strict=True)
            for best in some_named
        ]
        found: list[list[Prediction]] = [[] for _ in given]
        for at, one in sorted(candidates, key=lambda candidate: -candidate[1].confidence):
            if not any(_clash(one, other, self.nests) for other in found[at]):
                found[at].append(one)
        return found
