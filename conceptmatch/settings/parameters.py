"""Parameters, each defined once: its flag, validation, grid values and docs all follow from the field."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Literal, Self

from conceptmatch.errors import ConceptMatchError, unknown


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


@dataclass(frozen=True)
class Parameter:
    """What a field of `Settings` means and accepts."""

    help: str
    choices: tuple[str, ...] = ()
    """The named values."""
    aliases: Mapping[str, str] = dataclasses.field(default_factory=dict)
    grid: tuple[Any, ...] = ()
    """The values that the paper's study sweeps; empty if it leaves this parameter alone."""
    function: bool = False
    """Whether the user's own function is a value too."""
    collection: bool = False
    """Whether a collection of strings is a value too."""
    members: tuple[str, ...] = ()
    """What such a collection may hold, if not any string."""
    most: int | None = None
    """The greatest value of a number."""
    stage: Literal["entries", "index", "lookup"] = "entries"
    """The first that reads it. Settings that agree up to a stage share its work in a sweep."""
    english: bool = False
    """Whether it is a rule of English, which a preset turns off for another language."""
    loosest: Any = None
    """The value that matches most, if `explain` is to try it where no one change helps."""
    name: str = ""
    default: Any = None

    def parse(self, value: Any) -> Any:
        """The canonical, hashable form of a value, which may be spelled as on a command line."""
        if hasattr(value, "item"):
            value = value.item()  # A cell of a results frame.
        if isinstance(self.default, bool):
            spelled = {"yes": "true", "on": "true", "1": "true", "no": "false", "off": "false", "0": "false"}
            return self._choose(str(value), ("true", "false"), spelled) == "true"
        if isinstance(self.default, int):
            if not str(value).isdecimal():
                raise ConceptMatchError(f"{self.name} must be a whole number from 0 up, not {value!r}.")
            if self.most is not None and int(value) > self.most:
                raise ConceptMatchError(f"{self.name} can be at most {self.most}, not {value}.")
            return int(value)
        if self.function and callable(value):
            return value
        if self.collection and isinstance(value, Iterable) and not isinstance(value, str):
            return self._collect(value)
        if not self.choices:
            return self._collect([] if value is None else [value])
        if self.members and _squeezed(str(value)) not in self.choices:
            return self._collect(str(value).split(","))
        return self._choose(str(value), self.choices, self.aliases)

    def _choose(self, value: str, choices: tuple[str, ...], aliases: Mapping[str, str]) -> str:
        names = {**{_squeezed(choice): choice for choice in choices}, **aliases}
        if _squeezed(value) not in names:
            others = ["a function"] * self.function + ["a collection"] * self.collection
            raise unknown(self.name, value, [*dict.fromkeys((*self.choices, *choices)), *others])
        return names[_squeezed(value)]

    def _collect(self, values: Iterable[Any]) -> tuple[str, ...]:
        strings = list(values)
        if not all(isinstance(string, str) for string in strings):
            raise ConceptMatchError(f"{self.name} takes strings, not {strings!r:.80}.")
        if self.members:
            strings = [self._choose(string, self.members, {}) for string in strings]
        return tuple(sorted(set(strings)))


def parameter(default: Any, help: str, **details: Any) -> Any:
    """A field of a `Settings` class."""
    return dataclasses.field(default=default, metadata={"parameter": Parameter(help, **details)})


def spell(value: Any) -> str:
    """A value as tables and signatures show it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ",".join(value) or "none"
    return str(getattr(value, "__name__", value))


@dataclass(frozen=True)
class Settings:
    """A system's parameters, validated. These, which choose the concepts, are common to all."""

    system: ClassVar[str]
    title: ClassVar[str]

    namespace: tuple[str, ...] = parameter((), "Use only concepts in these namespaces.", collection=True)
    id_prefix: tuple[str, ...] = parameter(
        (), "Use only concepts whose ids have one of these prefixes, such as CL.", collection=True
    )
    root: tuple[str, ...] = parameter((), "Use only these concepts and their descendants.", collection=True)
    exclude_ids: tuple[str, ...] = parameter((), "Leave out these concepts.", collection=True)
    exclude_root: tuple[str, ...] = parameter(
        (), "Leave out these concepts and their descendants.", collection=True
    )
    spare_root: tuple[str, ...] = parameter(
        (),
        "Keep these concepts and their descendants, though exclude_root reaches them too.",
        collection=True,
    )
    species_only: bool = parameter(
        False,
        "Of a taxonomy, use only the species and what lies below them: by rank or, if it has no ranks, by "
        "the form of the name.",
    )
    relations: tuple[str, ...] = parameter(
        (),
        "What root, exclude_root and ancestors follow, such as is_a and part_of. With none, is_a.",
        collection=True,
    )
    exclude: tuple[str, ...] = parameter(
        (),
        "Strings that make no entry. One in lower case excludes every casing of it.",
        collection=True,
        loosest=(),
    )

    def __post_init__(self) -> None:
        for name, definition in self.parameters().items():
            object.__setattr__(self, name, definition.parse(getattr(self, name)))

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return _parameters(cls)  # type: ignore[arg-type]

    @classmethod
    def grid(cls) -> dict[str, tuple[Any, ...]]:
        """The paper's grid for this system."""
        return {name: definition.grid for name, definition in cls.parameters().items() if definition.grid}

    @classmethod
    def of_stage(cls, stage: str) -> tuple[str, ...]:
        return tuple(name for name, definition in cls.parameters().items() if definition.stage == stage)

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some values changed. An unknown parameter or value lists the valid ones."""
        for name in changes:
            if name not in self.parameters():
                raise unknown(f"{self.title} parameter", name, self.parameters())
        return dataclasses.replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters()}


@cache
def _parameters(cls: Any) -> dict[str, Parameter]:
    return {
        field.name: dataclasses.replace(field.metadata["parameter"], name=field.name, default=field.default)
        for field in dataclasses.fields(cls)
    }
