"""Turns a document into a typed value, or into an error that gives each fault's line.

The types are the single source: their JSON Schema, defaults included, is derived from them.
"""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import msgspec

from rules.documents import Mapping, Node, Scalar, Sequence, is_null, read_yaml
from rules.errors import DocumentError
from rules.text import listed, one_line, quoted, shortened

T = TypeVar("T")
Schema = dict[str, Any]

_MOST_FAULTS_SHOWN = 10
_MOST_FAULTS_SOUGHT = 50
_LONGEST_FAULT = 300
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TYPE_WORDS = {
    "object": "a mapping of keys to values",
    "array": "a list",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "text",
}


@cache
def schema_of(kind: type) -> Schema:
    """The JSON Schema of a type, with references written out and each struct's shorthand key noted."""
    (root,), definitions = msgspec.json.schema_components([kind], ref_template="{name}")
    shorthands = dict(_shorthands(msgspec.inspect.type_info(kind)))

    def expanded(part: Any) -> Any:
        if isinstance(part, list):
            return [expanded(item) for item in part]
        if not isinstance(part, dict):
            return part
        own = {key: expanded(value) for key, value in part.items() if key != "$ref"}
        if name := part.get("$ref"):
            own = expanded(definitions[name]) | own
            if name in shorthands:
                own["x-shorthand"] = shorthands[name]
        return own

    schema: Schema = expanded(root)
    return schema


def parse(data: bytes, kind: type[T], name: str) -> T:
    """Read one YAML or JSON file as `kind`. Raises `DocumentError`."""
    return convert(read_values(data, kind, name), kind, name)


def read_values(data: bytes, kind: type, name: str) -> dict[str, Any]:
    """The file's own values, validated and in their plain spelling, with no default filled in."""
    documents = [document for document in read_yaml(data, name) if not is_null(document)]
    if len(documents) > 1:
        raise DocumentError(f"{name}:{documents[1].line}: a second document begins.", "Remove the `---`.")
    root = documents[0] if documents else Mapping()
    values: dict[str, Any] = _plain(root, schema_of(kind))
    try:
        msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        found = islice(_faults(values, schema_of(kind), root), _MOST_FAULTS_SOUGHT)
        faults = sorted(set(found)) or [_located(error, root)]
        lines = [f"{name}:{line}: {fault}" for line, fault in faults[:_MOST_FAULTS_SHOWN]]
        raise DocumentError("\n".join(lines), f"Correct {name}.") from None
    return values


def convert(values: dict[str, Any], kind: type[T], name: str) -> T:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise DocumentError(f"{name}: {error}.", f"Correct {name}.") from None


def line_of(data: bytes, path: list[Any]) -> int:
    """In a valid file, the line of the key at this path, or of as much of the path as is there."""
    documents = [document for document in read_yaml(data, "") if not is_null(document)]
    return _line_at(documents[0], path) if documents else 1


def without_null(schema: Schema) -> Schema:
    """For an optional value, the schema of the value."""
    choices = [choice for choice in schema.get("anyOf", []) if choice.get("type") != "null"]
    if len(choices) != 1:
        return schema
    return without_null({**choices[0], **{key: value for key, value in schema.items() if key != "anyOf"}})


def _shorthands(info: Any) -> Iterator[tuple[str, str]]:
    if key := getattr(getattr(info, "cls", None), "shorthand", None):
        yield info.cls.__name__, key
    inner = [field.type for field in getattr(info, "fields", ())] + list(getattr(info, "types", ()))
    inner += [getattr(info, name) for name in ("type", "item_type", "value_type") if hasattr(info, name)]
    for child in inner:
        yield from _shorthands(child)


def _plain(node: Node, schema: Schema) -> Any:
    """Forgive the spellings that can mean only one thing. What does not fit is left for validation."""
    schema = without_null(schema)
    if is_null(node):
        return None
    if schema.get("type") == "array":
        items = node if isinstance(node, Sequence) else [node]
        return [_plain(item, schema.get("items", {})) for item in items]
    if isinstance(node, Sequence):
        return [_plain(item, {}) for item in node]
    if isinstance(node, Mapping):
        return _plain_mapping(node, schema)
    if shorthand := schema.get("x-shorthand"):
        return _plain(Mapping({shorthand: node}), schema)
    return _plain_scalar(str(node), schema)


def _plain_mapping(node: Mapping, schema: Schema) -> dict[str, Any]:
    known, other = schema.get("properties", {}), schema.get("additionalProperties") or {}
    values, spellings = {}, Counter(key.lower() for key in node)
    for key, value in node.items():
        # A key in another letter case means the same, unless the file has both.
        spelling = key.lower() if key.lower() in known and spellings[key.lower()] == 1 else str(key)
        if not (spelling in known and is_null(value)):
            values[spelling] = _plain(value, known.get(spelling, other))
    return values


def _plain_scalar(text: str, schema: Schema) -> Any:
    word, wanted = text.strip(), schema.get("type")
    if "enum" in schema:
        if word.lower() in _BOOLEANS and {"off", "block"} <= set(schema["enum"]):
            return "block" if _BOOLEANS[word.lower()] else "off"
        return next((choice for choice in schema["enum"] if _alike(str(choice), word)), text)
    if wanted in ("integer", "number") and re.fullmatch(r"[+-]?[0-9]{1,18}(\.0+)?", word):
        return int(word.partition(".")[0])
    if wanted == "number" and re.fullmatch(r"[+-]?[0-9]{0,18}\.?[0-9]{1,24}([eE][+-]?[0-9]{1,2})?", word):
        return float(word)
    if wanted == "boolean":
        return _BOOLEANS.get(word.lower(), text)
    return word.removeprefix("@") if schema.get("format") == "username" else word


def _alike(first: str, second: str) -> bool:
    return re.sub("[-_ ]", "", first.lower()) == re.sub("[-_ ]", "", second.lower())


def _faults(values: Any, schema: Schema, root: Node) -> Iterator[tuple[int, str]]:
    import jsonschema  # Slow to import, and needed only to explain a refusal.

    for top in jsonschema.Draft202012Validator(schema).iter_errors(values):
        inner = [error for error in top.context or () if error.validator_value != "null"]
        for error in inner or [top]:
            yield from _explained(error, root)


def _explained(error: Any, root: Node) -> Iterator[tuple[int, str]]:
    path = list(error.absolute_path)
    where = quoted(".".join(step for step in path if isinstance(step, str))) if path else "the file"
    line = _line_at(root, path)
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])
        for key in (key for key in error.instance if key not in known):
            nearest = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0)
            hint = f" The nearest known key is {quoted(nearest[0])}." if nearest else ""
            yield _line_at(root, [*path, key]), f"unknown key {quoted(key)}.{hint}"
    elif error.validator == "required":
        missing = [key for key in error.validator_value if key not in error.instance]
        yield line, f"{where} lacks {listed(missing)}."
    elif error.validator == "enum":
        choices = listed(error.validator_value, most=20)
        yield line, f"{where} must be one of {choices}, not {quoted(error.instance)}."
    elif error.validator == "type":
        wanted = _TYPE_WORDS.get(error.validator_value, error.validator_value)
        yield line, f"{where} must be {wanted}, not {quoted(error.instance)}."
    elif error.validator == "pattern":
        yield line, f"{where} cannot be {quoted(error.instance)}. {error.schema.get('description', '')}"
    elif error.validator in ("maxItems", "maxLength"):
        unit = "items" if error.validator == "maxItems" else "characters"
        yield line, f"{where} has more than {error.validator_value:,} {unit}."
    else:
        yield line, f"{where}: {shortened(one_line(error.message), _LONGEST_FAULT)}."


def _located(error: msgspec.ValidationError, root: Node) -> tuple[int, str]:
    """A fault that only a type's own check finds, such as an unknown time zone."""
    message, _, place = str(error).partition(" - at `$")
    path = [name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", place)]
    return _line_at(root, path), message.rstrip(".") + "."


def _line_at(node: Node, path: list[Any]) -> int:
    line = node.line
    for step in path:
        if isinstance(node, Sequence) and isinstance(step, int):
            node = node[step]
            line = node.line
        elif isinstance(node, Mapping):
            key = step if step in node else next((own for own in node if own.lower() == step), None)
            if isinstance(key, str | Scalar):
                line, node = node.line_of(key), node[key]
    return line
