"""What all sections of the policy are built from."""

from enum import StrEnum
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from rules.paths import is_valid_pattern
from rules.text import quoted

Name = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0)]
Minutes = Annotated[float, Meta(ge=0, le=525_600)]
UserId = Annotated[int, Meta(ge=1)]
Username = Annotated[
    str, Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_./-]*$", extra_json_schema={"format": "username"})
]


def doc(description: str) -> Meta:
    """A key's line in the policy reference."""
    return Meta(description=description)


def check_patterns(patterns: tuple[str, ...]) -> None:
    """For `__post_init__`: a broken pattern is refused with its line, before any gate meets it."""
    for pattern in patterns:
        if not is_valid_pattern(pattern):
            raise ValueError(f"{quoted(pattern)} is not a valid path pattern")


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    shorthand: ClassVar[str | None] = None
    """The key that a lone value stands for: `test` for `{name: test}`."""


class Level(StrEnum):
    OFF = "off"
    WARN = "warn"
    BLOCK = "block"


GateLevel = Annotated[Level, doc("`block` stops the merge, `warn` only reports, `off` does not run.")]


class GateSettings(Section, frozen=True, kw_only=True):
    shorthand = "level"
    level: GateLevel = Level.BLOCK


class Role(StrEnum):
    REPORTER = "reporter"
    DEVELOPER = "developer"
    MAINTAINER = "maintainer"
    OWNER = "owner"

    @property
    def access_level(self) -> int:
        return {"reporter": 20, "developer": 30, "maintainer": 40, "owner": 50}[self.value]
