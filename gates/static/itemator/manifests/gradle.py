"""Gradle: build scripts in Groovy or Kotlin, version catalogs and gradle.properties."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from gates.static.itemator.manifests.model import (
    Dependency,
    Manifest,
    Unreadable,
    Variables,
    is_version,
    mapping,
    options_text,
    package_of,
)
from rules.documents import read_toml

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)"""
    r"""|"(?:\$\{[^{}\n]*+\}|[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|[\w.$-]+|\n|\S""",
    re.DOTALL,
)
# Statements are matched after tokenising: comments, brackets and line breaks are gone, quotes are double.
_COORDINATES = re.compile(r'"([\w.${}-]+:[\w.${}-]+)(?::([^"\s]*))?"(?: \+ ([\w.]+))?')
_MAP_ENTRY = re.compile(r'\b(\w+)"? : "([\w.${}-]+:[\w.${}-]+)')
_NAMED_PART = re.compile(r'\b(group|name|version) [:=] (?:"([^"]*)"|([\w.]+))')
_PLUGIN = re.compile(r'(id|kotlin|apply plugin [:=]) "([^"]+)"(?: \.?version (?:"([^"]*)"|([\w.]+)))?')
_ASSIGNMENT = re.compile(
    r'(?:(?:def|val|var|const|private|set|extra|String) )*"?([\w.]+)"? (?:: String )?(?:=|,|:|by extra) "([^"]*)"'
)
_MOST_DEPTH = 50


def build_script(text: str) -> Manifest:
    manifest, statements = Manifest(), list(_statements(text))
    assigned = {line: found for _, line in statements if (found := _ASSIGNMENT.fullmatch(line))}
    values = {found[1].rpartition(".")[2]: found[2] for found in assigned.values()}
    variables = Variables(values, r"\$\{(?:\w+\.)*(\w+)\}|\$(?:\w+\.)*(\w+)")
    others = [
        (blocks, line) for blocks, line in statements if not _declares(manifest, blocks, line, variables)
    ]
    for blocks, line in others:
        name, value = (assigned[line][1], assigned[line][2]) if line in assigned else ("", "")
        short = name.rpartition(".")[2]
        if own := re.fullmatch(r'(?:project\.)?version(?:Name|Code)? (?:= )?"?(\d[^"]*)"?', line):
            manifest.version = f"{manifest.version} {own[1]}".strip()
        elif short in variables.used and values.get(short) == value:
            continue
        elif is_version(value) and ("version" in name.lower() or "ext" in blocks):
            manifest.dependencies.append(Dependency(short, value, aliases=(package_of(short), *blocks[-1:])))
        elif line.startswith(("import ", "include ", "description ")) or " project " in f"{line} ":
            manifest.rest.add(line)
        else:
            manifest.configure("gradle", " ".join((*blocks, line)))
    return manifest


def catalog(text: str) -> Manifest:
    document, manifest = read_toml(text), Manifest()
    versions, used = mapping(document.pop("versions", None)), set()
    for section in ("libraries", "plugins"):
        for alias, entry in mapping(document.pop(section, None)).items():
            name, version = _catalog_entry(entry)
            reference = str(version.get("ref", "")) if isinstance(version, dict) else ""
            used.add(reference)
            version = _version_text(versions.get(reference, version))
            aliases = tuple(filter(None, (alias, reference)))
            manifest.dependencies.append(Dependency(name, version, aliases=aliases))
    for name in sorted(versions.keys() - used):
        manifest.dependencies.append(Dependency(name, _version_text(versions[name])))
    manifest.keep(document)
    return manifest


def properties(text: str) -> Manifest:
    manifest = Manifest()
    lines = text.replace("\\\n", "")
    for name, raw in re.findall(r"^[ \t]*+([^#!\s=:]+)[ \t]*+[=:]?(.*)", lines, re.MULTILINE):
        value = raw.strip()
        if name.lower() in ("version", "version_name", "projectversion"):
            manifest.version = value
        elif is_version(value):
            manifest.dependencies.append(Dependency(name, value, aliases=(package_of(name),)))
        else:
            manifest.configure("gradle", {name: value})
    return manifest


def _catalog_entry(entry: Any) -> tuple[str, Any]:
    if isinstance(entry, str):
        name, _, version = entry.rpartition(":")
        return (name, version) if version[:1].isdigit() else (entry, "")
    name = mapping(entry).get("module") or entry.get("id") or f"{entry.get('group')}:{entry.get('name')}"
    return str(name), entry.get("version", "")


def _version_text(version: Any) -> str:
    return options_text(version) if isinstance(version, dict) else str(version)


def _declares(manifest: Manifest, blocks: tuple[str, ...], line: str, variables: Variables) -> bool:
    """Records what the statement declares, if it declares a package or a repository."""
    if "repositories" in blocks and "publishing" not in " ".join(blocks).lower():
        url = re.search(r'"(\w+://[^"]*)"', line)
        if line in ("mavenCentral", "gradlePluginPortal"):
            manifest.rest.add(line)
            return True
        if url or re.fullmatch(r"\w+", line):
            manifest.add_registry(url[1] if url else line)
            return True
    found = list(_packages(blocks, line))
    # With its packages taken out, the statement still says how they are used.
    shape = re.sub(r'"[^"]*"|\b(?:group|name|version) [:=]|[,+]', "", line).split()
    # In a map of packages, the other entries say nothing about this one.
    keys = {name: key for key, name in _MAP_ENTRY.findall(line)}
    usage = " ".join(shape[:1] if keys else shape)[:200]
    for name, version in found:
        aliases = (*map(package_of, variables.names_in(version)), *filter(None, [keys.get(name)]))
        name, version = variables.expand(name), variables.expand(version)
        manifest.dependencies.append(Dependency(name, version, "", usage, aliases))
    return bool(found)


def _packages(blocks: tuple[str, ...], line: str) -> Iterator[tuple[str, str]]:
    in_dependencies = "dependencies" in blocks or line.startswith("dependencies.")
    if (plugin := _PLUGIN.match(line)) and ("plugins" in blocks or plugin[1].startswith("apply")):
        name = f"org.jetbrains.kotlin.{plugin[2]}" if plugin[1] == "kotlin" else plugin[2]
        # One with no version is Gradle's own, the project's own, or declared in another place.
        if version := _value(plugin[3], plugin[4]):
            yield name, version
    for found in _COORDINATES.finditer(line):
        if in_dependencies or re.match(r"[\d$]", found[2] or ""):
            yield found[1], _value(found[2], found[3])
    if in_dependencies or "plugins" in blocks:
        parts = {found[1]: _value(found[2], found[3]) for found in _NAMED_PART.finditer(line)}
        if "group" in parts and "name" in parts:
            yield f"{parts['group']}:{parts['name']}", parts.get("version", "")
        yield from (
            (name, "")
            for name in re.findall(
                r"(?<![{$])\b(?:libs|libraries|deps)\.(?!javaClass|versions\b)[\w.]+", line
            )
        )
        if module := re.fullmatch(r'\w+ kotlin "([\w-]+)"', line):
            yield f"org.jetbrains.kotlin:kotlin-{module[1]}", ""


def _value(literal: str | None, variable: str | None) -> str:
    return (literal or "") + (f"${{{variable}}}" if variable else "")


def _statements(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each statement as its tokens, with the names of the blocks around it."""
    blocks: list[str] = []
    words: list[str] = []
    open_brackets = [0]
    for previous, token in pairwise(chain(["\n"], _tokens(text))):
        if token in ("(", ")", "[", "]"):
            open_brackets[-1] += 1 if token in "([" else -1
        elif token == "\n" and (open_brackets[-1] > 0 or (words[-1:] == [previous] and previous in ",+=")):
            continue
        elif token not in "{};\n":
            words.append(token)
        else:
            if words and (token != "{" or len(words) > 1):
                yield tuple(blocks), " ".join(words)
            if token == "{":
                blocks.append(words[0].rpartition(".")[2] if words else "")
                open_brackets.append(0)
            elif token == "}" and blocks:
                del blocks[-1], open_brackets[-1]
            elif token == "}":
                raise Unreadable("a `}` closes nothing")
            if len(blocks) > _MOST_DEPTH:
                raise Unreadable(f"it is nested more than {_MOST_DEPTH} levels deep")
            words = []
    if blocks or words:
        raise Unreadable("a bracket is never closed")


def _tokens(text: str) -> Iterator[str]:
    for token in _TOKEN.findall(text + "\n"):
        if token[0] in "'\"":
            yield '"' + token.strip("'\"").replace('"', "'") + '"'
        elif not token.startswith(("//", "/*")):
            yield token
