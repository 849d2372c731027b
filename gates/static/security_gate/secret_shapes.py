"""Finds what looks like a secret in some bytes. Nothing here uses the network."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

from rules.tables import table
from rules.words import Outcome

_DETECTOR_REACH = 300
_MOST_BYTES_FOR_GUESSES = 1024 * 1024
_LEAST_BITS_PER_CHARACTER = 4.5
# An escape such as `\n` or `%3D` is no part of a word.
_INSIDE_WORD = re.compile(rb"(?<=[A-Za-z0-9])(?<!\\.)(?<!%..)")
_FILL_IN = re.compile(
    r"x{6}|0{10}|\*{3}|\.{3}|your(?:[-_]|token|key|api|secret|pass|access)|placeholder|redacted|masked|change_?me|replace_?me",
    re.IGNORECASE,
)
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14}|[0-9]{1,4})(?:[-_.]+|\Z)){3,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_STOCK_PASSWORD = re.compile(
    r"(?:my|test|db)?[-_]?(?:pass(?:w[o0]r?d)?|secret|token)?[-_]?[0-9]{0,6}|%.*", re.IGNORECASE
)
_LOCAL_HOST = re.compile(
    r"[^.]*|127\.[0-9.]+|0\.0\.0\.0|.*\.(?:localhost|test|invalid)|host\.docker\.internal"
)


class Shape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A row of the table `secrets`."""

    what: str
    pattern: str
    any_case: bool = False
    starts_word: bool = False
    detector: str = ""
    outcome: Outcome = Outcome.FAIL
    in_samples: Outcome | None = None


class Hit(NamedTuple):
    rule: str
    value: str
    line: int
    says_example: bool

    def __repr__(self) -> str:
        return f"Hit({self.rule}, line {self.line})"


@cache
def shapes() -> dict[str, Shape]:
    return msgspec.convert(table("secrets"), dict[str, Shape])


def hits_in(data: bytes, *, guesses: bool) -> list[Hit]:
    """Each value once. With `guesses`, also those that only their name or randomness gives away."""
    hits: dict[str, Hit] = {}
    # Without its zero bytes, ASCII in UTF-16 or UTF-32 is plain ASCII, with or without a byte order mark.
    for view in (data, data.replace(b"\0", b"")) if b"\0" in data else (data,):
        lowered = view.lower()
        sure_lines: set[int] = set()
        for rule, shape in shapes().items():
            is_guess = shape.outcome is not Outcome.FAIL
            if is_guess and not (guesses and len(data) <= _MOST_BYTES_FOR_GUESSES):
                continue
            line, counted_to = 1, 0
            for at, value, whole in _values(rule, shape, view, lowered):
                line, counted_to = line + view.count(b"\n", counted_to, at), at
                if not is_guess:
                    sure_lines.add(line)
                if not (is_guess and line in sure_lines):
                    hits.setdefault(value, Hit(rule, value, line, "example" in whole.lower()))
    return sorted(hits.values(), key=lambda hit: hit.line)


def _values(rule: str, shape: Shape, data: bytes, lowered: bytes) -> Iterator[tuple[int, str, str]]:
    """Where each match starts, the secret in it, and all of it."""
    for match in _compiled(shape.pattern).finditer(lowered if shape.any_case else data):
        start = match.start()
        if shape.detector:
            around = data[max(start - _DETECTOR_REACH, 0) : match.end() + _DETECTOR_REACH].decode("latin-1")
            found = (value for value in _detector(shape.detector)(around) if match[0].decode() in value)
            yield from ((start, value, value) for value in found if not _is_placeholder(value))
            continue
        groups = {
            name: data[slice(*match.span(name))].decode("latin-1")
            for name, own in match.groupdict().items()
            if own
        }
        whole = data[start : match.end()].decode("latin-1")
        value = groups.get("value") or groups.get("bare") or whole
        if shape.starts_word and _INSIDE_WORD.match(data, start):
            continue
        if not _is_placeholder(groups.get("body", value)) and _is_plausible(rule, value, groups):
            yield start, re.sub(r"\s|\\[nr]", "", value), whole


def _is_placeholder(text: str) -> bool:
    """Only its ends are searched, since a long key holds short words by chance."""
    ends = text if len(text) <= 100 else f"{text[:40]} {text[-20:]}"
    return bool(_FILL_IN.search(ends) or (len(text) <= 100 and _WORDS.fullmatch(text)))


def _is_plausible(rule: str, value: str, groups: dict[str, str]) -> bool:
    has_digit, has_letter = bool(re.search("[0-9]", value)), bool(re.search("[A-Za-z]", value))
    mixed_case = value not in (value.lower(), value.upper())
    match rule:
        case "url-password":
            plain = unquote(value)
            made_up = _STOCK_PASSWORD.fullmatch(plain) or not re.search("[0-9A-Z]", plain)
            return not (made_up or _LOCAL_HOST.fullmatch(groups["host"].lower()))
        case "random-credential":
            # Words and numbers make few long pieces. `0x` starts a public address.
            is_jumbled = len(value) >= 16 and len(_PIECE.findall(value)) >= max(8, len(value) / 4)
            is_secret = is_jumbled and len(set(value)) >= 10 and not value.startswith("0x")
            return is_secret and _is_plausible("named-like-a-secret", value, groups)
        case "named-like-a-secret":
            refers_to_another = value.startswith(("$", "%", "/", "./", "#")) or "://" in value
            return (
                has_digit
                and has_letter
                and not refers_to_another
                and not re.fullmatch(r"[\w.]*[._]\D*\d?", value)
            )
        case "random-string":
            is_checksum = re.match(r"sha[0-9]+-", value)
            return has_digit and mixed_case and not is_checksum and _is_random(value)
        case "aws-secret-key":
            return mixed_case and (has_digit or "/" in value or "+" in value)
    return True


def _is_random(value: str) -> bool:
    shares = [count / len(value) for count in Counter(value).values()]
    is_alphabet = "abcdefgh" in value.lower() or "12345678" in value
    return not is_alphabet and -sum(share * math.log2(share) for share in shares) > _LEAST_BITS_PER_CHARACTER


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())


@cache
def _detector(name: str) -> Callable[[str], Iterable[str]]:
    """Only `analyze_string` is used: the library's other entry points send secrets to their issuers."""
    module, _, plugin = name.partition(".")
    detector = getattr(import_module(f"detect_secrets.plugins.{module}"), plugin)()
    analyze: Callable[[str], Iterable[str]] = detector.analyze_string
    return analyze
