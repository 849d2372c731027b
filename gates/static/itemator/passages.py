"""An edit to configuration, as the passages that it rewrites."""

import re
from dataclasses import dataclass

from forge.diff import Diff, FileChange

# `#!` picks an interpreter, and a Dockerfile's `# syntax=` a builder.
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#(?!!|\s*(?:syntax|escape|check)\s*=)|// ).*")
_TRAILING_COMMENT = re.compile(r"(?m)\s(?:#|//) .*")
_LINES_ABOVE = 5


@dataclass(frozen=True)
class Passage:
    old: str
    new: str
    above: str = ""
    """What stands just before it, which often names the job or tool that it belongs to."""

    @property
    def bare(self) -> "Passage":
        """Without remarks: anybody can repeat the issue's words in one."""
        return Passage(*(_TRAILING_COMMENT.sub("", text) for text in (self.old, self.new, self.above)))


def file_passages(diff: Diff, file: FileChange) -> list[Passage]:
    """One for each hunk that alters more than comments and blank lines."""
    old, new = (diff.read(side).decode("utf-8-sig", "replace").split("\n") for side in (file.old, file.new))
    passages = (
        Passage(
            _code([old[number - 1] for number in hunk.removed]),
            _code([new[number - 1] for number in hunk.added]),
            _code(new[max(hunk.added.start - 1 - _LINES_ABOVE, 0) : max(hunk.added.start - 1, 0)]),
        )
        for hunk in diff.hunks(file)
    )
    return [one for one in passages if one.old != one.new]


def setting_passages(old: list[str], new: list[str], *, in_blocks: bool) -> list[Passage]:
    """A setting's old and new values make one. With `in_blocks`, so do all that only come, and all that only go."""
    sides: dict[str, tuple[list[str], list[str]]] = {}
    for side, values in enumerate((old, new)):
        for value in values:
            sides.setdefault(_key(value), ([], []))[side].append(value)
    pairs = list(sides.values())
    if in_blocks:
        gone = [value for before, after in pairs if not after for value in before]
        come = [value for before, after in pairs if not before for value in after]
        pairs = [*filter(all, pairs), (gone, []), ([], come)]
    return [Passage("\n".join(before), "\n".join(after)) for before, after in pairs if before or after]


def _key(value: str) -> str:
    """`TargetFramework` becomes `TargetFrameworks` when it gains a second value."""
    return value.rpartition(" ")[0].removesuffix("s") or value


def _code(lines: list[str]) -> str:
    return "\n".join(line.rstrip() for line in lines if line.strip() and not _COMMENT.match(line))
