"""Time and memory to build the index of a very large vocabulary: `python -m benchmarks.vocabulary`.

The UMLS needs a licence, so the input is an `MRCONSO.RRF` made here: three distinct strings per concept,
of one to eight English and invented words drawn with Zipf's law.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from conceptmatch.errors import ConceptMatchError
from conceptmatch.text import english

_SOURCES = ("MSH", "SNOMEDCT_US", "NCI")
_COMMONEST = ("of", "and", "cell", "protein", "with", "disease", "gene", "left", "acid", "activity")
_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstvx" for vowel in "aeiouy"]
_BATCH = 30_000


def _write(path: Path, strings: int) -> float:
    """Write the file, and give the mean length of its strings."""
    chance = np.random.default_rng(0)
    invented = ["".join(parts) for parts in chance.choice(_SYLLABLES, (strings // 5 + 1, 4)).tolist()]
    words = [*_COMMONEST, *chance.permutation(sorted(english.known_words())).tolist(), *invented]
    odds = np.cumsum(1 / np.arange(10, len(words) + 10))
    seen: set[str] = set()
    with path.open("w", encoding="utf-8") as out:
        while len(seen) < strings:
            drawn = np.searchsorted(odds, chance.random((_BATCH, 8)) * odds[-1]).tolist()
            for row, size in zip(drawn, chance.integers(1, 9, _BATCH).tolist(), strict=True):
                if (text := " ".join(words[k] for k in row[:size])) not in seen and len(seen) < strings:
                    concept, atom = divmod(len(seen), len(_SOURCES))
                    seen.add(text)
                    status = "S" if atom else "P"
                    out.write(f"C{concept:07}|ENG|{status}|L1|PF|S1|Y|A1||||{_SOURCES[atom]}|PT|{concept}|")
                    out.write(f"{text}|0|N||\n")
    return sum(map(len, seen)) / strings


def _measure(what: str, *arguments: str | Path) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "conceptmatch", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ConceptMatchError(f"conceptmatch {arguments[0]} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    seconds, busy = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    click.echo(f"{what}: {seconds:.1f} s ({busy:.1f} s of CPU), {peak:.2f} GB at the peak")


@click.command()
@click.option("--strings", default=3_000_000, show_default=True, type=click.IntRange(3))
def command(strings: int) -> None:
    """Build an index with the default preset, and open it, each as a whole process."""
    with TemporaryDirectory() as folder:
        source, index, text = (Path(folder, name) for name in ("MRCONSO.RRF", "index", "a.txt"))
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            length = pool.submit(_write, source, strings).result()
        click.echo(f"{strings:,} strings of {length:.0f} characters on average, {os.cpu_count()} cores")
        text.write_text("A protein of the left cell.")
        words = Path(folder, "words.txt")
        words.write_text("left cell\n")
        _measure("One term, with any compiling of kernels", "annotate", "-d", words, text)
        _measure("Build", "build", "-d", source, "-o", index)
        _measure(f"First result from its {index.stat().st_size / 1e6:.0f} MB", "annotate", "-d", index, text)
