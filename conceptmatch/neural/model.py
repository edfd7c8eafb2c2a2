"""A network with its vocabularies and lexicons: sentences of words in, predictions out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from conceptmatch.annotator import Annotator
from conceptmatch.errors import ConceptMatchError
from conceptmatch.neural.features import UNKNOWN, Words, columns_of, disguised, flags_of
from conceptmatch.neural.gold import Marked, example_of
from conceptmatch.neural.memo import per_sentence
from conceptmatch.neural.network import BiGru, Encoded, Network, Transformer
from conceptmatch.neural.pipelines import pipeline
from conceptmatch.neural.pretrained import Encoder, Vectors
from conceptmatch.neural.recipe import Recipe
from conceptmatch.neural.tags import BEGIN, Fragments, Sentence, from_tags

_BATCH_TOKENS = 1024
_LOOKUP_SENTENCES = 1024


class Prediction(NamedTuple):
    id: str
    fragments: Fragments
    confidence: float
    """The probability of the concept, times that of the least sure tag."""
    entropy: float | None
    """Of the network's distribution over concepts, in nats, if it has one."""
    name: str


def choose_device(name: str | None) -> torch.device:
    """The named device, or else a GPU if there is one."""
    try:
        return torch.zeros(1, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError, ImportError):
        raise ConceptMatchError(f"torch cannot use the device {name!r} here. Try cpu.") from None


def batches(lengths: Sequence[int], members: Iterable[int], tokens: int) -> Iterator[list[int]]:
    """Groups of sentences of like length, of at most `tokens` with their padding."""
    batch: list[int] = []
    for member in sorted(members, key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[member] > tokens:
            yield batch
            batch = []
        batch.append(member)
    if batch:
        yield batch


def printable(words: Words) -> Words:
    """Words without lone surrogates, which spaCy, tokenizers and JSON files refuse."""
    return [word if word.isascii() else word.encode(errors="replace").decode() for word in words]


@dataclass
class Model:
    recipe: Recipe
    vocabularies: dict[str, list[str]]
    concepts: dict[str, str]
    """The name of each id that the network has an output for. One that only marks mentions has none."""
    lexicons: list[Annotator]
    pretrained: Vectors | Encoder | None
    threshold: float = 0.0
    """The least confidence of an annotation."""
    history: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.recipe.pos:
            pipeline(self.recipe.pos)  # A missing one is reported on opening, not at the first text.
        self.ids = list(self.concepts)
        self.rows = {
            k: {disguised(value): row for row, value in enumerate(v, 1)} for k, v in self.vocabularies.items()
        }
        self.network: Network = (
            Transformer(self.pretrained.size, len(self.ids), self.pretrained)
            if self.pretrained and self.recipe.transformer
            else BiGru(self.recipe, self.vocabularies, len(self.lexicons), len(self.ids), self.pretrained)
        )
        self.network.eval()

    @property
    def size(self) -> int:
        """How many concepts it can name."""
        return len(self.ids)

    def learn(self, marked: Sequence[Marked]) -> list[Tensor]:
        """Take in the gold, before it is encoded, and give each sentence's targets for `loss`."""
        rows = {id: row for row, id in enumerate(["", *self.ids], -1)}
        return [torch.tensor([e.tags, [rows[id] for id in e.ids]]) for e in map(example_of, marked)]

    def loss(self, batch: list[Encoded], targets: list[Tensor]) -> Tensor:
        network = self.network
        states, (tags, concepts) = network(batch), torch.cat(targets, 1).to(network.device)
        loss = cross_entropy(network.tags(states), tags, reduction="sum")
        return loss + cross_entropy(network.concepts(states[tags > 0]), concepts[tags > 0], reduction="sum")

    @torch.no_grad()
    def encode(
        self, given: list[tuple[str, Sentence]], columns: dict[str, list[str]] | None = None
    ) -> list[Encoded]:
        """All that training leaves alone, of sentences with their documents. `columns` may be known."""
        sentences = [printable(sentence.words) for _, sentence in given]
        lengths = [len(words) for words in sentences]
        blocks = (sentences[at : at + _LOOKUP_SENTENCES] for at in range(0, len(lengths), _LOOKUP_SENTENCES))
        rows = [
            [self.rows[name].get(disguised(value), UNKNOWN) for value in values]
            for name, values in (columns or columns_of(self.recipe, sentences)).items()
        ]
        flags = np.concatenate([flags_of(self.lexicons, block) for block in blocks])
        codes = torch.split(torch.from_numpy(np.column_stack([*rows, flags])), lengths)
        vectors = [torch.empty(length, 0) for length in lengths]
        if self.recipe.transformer:
            lengths = self._steps(sentences)
        elif self.recipe.encoder:
            vectors = per_sentence(("encoder", self.recipe.encoder), sentences, self._vectors)
        elif self.pretrained:
            vectors = self._vectors(sentences)
        return list(map(Encoded, sentences, codes, vectors, lengths))

    def _steps(self, sentences: list[Words]) -> list[int]:
        """Each sentence's number of an encoder's pieces, or else of words."""
        if isinstance(self.pretrained, Encoder):
            return self.pretrained.lengths(sentences)
        return list(map(len, sentences))

    def _vectors(self, sentences: list[Words]) -> list[torch.Tensor]:
        assert self.pretrained
        vectors: dict[int, torch.Tensor] = {}
        for batch in batches(self._steps(sentences), range(len(sentences)), _BATCH_TOKENS):
            found = self.pretrained([sentences[at] for at in batch]).half().cpu()
            vectors.update(zip(batch, found.split([len(sentences[at]) for at in batch]), strict=True))
        return [vectors[at] for at in range(len(sentences))]

    def batches(self, encoded: list[Encoded]) -> Iterator[list[int]]:
        """For prediction. A Bi-GRU spells each distinct word of a batch once, so it gains by large ones."""
        tokens = _BATCH_TOKENS * (1 if self.recipe.transformer else 4)
        return batches([sentence.length for sentence in encoded], range(len(encoded)), tokens)

    @torch.no_grad()
    def predict(self, given: list[tuple[str, Sentence]], encoded: list[Encoded]) -> list[list[Prediction]]:
        """Each sentence's mentions, however unsure."""
        found: list[list[Prediction]] = [[] for _ in given]
        for batch in self.batches(encoded):
            states = self.network([encoded[at] for at in batch])
            sizes = [len(encoded[at].words) for at in batch]
            tagged = self.network.tags(states).softmax(1).cpu().split(sizes)
            for at, state, chances in zip(batch, states.split(sizes), tagged, strict=True):
                tags = chances.argmax(1).tolist()
                for fragments in from_tags(tags):
                    tokens = list(chain(*fragments))
                    tags[tokens[0]] = BEGIN
                    sure = float(chances[tokens, [tags[token] for token in tokens]].min())
                    concepts = self.network.concepts(state[tokens].mean(0)).softmax(0)
                    best, entropy = int(concepts.argmax()), float(torch.special.entr(concepts).sum())
                    id, confidence = self.ids[best], sure * float(concepts[best])
                    found[at].append(Prediction(id, fragments, confidence, entropy, self.concepts[id]))
        return found
