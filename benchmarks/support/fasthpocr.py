"""FastHPOCR (Groza et al. 2024) as a peer, from its own package, with its index built once and cached."""

import hashlib
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from conceptmatch.errors import missing_extra
from conceptmatch.io.cache import cache_folder
from conceptmatch.io.files import open_bytes, replacing

Tagger = Callable[[str], list[tuple[int, int, str]]]


def release() -> str:
    try:
        version("pronto")  # It needs this, and does not say so.
        return version("FastHPOCR")
    except PackageNotFoundError:
        raise missing_extra("FastHPOCR", "peers") from None


def _build(obo: Path, folder: Path, acronyms: bool) -> Path:
    """Run its own indexer. One step scans every word once per cluster, which takes a quarter of an hour.

    That step is answered from a table here, which changes no annotation.
    """
    from FastHPOCR.IndexHPO import IndexHPO

    indexer = IndexHPO(str(obo), str(folder), indexConfig={"allow3LetterAcronyms": acronyms})
    members: dict[str, list[str]] = defaultdict(list)

    def words_of(cluster: str, clusters: dict[str, str]) -> list[str]:
        if not members:
            for word, its_cluster in clusters.items():
                members[its_cluster].append(word)
        return list(members[cluster])

    indexer.crIndexKB.compileClusterList = words_of
    with redirect_stdout(sys.stderr):
        indexer.index()
    return folder / "hp.index"


def index(hpo: Path, acronyms: bool = False) -> Path:
    """Its index of an HPO file, which may be compressed. `acronyms` lets in those of three letters."""
    with open_bytes(hpo) as stream:
        content = stream.read()
    digest = hashlib.sha256(content).hexdigest()[:16]
    path = cache_folder() / "fasthpocr" / f"{release()}-{digest}{'-acronyms' * acronyms}.index"
    if not path.is_file():
        print(f"Building FastHPOCR's index of {hpo.name}, once, as {path}.", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder, replacing(path) as temporary:
            (obo := Path(folder, "hp.obo")).write_bytes(content)
            shutil.move(_build(obo, Path(folder), acronyms), temporary)
    return path


@cache
def _annotator(path: Path) -> Any:
    from FastHPOCR.HPOAnnotator import HPOAnnotator

    return HPOAnnotator(str(path))


def tagger(hpo: Path, acronyms: bool = False, longest: bool = False) -> Tagger:
    """A function from text to `(start, end, id)`. `longest` drops matches that lie inside another."""
    annotator = _annotator(index(hpo, acronyms))
    return lambda text: [(a.startOffset, a.endOffset, a.hpoUri) for a in annotator.annotate(text, longest)]
