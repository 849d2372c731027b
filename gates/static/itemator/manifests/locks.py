"""Lock files, as the packages that they pin and where each comes from."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from gates.static.itemator.manifests.model import (
    Dependency,
    Manifest,
    Unreadable,
    host_of,
    json_object,
    leaves,
    mapping,
    sequence,
)
from rules.documents import read_toml
from rules.text import quoted


def package_lock(text: str) -> Manifest:
    document = json_object(text)
    entries = [*mapping(document.get("packages")).items(), *_nested(document)]
    return _locked(
        _npm(str(entry.get("name") or place.rpartition("node_modules/")[2]), entry)
        for place, entry in entries
        if "node_modules/" in place and entry and not mapping(entry).get("link")
    )


def yarn_lock(text: str) -> Manifest:
    """The classic format, and the newer one, which is laid out alike."""
    entries: list[tuple[str, dict[str, str]]] = []
    for line in text.split("\n"):
        if header := re.fullmatch(r'"?(@?[^@\s"#]+)(?:@.*)?:', line.rstrip()):
            entries.append((header[1], {}))
        elif entries and (fact := re.match(r'  (version|resolved|resolution):? "?([^"]*)', line)):
            entries[-1][1][fact[1]] = fact[2]
        elif line.strip() and not line.startswith((" ", "#")):
            raise Unreadable(f"{quoted(line)} is not an entry")
    return _locked(
        _npm(name, facts)
        for name, facts in entries
        if name != "__metadata" and "@workspace:" not in facts.get("resolution", "")
    )


def pnpm_lock(text: str) -> Manifest:
    """Read as a stream of events, because these files outgrow the limits for YAML that people write."""
    entries: dict[str, dict[str, str]] = {}
    depth, section, package, previous = 0, "", "", ""
    for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > 50:
            raise Unreadable("it is nested more than 50 levels deep")
        if isinstance(event, yaml.ScalarEvent):
            section = event.value if depth == 1 else section
            if section == "packages" and depth == 2:
                package = event.value
                entries[package] = {}
            elif section == "packages" and package and previous in ("tarball", "repo"):
                entries[package]["resolved"] = event.value
            previous = event.value
    keys = ((re.match(r"/?((?:@[^/]+/)?[^@/]+)[@/]?([^(_]*)", key), facts) for key, facts in entries.items())
    return _locked(_npm(key[1], {"version": key[2], **facts}) for key, facts in keys if key)


def toml_lock(text: str) -> Manifest:
    """Cargo, Poetry, uv, PDM and pylock.toml."""
    document, manifest = read_toml(text), Manifest()
    for entry in map(mapping, sequence(document.get("package") or document.get("packages"))):
        origin = " ".join(leaves(entry.get("source", [])))
        if origin.startswith(("editable", "virtual")):
            continue
        files = leaves([entry.get(key, []) for key in ("sdist", "wheels", "vcs", "archive")])
        places = {host_of(leaf) for leaf in files if leaf.startswith("url ")}
        places.add(_origin(origin))
        name, version = str(entry.get("name")), str(entry.get("version", ""))
        manifest.dependencies += [Dependency(name, version, place, indirect=True) for place in sorted(places)]
    return manifest


def json_lock(text: str) -> Manifest:
    """Pipenv, NuGet and Composer."""
    document, manifest = json_object(text), Manifest()
    groups = [
        document.get("default"),
        document.get("develop"),
        *mapping(document.get("dependencies")).values(),
    ]
    entries = [entry for group in groups for entry in mapping(group).items()]
    for key in ("packages", "packages-dev"):
        entries += [(str(mapping(entry).get("name")), entry) for entry in sequence(document.get(key))]
    for name, entry in entries:
        version = str(mapping(entry).get("version") or entry.get("resolved", ""))
        origin = str(
            entry.get("git") or entry.get("file") or host_of(mapping(entry.get("dist")).get("url", ""))
        )
        manifest.dependencies.append(Dependency(name, version, origin, indirect=True))
    for source in sequence(mapping(document.get("_meta")).get("sources")):
        manifest.add_registry(str(mapping(source).get("url")))
    return manifest


def gemfile_lock(text: str) -> Manifest:
    manifest, section, remote = Manifest(), "", ""
    for line in text.split("\n"):
        if line.strip() and not line.startswith(" "):
            section, remote = line.strip(), ""
            if not section.isupper():
                raise Unreadable(f"{quoted(line)} is not a section")
        elif line.startswith("  remote:"):
            remote += line.removeprefix("  remote:").strip()
        elif section in ("GEM", "GIT") and (gem := re.match(r"    (\S+) \((.*)\)", line)):
            manifest.dependencies.append(Dependency(gem[1], gem[2], remote, indirect=True))
    return manifest


def go_sum(text: str) -> Manifest:
    return _by_line(text, r"(\S+) (v[^\s/]+)(?:/go\.mod)? \S+")


def gradle_lock(text: str) -> Manifest:
    return _by_line(re.sub(r"(?m)^empty=.*", "", text), r"([^:\s]+:[^:\s]+):([^=\s]+)(?:=.*)?")


def _by_line(text: str, pattern: str) -> Manifest:
    manifest = Manifest()
    for line in map(str.strip, text.split("\n")):
        if found := re.fullmatch(pattern, line):
            manifest.dependencies.append(Dependency(found[1], found[2], indirect=True))
        elif line and not line.startswith("#"):
            raise Unreadable(f"{quoted(line)} is not an entry")
    return manifest


def _locked(packages: Iterator[Dependency]) -> Manifest:
    return Manifest(dependencies=list(packages))


def _nested(entry: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, child in mapping(entry.get("dependencies")).items():
        if isinstance(child, dict):
            yield f"node_modules/{name}", child
            yield from _nested(child)
        else:
            yield f"node_modules/{name}", {"version": child}


def _npm(name: str, entry: dict[str, Any]) -> Dependency:
    """A registry's tarball lies under the package's own name. Any other address is a source of its own."""
    url = str(entry.get("resolved") or entry.get("resolution") or "")
    usual = f"/{name}/-/" in url.replace("%2f", "/").replace("%2F", "/")
    source = host_of(url) if usual else url.partition("#")[0] if "://" in url else ""
    return Dependency(name, str(entry.get("version", "")), source, indirect=True)


def _origin(source: str) -> str:
    url = re.search(r"(?<!\S)\S+://[^\s?#]+", source)
    return url[0] if url else ""


def opaque(text: str) -> Manifest:
    raise Unreadable("this lock format is not read")
