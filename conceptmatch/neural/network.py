"""The two networks. Each gives a state per token, from which are read tags and concepts, or spans."""

from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, dropout1d, linear, pad

from conceptmatch.neural import recurrence
from conceptmatch.neural.evidence import SIGNS, WIDTH
from conceptmatch.neural.features import CHARACTERS, UNKNOWN, Words
from conceptmatch.neural.pretrained import Encoder, Vectors
from conceptmatch.neural.recipe import Recipe
from conceptmatch.neural.tags import TAGS

_EMBEDDING = 100
_CHARACTER_UNITS = 150
_SPATIAL_DROPOUT = 0.3
_DROPOUT = 0.1
_SPAN_UNITS = 48
# Hiding some words makes the other inputs learn to stand in for a word that was never seen.
_WORD_DROPOUT, _LINKED_WORD_DROPOUT = 0.05, 0.2


class Encoded(NamedTuple):
    """One sentence, as a network reads it."""

    words: Words
    codes: Tensor
    """Per token, its row in each embedding and then its lexicon flags."""
    vectors: Tensor
    """Per token, its frozen pretrained vector, of length 0 if there is none."""
    length: int
    """The network's steps over it: tokens, or a transformer's pieces."""
    signs: Tensor = torch.empty(0)
    """For a model that links, the evidence on each run of tokens."""


def _embedding(vocabulary: list[str]) -> nn.Embedding:
    embedding = nn.Embedding(len(vocabulary) + 1, _EMBEDDING)
    nn.init.normal_(embedding.weight, std=0.1)
    return embedding


def _at(states: Tensor, places: Tensor) -> Tensor:
    """Both directions' states at their places, side by side."""
    rows = places + places.new_tensor([[0], [states.shape[1]]])
    return states.flatten(0, 1).index_select(0, rows.T.flatten()).view(places.shape[1], -1)


class Spans(nn.Module):
    """Whether a run of tokens is a mention, by the states at its ends, its length and the evidence on it."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.ends, self.signs = nn.Linear(size, 2 * _SPAN_UNITS), nn.Linear(SIGNS, _SPAN_UNITS + 1)
        self.widths, self.out = nn.Parameter(torch.zeros(WIDTH, _SPAN_UNITS)), nn.Linear(_SPAN_UNITS, 1)
        nn.init.constant_(self.out.bias, -5)

    def forward(self, states: Tensor, batch: list[Encoded]) -> Tensor:
        """A logit per first token and width. A run that would leave its sentence is ruled out."""
        first, last = self.ends(states).chunk(2, 1)
        last = pad(last, (0, 0, 0, WIDTH - 1)).unfold(0, WIDTH, 1).mT
        # Few signs are set, so they are scaled up to be learned as fast as the states.
        signs = self.signs(torch.cat([sentence.signs for sentence in batch]).to(states) * (4 / 255))
        hidden = (first[:, None] + last + self.widths + signs[..., 1:]).relu()
        room = torch.cat([torch.arange(len(sentence.words), 0, -1) for sentence in batch]).to(states.device)
        beyond = torch.arange(WIDTH, device=states.device) >= room[:, None]
        logits: Tensor = self.out(hidden)[..., 0] + signs[..., 0]
        return logits.masked_fill(beyond, -30)


class Network(nn.Module):
    """P(tag, concept) is P(tag) P(concept), so the large output is computed only inside mentions.

    With no concepts, it scores spans instead.
    """

    def __init__(self, size: int, concepts: int, pretrained: Vectors | Encoder | None) -> None:
        super().__init__()
        self.pretrained = pretrained
        if concepts:
            self.tags, self.concepts = nn.Linear(size, len(TAGS)), nn.Linear(size, concepts)
        else:
            self.spans = Spans(size)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class Transformer(Network):
    pretrained: Encoder

    def forward(self, batch: list[Encoded]) -> Tensor:
        return dropout(self.pretrained([sentence.words for sentence in batch]), _DROPOUT, self.training)


class Spelling(nn.Module):
    """A Bi-GRU over characters, run once for each distinct word."""

    def __init__(self, alphabet: list[str]) -> None:
        super().__init__()
        self.rows = {character: row for row, character in enumerate(alphabet, 1)}
        self.embedding = _embedding(alphabet)
        self.gru = nn.GRU(_EMBEDDING, _CHARACTER_UNITS, bidirectional=True)

    def forward(self, words: Words) -> Tensor:
        words = [word[:CHARACTERS] for word in words]
        places = {word: at for at, word in enumerate(dict.fromkeys(words))}
        rows = [self.rows.get(character, UNKNOWN) for character in "".join(places)]
        codes = torch.tensor(rows, device=self.embedding.weight.device)
        lengths = codes.new_tensor([len(word) for word in places])
        steps, ends = recurrence.Steps.of(lengths), lengths.cumsum(0)
        into, within, into_bias, bias = zip(*self.gru.all_weights, strict=True)
        # The alphabet goes through the input weights once, and not each character of each word.
        tables = torch.cat(
            [linear(self.embedding.weight, *pair) for pair in zip(into, into_bias, strict=True)]
        )
        read = codes[steps.order] + codes.new_tensor([[0], [len(tables) // 2]])
        states = recurrence.read(
            tables.index_select(0, read.flatten()).view(*read.shape, -1), within, bias, steps
        )
        last = _at(states, torch.stack([steps.places[0, ends - 1], steps.places[1, ends - lengths]]))
        spelled = dropout(last, _DROPOUT, self.training)
        return spelled.index_select(0, codes.new_tensor([places[word] for word in words]))


class BiGru(Network):
    def __init__(
        self,
        recipe: Recipe,
        vocabularies: dict[str, list[str]],
        flags: int,
        concepts: int,
        pretrained: Vectors | Encoder | None,
    ) -> None:
        super().__init__(2 * recipe.units, concepts, pretrained and pretrained.requires_grad_(False))
        self.embeddings = nn.ModuleList(_embedding(v) for k, v in vocabularies.items() if k != "character")
        self.spelling = Spelling(vocabularies["character"]) if recipe.characters else None
        self.hidden_share = (
            _LINKED_WORD_DROPOUT if recipe.link else _WORD_DROPOUT * bool(self.spelling or pretrained)
        )
        size = _EMBEDDING * len(self.embeddings) + flags + (pretrained.size if pretrained else 0)
        size += 2 * _CHARACTER_UNITS * recipe.characters
        self.rightward, self.leftward = (nn.GRU(size, recipe.units, batch_first=True) for _ in range(2))

    def forward(self, batch: list[Encoded]) -> Tensor:
        codes = torch.cat([sentence.codes for sentence in batch]).to(self.device)
        if self.training and self.hidden_share:
            codes[torch.rand(len(codes)) < self.hidden_share, 0] = UNKNOWN
        parts = [embedding(codes[:, column]) for column, embedding in enumerate(self.embeddings)]
        parts.append(codes[:, len(parts) :].float())
        parts.append(torch.cat([sentence.vectors for sentence in batch]).to(self.device).float())
        if self.spelling:
            parts.append(self.spelling(list(chain.from_iterable(sentence.words for sentence in batch))))
        inputs = torch.cat(parts, 1)

        lengths = codes.new_tensor([len(sentence.words) for sentence in batch])
        if self.training:
            kept = dropout1d(inputs.new_ones(len(batch), inputs.shape[1], 1), _SPATIAL_DROPOUT)
            inputs = inputs * kept[..., 0].repeat_interleave(lengths, 0)
        steps = recurrence.Steps.of(lengths)
        into, within, into_bias, bias = zip(
            *self.rightward.all_weights, *self.leftward.all_weights, strict=True
        )
        both = linear(inputs, torch.cat(into), torch.cat(into_bias)).view(2 * len(inputs), -1)
        read = 2 * steps.order + codes.new_tensor([[0], [1]])
        states = recurrence.read(
            both.index_select(0, read.flatten()).view(*read.shape, -1), within, bias, steps
        )
        return dropout(_at(states, steps.places), _DROPOUT, self.training)
