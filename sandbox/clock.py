"""The sandbox's time: real time plus an offset that tests move."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

EPOCH = datetime.fromtimestamp(0, UTC)
MILLISECOND = timedelta(milliseconds=1)


class Clock:
    def __init__(self) -> None:
        self._offset_ms = 0
        self._last_ms = 0
        self._stopped_at: int | None = None
        self._lock = threading.Lock()

    def now(self) -> datetime:
        """Each reading is at least a millisecond after the last, so timestamps order what happened."""
        with self._lock:
            real = self._real_ms()
            self._last_ms = max(self._last_ms + 1, real + self._offset_ms)
            # Many readings run ahead of real time. The clock must not then stand still until that catches up.
            self._offset_ms = self._last_ms - real
            return EPOCH + self._last_ms * MILLISECOND

    def stop(self) -> None:
        """Real time no longer counts, so what happens when does not depend on the machine."""
        self._stopped_at = self._real_ms()

    def advance(self, **duration: float) -> None:
        """Takes the keywords of `timedelta`."""
        step = timedelta(**duration) // MILLISECOND
        if step < 0:
            raise ValueError("the clock only moves forward")
        self._shift(step)

    @contextmanager
    def backdated(self, **duration: float) -> Iterator[None]:
        """Makes history: what happens inside is dated that long ago."""
        step = timedelta(**duration) // MILLISECOND
        self._shift(-step)
        try:
            yield
        finally:
            self._shift(step)

    def _real_ms(self) -> int:
        return self._stopped_at or time.time_ns() // 1_000_000

    def _shift(self, step_ms: int) -> None:
        with self._lock:
            self._offset_ms += step_ms
            self._last_ms += step_ms
