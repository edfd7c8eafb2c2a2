"""The two files that follow from the code. `python -m tests.generated` brings them up to date.

The record of promises only ever gains lines: one that the code no longer offers stays, and fails its test.
"""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

import click

import conceptmatch
from conceptmatch.cli import commands
from conceptmatch.settings import SYSTEMS, AnnotatorSettings, presets
from conceptmatch.settings.parameters import Settings, spell

PROMISES = Path(__file__).with_name("stored") / "promises.txt"
REFERENCE = Path(__file__).parent.parent / "docs" / "parameters.md"
BENCHMARKS = [path.parent.name for path in Path(__file__).parents[1].glob("benchmarks/*/__main__.py")]
# Users receive these, and so do not call their constructors.
RESULTS = ("Annotations", "System", "Tagger")


def _arguments(name, function):
    arguments = [a for a in inspect.signature(function).parameters.values() if a.name != "self"]
    for place, a in enumerate(arguments):
        default = "" if a.default is a.empty else f" = {a.default!r}"
        position = place if a.kind is a.POSITIONAL_OR_KEYWORD else a.kind.description
        yield f"{name}({position}: {a.name}{default})"


def _python():
    for name in conceptmatch.__all__:
        yield name
        thing = getattr(conceptmatch, name)
        if inspect.isclass(thing) and issubclass(thing, Exception):
            continue
        if callable(thing) and name not in RESULTS:
            yield from _arguments(name, thing)
        if inspect.isclass(thing):
            own = [cls for cls in thing.__mro__ if cls.__module__.startswith("conceptmatch")]
            for member in {member for cls in own for member in vars(cls) if not member.startswith("_")}:
                yield f"{name}.{member}"
                if inspect.isroutine(method := getattr(thing, member)):
                    yield from _arguments(f"{name}.{member}", method)


def _flags():
    found = {
        f"conceptmatch {name}": commands.get_command(None, name) for name in commands.list_commands(None)
    }
    found |= {f"benchmarks.{name}": import_module(f"benchmarks.{name}.cli").command for name in BENCHMARKS}
    of_parameters = {name for cls in SYSTEMS.values() for name in cls.parameters()}
    for name, command in found.items():
        for option in command.params:
            yield from (f"{name} {flag}" for flag in (*option.opts, *option.secondary_opts))
            if isinstance(option.type, click.Choice) and option.name not in of_parameters:
                yield from (f"{name} {option.opts[-1]} {choice}" for choice in option.type.choices)


def _settings():
    for system, cls in SYSTEMS.items():
        for name, definition in cls.parameters().items():
            yield f"{system}: {name} = {spell(definition.default)}"
            yield from (
                f"{system}: {name} takes {value}" for value in (*definition.choices, *definition.aliases)
            )
    for preset in presets.names():
        settings = presets.resolve(AnnotatorSettings, preset, {})
        changed = [f for f in dataclasses.fields(settings) if getattr(settings, f.name) != f.default]
        yield f"preset {preset}: " + " ".join(f"{f.name}={spell(getattr(settings, f.name))}" for f in changed)


def promises():
    return {*_python(), *_flags(), *_settings()}


def _table(cls, names):
    default = presets.resolve(cls, None, {})
    faithful = presets.resolve(cls, "conceptmapper", {}) if cls is AnnotatorSettings else None
    lines = ["| Parameter | Values | Default |" + " `conceptmapper` |" * bool(faithful) + " Meaning |"]
    lines.append("| --- " * (4 + bool(faithful)) + "|")
    for name in names:
        definition = cls.parameters()[name]
        listed = definition.choices or (
            (False, True) if isinstance(definition.default, bool) else definition.grid
        )
        values = [f"**`{spell(v)}`**" if v in definition.grid else f"`{spell(v)}`" for v in listed]
        values += ["a number"] * (type(definition.default) is int) + ["a function"] * definition.function
        values += [f"a collection of {'scopes' if definition.members else 'strings'}"] * definition.collection
        shown = [
            f"`{spell(getattr(s, name))}`" if getattr(s, name) != () else "" for s in (default, faithful) if s
        ]
        lines.append("| " + " | ".join([f"`{name}`", ", ".join(values), *shown, definition.help]) + " |")
    return "\n".join(lines)


def reference():
    common = list(Settings.parameters())
    tables = {"all": _table(Settings, common)}
    tables |= {
        name: _table(cls, [p for p in cls.parameters() if p not in common]) for name, cls in SYSTEMS.items()
    }
    page = REFERENCE.read_text(encoding="utf-8")
    return re.sub(r"(<!-- table: (\w+) -->\n)(?:\|.*\n)*", lambda m: f"{m[1]}{tables[m[2]]}\n", page)


if __name__ == "__main__":
    recorded = set(PROMISES.read_text(encoding="utf-8").splitlines()) if PROMISES.exists() else set()
    PROMISES.write_text("".join(f"{line}\n" for line in sorted(recorded | promises())), encoding="utf-8")
    REFERENCE.write_text(reference(), encoding="utf-8")
