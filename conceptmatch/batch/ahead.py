"""Reading input while the dictionary is built, which keeps only one core busy."""

import multiprocessing
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from conceptmatch.batch.children import begin_as_child
from conceptmatch.batch.work import Parsed, with_warnings
from conceptmatch.formats.inputs import Options
from conceptmatch.formats.sources import is_stored, read_file
from conceptmatch.io.temporary import scratch_folder

# A smaller file is read again in less time than it takes to hand over.
_SMALLEST = 2**18


def _read(files: Sequence[Path], options: Options, scratch: Path, unclaimed: Any) -> None:
    begin_as_child()
    # Whatever goes wrong, such as a full disk, the file is simply read again in its turn.
    with suppress(Exception):
        while True:
            with unclaimed.get_lock():
                number = unclaimed.value = unclaimed.value - 1
            if number < 0:
                return
            items = with_warnings(read_file(files[number], options))
            with (part := scratch / f"{number}.part").open("wb") as stream:
                while some := list(islice(items, 64)):
                    pickle.dump(some, stream)
            part.rename(scratch / str(number))


@contextmanager
def reading_ahead(
    files: Sequence[Path], options: Options, readers: int, work: Callable[[], object]
) -> Iterator[Callable[[Path], Path | Parsed]]:
    """Do `work` while forked processes read the last files. Yield a function that gives a file's step.

    A file that was begun is finished, long before its turn. These light tasks then even out the run's end.
    """
    large = [file for file in files[1:] if is_stored(file) and file.stat().st_size >= _SMALLEST]
    context = multiprocessing.get_context("fork")
    unclaimed = context.Value("q", len(large))
    with scratch_folder() as scratch:
        arguments = large, options, scratch, unclaimed
        processes = [context.Process(target=_read, args=arguments) for _ in large[:readers]]

        def step_for(file: Path) -> Path | Parsed:
            if file not in claimed:
                return file
            for process in processes:
                process.join()
            return Parsed(claimed[file], file) if claimed[file].exists() else file

        try:
            for process in processes:
                process.start()
            work()
            with unclaimed.get_lock():
                first, unclaimed.value = max(unclaimed.value, 0), 0
            claimed = {large[number]: scratch / str(number) for number in range(first, len(large))}
            yield step_for
        finally:
            for process in processes:
                if process.is_alive():
                    process.kill()
                    process.join()
