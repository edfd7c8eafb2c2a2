"""Presets: named or stored settings, as TOML."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from conceptmatch.errors import ConceptMatchError, unknown
from conceptmatch.io.files import StrPath, open_text
from conceptmatch.runtime import resources
from conceptmatch.settings.parameters import Settings, spell
from conceptmatch.settings.systems import AnnotatorSettings

FORMAT_VERSION = 1
DEFAULT = "general"
# What a user's file starts from unless it says `extends`. It is pinned, so that the file keeps its meaning.
_BASE_OF_FILES = "general-1"
_FOLDER = resources.FOLDER / "presets"
_ENGLISH_RULES = (
    *("optional_heads", "optional_modifiers", "swap_of", "derivations", "genus_initials", "coordination"),
    *("spelling_variants", "adjective_forms"),
)

S = TypeVar("S", bound=Settings)


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def shipped_name(preset: str) -> str | None:
    """The full name of a shipped preset. Without its number, a name means the newest."""
    wanted = preset.lower().replace("_", "-")
    wanted = {"pro": "pr"}.get(wanted, wanted)
    family = [name for name in names() if wanted in (name, name.rstrip("0123456789").removesuffix("-"))]
    return max(family, key=lambda name: (len(name), name), default=None)


def resolve(cls: type[S], preset: StrPath | None, overrides: Mapping[str, Any]) -> S:
    """The settings of a preset, or the system's default ones, with `overrides` on top."""
    if preset is None and cls is AnnotatorSettings:
        preset = DEFAULT
    return _changed(cls() if preset is None else _load(cls, preset), overrides)


def _changed(base: S, changes: Mapping[str, Any]) -> S:
    """Another language turns off the English rules of `base`, but not those that `changes` ask for."""
    settings = base.replace(**changes)
    if isinstance(settings, AnnotatorSettings) and settings.language not in (
        "en",
        getattr(base, "language", ""),
    ):
        neutral = {name: settings.parameters()[name].default for name in _ENGLISH_RULES}
        stemmer = "none" if settings.stemmer == "none" else "language"
        return base.replace(**neutral | {"stemmer": stemmer} | dict(changes))
    return settings


def _load(cls: type[S], preset: StrPath) -> S:
    name = shipped_name(preset) if isinstance(preset, str) else None
    path = _FOLDER / f"{name}.toml" if name else Path(preset)
    if not path.is_file():
        raise unknown("preset", str(preset), [*names(), "or the path of a TOML file"])
    with open_text(path) as stream:
        source = stream.read()
    try:
        values = {key.lower().replace("-", "_"): value for key, value in tomllib.loads(source).items()}
        if (version := str(values.pop("format_version", FORMAT_VERSION))) != str(FORMAT_VERSION):
            raise ConceptMatchError(
                f"Preset format {version} is newer than this release. Upgrade conceptmatch."
            )
        if (system := values.pop("system", AnnotatorSettings.system if name else cls.system)) != cls.system:
            raise ConceptMatchError(f"This preset is for the system {system!r}, not {cls.system!r}.")
        base = values.pop("extends", None if name or cls is not AnnotatorSettings else _BASE_OF_FILES)
        if base is not None and not shipped_name(str(base)):
            raise unknown("preset to extend", base, names())
        return _changed(cls() if base is None else _load(cls, base), values)
    except (tomllib.TOMLDecodeError, ConceptMatchError) as error:
        raise ConceptMatchError(f"{name or path}: {error}") from None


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
