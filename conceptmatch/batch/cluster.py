"""Running a function over many items on a Dask cluster."""

import logging
import pickle
import secrets
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, TypeVar

from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning, missing_extra

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10
_UNPACKING = threading.Lock()


def _run(name: str, item: bytes) -> Any:
    from distributed import get_worker

    plugin: Any = get_worker().plugins[name]
    # Unpacked by the first task: on arrival it would block the worker's heartbeat.
    with _UNPACKING:
        if plugin.call is None:
            plugin.call, plugin.payload = pickle.loads(plugin.payload), b""
    function, shared = plugin.call
    return function(shared, pickle.loads(item))


def map_on_cluster(
    address: str, function: Callable[[S, T], R], shared: S, items: Iterable[T]
) -> Generator[R, None, None]:
    """`function(shared, item)` for each item, in order. The work of a lost worker is done again."""
    try:
        import cloudpickle
        import distributed
        from distributed.comm.addressing import get_address_host_port
        from distributed.comm.core import CommClosedError
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise missing_extra("Running on a cluster", "dask") from None

    class Shared(distributed.WorkerPlugin):
        """The scheduler keeps a plugin and gives it to each worker once, even to one that joins later."""

        def __init__(self, payload: bytes) -> None:
            self.payload, self.call = payload, None

    try:
        get_address_host_port(address)  # A client that fails on this lingers, and complains at exit.
        connect: Any = distributed.Client
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConceptMatchError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
    name = f"conceptmatch-{secrets.token_hex(8)}"
    pending: deque[Any] = deque()
    # Dask logs a traceback for a lost scheduler, beside the error that is raised here.
    with silence_logging_cmgr(logging.CRITICAL), client:
        try:
            client.register_plugin(Shared(cloudpickle.dumps((function, shared))), name)
            if not (threads := sum(client.nthreads().values())):
                message = f"Waiting for a worker. Start one with `dask worker {address}`."
                warnings.warn(message, ConceptMatchWarning, stacklevel=2)
            for number, item in enumerate(items):
                # Pickled here, or Dask would search each item for tasks of its own.
                pending.append(client.submit(_run, name, cloudpickle.dumps(item), key=f"{name}-{number}"))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
                    threads = sum(client.nthreads().values())
            while pending:
                yield pending.popleft().result()
        except distributed.KilledWorker:
            raise ConceptMatchError(
                f"Several workers of {address} died on one task. Give each more memory, and see their logs."
            ) from None
        except (CancelledError, CommClosedError):
            raise ConceptMatchError(
                f"The scheduler at {address} went away. Start it and run again."
            ) from None
        except ImportError as error:
            raise ConceptMatchError(
                f"The cluster at {address} lacks a module ({error}). Install the same conceptmatch and "
                "extras for its scheduler and workers."
            ) from None
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError, KeyError):
                    client.cancel(list(pending))
                    client.unregister_worker_plugin(name)
