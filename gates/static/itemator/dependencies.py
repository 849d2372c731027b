"""Compares what manifests declare, and decides which differences were asked for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from gates.static.itemator.brief import Brief
from gates.static.itemator.manifests.model import LOCAL, Dependency, Manifest, host_of
from rules.tables import table
from rules.text import quoted

_NUMBER = re.compile(r"(?<![\w.+-])v?(\d+)")
_UPDATING = re.compile(r"\b(updat|upgrad|downgrad|bump|pin)")
_VERSION_PROPERTY = re.compile(r"^version[._-]|(?:[._-]\d+)?(?:[._-]version|Version)$")
_GENERIC_STEMS = {
    "com",
    "org",
    "net",
    "io",
    "github",
    "golang",
    "microsoft",
    "system",
    "types",
    "python",
    "node",
    "maven",
    "libs",
}


class Move(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    SOURCE = "source"
    OPTIONS = "options"
    VERSION = "version"


@dataclass(frozen=True)
class Difference:
    """One package in one file. A file may declare a package several times."""

    old: tuple[Dependency, ...]
    new: tuple[Dependency, ...]
    move: Move

    @property
    def package(self) -> Dependency:
        return (self.new or self.old)[0]

    @property
    def is_indirect(self) -> bool:
        return all(one.indirect for one in (*self.old, *self.new)) and self.move is not Move.SOURCE

    @property
    def brings_code(self) -> bool:
        """From a package or a place that the file did not know."""
        return self.move in (Move.ADDED, Move.SOURCE)

    @property
    def new_sources(self) -> list[str]:
        return sorted(_sources(self.new) - _sources(self.old) - {""})

    @property
    def versions(self) -> tuple[str, str]:
        old, new = (", ".join(sorted({one.version for one in side} - {""})) for side in (self.old, self.new))
        return old, new

    @property
    def is_routine(self) -> bool:
        """Only the version moves, within the major versions that were allowed before."""
        before = {_reach(one.version) for one in self.old}
        return self.move is Move.VERSION and all(_is_within(_reach(one.version), before) for one in self.new)

    def describe(self) -> str:
        name, (old, new) = quoted(self.package.name), self.versions
        noun = "package registry" if self.package.is_registry else "dependency"
        origin = f" from {quoted(self.new_sources[0].removeprefix(LOCAL))}" if self.new_sources else ""
        return {
            Move.ADDED: f"adds the {noun} {name}" + ("" if self.package.is_registry else origin),
            Move.REMOVED: f"removes the {noun} {name}",
            Move.SOURCE: f"takes {name}{origin or ' from another source'}",
            Move.OPTIONS: f"alters how the dependency {name} is used (its group, features or conditions)",
            Move.VERSION: f"moves the dependency {name} from {quoted(old or 'any')} to {quoted(new or 'any')}",
        }[self.move]


def key_of(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.lower())


def differences(old: Manifest, new: Manifest) -> Iterator[Difference]:
    before, after = _by_key(old.dependencies), _by_key(new.dependencies)
    for key in after | before:
        was, now = tuple(before.get(key, ())), tuple(after.get(key, ()))
        if move := _move(was, now):
            yield Difference(was, now, move)


def spellings(package: Dependency) -> list[str]:
    """A Maven artifact goes by its last part, and a Go module by the end of its path."""
    name = package.name
    names = [name, *package.aliases, *table("itemator_words")["spoken_names"].get(name.lower(), ())]
    if ":" in name:
        artifact = name.rpartition(":")[2]
        names += [
            artifact,
            re.sub(r"^maven-|-(maven|gradle)(?=-plugin)|-plugin(-gradle)?$|-java$|[-_]core$", "", artifact),
            re.sub(r"(?<=[a-z])\d$", "", artifact),
        ]
    elif re.fullmatch(r"(com|org|io|net)(\.[\w-]+){2,}", name):
        names.append(name.rpartition(".")[2])
    elif "/" in name and "." in name.partition("/")[0]:
        steps = re.sub(r"[/.]v\d+$", "", name).split("/")
        names += ["/".join(steps[at:]) for at in range(len(steps))]
        names += [name.split("/", at)[-1] for at in range(1, len(steps))]
        names += [re.sub(r"^go-|[-.]go$", "", steps[-1]), f"go-{steps[-1]}"]
    elif stubs := re.fullmatch(r"@types/(.+)|types-(.+)|(.+)-stubs", name):
        names.append(stubs[stubs.lastindex or 0])
    elif name.startswith(("libs.", "libraries.", "deps.")):
        names.append(name.partition(".")[2].replace(".", "-"))
    elif short := re.fullmatch(r"(?i)python-(.+)|py(yaml|jwt)", name):
        names.append(f"{short[short.lastindex or 0]} library")
    if "-" in name and name.endswith("s"):
        names.append(name[:-1])
    return list(dict.fromkeys(names))


def is_named(difference: Difference, brief: Brief) -> bool:
    """Naming a package does not ask for it from a fork: the source has to be named too."""
    names = spellings(difference.package)
    if not difference.brings_code:
        names += _loose_spellings(difference.package.name)
    if not brief.names(*names, removal=difference.move is Move.REMOVED):
        return False
    if difference.move is Move.ADDED and _is_unwanted(difference.package.name, brief):
        return False
    foreign = [source for source in difference.new_sources if not source.startswith(LOCAL)]
    if difference.package.is_registry or not foreign:
        return True
    return all(brief.names(*_source_names(source)) for source in foreign)


def _loose_spellings(name: str) -> list[str]:
    """Enough to point at a package that the project has. For a new one, they could name another package."""
    bare = name.partition("/")[2] if name.startswith("@") else name.rpartition(":")[2]
    bare = _VERSION_PROPERTY.sub("", bare) or bare
    umbrellas = table("itemator_words")["released_together"]
    return [
        *dict.fromkeys([bare, re.sub("[-_.]", "", bare), bare.replace("-", "::")]),
        *(umbrella for umbrella, parts in umbrellas.items() if bare in parts.split()),
    ]


def _is_spelt_out(difference: Difference, brief: Brief) -> bool:
    """A request has its name in several words, "Spring Boot" for `springboot`, or its new version and a word of it."""
    name = _VERSION_PROPERTY.sub("", re.split("[:/]", difference.package.name)[-1]).lower()
    words = {word for word in re.split("[-_.]", name) if len(word) > 3} - _GENERIC_STEMS
    target = re.search(r"(?<![\d.])\d+\.\d+(\.\d+)*", difference.versions[1])
    for clause in brief.wishes:
        said = re.findall(r"[a-z\d]+", clause.text)
        joined = {"".join(said[at : at + count]) for count in (2, 3) for at in range(len(said) - count + 1)}
        has_target = target and re.search(rf"(?<![\d.]){re.escape(target[0])}(?!\.?\d)", clause.text)
        if _UPDATING.search(clause.text) and (
            re.sub("[-_.]", "", name) in joined or (has_target and not words.isdisjoint(said))
        ):
            return True
    return False


def _is_unwanted(name: str, brief: Brief) -> bool:
    """Named only to be removed."""
    clauses, removal = (
        brief.mentions(name),
        rf"\b(remove|drop|delete|replace) (the )?`?{re.escape(name.lower())}",
    )
    return bool(clauses) and all(re.search(removal, clause.text) for clause in clauses)


def moves_with(difference: Difference, named: set[Difference], brief: Brief) -> bool:
    """Packages that are released together move together: `react-dom` with `react`, or all of "Jackson"."""
    if difference.move not in (Move.VERSION, Move.REMOVED):
        return False
    family, (_, target) = _family(difference.package), difference.versions
    if relatives := [other for other in named if family & _family(other.package)]:
        return any(_same_step(difference, other) for other in relatives)
    phrases, exact = (
        [name for name in family if re.search("[ .]", name)],
        re.search(r"(?<!\d)\d+\.\d+\.\d+", target),
    )
    names_target = difference.move is Move.VERSION and bool(
        exact and brief.requests(exact[0], f"v{exact[0]}")
    )
    # "Upgrade eslint" may have to be done through `grunt-eslint`.
    tail = difference.package.name.rpartition("-")[2]
    return (
        brief.requests(*family)
        or any(one.is_request and _UPDATING.search(one.text) for one in brief.mentions(tail))
        or (difference.move is Move.REMOVED and any(one.removes for one in brief.mentions(tail)))
        or brief.names(*phrases)
        or (names_target and not named)
        or (difference.move is Move.VERSION and _is_spelt_out(difference, brief))
    )


def _same_step(first: Difference, second: Difference) -> bool:
    targets = [re.findall(r"\d+", one.versions[1])[:1] for one in (first, second)]
    origins = [re.findall(r"\d+", one.versions[0])[:1] for one in (first, second)]
    return first.move is second.move and (
        first.move is Move.REMOVED or (targets[0] == targets[1] and origins[0] == origins[1])
    )


@lru_cache(maxsize=8192)
def _family(package: Dependency) -> set[str]:
    """What the start of a name may stand for: `error_prone_core` is part of "Error Prone"."""
    name = package.name.lower()
    if "/" in name and not name.startswith("@"):
        return set()
    group, _, artifact = name.removeprefix("@types/").lstrip("@").rpartition(":")
    words = [word for word in re.split(r"[-_./]", artifact) if word not in _GENERIC_STEMS]
    scope = artifact.partition("/")[0] if "/" in artifact else ""
    starts = {*words[:1], " ".join(words[:2]), "".join(words[:2])}
    return {*starts, scope, "" if group.endswith("plugins") else group, *package.aliases} - {""}


def _source_names(source: str) -> list[str]:
    place = source.split()[0].removeprefix("git+").removeprefix("npm:")
    bare = re.sub(r"(\.git)?([@#?][^/]*)?/?$", "", place) or place
    repository = "/".join(re.split("[/:]", bare)[-2:])
    return [place, bare, f"{bare}.git", repository, f"{host_of(place)}/{repository}"]


def _by_key(dependencies: Iterable[Dependency]) -> dict[str, list[Dependency]]:
    grouped: dict[str, list[Dependency]] = {}
    for dependency in dependencies:
        grouped.setdefault(key_of(dependency.name), []).append(dependency)
    return grouped


def _move(old: tuple[Dependency, ...], new: tuple[Dependency, ...]) -> Move | None:
    if not (old and new):
        return Move.ADDED if new else Move.REMOVED
    if _sources(new) - _sources(old):
        return Move.SOURCE
    if {one.options for one in old} != {one.options for one in new}:
        return Move.OPTIONS
    versions = [{_plain(one.version) for one in side} - {""} for side in (old, new)]
    return Move.VERSION if versions[0] != versions[1] else None


def _plain(version: str) -> str:
    """`>= 1.9` and `>=1.9.0` are the same floor."""
    return re.sub(r"(>=[\d.]+?)(\.0)+(?![\d.])", r"\1", "".join(version.split()))


def _sources(side: tuple[Dependency, ...]) -> set[str]:
    return {one.source for one in side}


def _reach(version: str) -> tuple[frozenset[int], bool]:
    """The major versions that a requirement mentions, and whether it has no upper end."""
    majors = frozenset(int(number[:18]) for number in _NUMBER.findall(version))
    has_floor_only = (
        bool(re.search(r"(?<!~)>|,\s*[)\]]", version)) and "<" not in version and "~" not in version
    )
    return majors, has_floor_only or not majors


def _is_within(reach: tuple[frozenset[int], bool], before: set[tuple[frozenset[int], bool]]) -> bool:
    majors, open_ended = reach
    return bool(majors) and any(
        majors <= known and (was_open or not open_ended) for known, was_open in before
    )
