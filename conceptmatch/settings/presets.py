"""Presets: named or stored settings, as TOML."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.io.files import StrPath, open_text
from conceptmatch.runtime import resources
from conceptmatch.settings.parameters import Settings, spell
from conceptmatch.settings.systems import AnnotatorSettings

FORMAT_VERSION = 1
DEFAULT, FAITHFUL = "general", "conceptmapper"
_FOLDER = resources.FOLDER / "presets"

S = TypeVar("S", bound=Settings)


class Fit(NamedTuple):
    """What is known of the vocabulary that settings are for."""

    preset: str = DEFAULT
    """The one that it is recognised by, which `extends = "default"` means."""
    adapt: Callable[[dict[str, Any]], dict[str, Any]] = dict
    """Changes the values of a shipped preset, before a user's own go on top."""


_UNKNOWN = Fit()


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def shipped_name(preset: str) -> str | None:
    """The shipped preset that a name means. Stored files may hold one with a number, as in `hpo-1`."""
    wanted = re.sub(r"-\d+$", "", preset.lower().replace("_", "-"))
    wanted = {"pro": "pr"}.get(wanted, wanted)
    return wanted if wanted in names() else None


@cache
def shipped(name: str) -> dict[str, Any]:
    """The keys of a shipped preset's own file."""
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def resolve(cls: type[S], preset: StrPath | None, overrides: Mapping[str, Any], fit: Fit = _UNKNOWN) -> S:
    """The settings of a preset, or else the system's default ones, with `overrides` on top."""
    if preset is None and cls is AnnotatorSettings:
        preset = fit.preset
    return _changed(cls() if preset is None else _load(cls, preset, fit), overrides)


def migrated(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that a stored preset or index names, as they are called now."""
    values = {key: value for key, value in stored.items() if key not in ("list_items", "more_definitions")}
    if values.get("common_words") == "guard":
        values["common_words"] = "wary"
    if "more_definitions" in stored and values.get("any_order"):
        values.setdefault("loose_wording", True)
    if values.pop("swap_of", False):
        values["any_order"] = True
    return values


def _changed(base: S, changes: Mapping[str, Any]) -> S:
    """Another language turns off the English rules of `base`, but not those that `changes` ask for."""
    settings = base.replace(**changes)
    if getattr(settings, "language", "en") in ("en", getattr(base, "language", "")):
        return settings
    neutral = {name: one.default for name, one in settings.parameters().items() if one.english}
    stemmer = "none" if getattr(settings, "stemmer", "") == "none" else "language"
    return base.replace(**neutral | {"stemmer": stemmer} | dict(changes))


def _read(path: Path) -> dict[str, Any]:
    with open_text(path) as stream:
        values = {key.lower().replace("-", "_"): value for key, value in tomllib.loads(stream.read()).items()}
    if (version := str(values.get("format_version", FORMAT_VERSION))) != str(FORMAT_VERSION):
        raise ConceptMatchError(f"Preset format {version} is newer than this release. Upgrade conceptmatch.")
    return values


def _load(cls: type[S], preset: StrPath, fit: Fit) -> S:
    name = shipped_name(preset) if isinstance(preset, str) else None
    if not name and not Path(preset).is_file():
        raise unknown("preset", str(preset), [*names(), "or the path of a TOML file"])
    try:
        values = {k: v for k, v in shipped(name).items() if k != "recognise"} if name else _read(Path(preset))
        values.pop("format_version", None)
        if (system := values.pop("system", AnnotatorSettings.system if name else cls.system)) != cls.system:
            raise ConceptMatchError(f"This preset is for the system {system!r}, not {cls.system!r}.")
        # A file that sets all of ConceptMapper's parameters, as one from `tune` does, is complete in itself.
        complete = name == DEFAULT or shipped(FAITHFUL).keys() - values.keys() == {"format_version"}
        base = values.pop("extends", None if complete or cls is not AnnotatorSettings else DEFAULT)
        base = fit.preset if base == "default" else base
        if base is not None and not shipped_name(str(base)):
            raise unknown("preset to extend", base, names())
        start = cls() if base is None else _load(cls, base, fit)
        return _changed(start, fit.adapt(values) if name else migrated(values))
    except (tomllib.TOMLDecodeError, RecursionError, ConceptMatchError) as error:
        raise ConceptMatchError(f"{name or preset}: {error}") from None


def to_toml(settings: Settings, comment: str = "") -> str:
    """A preset file that gives exactly these settings. A user's function is named in a comment."""
    lines = [f"# {line}" for line in comment.splitlines()]
    lines += [f"format_version = {FORMAT_VERSION}", f'system = "{settings.system}"', ""]
    for name, value in settings.to_dict().items():
        if callable(value):
            lines.append(
                f"# {name} is your function {spell(value)}: pass it as a keyword beside this preset."
            )
        else:
            lines.append(f"{name} = {json.dumps(value, ensure_ascii=False)}")
    return "\n".join(lines) + "\n"
