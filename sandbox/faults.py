"""Switches that spoil, or get in ahead of, the requests that match them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass
class Trap:
    method: str
    pattern: str
    times: int | None
    skip: int
    hits: int = 0

    def springs(self, method: str, path: str) -> bool:
        if self.times == self.hits or self.method.upper() not in (method, "*"):
            return False
        if not re.search(self.pattern, path):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.hits += 1
        return True


@dataclass(kw_only=True)
class Fault(Trap):
    status: int
    body: object
    headers: Mapping[str, str]
    after_write: bool
    drop: bool
    hang: float
    cut: bool

    @staticmethod
    def throttled(headers: Mapping[str, str]) -> "Fault":
        return Fault(
            "*",
            "",
            1,
            0,
            status=429,
            body="Retry later",
            headers=headers,
            after_write=False,
            drop=False,
            hang=0,
            cut=False,
        )


@dataclass(kw_only=True)
class Hook(Trap):
    callback: Callable[[], object]
