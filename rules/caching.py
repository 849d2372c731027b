"""A `cached_property` for objects that different threads use at once, each thread its own."""

import functools
from contextlib import nullcontext
from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11 holds one lock for all instances, so one slow read would stop every other thread."""

        def __init__(self, function):
            super().__init__(function)
            self.lock = nullcontext()
