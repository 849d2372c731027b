"""Compares a reply with what its check expects."""

import json
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from autoheal.live.client import Reply
from autoheal.live.results import LiveResult, Problem
from rules.masking import mask
from rules.settings.live import LiveCheck
from rules.text import quoted, shortened

MISSING: Any = object()
_EVIDENCE_CHARACTERS = 400


def judged(check: LiveCheck, reply: Reply | Problem) -> LiveResult:
    if isinstance(reply, Problem):
        return LiveResult(name=check.title, problems=(reply,))
    problems = tuple(_problems(check, reply))
    about_content = any(problem.code != "live.slow" for problem in problems)
    evidence = beginning(reply) if about_content else ""
    return LiveResult(name=check.title, problems=problems, evidence=evidence, seconds=reply.seconds)


def beginning(reply: Reply) -> str:
    return shortened(" ".join(mask(reply.text).split()), _EVIDENCE_CHARACTERS)


def json_of(reply: Reply) -> Any:
    try:
        return json.loads(reply.text)
    except (ValueError, RecursionError):
        return MISSING


def field_of(value: Any, dotted: str) -> Any:
    """A step is a key, or a position in a list. A key may itself hold dots."""
    while not (isinstance(value, dict) and dotted in value):
        step, more, dotted = dotted.partition(".")
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict) and step in value:
            value = value[step]
        else:
            return MISSING
        if not more:
            return value
    return value[dotted]


def _problems(check: LiveCheck, reply: Reply) -> Iterator[Problem]:
    if reply.status not in check.status:
        yield Problem(
            "live.status", f"The status is {reply.status}, not {' or '.join(map(str, check.status))}."
        )
        return  # An error page lacks everything else too.
    for text in check.contains:
        if text not in reply.text:
            yield Problem("live.text", f"The reply lacks {quoted(text)}.")
    for text in check.lacks:
        if text in reply.text:
            yield Problem("live.text", f"The reply holds {quoted(text)}.")
    if check.json:
        yield from _json_problems(check.json, json_of(reply))
    if check.max_ms and reply.seconds * 1000 > check.max_ms:
        yield Problem("live.slow", f"The reply took {reply.seconds * 1000:.0f} ms, over {check.max_ms} ms.")


def _json_problems(expected: dict[str, str | None], document: Any) -> Iterator[Problem]:
    if document is MISSING:
        yield Problem("live.json", "The reply is not JSON.")
        return
    for dotted, wanted in expected.items():
        value = field_of(document, dotted)
        if value is MISSING:
            yield Problem("live.json", f"The field {quoted(dotted)} is missing.")
        elif not _equal(value, wanted):
            found, meant = json.dumps(value, ensure_ascii=False), "null" if wanted is None else wanted
            yield Problem("live.json", f"The field {quoted(dotted)} is {quoted(found)}, not {quoted(meant)}.")


def _equal(value: Any, wanted: str | None) -> bool:
    """The policy's values are text, so the reply's type says how to read them."""
    if wanted is None or value is None:
        return value is wanted
    if wanted == "*":
        return True
    if isinstance(value, bool):
        return wanted.lower() == str(value).lower()
    if isinstance(value, int | float):
        try:
            return Decimal(wanted) == Decimal(str(value))
        except InvalidOperation:
            return False
    return wanted == (value if isinstance(value, str) else json.dumps(value))
