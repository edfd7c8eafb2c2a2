"""The ways in which corpora write a mention's concept ids."""

import re

_NO_ID = re.compile(r"(?:\w+:)?-1|-|none|null|na|n/a|cui-less", re.IGNORECASE)
_ID = re.compile(r"(?:[A-Za-z][\w.-]*:)?[A-Za-z_]*[0-9]+(?:[./][0-9A-Z]+)*")
# tmVar writes one variant as `p|SUB|V|600|E`.
_VARIANT = re.compile(r"\|(?:SUB|DEL|INS|DUP|INDEL|DELINS|FS|Allele)\|")
# GNormPlus writes a gene's species after its id.
_SPECIES = re.compile(r"(?<=[0-9])\(tax:[0-9]+\)", re.IGNORECASE)
_NEXT_VARIANT = re.compile(r",(?=[a-z]?\|[A-Z])")


def _are_ids(parts: list[str]) -> bool:
    return all(_ID.fullmatch(part) or _NO_ID.fullmatch(part) for part in parts)


def _split(value: str, between: str) -> list[str]:
    return [part.strip() for part in re.split(between, value)]


def split_ids(value: str, bars: bool = True) -> tuple[str, ...]:
    """A mention's ids; none if the value is a placeholder, such as `-1`.

    `+` and `,` occur within ids too, so they part only what looks like ids.
    Without `bars`, so do `|` and `;`.
    """
    if _VARIANT.search(value):
        return tuple(_NEXT_VARIANT.split(value.strip()))
    ids, value = [], _SPECIES.sub("", value)
    for group in _split(value, "[|;]") if bars else [value.strip()]:
        parts = _split(group, "[|;+,]")
        ids += parts if _are_ids(parts) else [group]
    return tuple(id for id in ids if id and not _NO_ID.fullmatch(id))
