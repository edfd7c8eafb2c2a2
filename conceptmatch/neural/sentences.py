"""A sentence encoder: strings in, unit vectors out."""

import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.extra import require_extra

_BATCH = 128


def _open(name: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling
    from sentence_transformers.util import is_sentence_transformer_model

    model = SentenceTransformer(name, trust_remote_code=False).float()
    # Without a list of modules the library takes the mean of the pieces, whatever the model was trained for.
    if not is_sentence_transformer_model(name):
        title = Path(name).name.lower()
        if Path(name, "1_Pooling").is_dir():
            model[1] = Pooling.load(name, subfolder="1_Pooling")
        elif "sapbert" in title and "mean" not in title:
            model[1] = Pooling(model.get_embedding_dimension(), "cls")
    return model


class SentenceEncoder:
    """A model that sentence-transformers opens, from a folder or the hub. It uses a GPU if there is one."""

    def __init__(self, name: str) -> None:
        require_extra("An encoder", "sentence_transformers")
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self._lock = threading.Lock()
        try:
            self._model = _open(self.name)
            self(["cell"])
        except (OSError, ValueError, TypeError, KeyError, ImportError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise ConceptMatchError(
                f"The encoder {name} cannot be used ({cause}). Check the name and your connection to Hugging "
                "Face, or give a folder that sentence-transformers opens."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return SentenceEncoder, (self.name,)

    def __call__(self, texts: Sequence[str], progress: bool = False) -> Array:
        places = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        distinct = [text.encode(errors="replace").decode() for text in places]
        with self._lock:
            vectors = self._model.encode(
                distinct,
                batch_size=_BATCH,
                show_progress_bar=progress and sys.stderr.isatty(),
                normalize_embeddings=True,
            )
        return np.asarray(vectors, np.float32)[[places[text] for text in texts]]
