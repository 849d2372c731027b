"""Recognises assertions: `assertEqual(a, b)`, `expect(a).toBe(b)`, `a.should == b` and their kin."""

from collections.abc import Sequence
from dataclasses import replace

from gates.static.test_integrity.model import NOT, Check, Relation
from gates.static.test_integrity.reading.claims import Claims
from gates.static.test_integrity.reading.responses import on_command, on_response
from gates.static.test_integrity.reading.words import known, matcher, plain
from gates.static.test_integrity.syntax.nodes import (
    NOTHING,
    Link,
    Node,
    chain,
    keywords,
    positional,
    words_of,
)

_OPENERS = frozenset(("expect", "expecttypeof", "assertthat", "that", "assertthatcode", "then", "isexpected"))
_LIBRARIES = frozenset(
    ("assert", "require", "assertions", "collectionassert", "stringassert", "classicassert")
)
_SUFFIXES = frozenset(("should", "must", "wont", "shouldnt"))
_HANDLES = frozenset(("t", "b", "tb", "tt", "T", "st"))
_UNARY = ("true", "false", "null", "present", "empty")
# These name what is looked for first, and where second.
_NEEDLE_FIRST = frozenset(
    (
        "assertIn",
        "assertNotIn",
        "assert_match",
        "refute_match",
        "assert_no_match",
        "Regexp",
        "assertInstanceOf",
    )
)
_TYPE_FIRST = frozenset(("assert_kind_of", "assert_instance_of", "IsType", "IsInstanceOf"))
_CHAINED = {"javascript": on_response, "rust": on_command}


class Assertions:
    def __init__(self, claims: Claims, language: str) -> None:
        self._claims = claims
        self._language = language

    def in_chain(self, links: Sequence[Link]) -> list[Check] | None:
        """None if it is no assertion. An `expect(x)` without a matcher gives an empty list."""
        if (read := _CHAINED.get(self._language)) and links[1:] and (found := read(links, self._claims)):
            return found
        for at, link in enumerate(links):
            word, first = plain(link.word), words_of(link.word)[:1]
            if word in _OPENERS and self._opens(links, at):
                return self._opened(link, links[at + 1 :])
            if first and first[0] in _SUFFIXES and (link.receiver or self._language == "ruby"):
                if found := self._suffixed(links, at):
                    return found
            elif word == "verify" and link.arguments and links[at + 1 :]:
                wanted = [*link.arguments[1:], Node("name", links[-1].word), *links[-1].arguments]
                return [self._claims.check(Relation.EQUAL, link.arguments[0], wanted)]
            elif link.called and self._is_classic(links, at):
                return self._classic(links, at)
        return None

    def _opens(self, links: Sequence[Link], at: int) -> bool:
        link = links[at]
        if link.word == "then" or self._language == "rust":
            return at == 0 and len(links) > 1
        if plain(link.word) == "that":
            return at > 0 and plain(links[at - 1].word) in (*_LIBRARIES, "assertwithmessage", "assertabout")
        return link.word == "is_expected" or (at < 2 and (link.called or links[-1].word != "assertions"))

    def _opened(self, opener: Link, rest: Sequence[Link]) -> list[Check] | None:
        if not opener.called and opener.word != "is_expected":
            # `expect.soft(x)` asserts, and `expect.any(T)` does not.
            return self._opened(rest[0], rest[1:]) if rest[1:] and rest[0].called else None
        subject, *more = opener.arguments or [Node("name", "subject")]
        if not rest and plain(opener.word) in ("that", "assertthat"):
            if subject.kind == "literal" and len(more) == 2:
                subject, *more = more
            if not more or more[0].kind == "literal":
                return self._claims.condition(subject) if self._language == "csharp" else []
            return self._matchers(subject, _unwrapped(more[0]), "")
        return self._matchers(subject, rest, f"{opener.word}.")

    def _suffixed(self, links: Sequence[Link], at: int) -> list[Check]:
        link, subject = links[at], links[at].receiver or Node("name", "subject")
        if matcher(link.word)[0] == "custom" and self._language not in ("ruby", "csharp"):
            return []
        if self._language in ("python", "go", "rust", "java"):
            return []
        wrapper = chain(subject)[-1]
        if wrapper.word in ("_", "value") and wrapper.arguments and not wrapper.receiver:
            subject = wrapper.arguments[0]
        return self._matchers(subject, links[at:], "")

    def in_operator(self, node: Node) -> list[Check] | None:
        """RSpec's `x.should == 1`."""
        last = chain(node.kids[0])[-1] if node.kids else None
        if (
            last is None
            or last.word not in ("should", "should_not")
            or not (last.receiver or self._language == "ruby")
        ):
            return None
        comparison = Node("operator", node.text, (last.receiver or Node("name", "subject"), node.kids[-1]))
        return self._claims.condition(comparison, last.word == "should_not")

    def _matchers(self, subject: Node, links: Sequence[Link], prefix: str) -> list[Check]:
        checks: list[Check] = []
        negated, waiting = False, list(links)[::-1]
        while waiting:
            link = waiting.pop()
            word, (kind, inverse) = plain(link.word), matcher(link.word)
            if word in ("to", "notto", "tonot", "should", "shouldnot") and link.arguments:
                negated = negated != inverse
                inner = link.arguments[0]
                if inner.kind == "operator":
                    comparison = Node("operator", inner.text, (subject, *inner.kids[1:]))
                    checks += self._claims.condition(comparison, negated)
                else:
                    waiting += chain(inner)[::-1]
            elif word == "or" and checks:
                return [*checks[:-1], replace(checks[-1], relation=Relation.EITHER)]
            elif word in ("within", "of") and checks:
                checks[-1:] = self._with_tolerance(subject, links, link, checks[-1])
            elif checks and checks[-1].relation is Relation.RAISES and link.arguments:
                detail = self._claims.check(Relation.RAISES, subject, link.arguments)
                checks[-1] = _joined(checks[-1], detail)
            elif _is_aside(link, kind, bool(waiting)):
                negated = negated != inverse
            else:
                found = self._matched(kind, negated != inverse, subject, link)
                checks += [replace(check, word=prefix + link.word) for check in found]
        return _without_bare_rejection(checks)

    def _matched(self, kind: str, negated: bool, subject: Node, link: Link) -> list[Check]:
        arguments = list(link.arguments)
        if "call" in link.word.lower() and kind == "equal":
            return [self._claims.check(Relation.EQUAL, subject, arguments, NOT if negated else "")]
        if (
            self._language == "ruby"
            and link.word == "include"
            and len(positional(arguments)) == len(arguments) > 1
        ):
            return [c for each in arguments for c in self._claims.matched(kind, negated, subject, [each], "")]
        if link.word == "isOne":
            kind, arguments = "equal", [Node("number", "1")]
        elif kind == "custom":
            arguments.insert(0, Node("name", "".join(words_of(link.word)[-2:])))
        elif kind == "near" and plain(link.word) == "bewithin":
            return [replace(self._claims.check(Relation.NEAR, subject), word="")]
        elif (
            kind == "equal"
            and len(arguments) > 1
            and arguments[0].kind == "literal"
            and link.word == "must_be"
        ):
            return self._claims.condition(
                Node("operator", arguments[0].text, (subject, arguments[1])), negated
            )
        elif kind == "equal" and arguments[:1] and link.word in ("must_be", "wont_be"):
            kind = "custom"
        elif kind == "equal" and (
            len(arguments) > 1 and (arguments[0].kind == "pair" or "ontain" in link.word)
        ):
            arguments = [Node("list", kids=arguments)]
        elif plain(link.word) in ("property", "tohaveproperty") and len(arguments) == 2:
            subject, kind, arguments = Node("member", arguments[0].text, (subject,)), "equal", arguments[1:]
        elif kind in ("above", "below") and not arguments:
            arguments = [Node("number", "0")]
        return self._claims.matched(kind, negated, subject, arguments, link.word)

    def _with_tolerance(self, subject: Node, links: Sequence[Link], link: Link, last: Check) -> list[Check]:
        """NUnit's `EqualTo(x).Within(d)` and RSpec's `be_within(d).of(x)`."""
        inner = [step for outer in links for argument in outer.arguments[:1] for step in chain(argument)]
        before = [step for step in (*links, *inner) if plain(step.word) in ("equalto", "bewithin")]
        if not (before and before[0].arguments and link.arguments):
            return [last]
        pair = [before[0].arguments[0], link.arguments[0]]
        return self._claims.matched("near", False, subject, pair[::-1] if link.word == "of" else pair, "")

    def _is_classic(self, links: Sequence[Link], at: int) -> bool:
        link, owner = links[at], links[at - 1].word if at else ""
        words = words_of(link.word)
        if plain(owner) in _LIBRARIES or (owner == "strict" and links[0].word == "assert"):
            return plain(link.word) not in ("new", "fail", "failnow", "multiple", *known("skip_calls"))
        kind = matcher(link.word)[0]
        if links[at + 1 :] and links[at + 1].word == "that":
            return False
        if {"assert", "refute"} & set(words[:2]):
            return kind != "custom" or link.word == "assert_operator"
        if owner == "pytest" or (not owner and link.word in ("raises", "warns")):
            return kind == "raises"
        if not owner and self._language == "javascript":
            return link.word in ("strictEqual", "deepStrictEqual", "deepEqual", "equal", "ok", "throws")
        on_handle = (self._language, owner) in (("go", "s"), ("go", "suite"), ("javascript", "t"))
        return on_handle and at == 1 and kind != "custom" and len(links) == 2

    def _classic(self, links: Sequence[Link], at: int) -> list[Check]:
        link = links[at]
        kind, negated = matcher(link.word)
        if plain(link.word) in ("assert", "refute", "debugassert", "propassert", "assertnot"):
            kind = "true"
        elif self._language == "javascript" and link.word == "error":
            kind = "null"  # tap's name for `ifError`
        arguments = self._operands(link, kind)
        if words_of(link.word)[1:2] in (("called",), ("awaited",), ("any",), ("has",), ("not",)) and (
            link.receiver and {"called", "awaited", "call", "calls"} & set(words_of(link.word))
        ):
            checks = self._matched(kind, negated, link.receiver, link)
        elif kind == "raises":
            checks = [self._raises(link, arguments, links[at + 1 :], negated)]
        elif not arguments:
            return []
        elif link.word == "assert_operator" and len(arguments) > 2:
            checks = self._claims.condition(Node("operator", arguments[1].text, arguments[0:3:2]))
        else:
            if kind in ("partial", "type", "size", "unordered"):
                arguments = arguments[:2]
            elif kind == "custom":
                arguments.append(Node("name", link.word))
            checks = self._claims.matched(kind, negated, arguments[0], arguments[1:], link.word)
        word = f"assert.{link.word}" if at and links[at - 1].word == "assert" else link.word
        return [replace(check, word=word) for check in checks]

    def _operands(self, link: Link, kind: str) -> list[Node]:
        """Subject first, without the test's handle and without the message."""
        arguments = list(link.arguments)
        if self._language == "go" and arguments and chain(arguments[0])[-1].word in _HANDLES:
            del arguments[0]
        if self._language == "java" and len(arguments) > (1 if kind in _UNARY else 2):
            is_text = [any(part.kind == "literal" for part in _summands(each)) for each in arguments]
            if is_text[0] and not is_text[-1] and arguments[-1].kind != "function":
                del arguments[0]
        if self._language == "csharp":
            named = [each for each in arguments if each.kind == "pair"]
            sides = [each.kids[1] for each in named if each.kids[0].text in ("expected", "actual")]
            arguments = [*positional(arguments), *sides, *named]
        xunit = self._language == "csharp" and link.receiver and link.receiver.text == "Assert"
        turned = link.word in _NEEDLE_FIRST | _TYPE_FIRST or (xunit and kind == "partial")
        expected_first = kind in ("equal", "near") and self._language in ("java", "csharp", "go", "ruby")
        if (turned or expected_first) and len(positional(arguments)) > 1:
            arguments[:2] = arguments[1::-1]
        return arguments

    def _raises(self, link: Link, arguments: list[Node], rest: Sequence[Link], negated: bool) -> Check:
        later = [each for step in rest if step.word not in ("then", "catch") for each in step.arguments]
        actions = [each for each in (*arguments, *later) if each.kind == "function"]
        details = [each for each in (*arguments, *later) if each.kind != "function"]
        if self._language in ("java", "csharp", "ruby") and not rest:
            details = [each for each in details if each.kind != "literal"]
        if not actions and self._language == "python" and len(positional(details)) > 1:
            cut = 2 if "Regex" in link.word else 1
            actions, details = details[cut:], details[:cut]
        elif not actions and self._language == "javascript":
            actions, details = details[:1], details[1:]
        elif not actions and self._language in ("java", "csharp"):
            # A method reference or an anonymous class stands where a lambda would.
            actions = [each for each in positional(arguments) if each.kind != "literal"][-1:]
            details = [each for each in details if each not in actions]
        details = [
            *positional(details),
            *keywords([each for each in details if each.kind == "pair"]).values(),
        ]
        subject = Node("list", kids=actions) if actions else NOTHING
        return self._claims.matched("raises", negated, subject, details, link.word)[0]


def _summands(node: Node) -> Sequence[Node]:
    return node.kids if node.kind == "operator" and node.text == "+" else (node,)


def _unwrapped(node: Node) -> list[Link]:
    """Hamcrest nests what others chain: `is(not(equalTo(1)))`."""
    links = chain(node)
    while links[-1].word in ("is", "not") and links[-1].arguments and links[-1].arguments[0].kind == "call":
        outer = links.pop()
        links += [outer._replace(arguments=(), called=False), *chain(outer.arguments[0])]
    return links


def _is_aside(link: Link, kind: str, more_follow: bool) -> bool:
    if plain(link.word) in known("asides") and not (link.word in ("is", "with") and link.arguments):
        return True
    if (
        kind in ("equal", "type")
        and not link.arguments
        and not {"snapshot", "with"} & set(words_of(link.word))
    ):
        return True
    # A Jest matcher that is named and never called does nothing.
    uncalled = not link.called and link.word[:2] == "to" and link.word[2:3].isupper()
    return uncalled or (more_follow and not link.called and kind in ("custom", "size"))


def _joined(check: Check, detail: Check) -> Check:
    return replace(check, expected=check.expected + detail.expected, written=check.written + detail.expected)


def _without_bare_rejection(checks: list[Check]) -> list[Check]:
    """In `rejects.toThrow()` both words make one claim."""
    return checks[1:] if len(checks) > 1 and checks[0].word.endswith(".rejects") else checks
