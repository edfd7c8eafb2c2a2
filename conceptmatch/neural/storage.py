"""A model's folder: `model.json`, and the files that it names by their checksums.

The description is replaced last, so that a folder holds a whole model at every moment.
"""

import json
import re
import stat
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import xxhash
from safetensors.torch import load_file, save

from conceptmatch.annotator import Annotator
from conceptmatch.errors import ConceptMatchError
from conceptmatch.grounding.grounder import Grounder
from conceptmatch.io.files import inherit_access, replacing, write_text
from conceptmatch.io.guard import refuse
from conceptmatch.neural.evidence import Evidence, by_keys
from conceptmatch.neural.features import disguised
from conceptmatch.neural.linking import LinkingModel
from conceptmatch.neural.model import Model
from conceptmatch.neural.pretrained import Encoder, Vectors
from conceptmatch.neural.recipe import Recipe
from conceptmatch.version import __version__

FORMAT, VERSION = "conceptmatch-model", 3
DESCRIPTION, CHECKPOINT = "model.json", "checkpoint.safetensors"
_PART = re.compile(r"[0-9a-f]{16}\.(safetensors|index|grounder)")


def _checksum(path: Path) -> str:
    digest = xxhash.xxh3_64()
    with path.open("rb") as stream:
        while block := stream.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def _add(folder: Path, suffix: str, write: Callable[[Path], object]) -> str:
    draft = folder / f".draft{suffix}"
    with replacing(draft) as temporary:
        inherit_access(folder / DESCRIPTION, temporary, stat.S_IWUSR)
        write(temporary)
    return draft.replace(folder / f"{_checksum(draft)}{suffix}").name


def prepare(folder: Path) -> None:
    """Make the folder, unless its path is taken by anything but a model or a checkpoint."""
    if folder.exists() and not folder.is_dir():
        raise ConceptMatchError(f"{folder} is a file, and a model is a folder. Choose another path.")
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        ours = path.name == CHECKPOINT or _PART.fullmatch(path.name) or path.name.startswith(".")
        if not ours and not _is_description(folder / DESCRIPTION):
            refuse(folder, f"holds {path.name} and no model, and is no new or empty folder")


def _is_description(path: Path) -> bool:
    return path.is_file() and FORMAT.encode() in path.read_bytes()[:100]


def write(model: Model, folder: Path) -> None:
    prepare(folder)
    # Copies, since the weights of a GRU on a GPU, or tied ones, share memory.
    weights = {name: value.cpu().clone().contiguous() for name, value in model.network.state_dict().items()}
    parts = [_add(folder, ".safetensors", lambda path: path.write_bytes(save(weights)))]
    parts += [_add(folder, ".index", partial(lexicon.save, ontology=False)) for lexicon in model.lexicons]
    description: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "made_by": __version__,
        "weights": parts[0],
        "lexicons": parts[1:],
        "recipe": asdict(model.recipe),
        "threshold": model.threshold,
        "history": model.history,
        "concepts": model.concepts,
        "vocabularies": {
            name: values if name == "character" else list(map(disguised, values))
            for name, values in model.vocabularies.items()
        },
        "pretrained": model.pretrained.description if model.pretrained else None,
    }
    if isinstance(model, LinkingModel):
        parts.append(_add(folder, ".grounder", model.grounder.save))
        description["link"] = {"grounder": parts[-1], "memory": model.evidence.memory, "nests": model.nests}
    with write_text(folder / DESCRIPTION) as stream:
        json.dump(description, stream)
    for path in folder.iterdir():
        if _PART.fullmatch(path.name) and path.name not in parts:
            path.unlink()


def _verified(folder: Path, name: str) -> Path:
    path = folder / name
    if not _PART.fullmatch(name) or not path.is_file() or _checksum(path) != path.stem:
        raise ValueError(f"{name} is missing or altered")
    return path


def read(folder: Path) -> Model:
    if not (folder / DESCRIPTION).is_file():
        if (folder / CHECKPOINT).is_file():
            raise ConceptMatchError(f"The training of {folder} was interrupted. Run it again to finish it.")
        raise ConceptMatchError(f"{folder} is no model: it has no {DESCRIPTION}. Make one with train.")
    try:
        stored = json.loads((folder / DESCRIPTION).read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError(f"its format is {stored['format']!r}")
        if stored["version"] > VERSION:
            raise ConceptMatchError(
                f"The model {folder} has format version {stored['version']}, and this release reads up to "
                f"{VERSION}. Upgrade conceptmatch."
            )
        recipe = Recipe(**stored["recipe"])
        kind: Callable[..., Model] = Model
        if recipe.link:
            link = stored["link"]
            grounder = Grounder.load(_verified(folder, link["grounder"]))
            memory = by_keys(link["memory"]) if stored["version"] < 3 else link["memory"]
            evidence = Evidence(grounder._ranker.entries, memory)
            kind = partial(LinkingModel, grounder=grounder, evidence=evidence, nests=link["nests"])
        model = kind(
            recipe,
            stored["vocabularies"],
            stored["concepts"],
            [Annotator.load(_verified(folder, name)) for name in stored["lexicons"]],
            stored["pretrained"] and (Vectors if recipe.vectors else Encoder)(**stored["pretrained"]),
            float(stored["threshold"]),
            stored["history"],
        )
        model.network.load_state_dict(load_file(_verified(folder, stored["weights"])))
    except ConceptMatchError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise ConceptMatchError(
            f"The model {folder} is damaged ({type(error).__name__}: {cause}). Copy or train it again."
        ) from None
    return model
