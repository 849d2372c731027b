"""What becomes of each file that `init` would write."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from mergeguard.cli.console import read_file, write_file


class Fate(StrEnum):
    CREATE = "create"
    UPDATE = "update"
    SAME = "same"
    KEEP = "keep"
    """It differs from what would be written, and the difference may be a person's work."""


@dataclass(frozen=True)
class File:
    path: str
    text: str
    fate: Fate

    @property
    def is_written(self) -> bool:
        return self.fate in (Fate.CREATE, Fate.UPDATE)


def compared(wanted: Mapping[str, str], read: Callable[[str], bytes | None], *, update: bool) -> list[File]:
    def fate(path: str) -> Fate:
        old = read(path)
        if old is None:
            return Fate.CREATE
        if old.replace(b"\r\n", b"\n") == wanted[path].encode().replace(b"\r\n", b"\n"):
            return Fate.SAME
        return Fate.UPDATE if update else Fate.KEEP

    return [File(path, text, fate(path)) for path, text in wanted.items()]


@dataclass(frozen=True)
class Folder:
    root: Path

    def read(self, path: str) -> bytes | None:
        return read_file(self.root / path) if (self.root / path).exists() else None

    def write(self, files: list[File]) -> None:
        for file in files:
            if file.is_written:
                write_file((self.root / file.path).resolve(), file.text)
