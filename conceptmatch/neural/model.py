"""A network with its vocabularies and lexicons: sentences of words in, predictions out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch

from conceptmatch.annotator import Annotator
from conceptmatch.errors import ConceptMatchError
from conceptmatch.neural.features import UNKNOWN, Words, columns_of, flags_of
from conceptmatch.neural.memo import per_sentence
from conceptmatch.neural.network import BiGru, Encoded, Network, Transformer
from conceptmatch.neural.pipelines import pipeline
from conceptmatch.neural.pretrained import Encoder, Vectors
from conceptmatch.neural.recipe import Recipe
from conceptmatch.neural.tags import BEGIN, Fragments, from_tags

_BATCH_TOKENS = 1024
_LOOKUP_SENTENCES = 1024


class Prediction(NamedTuple):
    id: str
    fragments: Fragments
    confidence: float
    """The probability of the concept, times that of the least sure tag."""
    entropy: float
    """Of the distribution over concepts, in nats."""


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
    """The name of each id that the network has an output for."""
    lexicons: list[Annotator]
    pretrained: Vectors | Encoder | None
    threshold: float = 0.0
    """The least confidence of an annotation."""
    history: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.recipe.pos:
            pipeline(self.recipe.pos)  # A missing one is reported on opening, not at the first text.
        self.ids = list(self.concepts)
        self.rows = {k: {value: row for row, value in enumerate(v, 1)} for k, v in self.vocabularies.items()}
        self.network: Network = (
            Transformer(self.pretrained.size, len(self.ids), self.pretrained)
            if self.pretrained and self.recipe.transformer
            else BiGru(self.recipe, self.vocabularies, len(self.lexicons), len(self.ids), self.pretrained)
        )
        self.network.eval()

    @torch.no_grad()
    def encode(self, sentences: list[Words], columns: dict[str, list[str]] | None = None) -> list[Encoded]:
        """All that does not change in training. `columns` spares tagging parts of speech again."""
        sentences = [printable(words) for words in sentences]
        lengths = [len(words) for words in sentences]
        blocks = (sentences[at : at + _LOOKUP_SENTENCES] for at in range(0, len(lengths), _LOOKUP_SENTENCES))
        rows = [
            [self.rows[name].get(value, UNKNOWN) for value in values]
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

    @torch.no_grad()
    def predict(self, sentences: list[Encoded]) -> list[list[Prediction]]:
        """Each sentence's mentions, however unsure."""
        lengths = [sentence.length for sentence in sentences]
        found: list[list[Prediction]] = [[] for _ in sentences]
        for batch in batches(
            lengths, range(len(lengths)), _BATCH_TOKENS * (1 if self.recipe.transformer else 4)
        ):
            states = self.network([sentences[at] for at in batch])
            sizes = [len(sentences[at].words) for at in batch]
            tagged = self.network.tags(states).softmax(1).cpu().split(sizes)
            for at, state, chances in zip(batch, states.split(sizes), tagged, strict=True):
                tags = chances.argmax(1).tolist()
                for fragments in from_tags(tags):
                    tokens = list(chain(*fragments))
                    tags[tokens[0]] = BEGIN
                    sure = float(chances[tokens, [tags[token] for token in tokens]].min())
                    concepts = self.network.concepts(state[tokens].mean(0)).softmax(0)
                    best, entropy = int(concepts.argmax()), float(torch.special.entr(concepts).sum())
                    confidence = sure * float(concepts[best])
                    found[at].append(Prediction(self.ids[best], fragments, confidence, entropy))
        return found
