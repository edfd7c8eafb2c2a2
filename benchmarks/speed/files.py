"""Whole processes, from gzipped PubMed XML and an OBO file to TSV."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.speed import abstracts
from benchmarks.support import fasthpocr
from benchmarks.support.timing import Usage, best_in_turn, watch
from conceptmatch.report.page import Listing

_PARTS = 6
_FORMATS = {"seconds": ".2f", "CPU seconds": ".2f", "peak MB": ",.0f", "speed": ".2f", "share": ".2f"}
Job = Callable[[], Usage]


class Files:
    """The input, made in `folder`."""

    def __init__(self, folder: Path, texts: list[str], count: int, rounds: int) -> None:
        self.folder, self.rounds, self.out = folder, rounds, folder / "out.tsv"
        self._records: Iterator[str] = abstracts.records(texts)
        self._members = [abstracts.packed(self._records, count // _PARTS) for _ in range(_PARTS)]
        self.whole = abstracts.write(folder / "all.xml.gz", self._members)
        self.one = abstracts.write(folder / "one.xml.gz", [abstracts.packed(self._records, 1)])

    def _ours(self, vocabulary: Path, *arguments: Any, cold: bool = False, **how: Any) -> Job:
        """With `cold`, each run finds the cache of indexes empty. Otherwise only the first does."""
        variables = how.pop("variables", {}) | {"CONCEPTMATCH_CACHE": str(cache := self.folder / "cache")}

        def job() -> Usage:
            if cold:
                shutil.rmtree(cache, ignore_errors=True)
            self.out.unlink(missing_ok=True)
            line = "annotate", "-d", vocabulary, *arguments, "-o", self.out
            return watch("conceptmatch", *line, variables=variables, **how)

        return job

    def _peer(self, name: str, vocabulary: Path, source: Path) -> Job:
        return partial(watch, "benchmarks.speed.script", name, vocabulary, source, self.out)

    def _table(self, jobs: dict[str, Job], file: str) -> Listing:
        """`speed` is a multiple of the first row's."""
        usages = best_in_turn(list(jobs.values()), self.rounds)
        rows = [
            {
                "job": name,
                "seconds": one.seconds,
                "speed": usages[0].seconds / one.seconds,
                "CPU seconds": one.cpu,
                "peak MB": one.together,
            }
            for name, one in zip(jobs, usages, strict=True)
        ]
        return Listing(rows, file, formats=_FORMATS)

    def against_the_script(self, obo: Path) -> Listing:
        self._ours(obo, self.one)()  # Compiling stays out of the times.
        self._ours(obo, self.one, "--preset", "conceptmapper")()
        parts = [abstracts.write(self.folder / f"{n}.xml.gz", [one]) for n, one in enumerate(self._members)]
        jobs = {
            "the script, with ahocorasick-rs": self._peer("ahocorasick-rs", obo, self.whole),
            "its parsing alone": self._peer("nothing", obo, self.whole),
            "ours, with the preset conceptmapper": self._ours(
                obo, self.whole, "--preset", "conceptmapper", cold=True
            ),
            "ours, with an empty cache": self._ours(obo, self.whole, cold=True),
            "ours, the same command again": self._ours(obo, self.whole),
            "again, on one core": self._ours(obo, self.whole, "--jobs", 1),
            "again, as six files": self._ours(obo, *parts),
        }
        return self._table(jobs, "files.csv")

    def ten_times(self, obo: Path) -> Usage:
        return self._ours(obo, abstracts.write(self.folder / "long.xml.gz", self._members * 10))()

    def against_the_annotators(self, hpo: Path, count: int) -> Listing:
        """FastHPOCR starts from its index, which takes minutes to build, and the others from the OBO."""
        sample = abstracts.write(self.folder / "sample.xml.gz", [abstracts.packed(self._records, count)])
        jobs = {
            "FastHPOCR": self._peer("FastHPOCR", fasthpocr.index(hpo), sample),
            "gilda": self._peer("gilda", hpo, sample),
            "ours, with the preset hpo": self._ours(hpo, sample, "--preset", "hpo", cold=True),
        }
        return self._table(jobs, "annotators.csv")

    def start_up(self, obo: Path, baseline: Path) -> Listing:
        """One abstract with each release's default: before its kernels are compiled, and twice after."""
        usages = []
        with TemporaryDirectory() as caches:
            for number, code in enumerate((baseline, None)):
                variables = {"NUMBA_CACHE_DIR": f"{caches}/{number}"}
                variables |= {"PYTHONPATH": str(code.resolve())} if code else {}
                how: dict[str, Any] = {"variables": variables, "folder": code}
                (terms := self.folder / "terms.csv").write_text("id,name\nX:1,cell\n", encoding="utf-8")
                compiling = self._ours(terms, self.one, **how)()
                runs = [self._ours(obo.resolve(), self.one, cold=cold, **how) for cold in (True, False)]
                usages.append((compiling, *best_in_turn(runs, self.rounds)))
        names = "the very first run", f"the first run with {obo.name}", "the second"
        rows = [
            {"job": name, "baseline's seconds": old.seconds, "seconds": new.seconds}
            | {"CPU seconds": new.cpu, "share": new.seconds / old.seconds}
            for name, old, new in zip(names, *usages, strict=True)
        ]
        return Listing(rows, "start-up.csv", formats=_FORMATS | {"baseline's seconds": ".2f"})
