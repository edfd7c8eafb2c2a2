"""The library's one error and one warning."""

from collections.abc import Iterable


class ConceptMatchError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""


class ConceptMatchWarning(UserWarning):
    """Something was skipped or looks wrong, but the result is still usable."""


def unknown(kind: str, given: object, valid: Iterable[str]) -> ConceptMatchError:
    """The error for a name that is not among the valid ones."""
    return ConceptMatchError(f"Unknown {kind} {given!r}. Choose from: {', '.join(valid) or '(none)'}.")


def missing_extra(purpose: str, extra: str) -> ConceptMatchError:
    """The error for a feature whose optional dependencies are not installed."""
    return ConceptMatchError(
        f'{purpose} needs the {extra} extra. In a clone of conceptmatch, run: pip install ".[{extra}]"'
    )
