"""Ontologies of the OBO Foundry, named as `obo:cl`, downloaded once."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.cache import cache_folder
from conceptmatch.io.downloads import AbsentError, UnreachableError, download

PREFIX = "obo:"
VARIABLE = "CONCEPTMATCH_OBO_MIRROR"
_BASE = "https://purl.obolibrary.org/obo"


def fetch(source: str, verify: Callable[[Path], object]) -> Path:
    """The cached file. Every Foundry ontology is published as OWL, and most as the smaller OBO too."""
    id = source[len(PREFIX) :].lower()
    if not re.fullmatch(r"[a-z][a-z0-9_]*", id):
        raise ConceptMatchError(f"{source!r} is no OBO Foundry id. Write it like obo:cl or obo:chebi.")
    targets = [cache_folder() / "obo" / f"{id}{suffix}" for suffix in (".obo", ".owl")]
    for target in targets:
        if target.is_file():
            return target
    base = os.environ.get(VARIABLE) or _BASE
    base = base.rstrip("/") if "://" in base else Path(base).resolve().as_uri()
    causes = []
    for target in targets:
        url = f"{base}/{target.name}"
        try:
            download(url, target, lambda path, url=url: _check(path, url, verify))  # type: ignore[misc]
        except AbsentError as error:  # Only then may the other format stand in, since it stays in the cache.
            causes.append(str(error))
        except UnreachableError as error:
            raise UnreachableError(
                f"{error} A file that you downloaded works in place of {source}."
            ) from None
        else:
            return target
    raise AbsentError(f"{causes[0]} Check the id {source}, or name a downloaded file.")


def _check(path: Path, url: str, verify: Callable[[Path], object]) -> None:
    try:
        verify(path)
    except ConceptMatchError as error:
        raise ConceptMatchError(str(error).replace(str(path), url)) from None
