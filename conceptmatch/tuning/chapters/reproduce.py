"""A setting as Python to paste, as a preset file, and as a signature."""

import json
from pathlib import Path
from typing import Any

from conceptmatch.evaluation.lists import is_listed
from conceptmatch.report.page import Snippet
from conceptmatch.settings import AnnotatorSettings, presets
from conceptmatch.settings.parameters import spell
from conceptmatch.systems.loading import CLASSES
from conceptmatch.tuning.chapters.subject import Subject, Trial
from conceptmatch.tuning.contenders import Contender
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


def snippet(subject: Subject, one: Contender, goal: str, out: Path, prefix: str = "") -> Snippet:
    """Where joined sources differ in their settings, no preset file can hold them."""
    system, keywords = (one.settings or AnnotatorSettings).system, dict(one.keywords)
    file = f"{subject.folder}/{system}/{prefix}best-{goal.lower()}.toml" if one.settings else ""
    if file and any(len(literal(value)) > _LONGEST_VALUE for value in keywords.values()):
        keywords = {"preset": str(out / file)} | {k: v for k, v in keywords.items() if callable(v)}
    name = CLASSES[system]
    if is_listed(subject.documents):
        # Only `Annotator` takes assertions itself.
        name, keywords = (name, keywords) if name == "Annotator" else ("load", {"system": system} | keywords)
        keywords["assertions"] = True
    imports = f"{name}, Ontology" if subject.code.startswith("Ontology(") else name
    arguments = [subject.code, *(f"{key}={literal(value)}" for key, value in keywords.items())]
    lines = [
        f"from conceptmatch import {imports}",
        "",
        f"annotator = {name}(",
        *(f"    {a}," for a in arguments),
        ")",
    ]
    # A TOML comment may hold no control characters.
    comment = "".join(filter(str.isprintable, f"The best {goal} for {subject.source}: {one.name}."))
    content = presets.to_toml(one.settings, comment) if one.settings else ""
    return Snippet(f"Best {goal}", "\n".join(lines), file, content)


def signature(trial: Trial) -> str:
    """The version, the data and the best setting, on one line."""
    results = trial.results
    values = {k: v for k, v in trial.swept[results.best()].keywords.items() if k != "preset"}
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
