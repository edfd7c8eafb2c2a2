"""Time and memory to build the index of a very large vocabulary: `python -m benchmarks.vocabulary`."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.vocabulary import releases
from conceptmatch.errors import ConceptMatchError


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
@click.option("--terminology", default="snomed", show_default=True, type=click.Choice(releases.WRITERS))
@click.option("--strings", default=1_000_000, show_default=True, type=click.IntRange(3))
def command(terminology: str, strings: int) -> None:
    """Build an index with the default preset, and open it, each as a whole process."""
    with TemporaryDirectory() as folder:
        source, index, text = (Path(folder, name) for name in ("release", "index", "a.txt"))
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            length = pool.submit(releases.write, terminology, source, strings).result()
        click.echo(f"{strings:,} strings of {length:.0f} characters on average, {os.cpu_count()} cores")
        text.write_text("A protein of the left cell.")
        words = Path(folder, "words.txt")
        words.write_text("left cell\n")
        _measure("One term, with any compiling of kernels", "annotate", "-d", words, text)
        _measure("Build", "build", "-d", source, "-o", index)
        _measure(f"First result from its {index.stat().st_size / 1e6:.0f} MB", "annotate", "-d", index, text)
