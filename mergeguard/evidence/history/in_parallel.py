"""One read for each of many things. A distant server's latency would otherwise set the pace."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from forge.reader import ProjectReader
from forge.transport import Transport
from ledger.read.project import ProjectState

T = TypeVar("T")
R = TypeVar("R")

_CONNECTIONS = 4
_BATCH = 100


def read_each(state: ProjectState, items: Sequence[T], read: Callable[[ProjectReader, T], R]) -> Iterator[R]:
    """In order. A transport serves one call at a time, so each thread has its own."""
    own = threading.local()

    def one(item: T) -> R:
        if not hasattr(own, "reader"):
            own.reader = ProjectReader(Transport(state.access.server.transport.connection), state.project.id)
        return read(own.reader, item)

    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        for start in range(0, len(items), _BATCH):
            yield from pool.map(one, items[start : start + _BATCH])
