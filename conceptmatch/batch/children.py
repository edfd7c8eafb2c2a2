"""How the processes of a run start and end."""

import multiprocessing
import os
import signal
import threading

from conceptmatch.errors import ConceptMatchError


def begin_as_child() -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def died() -> ConceptMatchError:
    return ConceptMatchError("A worker died, perhaps for lack of memory. Use fewer, as in --jobs 1.")


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
