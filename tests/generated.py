"""The reference of parameters follows from the code. `python -m tests.generated` brings it up to date."""

import re
from pathlib import Path

from conceptmatch.settings import SYSTEMS, AnnotatorSettings, presets
from conceptmatch.settings.parameters import Settings, spell

REFERENCE = Path(__file__).parent.parent / "docs" / "parameters.md"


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
    REFERENCE.write_text(reference(), encoding="utf-8")
