"""Ways to spoil a valid document. Random bytes die in a reader's first line, so most of these keep the syntax."""

import json
import re
import tomllib
from copy import deepcopy
from functools import cache
from xml.etree import ElementTree

import yaml
from hypothesis import strategies as st

ODD_TEXTS = [
    *("", " ", "\n", "\r", "\t", "\0", "\x1b[2J", "\x85", "\u2028", "\ufeff", "\ud800", "\udcff", "İß", "²", "٣"),
    *("0", "-1", "1e999", "nan", "9" * 19, "9" * 5000, "1." + "9" * 5000, "a" * 300),
    *("0001-01-01", "9999-12-31", "2030-02-30", "24:00", "99:99", "2030-01-01T00:00:00"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"),
    *("/", "..", "../a", "*", "**", "!", "[", "[z-a]", "\\", "(", "{}", "%s", "${a}", "$(a)", "@", "#", "--", "`"),
    *("://[", "a:b:c:d"),
]  # fmt: skip
_ODD_LITERALS = [
    "true",
    "0",
    "-1",
    "1.5",
    "1e999",
    "9" * 19,
    "9" * 400,
    "9" * 5000,
    "[]",
    "{}",
    "[[]]",
    "[{}]",
]
ODD_VALUES = {
    "json": [*_ODD_LITERALS, "null", "[null]", '{"a": null}', "NaN", "[" * 600 + "]" * 600],
    "toml": [*_ODD_LITERALS, "nan", "2030-01-01", "12:00:00", "0x" + "f" * 5000, "{a = [1]}"],
    "yaml": [*_ODD_LITERALS, "~", "[~]", "{a: ~}", "*first", "*root", "{<<: *first}", "{[a]: b}", "!own [a]"],
}
_ODD_SYNTAX = [
    *"\"'<>[]{}():,;=&|?-",
    *('"""', "/*", "<!--", "-->", "```", ">>>", "\n---\n", "&a ", "*a", "&#0;", "&#xD800;", "&e;", "<![CDATA["),
    *("\\ud800", "\\U00110000", "\\0", "# coding: hex\n", '<?xml version="1.0" encoding="utf-7"?>'),
]  # fmt: skip
_ENCODINGS = ["utf-8"] * 12 + ["utf-8-sig", "utf-16", "utf-16-le", "latin-1"]


class Pairs(list):
    """A mapping in which a key can stand twice. Keys and leaves are source text."""


def tokens_of(text):
    return re.findall(r"\w+|[ \t]+|.", text, re.DOTALL)


@st.composite
def spoiled(draw, sample, syntax):
    """The bytes of a file with up to three faults."""

    def pick(choices):
        return choices[draw(st.integers(0, len(choices) - 1))]

    way, faults = draw(st.integers(0, 19)), pick([1, 1, 2, 3])
    if way == 19:
        return draw(st.binary() | st.text().map(str.encode))
    if way < 13 and syntax in ODD_VALUES:
        return _with_spoiled_values(sample, syntax, faults, pick).encode()
    if way < 13 and syntax == "xml":
        return _with_spoiled_elements(sample, faults, pick).encode(errors="surrogatepass")
    text, encoding = _with_spoiled_tokens(sample, faults, pick), pick(_ENCODINGS)
    return text.encode(encoding, "replace" if encoding == "latin-1" else "surrogatepass")


def with_each_odd_value(sample, syntax):
    """Every odd value at every place, one at a time."""
    if syntax in ODD_VALUES:
        root = [deepcopy(_tree_of(sample, syntax))]
        for holder, at in list(_places(root)):
            kept = holder[at]
            for odd in _odd_values(syntax, is_key=_is_key(holder, at)):
                holder[at] = odd
                yield _document(root[0], syntax).encode()
            holder[at] = kept


def _with_spoiled_tokens(sample, faults, pick):
    tokens = tokens_of(sample)
    for _ in range(faults):
        at = pick(range(len(tokens) + 1))
        odd = pick(pick([ODD_TEXTS, _ODD_SYNTAX, tokens_of(sample)]))
        span = tokens[at : at + pick([1, 1, 2, 5, 20, len(tokens)])]
        tokens[at : at + len(span)] = pick([[odd, *span[1:]], [odd, *span], [odd], [], span * 2, span[::-1]])
    return "".join(tokens)


def _with_spoiled_elements(sample, faults, pick):
    root = ElementTree.fromstring(sample)
    for _ in range(faults):
        elements = list(root.iter())
        element, other = pick(elements), pick(elements)
        match pick(["text", "attribute", "tag", "emptied", "adopts"]):
            case "text":
                element.text = pick(ODD_TEXTS)
            case "attribute":
                element.set(pick([*element.attrib, "name"]), pick(ODD_TEXTS))
            case "tag":
                element.tag = other.tag
            case "emptied":
                element.clear()
            case "adopts":
                element.append(deepcopy(other))
    return ElementTree.tostring(root, encoding="unicode")


def _with_spoiled_values(sample, syntax, faults, pick):
    root = [deepcopy(_tree_of(sample, syntax))]
    for _ in range(faults):
        places = list(_places(root))
        (holder, at), (other, other_at) = pick(places), pick(places)
        match pick(["odd", "odd", "odd", "moved", "listed", "missing", "twice"]):
            case "moved":
                holder[at] = deepcopy(other[other_at])
            case "listed":
                holder[at] = [holder[at]]
            case "missing" | "twice" as fault if isinstance(items := holder[at], list) and items:
                index = pick(range(len(items)))
                items[index : index + 1] = (
                    [] if fault == "missing" else [items[index], deepcopy(items[index])]
                )
            case _:
                holder[at] = pick(_odd_values(syntax, is_key=_is_key(holder, at)))
    return _document(root[0], syntax)


class _Pair(list):
    pass


def _is_key(holder, at):
    return isinstance(holder, _Pair) and at == 0


@cache
def _odd_values(syntax, is_key):
    texts = [json.dumps(text) for text in ODD_TEXTS]
    return texts if is_key else [*ODD_VALUES[syntax], *texts]


@cache
def _tree_of(sample, syntax):
    def tree(value):
        if isinstance(value, dict):
            return Pairs(_Pair([json.dumps(key), tree(item)]) for key, item in value.items())
        return [tree(item) for item in value] if isinstance(value, list) else json.dumps(value)

    return tree({"json": json.loads, "toml": tomllib.loads, "yaml": yaml.safe_load}[syntax](sample))


def _places(holder):
    for at, value in enumerate(holder):
        if not isinstance(value, _Pair):
            yield holder, at
        if isinstance(value, list):
            yield from _places(value)


def _document(tree, syntax):
    if syntax == "json" or not isinstance(tree, Pairs):
        return _source(tree, ": ")
    if syntax == "toml":
        return "\n".join(_source(pair, " = ") for pair in tree)
    lines = [_source(pair, ": ") for pair in tree]
    return "&root\n" + "\n".join(lines).replace(": ", ": &first ", 1)


def _source(value, separator):
    if isinstance(value, str):
        return value
    parts = [_source(item, separator) for item in value]
    if isinstance(value, _Pair):
        return separator.join(parts)
    return ("{%s}" if isinstance(value, Pairs) else "[%s]") % ", ".join(parts)


def stretchings(sample):
    """Each is what comes before, a piece to repeat, and what comes after. Patterns backtrack on such text."""
    tokens, found = tokens_of(sample), {}
    for at in range(len(tokens)):
        for length in (1, 2, 3):
            piece = "".join(tokens[at : at + length])
            shape = re.sub(r"[^\W\d]+", "a", "".join(tokens[max(at - 1, 0) : at + length])), length
            found.setdefault(shape, ("".join(tokens[:at]), piece, "".join(tokens[at:])))
    lines = sample.splitlines(keepends=True)
    by_line = [("".join(lines[:at]), line, "".join(lines[at:])) for at, line in enumerate(lines)]
    numbered = [(before, re.sub(r"\w+", r"\g<0>№", line, count=1), after) for before, line, after in by_line]
    return [*found.values(), *by_line, *numbered]


def stretched(stretching, size):
    """A `№` in the piece becomes a number that differs each time."""
    before, piece, after = stretching
    count = (size - len(before.encode()) - len(after.encode())) // len(piece.replace("№", "0" * 6).encode())
    middle = "".join(piece.replace("№", f"{n:06}") for n in range(count)) if "№" in piece else piece * count
    return (before + middle + after).encode()
