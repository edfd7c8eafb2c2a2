"""Pretrained word embeddings. Each turns sentences into one vector per token, and is stored in the model."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.files import open_text
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.features import Words, disguised
from conceptmatch.neural.pipelines import pipeline

# Of static vectors, which come commonest first, a model keeps this many besides those of its gold.
_COMMON_WORDS = 100_000
_PIECES_PER_WORD = 8


def _rows(source: str) -> Iterator[tuple[str, Any]]:
    """Each word with its vector, whose numbers may still be text."""
    if Path(source).is_file():
        with open_text(source) as lines:
            size = 0
            for number, line in enumerate(lines, 1):
                size = size or line.rstrip().count(" ")
                if number == 1 and line.replace(" ", "", 1).strip().isdigit():
                    size = 0  # The header of word2vec's and fastText's text files.
                elif line.strip():
                    word, *vector = line.rstrip().rsplit(" ", size)
                    if not 0 < len(vector) == size:
                        raise ConceptMatchError(
                            f"{source}, line {number}: expected a word and its vector, parted by spaces."
                        )
                    yield word, vector
    elif source.isidentifier() or Path(source).is_dir():
        vocab = pipeline(source).vocab
        for key, row in vocab.vectors.key2row.items():
            yield vocab.strings[key], vocab.vectors.data[row]
    else:
        raise ConceptMatchError(f"{source}: no such file of word vectors.")


class Vectors(nn.Module):
    """Static vectors, looked up as written and then in lower case."""

    table: Tensor

    def __init__(self, words: list[str], size: int) -> None:
        super().__init__()
        words = list(map(disguised, words))  # The rare ones are here because the gold has them.
        self.description: dict[str, Any] = {"words": words, "size": size}
        self.size, self.rows = size, {word: row for row, word in enumerate(words, 1)}
        self.register_buffer("table", torch.zeros(len(words) + 1, size, dtype=torch.half))

    @classmethod
    def read(cls, source: str, wanted: Collection[str]) -> "Vectors":
        found: dict[str, Array] = {}
        for word, vector in _rows(source):
            if len(found) < _COMMON_WORDS or word.lower() in wanted:
                try:
                    found[word] = np.array(vector, np.float32)
                except ValueError:
                    raise ConceptMatchError(f"{source}: the vector of {word!r} is not all numbers.") from None
        if not found:
            raise ConceptMatchError(f"{source} has no word vectors. Try a GloVe file, or en_core_web_md.")
        table = torch.from_numpy(np.stack(list(found.values())))
        vectors = cls(list(found), table.shape[1])
        vectors.table[1:] = table
        return vectors

    def forward(self, sentences: list[Words]) -> Tensor:
        rows, words = self.rows, chain.from_iterable(sentences)
        return self.table[[rows.get(disguised(w)) or rows.get(disguised(w.lower()), 0) for w in words]]


def open_encoder(name: str) -> tuple[Any, Any]:
    """The layers and the tokenizer of a Hugging Face encoder."""
    from transformers import AutoModel, AutoTokenizer

    try:
        layers = AutoModel.from_pretrained(name, trust_remote_code=False)
        tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        tokenizer.backend_tokenizer  # noqa: B018  A slow tokenizer has none.
    except (OSError, ValueError, AttributeError) as error:
        raise ConceptMatchError(
            f"The encoder {name} cannot be opened ({str(error).strip().splitlines()[0]}). Check the name "
            "and your connection to Hugging Face, or give a folder made by save_pretrained."
        ) from None
    if layers.config.is_encoder_decoder:
        raise ConceptMatchError(f"{name} has a decoder too. Choose an encoder, such as a BERT.")
    return layers, tokenizer


class Encoder(nn.Module):
    """A Hugging Face encoder. A token's vector is the mean of its pieces' last states."""

    def __init__(self, config: dict[str, Any], tokenizer: str, limit: int, layers: Any = None) -> None:
        from tokenizers import Tokenizer
        from transformers import AutoConfig, AutoModel

        super().__init__()
        self.description: dict[str, Any] = {"config": config, "tokenizer": tokenizer, "limit": limit}
        build: Any = AutoModel.from_config
        self.layers = (layers or build(AutoConfig.for_model(**config), trust_remote_code=False)).float()
        self.size: int = self.layers.config.hidden_size
        self.tokenizer = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        probe = self.tokenizer.encode("a")
        inner = [at for at, special in enumerate(probe.special_tokens_mask) if not special]
        self.before, self.after = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]
        self.room = limit - len(self.before) - len(self.after)

    @classmethod
    def read(cls, name: str) -> "Encoder":
        layers, tokenizer = open_encoder(name)
        # RoBERTa counts two positions that no piece can have.
        limit = min(tokenizer.model_max_length, getattr(layers.config, "max_position_embeddings", 514) - 2)
        config = {key: value for key, value in layers.config.to_dict().items() if key != "_name_or_path"}
        return cls(config, tokenizer.backend_tokenizer.to_str(), min(limit, 512), layers)

    def _pieces(self, sentences: list[Words]) -> dict[str, list[int]]:
        # The space tells byte-level tokenizers that a word begins.
        return {
            word: self.tokenizer.encode(f" {word[:100]}", add_special_tokens=False).ids[:_PIECES_PER_WORD]
            for word in set(chain.from_iterable(sentences))
        }

    def lengths(self, sentences: list[Words]) -> list[int]:
        """Each sentence's number of pieces."""
        pieces = self._pieces(sentences)
        return [sum(len(pieces[word]) for word in words) for words in sentences]

    def forward(self, sentences: list[Words]) -> Tensor:
        pieces = self._pieces(sentences)
        rows, owners, count = [], [], 0
        for words in sentences:
            ids = [piece for word in words for piece in pieces[word]]
            owner = [at for at, word in enumerate(words, count) for _ in pieces[word]]
            count += len(words)
            for start in range(0, len(ids) or 1, self.room):
                part = slice(start, start + self.room)
                rows.append(torch.tensor(self.before + ids[part] + self.after).long())
                owners.append(torch.tensor([-1] * len(self.before) + owner[part] + [-1] * len(self.after)))
        device = self.layers.device
        tokens = pad_sequence(owners, batch_first=True, padding_value=-1).long().to(device)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(device)
        padded = pad_sequence(rows, batch_first=True).to(device)
        states: Tensor = self.layers(input_ids=padded, attention_mask=mask).last_hidden_state[tokens >= 0]
        tokens = tokens[tokens >= 0]
        sums = states.new_zeros(count, self.size).index_add(0, tokens, states)
        return sums / tokens.bincount(minlength=count).clamp(min=1)[:, None]
