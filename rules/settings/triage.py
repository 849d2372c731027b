"""The `triage` section: a project's own log patterns, which outrank the shipped ones."""

from typing import Annotated

from msgspec import Meta

from rules.settings.base import Section, doc

Patterns = Annotated[tuple[Annotated[str, Meta(min_length=1, max_length=200)], ...], Meta(max_length=100)]


class TriageSettings(Section, frozen=True, kw_only=True):
    code: Annotated[
        Patterns,
        doc("Text that marks a log line as a fault in the code. Any letter case; `*` is a wildcard."),
    ] = ()
    infrastructure: Annotated[Patterns, doc("Text that marks a line as a fault outside the code.")] = ()
    flaky: Annotated[Patterns, doc("Text that makes a failed test worth one retry.")] = ()
    ignore: Annotated[Patterns, doc("Text of lines that are never the cause.")] = ()

    def __post_init__(self) -> None:
        if any(
            not text.strip("* ") for text in (*self.code, *self.infrastructure, *self.flaky, *self.ignore)
        ):
            raise ValueError("a pattern of nothing but `*` would match every line")
