"""The JSON Schema for editors. It accepts every spelling that the policy's parser forgives."""

import re
from collections.abc import Iterable

import msgspec

from rules.validation import Schema, schema_of, without_null

_BOOLEAN_WORDS = ("true", "yes", "on", "false", "no", "off")
_NUMBERS = {"integer": r"^\s*[+-]?[0-9]+(\.0+)?\s*$", "number": r"^\s*[+-]?[0-9]*\.?[0-9]+\s*$"}


def editor_schema(kind: type, title: str) -> Schema:
    definitions: dict[str, Schema] = {}
    root = _forgiving(schema_of(kind), definitions)
    dialect = "http://json-schema.org/draft-07/schema#"
    return {"$schema": dialect, "title": title, "anyOf": root["anyOf"], "definitions": definitions}


def _forgiving(strict: Schema, definitions: dict[str, Schema]) -> Schema:
    """A key without a value counts as not written."""
    strict = without_null(strict)
    notes = {
        key: strict[key] for key in ("description", "default") if not isinstance(strict.get(key, {}), dict)
    }
    return dict(msgspec.json.decode(msgspec.json.encode(notes))) | {
        "anyOf": [*_spellings(strict, definitions), {"type": "null"}]
    }


def _spellings(strict: Schema, definitions: dict[str, Schema]) -> list[Schema]:
    own = {
        key: value
        for key, value in strict.items()
        if key not in ("title", "description", "default", "format")
    }
    wanted = strict.get("type")
    if "enum" in strict:
        is_level = {"off", "block"} <= set(strict["enum"])
        words = [*map(str, strict["enum"]), *(_BOOLEAN_WORDS if is_level else ())]
        return [{"enum": strict["enum"]}, _text(words), *([{"type": "boolean"}] if is_level else [])]
    if wanted == "object":
        return _mappings(strict, definitions)
    if wanted == "array":
        item = {"anyOf": _spellings(without_null(strict.get("items", {})), definitions)}
        return [own | {"items": item}, *item["anyOf"]]
    if wanted in _NUMBERS:
        return [own, {"type": "string", "pattern": _NUMBERS[wanted]}]
    if wanted == "boolean":
        return [own, _text(_BOOLEAN_WORDS)]
    if wanted == "string":
        if strict.get("format") == "username":
            own["pattern"] = own["pattern"].replace("^", "^@?", 1)
        # An editor's YAML reads `2024` or `true` as something other than text.
        return [own | {"type": ["string", "number", "boolean"]}]
    choices = strict.get("anyOf", ())
    return [spelling for choice in choices for spelling in _spellings(choice, definitions)] or [own]


def _mappings(strict: Schema, definitions: dict[str, Schema]) -> list[Schema]:
    if "properties" not in strict:
        values = strict.get("additionalProperties")
        return [
            {"type": "object", "additionalProperties": _forgiving(values, definitions) if values else True}
        ]
    name, known = strict["title"], strict["properties"]
    if name not in definitions:
        definitions[name] = {}
        definitions[name] |= {
            "type": "object",
            "properties": {key: _forgiving(value, definitions) for key, value in known.items()},
            "patternProperties": {
                f"^(?!{key}$){_any_case(key)}$": {"$ref": f"#/definitions/{name}/properties/{key}"}
                for key in known
            },
            "additionalProperties": False,
        }
        if required := strict.get("required"):
            definitions[name]["allOf"] = [_requires(key) for key in required]
    shorthand = strict.get("x-shorthand")
    lone = _spellings(without_null(known[shorthand]), definitions) if shorthand else []
    return [{"$ref": f"#/definitions/{name}"}, *(each for each in lone if each.get("type") != "array")]


def _requires(key: str) -> Schema:
    in_another_case = {"not": {"propertyNames": {"not": {"pattern": f"^{_any_case(key)}$"}}}}
    return {"anyOf": [{"required": [key]}, in_another_case]}


def _text(words: Iterable[str]) -> Schema:
    """JSON Schema's patterns have no flag for letter case."""
    choices = "|".join(
        "[-_ ]?".join(map(_any_case, re.split("[-_ ]", word))) for word in dict.fromkeys(words)
    )
    return {"type": "string", "pattern": f"^({choices})$"}


def _any_case(word: str) -> str:
    return "".join(f"[{char.upper()}{char.lower()}]" if char.isalpha() else char for char in word)
