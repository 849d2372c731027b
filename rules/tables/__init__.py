"""Rule tables: data that ships with the tool."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml


@cache
def table(name: str) -> Any:
    """The contents of `<name>.yml` in this folder. Treat them as read-only."""
    return read_shipped(Path(__file__).with_name(f"{name}.yml"))


def read_shipped(path: Path) -> Any:
    return yaml.load(path.read_bytes(), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
