"""A sentence encoder: strings in, unit vectors out."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from conceptmatch.errors import ConceptMatchError
from conceptmatch.kernels.strings import Array
from conceptmatch.neural.extra import require_extra
from conceptmatch.runtime.progress import progress_bar

_MOST_PIECES = 48
_BATCH = 128


def _takes_first_piece(name: str) -> bool:
    """Whether a string's vector is that of [CLS], not the mean of all. SapBERT has no file that says so."""
    from transformers.utils.hub import cached_file

    try:
        found = cached_file(name, "1_Pooling/config.json")
    except OSError:
        found = None
    if found is None:
        return "sapbert" in Path(name).name.lower() and "mean" not in Path(name).name.lower()
    return bool(json.loads(Path(found).read_bytes()).get("pooling_mode_cls_token"))


class SentenceEncoder:
    """A Hugging Face encoder, from a folder or the hub. It runs on a GPU if there is one."""

    def __init__(self, name: str) -> None:
        require_extra("An encoder", "transformers")
        import torch

        from conceptmatch.neural.pretrained import open_encoder

        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        layers, self._tokenizer = open_encoder(name)
        self._layers = layers.float().eval().to("cuda" if torch.cuda.is_available() else "cpu")
        self._first = _takes_first_piece(name)
        self._lock = threading.Lock()
        if self._tokenizer.pad_token is None:
            raise ConceptMatchError(f"{name} is no sentence encoder. Choose one such as SapBERT.")

    def __reduce__(self) -> tuple[Any, ...]:
        return SentenceEncoder, (self.name,)

    def __call__(self, texts: Sequence[str], progress: bool = False) -> Array:
        import torch

        places = {text: at for at, text in enumerate(sorted(dict.fromkeys(texts), key=len))}
        distinct = [text.encode(errors="replace").decode() for text in places]
        vectors = np.empty((len(distinct), self._layers.config.hidden_size), np.float32)
        for at in progress_bar(range(0, len(distinct), _BATCH), progress, desc="Encoding"):
            with self._lock, torch.inference_mode():
                pieces = self._tokenizer(
                    distinct[at : at + _BATCH],
                    padding=True,
                    truncation=True,
                    max_length=_MOST_PIECES,
                    return_tensors="pt",
                ).to(self._layers.device)
                states = self._layers(**pieces).last_hidden_state
                pooled = (
                    states[:, 0] if self._first else (states * pieces["attention_mask"][..., None]).sum(1)
                )
                vectors[at : at + _BATCH] = torch.nn.functional.normalize(pooled).cpu().numpy()
        return vectors[[places[text] for text in texts]]
