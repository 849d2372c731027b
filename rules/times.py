"""Times in a stored record must be ones that can be compared and added to."""

from datetime import datetime
from typing import TypeVar

import msgspec

T = TypeVar("T")
_YEARS = range(1900, 9000)


def with_usable_times(record: T) -> T:
    """Raises `ValueError` for a time without a zone, or at the edge of the calendar."""
    waiting = [msgspec.to_builtins(record, builtin_types=(datetime,))]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list | tuple):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, datetime) and not (value.tzinfo and value.year in _YEARS):
            raise ValueError(f"the time {value.isoformat()} has no zone or is out of range")
    return record
