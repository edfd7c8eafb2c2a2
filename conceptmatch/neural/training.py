"""The training loop: Adam, a running average of the weights, early stopping and a checkpoint per epoch."""

import json
import random
import sys
import time
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import torch
import xxhash
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from conceptmatch.annotator import Annotator
from conceptmatch.documents import Document, Mention, covered_text
from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.grounding.grounder import FILTERS, Grounder
from conceptmatch.io.files import replacing
from conceptmatch.neural import gold
from conceptmatch.neural.evidence import Evidence
from conceptmatch.neural.features import columns_of, vocabulary_of
from conceptmatch.neural.linking import LinkingModel
from conceptmatch.neural.model import Model, batches, printable
from conceptmatch.neural.pretrained import Encoder, Vectors
from conceptmatch.neural.recipe import Recipe
from conceptmatch.neural.tags import sentences_of
from conceptmatch.ontology import Ontology
from conceptmatch.runtime.progress import progress_bar

_RATE, _ENCODER_RATE = 3e-3, 5e-5
# A rare word's row is updated only a few times, and most concepts are known by rare words.
_WORD_RATE = 6e-2
_BATCH_TOKENS = 640
_WARM_UP_STEPS = 30
# An epoch repeats a small corpus, so that patience means as much as on a large one.
_LEAST_STEPS = 40
# The share of the sentences that teach little which an epoch reads.
_PLAIN_SHARE = 0.15
_AVERAGED_STEPS = 300
_THRESHOLDS = [tenth / 10 for tenth in range(8)]


def _grounder(source: Ontology | Annotator, documents: Sequence[Document]) -> Grounder:
    """A gold id that the ontology lacks is named by its first mention."""
    ontology = source.ontology if isinstance(source, Annotator) else source
    filters = {name: source.settings[name] for name in FILTERS[:-1]} if isinstance(source, Annotator) else {}
    strange = {
        mention.id: [covered_text(document.text, mention.spans)]
        for document in reversed(documents)
        for mention in reversed(document.mentions)
        if mention.id not in ontology
    }
    return Grounder([ontology, strange] if strange else ontology, documents, **filters)


def _untrained(
    recipe: Recipe,
    documents: Sequence[Document],
    examples: list[gold.Example],
    source: Ontology | Annotator,
    lexicons: list[Annotator],
) -> tuple[Model, dict[str, list[str]]]:
    """A model whose vocabularies and concepts are those of the examples, and the examples' columns."""
    concepts = gold.concepts_of(examples, source.ontology if isinstance(source, Annotator) else source)
    sentences = [printable(example.words) for example in examples]
    columns = columns_of(recipe, sentences)
    tags = [tag for example in examples for tag in example.tags]
    vocabularies = {
        name: vocabulary_of(
            values, (value for value, tag in zip(values, tags, strict=True) if tag and not recipe.link)
        )
        for name, values in columns.items()
    }
    if recipe.characters:
        vocabularies["character"] = vocabulary_of(chain.from_iterable(chain.from_iterable(sentences)))
    pretrained: Vectors | Encoder | None = None
    if recipe.vectors:
        pretrained = Vectors.read(recipe.vectors, set(columns["word"]))
    elif name := recipe.encoder or recipe.transformer:
        pretrained = Encoder.read(name)
    if not recipe.link:
        return Model(recipe, vocabularies, concepts, lexicons, pretrained), columns
    grounder = _grounder(source, documents)
    evidence = Evidence(grounder._ranker.entries, [])
    return LinkingModel(
        recipe, vocabularies, {}, lexicons, pretrained, grounder=grounder, evidence=evidence
    ), columns


class Training:
    """Everything that an epoch depends on is in the checkpoint, so resuming changes no result."""

    def __init__(
        self,
        recipe: Recipe,
        source: Ontology | Annotator,
        lexicons: list[Annotator],
        documents: Sequence[Document],
        dev: Sequence[Document],
        device: torch.device,
    ) -> None:
        self.clock = time.perf_counter(), time.process_time()
        torch.manual_seed(recipe.seed)
        marked = gold.marked_of(documents)
        examples = list(map(gold.example_of, marked))
        self.model, columns = _untrained(recipe, documents, examples, source, lexicons)
        self.recipe, self.network = recipe, self.model.network.to(device)
        self.targets = self.model.learn(marked)
        self.sentences = self.model.encode(
            [(document, sentence) for document, sentence, _ in marked], columns
        )
        self.instructive = gold.instructive(examples)

        self.dev = [(at, sentence) for at, held in enumerate(dev) for sentence in sentences_of(held.text)]
        self.dev_given = [(dev[at].text, sentence) for at, sentence in self.dev]
        self.dev_sentences = self.model.encode(self.dev_given)
        self.dev_gold = {(at, mention) for at, held in enumerate(dev) for mention in held.mentions}

        self.weights = {name: p for name, p in self.network.named_parameters() if p.requires_grad}
        self.average, self.best = self._copy(), self._copy()
        rate = recipe.learning_rate
        self.rates = (
            [rate or _ENCODER_RATE, _RATE] if recipe.transformer else [rate or _WORD_RATE, rate or _RATE]
        )
        first = "pretrained." if recipe.transformer else "embeddings.0."
        groups = [
            {"params": [p for name, p in self.weights.items() if name.startswith(first) == inner]}
            for inner in (True, False)
        ]
        self.optimizer = torch.optim.Adam(groups, fused=device.type != "mps")
        self.history: dict[str, Any] = {
            "documents": [document.id for document in documents],
            "held_out": [document.id for document in dev],
            "device": device.type,
            "threads": torch.get_num_threads(),
            "steps": 0,
            "seconds": 0.0,
            "cpu_seconds": 0.0,
            "epochs": [],
        }
        # More epochs or patience continue a training, and so are no part of its identity.
        options = asdict(recipe) | {"epochs": 0, "patience": 0}
        digest = xxhash.xxh3_64(ascii((options, examples, dev)).encode())
        for sentence in self.sentences:
            digest.update(sentence.codes.numpy().tobytes() + sentence.signs.numpy().tobytes())
        self.identity = digest.hexdigest()

    def _copy(self) -> dict[str, Tensor]:
        return {name: weight.detach().clone() for name, weight in self.weights.items()}

    def _use(self, weights: dict[str, Tensor]) -> None:
        self.network.load_state_dict(weights, strict=False)

    def _batches(self, rng: random.Random) -> list[list[int]]:
        lengths = [sentence.length for sentence in self.sentences]
        planned: list[list[int]] = []
        while len(planned) < _LEAST_STEPS:
            chosen = [
                at for at, always in enumerate(self.instructive) if always or rng.random() < _PLAIN_SHARE
            ]
            planned += batches(lengths, rng.sample(chosen, len(chosen)), _BATCH_TOKENS)
        return rng.sample(planned, len(planned))

    def _step(self, batch: list[int]) -> float:
        self.history["steps"] = steps = self.history["steps"] + 1
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * min(1, steps / _WARM_UP_STEPS)
        loss: Any = self.model.loss([self.sentences[at] for at in batch], [self.targets[at] for at in batch])
        loss /= _BATCH_TOKENS
        self.optimizer.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(self.weights.values(), 1.0).isfinite():
            raise ConceptMatchError("The training diverged. Lower the learning rate.")
        self.optimizer.step()
        for name, weight in self.weights.items():
            self.average[name].lerp_(weight.detach(), max(1 / _AVERAGED_STEPS, 10 / (steps + 9)))
        return float(loss.item())

    def _score(self) -> tuple[float, float]:
        """The best strict F1 on the held-out documents, and the lowest threshold that gives it."""
        predicted = self.model.predict(self.dev_given, self.dev_sentences)
        found = [
            (prediction.confidence, (at, Mention(prediction.id, sentence.offsets(prediction.fragments))))
            for (at, sentence), some in zip(self.dev, predicted, strict=True)
            for prediction in some
        ]

        def f1(threshold: float) -> float:
            kept = {mention for confidence, mention in found if confidence >= threshold}
            return 2 * len(kept & self.dev_gold) / (len(kept) + len(self.dev_gold))

        threshold = max(_THRESHOLDS, key=f1)
        return f1(threshold), threshold

    def _epoch(self, progress: bool) -> None:
        number = len(self.history["epochs"]) + 1
        rng = random.Random(f"{self.recipe.seed} {number}")
        torch.manual_seed(rng.getrandbits(63))
        self.network.train()
        losses = [self._step(b) for b in progress_bar(self._batches(rng), progress, desc=f"Epoch {number}")]
        self.network.eval()
        current = self._copy()
        self._use(self.average)
        f1, threshold = self._score()
        loss = sum(losses) / len(losses)
        self.history["epochs"].append({"loss": loss, "f1": f1, "threshold": threshold})
        if self._best_epoch() == number:
            self.best = self._copy()
        self._use(current)
        before, self.clock = self.clock, (time.perf_counter(), time.process_time())
        for key, start, end in zip(("seconds", "cpu_seconds"), before, self.clock, strict=True):
            self.history[key] += end - start
        if progress:
            seconds = self.history["seconds"]
            print(f"Epoch {number}: loss {loss:.4f}, held-out F1 {f1:.3f}, {seconds:.0f} s", file=sys.stderr)

    def _best_epoch(self) -> int:
        """The first with the highest F1; while nothing is found, the latest."""
        scores = [epoch["f1"] for epoch in self.history["epochs"]]
        return scores.index(max(scores)) + 1 if any(scores) else len(scores)

    def _save(self, checkpoint: Path) -> None:
        groups: dict[str, dict[str, Any]] = {"now": self.weights, "average": self.average, "best": self.best}
        groups |= {str(at): state for at, state in self.optimizer.state_dict()["state"].items()}
        tensors = {f"{g}/{name}": t.detach().cpu().clone() for g in groups for name, t in groups[g].items()}
        with replacing(checkpoint) as temporary:
            temporary.write_bytes(save(tensors, {self.identity: json.dumps(self.history)}))

    def _resume(self, checkpoint: Path) -> bool:
        try:
            with safe_open(checkpoint, "pt") as stored:
                history = json.loads((stored.metadata() or {})[self.identity])
        except (SafetensorError, KeyError, ValueError):
            message = f"{checkpoint} is damaged, or of other gold or options. Training starts afresh."
            warnings.warn(message, ConceptMatchWarning, stacklevel=2)
            return False
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(checkpoint).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor.to(self.network.device, copy=True)
        self._use(groups.pop("now"))
        self.history, self.average, self.best = history, groups.pop("average"), groups.pop("best")
        state = {int(at): moments for at, moments in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        return True

    def run(self, checkpoint: Path | None, progress: bool) -> Model:
        if checkpoint and checkpoint.exists() and self._resume(checkpoint) and progress:
            print(f"Resuming after epoch {len(self.history['epochs'])}.", file=sys.stderr)
        epochs = self.history["epochs"]
        while len(epochs) < min(self.recipe.epochs, self._best_epoch() + self.recipe.patience):
            self._epoch(progress)
            if checkpoint:
                self._save(checkpoint)
        self._use(self.best)
        self.network.zero_grad()
        best = epochs[self._best_epoch() - 1]
        if not best["f1"]:
            message = (
                "The tagger finds nothing right in the held-out documents. It needs more gold or epochs."
            )
            warnings.warn(message, ConceptMatchWarning, stacklevel=2)
        self.model.threshold = best["threshold"]
        self.model.history = self.history | {"best_epoch": self._best_epoch(), "f1": best["f1"]}
        return self.model
