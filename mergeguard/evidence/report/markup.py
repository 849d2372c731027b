"""The page is built as a tree and never from strings, so text cannot become markup."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import TypeAlias, TypeVar
from xml.etree.ElementTree import Element

from mergeguard.evidence.report.model import Link
from rules.text import one_line, shortened

Content: TypeAlias = Element | str | int | None
T = TypeVar("T")

NOT_MEASURED = "not measured"
_LONGEST_TEXT = 1_000
_SHOWN = 8
_MOST_FOLDED = 200


def tag(name: str, /, *content: Content, **attributes: str) -> Element:
    """`name` may carry classes, as in `p.note`."""
    name, *classes = name.split(".")
    element = Element(name, {key.replace("_", "-"): one_line(value) for key, value in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    for each in content:
        if isinstance(each, Element):
            element.append(each)
        elif each is not None:
            text = f"{each:,}" if isinstance(each, int) else shortened(one_line(each), _LONGEST_TEXT)
            if len(element):
                element[-1].tail = (element[-1].tail or "") + text
            else:
                element.text = (element.text or "") + text
    return element


def anchor(url: str, *content: Content) -> Element:
    return tag("a", *content, href=url) if url.startswith(("https://", "http://")) else tag("span", *content)


def subject(link: Link, with_project: bool) -> Element:
    return anchor(
        link.url, tag("span.ref", (link.project if with_project else "") + link.reference), " ", link.title
    )


def prose(message: str) -> list[Content]:
    """Backticks set off names, as in the guard's notes."""
    return [
        tag("code", part) if index % 2 else part for index, part in enumerate(one_line(message).split("`"))
    ]


def table(headings: Sequence[str], rows: Iterable[Sequence[Content]]) -> Element:
    """A heading that starts with `#` is over numbers."""
    kinds = [".number" if heading.startswith("#") else "" for heading in headings]
    names = [heading.removeprefix("#") for heading in headings]
    head = (tag(f"th{kind}", name, scope="col") for kind, name in zip(kinds, names, strict=True))
    body = (
        tag("tr", *(tag(f"td{kind}", cell) for kind, cell in zip(kinds, row, strict=True))) for row in rows
    )
    return tag("table", tag("thead", tag("tr", *head)), tag("tbody", *body))


def folded(summary: str, *content: Content) -> Element:
    return tag("details", tag("summary", summary), *content)


def first_and_rest(
    items: Sequence[T], draw: Callable[[Sequence[T]], Element], shown: int = _SHOWN
) -> list[Content]:
    rest = items[shown:]
    beyond = len(rest) - _MOST_FOLDED
    note = tag("p.note", beyond, " more are in report.json.") if beyond > 0 else None
    return [
        draw(items[:shown]),
        folded(f"{len(rest):,} more", draw(rest[:_MOST_FOLDED]), note) if rest else None,
    ]


def moment(at: datetime) -> str:
    utc = at.astimezone(UTC)
    return f"{utc.day} {utc:%b %H:%M}"


def duration(minutes: float | None) -> str:
    if minutes is None:
        return NOT_MEASURED
    if minutes < 1:
        return f"{minutes * 60:.0f} s"
    if minutes < 120:
        return f"{minutes:.0f} min"
    return f"{minutes / 60:.1f} h" if minutes < 48 * 60 else f"{minutes / 1440:.1f} days"


def number(value: float | None, unit: str = "") -> str:
    return NOT_MEASURED if value is None else f"{value:,.8f}".rstrip("0").rstrip(".") + unit
