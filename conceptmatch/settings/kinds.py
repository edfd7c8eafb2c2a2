"""Recognising a vocabulary from its content. A shipped preset says what it is for, under `[[recognise]]`.

Each such table is one way to tell, and all of its keys must hold:

- `prefixes`: most ids have one of these. An ontology may import more than it has, so it is enough that some
  do if it calls itself by that prefix.
- `names`: the publisher's name for it starts with one of these.
- `endings`: a good part of the concepts' names have a word that ends so.
- `table`: it is a user's table, and has no publisher's name.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from conceptmatch.settings import presets

_PREFIX = re.compile(r"(?:.*[/#])?([A-Za-z][A-Za-z0-9]*)[:_]").match
_GOOD_PART = 0.25


def recognise(title: str, ids: Sequence[str], names: Sequence[str]) -> str:
    """The preset for a vocabulary that calls itself `title`, given a sample of its ids and names."""
    prefixes = [found[1].lower() if (found := _PREFIX(id)) else "" for id in ids]

    def holds(signs: Mapping[str, Any]) -> bool:
        if wanted := {prefix.lower() for prefix in signs.get("prefixes", ())}:
            own = sum(prefix in wanted for prefix in prefixes)
            if 2 * own <= len(ids) and not (own and re.split(r"\W", title.lower())[0] in wanted):
                return False
        if signs.get("table") and title:
            return False
        if endings := signs.get("endings"):
            has_one = re.compile(rf"(?i)(?:{'|'.join(endings)})\b").search
            if sum(bool(has_one(name)) for name in names) < _GOOD_PART * len(names):
                return False
        return title.lower().startswith(tuple(name.lower() for name in signs.get("names", [""])))

    fitting = (
        name for name in presets.names() if any(map(holds, presets.shipped(name).get("recognise", ())))
    )
    return next(fitting, presets.DEFAULT)
