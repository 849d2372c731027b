"""A progress bar on a terminal, and an occasional line in a job's log."""

import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track

from rules.text import one_line

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 15


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    terminal, label = Console(stderr=True), one_line(label)
    total = len(items) if isinstance(items, Sized) else total
    if terminal.is_terminal:
        yield from track(items, escape(label), total=total, console=terminal, transient=True)
        return
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            terminal.out(f"{label}: {done}" + (f" of {total}" if total else ""), highlight=False)
            last = time.monotonic()
        yield item
