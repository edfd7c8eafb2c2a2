"""The options of a training. The flags of `conceptmatch train` follow from these definitions."""

import math
import os
from dataclasses import dataclass, field, fields, replace
from typing import Any

from conceptmatch.errors import ConceptMatchError, unknown

# Trained from scratch on PubMed and PMC, so that its vocabulary holds biomedical words whole.
DEFAULT_TRANSFORMER = "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract-fulltext"


def _option(default: Any, help: str, metavar: str = "N", bare: str = "", least: int = 1) -> Any:
    """`bare` is the value of an option that is merely switched on."""
    return field(default=default, metadata={"help": help, "metavar": metavar, "bare": bare, "least": least})


@dataclass(frozen=True)
class Recipe:
    characters: bool = _option(True, "Read each word's first 15 characters. With link, off unless given.")
    shape: bool = _option(True, "Read each word's pattern of cases and digits.")
    ontology_flag: bool = _option(True, "Flag the words that lookup finds in the ontology.")
    pos: str = _option("", "Read parts of speech from this spaCy model.", "MODEL", "en_core_web_sm")
    vectors: str = _option("", "Static word vectors: a GloVe-format file or a spaCy model.", "FILE|MODEL")
    encoder: str = _option("", "Word vectors from this frozen Hugging Face encoder.", "NAME|FOLDER")
    transformer: str = _option(
        "", "Fine-tune this Hugging Face encoder in place of the Bi-GRU.", "NAME|FOLDER", DEFAULT_TRANSFORMER
    )
    units: int = _option(150, "The size of the main Bi-GRU, in each direction. With link, 64 unless given.")
    epochs: int = _option(30, "The most passes over the gold.")
    patience: int = _option(3, "Stop after this many epochs with no better held-out F1.")
    learning_rate: float = _option(
        0.0,
        "One rate for the whole Bi-GRU, or for a transformer's own layers; 0 for the usual ones.",
        "RATE",
        least=0,
    )
    seed: int = _option(0, "Decides the held-out documents, first weights, batches and dropout.", least=0)
    link: bool = _option(False, "Only mark mentions, and let a grounder name them, unseen concepts too.")

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Recipe":
        """A recipe from a user's keywords, checked."""
        known: dict[str, Any] = {option.name: option for option in fields(cls)}
        values: dict[str, Any] = {}
        for name, value in options.items():
            if name not in known:
                raise unknown("option", name, known)
            kind, about = type(known[name].default), known[name].metadata
            if value is None:
                continue
            if isinstance(value, os.PathLike):
                value = os.fspath(value)
            elif value is True and about["bare"]:
                value = about["bare"]
            elif kind is float and type(value) is int:
                value = float(value)
            if type(value) is not kind:
                raise ConceptMatchError(f"{name} must be of type {kind.__name__}, not {value!r}.")
            if kind in (int, float) and not about["least"] <= value < math.inf:
                raise ConceptMatchError(f"{name} must be at least {about['least']}, not {value}.")
            values[name] = value
        values.setdefault("characters", not values.get("link") and not values.get("transformer"))
        if values.get("link"):
            values.setdefault("units", 64)
        recipe = cls(**values)
        if recipe.vectors and recipe.encoder:
            raise ConceptMatchError("vectors and encoder are two kinds of word embedding. Choose one.")
        if not recipe.transformer:
            return recipe
        for name in "characters", "shape", "ontology_flag", "pos", "vectors", "encoder":
            if values.get(name):
                raise ConceptMatchError(f"{name} belongs to the Bi-GRU. Leave it out, or else transformer.")
        return replace(recipe, shape=False, ontology_flag=False)
