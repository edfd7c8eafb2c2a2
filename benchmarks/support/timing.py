"""Measuring time and memory on a machine whose speed drifts."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from conceptmatch.errors import ConceptMatchError


class Usage(NamedTuple):
    """Of one command. Memory is the peak, in MB."""

    seconds: float
    resident: float
    """Of the main process, with the pages of an index that it touched."""
    worker: float
    """What the largest worker shares with no other process."""
    cpu: float
    """The seconds that all its processes worked."""
    together: float
    """Of all its processes, with each shared page counted once. It is sampled four times a second."""


T = TypeVar("T", float, Usage)


def best_in_turn(timers: Sequence[Callable[[], T]], rounds: int) -> list[T]:
    """Each timer's best time. They take turns, so that a slow spell falls on all alike."""
    return [min(times) for times in zip(*([timer() for timer in timers] for _ in range(rounds)), strict=True)]


def _peak(pid: int) -> int:
    """The most that a process has held, where the system keeps that. Sampling would miss a short peak."""
    with suppress(OSError):
        return 1024 * int(
            "".join(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())) or 0
        )
    return 0


def watch(
    module: str, *arguments: Any, variables: dict[str, str] | None = None, folder: Path | None = None
) -> Usage:
    """Run `python -m module`, discarding its standard output."""
    import psutil

    resident = worker = together = 0
    started, worked = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", module, *map(str, arguments)]
    environment = os.environ | (variables or {})
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment, cwd=folder) as process:
        watched = psutil.Process(process.pid)
        waiter = threading.Thread(target=process.wait)  # A wait with a time-out would poll, and so end late.
        waiter.start()
        while waiter.is_alive():
            with suppress(psutil.Error):
                resident = max(resident, _peak(process.pid) or watched.memory_info().rss)
                used = [one.memory_full_info() for one in (watched, *watched.children(recursive=True))]
                worker = max([worker, *(one.uss for one in used[1:])])
                together = max(together, sum(getattr(one, "pss", one.uss) for one in used))
            waiter.join(0.25)
    if process.returncode:
        raise ConceptMatchError(f"{module} ended with status {process.returncode}.")
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - worked
    return Usage(seconds, resident / 1e6, worker / 1e6, cpu, max(together, resident) / 1e6)
