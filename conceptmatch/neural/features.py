"""What the Bi-GRU reads of each token, and the vocabularies that number it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import accumulate, chain

import numpy as np
import xxhash

from conceptmatch.annotator import Annotator
from conceptmatch.kernels.strings import Array, encode
from conceptmatch.neural.memo import per_sentence
from conceptmatch.neural.pipelines import parts_of_speech
from conceptmatch.neural.recipe import Recipe

CHARACTERS = 15
UNKNOWN = 0
# No token looks like this.
_DISGUISED = re.compile("#[0-9a-f]{16}")

Words = list[str]


@lru_cache(2**16)
def shape_of(word: str) -> str:
    """The paper's pattern: C and c for letters, at most three in a row, and N for a number."""
    classes = ("N" if c.isdigit() else "C" if c.isupper() else "c" if c.isalpha() else c for c in word)
    return re.sub(r"(?<=N)N|(?<=CCC)C|(?<=ccc)c", "", "".join(classes))


@lru_cache(2**16)
def disguised(word: str) -> str:
    """What a model stores in place of a word, which may be a patient's name. A disguise stays as it is."""
    return word if _DISGUISED.fullmatch(word) else f"#{xxhash.xxh3_64_hexdigest(encode(word))}"


def columns_of(recipe: Recipe, sentences: list[Words]) -> dict[str, list[str]]:
    """Each input that has an embedding, as a string per token."""
    if recipe.transformer:
        return {}
    words = list(chain.from_iterable(sentences))
    columns = {"word": [word.lower() for word in words]}
    if recipe.link:
        columns["ending"] = [word[-3:] for word in columns["word"]]
    if recipe.shape:
        columns["shape"] = [shape_of(word) for word in words]
    if recipe.pos:
        tagged = per_sentence(("pos", recipe.pos), sentences, partial(parts_of_speech, recipe.pos))
        columns["pos"] = list(chain.from_iterable(tagged))
    return columns


def vocabulary_of(values: Iterable[str], wanted: Iterable[str] = ()) -> list[str]:
    """The values seen twice, and the wanted ones. The rest teach the network what an unknown one is like."""
    return sorted({value for value, count in Counter(values).items() if count > 1}.union(wanted))


def flags_of(lexicons: Sequence[Annotator], sentences: list[Words]) -> Array:
    """Per token and lexicon, whether a match covers it."""
    words = list(chain.from_iterable(sentences))
    text = " ".join(words)
    starts = np.cumsum([0] + [len(word) + 1 for word in words])
    edges = starts[[0, *accumulate(map(len, sentences))]]
    spans = list(zip(edges[:-1].tolist(), (edges[1:] - 1).tolist(), strict=True))
    flags = np.zeros((len(words), len(lexicons)), np.int64)
    for column, lexicon in enumerate(lexicons):
        found = {span for annotation in lexicon.annotate(text, spans) for span in annotation.spans}
        for first, last in np.searchsorted(starts, list(found)).tolist():
            flags[first:last, column] = 1
    return flags
