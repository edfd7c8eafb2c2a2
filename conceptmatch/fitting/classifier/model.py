"""All that was trained, and its form as named arrays."""

import json
from typing import NamedTuple

import numpy as np

from conceptmatch.entries.classifier import FORMAT_VERSION
from conceptmatch.entries.learned import Lesson
from conceptmatch.fitting.classifier import chain
from conceptmatch.fitting.classifier.forest import Forest
from conceptmatch.fitting.classifier.memory import Memory
from conceptmatch.io.container import Section
from conceptmatch.kernels.strings import Strings


class Model(NamedTuple):
    memory: Memory
    forest: Forest
    thresholds: tuple[float, float]
    """The chance that a candidate needs, and that it needs to overlap another."""
    lessons: list[Lesson]
    """The table as it was learned. Whatever differs from it is a curator's edit."""
    scores: tuple[float, float]
    """Strict F1 by cross-validation: of the best without the classifier, and with it."""

    def pack(self) -> Section:
        chains, keys, counts, texts, ids = self.memory
        used = np.flatnonzero(chains.any(axis=(1, 2))).astype(np.int32)
        facts = json.dumps([self.thresholds, self.lessons, self.scores, texts.tolist(), ids.tolist()])
        arrays = {"buckets": used, "weights": chains[used].swapaxes(0, 1), "keys": keys, "counts": counts}
        arrays |= self.forest._asdict() | {"facts": np.frombuffer(facts.encode(), np.uint8)}
        return Section(FORMAT_VERSION, {name: np.ascontiguousarray(array) for name, array in arrays.items()})

    @classmethod
    def unpack(cls, section: Section) -> "Model":
        arrays = section.arrays
        thresholds, lessons, scores, texts, ids = json.loads(arrays["facts"].tobytes())
        chains = np.zeros((chain.BUCKETS, len(arrays["weights"]), chain.OUTSIDE), np.float32)
        chains[arrays["buckets"]] = arrays["weights"].swapaxes(0, 1)
        return cls(
            Memory(chains, arrays["keys"], arrays["counts"], Strings.of(texts), Strings.of(ids)),
            Forest(*(arrays[name] for name in Forest._fields)),
            tuple(thresholds),
            [Lesson(*lesson) for lesson in lessons],
            tuple(scores),
        )
