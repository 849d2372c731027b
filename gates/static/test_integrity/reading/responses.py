"""Assertions that are chained onto a request or a command, as in supertest and assert_cmd."""

from collections.abc import Iterator, Sequence

from gates.static.test_integrity.model import Check, Relation
from gates.static.test_integrity.reading.claims import Claims
from gates.static.test_integrity.reading.words import known, matcher
from gates.static.test_integrity.syntax.nodes import NOTHING, Link, Node, chain

_OUTPUTS = ("stdout", "stderr", "code")
_ENDINGS = ("success", "failure", "interrupted")


def on_response(links: Sequence[Link], claims: Claims) -> list[Check]:
    """`request(app).get("/").expect("Vary", "Origin").expect(200, "ok", done)`."""
    steps = [link for at, link in enumerate(links) if at and link.word == "expect" and links[at - 1].called]
    checks = []
    for part, value in (each for step in steps for each in _parts_of_response(step.arguments)):
        subject = Node("other", kids=(steps[0].receiver or NOTHING, part))
        checks += claims.matched("equal", False, subject, [value], "")
    return checks


def _parts_of_response(arguments: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    values = [
        each
        for each in arguments
        if each.kind != "function" and not (each.kind == "name" and each.text in known("error_takers"))
    ]
    if len(values) == 2 and values[0].kind == "literal":
        yield values[0], values[1]
    else:
        yield from ((Node("name", "status" if each.kind == "number" else "body"), each) for each in values)


def on_command(links: Sequence[Link], claims: Claims) -> list[Check]:
    """`command.assert().success().stdout("ok")`."""
    start = next((at for at, link in enumerate(links) if at and link.word == "assert"), len(links))
    checks = []
    for link in links[start + 1 :]:
        part = "ending" if link.word in _ENDINGS else link.word
        subject = Node("member", part, (links[start].receiver or NOTHING,))
        if link.word in _ENDINGS:
            checks.append(claims.check(Relation.EQUAL, subject, [Node("literal", link.word)]))
        elif link.word in _OUTPUTS and link.arguments:
            searches = any(matcher(step.word)[0] == "partial" for step in chain(link.arguments[0]))
            checks.append(
                claims.check(Relation.PARTIAL if searches else Relation.EQUAL, subject, link.arguments)
            )
    return checks
