"""The catalogue of reason and finding codes: one YAML file in this folder for each family."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from rules.tables import read_shipped
from rules.words import Verdict


class Code(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    meaning: str
    remedy: str
    verdict: Verdict | None = None
    """Set for the guard's reasons. A gate's finding carries its own outcome."""
    deadline: Literal["short", "long", "none"] = "long"
    """Which of the policy's deadlines turns a lasting `wait` into a `hold`."""
    overdue: str = ""
    """The remedy once that has happened."""


@cache
def catalogue() -> dict[str, Code]:
    codes: dict[str, Code] = {}
    for path in sorted(Path(__file__).parent.glob("*.yml")):
        codes |= msgspec.convert(read_shipped(path), dict[str, Code])
    return codes
