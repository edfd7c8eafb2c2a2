"""Files of public repositories, pinned by commit and git blob id, fetched on demand and cached."""

import hashlib
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from conceptmatch.errors import ConceptMatchError
from conceptmatch.io.cache import cache_folder
from conceptmatch.io.downloads import download

HOST = "https://raw.githubusercontent.com"


def blob_id(path: Path) -> str:
    data = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def base_url(variable: str = "CONCEPTMATCH_MIRROR", host: str = HOST) -> str:
    mirror = os.environ.get(variable) or host
    return mirror.rstrip("/") if "://" in mirror else Path(mirror).expanduser().resolve().as_uri()


class Pins:
    """The files under `root` (owner, repository, commit, folder) that `<name>.tsv` lists.

    `notice`, their credit and terms, is shown when the first of them is fetched.
    """

    def __init__(self, name: str, root: str, notice: str = "") -> None:
        self.name, self.root, self.notice = name, root, notice

    @cached_property
    def blobs(self) -> dict[str, str]:
        lines = Path(__file__).with_name(f"{self.name}.tsv").read_text(encoding="utf-8").splitlines()
        return dict(line.split("\t") for line in lines[1:])

    def fetch(self, paths: Sequence[str]) -> list[Path]:
        """Verified local copies. A cached file that has gone bad is fetched again."""
        folder = cache_folder() / self.name
        missing = [p for p in paths if not (folder / p).is_file() or blob_id(folder / p) != self.blobs[p]]
        if missing:
            first = not any(path.is_file() for path in folder.rglob("*"))
            self._download(missing[0], folder)  # Alone, so that a dead host costs one time-out.
            if first:
                print(f"Fetching {self.name} into {folder}. {self.notice}", file=sys.stderr)
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(lambda path: self._download(path, folder), missing[1:]))
        return [folder / path for path in paths]

    def _download(self, path: str, folder: Path) -> None:
        url = f"{base_url()}/{self.root}/{path}"

        def verify(copy: Path) -> None:
            if (found := blob_id(copy)) != self.blobs[path]:
                raise ConceptMatchError(
                    f"{url} fails its checksum: its git blob id is {found}, not {self.blobs[path]}. "
                    "Nothing was cached. Try again, or repair the mirror."
                )

        download(url, folder / path, verify)
