"""A setting as Python to paste, as a preset file, and as a signature."""

import json
from typing import Any

from conceptmatch.evaluation.lists import is_listed
from conceptmatch.report.page import Snippet
from conceptmatch.settings import presets
from conceptmatch.settings.parameters import spell
from conceptmatch.systems.loading import CLASSES
from conceptmatch.tuning.chapters.subject import Trial
from conceptmatch.version import __version__

# Settings that hold longer lists than this are left to the preset file.
_LONGEST_VALUE = 200


def literal(value: Any) -> str:
    """A value as Python. A user's function goes by its name, or a lambda by one for the user to define."""
    if callable(value):
        return spell(value) if spell(value).isidentifier() else "your_function"
    if isinstance(value, str | tuple | list):
        return json.dumps(value, ensure_ascii=False)
    return repr(value)


def _departures(trial: Trial, row: int) -> dict[str, Any]:
    """The swept parameters, and the others that differ from the preset."""
    settings = trial.results.settings[row]
    preset = presets.resolve(type(settings), trial.preset, {})
    return {
        name: value
        for name, value in settings.to_dict().items()
        if name in trial.results.grid or value != getattr(preset, name)
    }


def snippet(trial: Trial, row: int, goal: str) -> Snippet:
    file, preset, values = trial.file(f"best-{goal.lower()}.toml"), trial.preset, _departures(trial, row)
    if any(len(literal(value)) > _LONGEST_VALUE for value in values.values()):
        preset, values = str(trial.out / file), {k: v for k, v in values.items() if callable(v)}
    keywords = ({"preset": preset} if preset else {}) | values
    name = CLASSES[trial.system]
    if is_listed(trial.subject.documents):
        # Only `Annotator` takes assertions itself.
        name, keywords = (
            (name, keywords) if name == "Annotator" else ("load", {"system": trial.system} | keywords)
        )
        keywords["assertions"] = True
    imports = f"{name}, Ontology" if trial.subject.code.startswith("Ontology(") else name
    arguments = [trial.subject.code, *(f"{key}={literal(value)}" for key, value in keywords.items())]
    lines = [
        f"from conceptmatch import {imports}",
        "",
        f"annotator = {name}(",
        *(f"    {a}," for a in arguments),
        ")",
    ]
    # A TOML comment may hold no control characters.
    comment = "".join(filter(str.isprintable, f"The best {goal} of {trial.source}."))
    return Snippet(
        f"Best {goal}", "\n".join(lines), file, presets.to_toml(trial.results.settings[row], comment)
    )


def signature(trial: Trial) -> str:
    """The version, the data and the best setting, on one line."""
    results = trial.results
    values = _departures(trial, results.best())
    best = ",".join(
        f"{name}={text if len(text := spell(value)) <= 40 else text[:37] + '...'}"
        for name, value in values.items()
    )
    metric = "document, affirmed" if is_listed(trial.subject.documents) else "strict"
    line = (
        f"conceptmatch:{__version__}|{trial.subject.signature}|system:{trial.system}"
        f"|preset:{trial.preset or 'none'}|metric:{metric}|settings:{len(results.settings)}|best:{best}"
    )
    return " ".join(line.split())
