"""CI and tool configuration, git hooks and agent instructions: in files of their own, or in a manifest."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property

from forge.diff import FileChange
from gates.change import Change
from gates.static.itemator.brief import Brief
from gates.static.itemator.clues import Clues, commonplace
from gates.static.itemator.extra import (
    Extra,
    Kind,
    first_line,
    folders_of,
    line_with,
    names_of,
    surroundings,
    verb_for,
)
from gates.static.itemator.manifests import format_of
from gates.static.itemator.packages import Parsed
from gates.static.itemator.passages import Passage, file_passages, setting_passages
from gates.static.itemator.places import Places, is_in, places
from gates.static.itemator.wording import pattern, stems
from rules.tables import table
from rules.testfiles import is_test_path
from rules.text import quoted

_NOUNS = {
    Kind.CI: "CI configuration",
    Kind.DEPENDENCY: "list of packages",
    Kind.HOOK: "git hook",
    Kind.CONFIG: "tool configuration",
    Kind.AGENT_INSTRUCTIONS: "agent instructions",
}
_PIN = re.compile(r"(?:(?<=[@ :='\"-])v?\d+\.\d[\w.]*|(?<=@)v\d+|\b[0-9a-f]{40,64})\b")
_FILE_NAME = re.compile(r"(?<![\w-])([\w-]+)\.\w")
_BUILD_SECTIONS = ("maven", "gradle", "msbuild")
_LETTERS = re.compile(r"[A-Za-z]+")


class Configuration:
    def __init__(self, change: Change, brief: Brief, clues: Clues) -> None:
        self._clues = clues
        self._diff, self._brief, self._ci_path = change.diff, brief, change.ci_config_path
        self._is_repair = change.is_repair
        self._is_fix = change.is_repair or any(
            re.match(r"(?i)(fix|repair) ", title) for title in brief.titles
        )
        self._ruled_out = {kind for kind in (Kind.CI, Kind.HOOK, Kind.CONFIG) if brief.rules_out(kind)}

    def kind_of(self, path: str) -> Kind | None:
        return kind_of(path, self._ci_path)

    def is_ruled_out(self, kind: Kind) -> bool:
        return kind in self._ruled_out

    def file_extras(self, file: FileChange, kind: Kind) -> Iterator[Extra]:
        path = file.path
        tools = _tools(kind, path)
        folders = [folder for folder in folders_of(path) if self.kind_of(folder + "file") is kind]
        names = [*names_of(path), *folders]
        if not (
            self._brief.names(*names, removal=not file.new) or self._is_implied(file, kind, names, tools)
        ):
            kind = Kind.DEPENDENCY if kind is Kind.CONFIG and is_in("other_manifests", path) else kind
            does = f"{verb_for(file)} the {_NOUNS[kind]} {quoted(path)}"
            aliases = (*names, *tools, *(["ci", "pipeline"] if kind is Kind.CI else []))
            yield Extra(kind, path, path, does, first_line(self._diff, file), aliases=aliases)

    def section_extras(self, parsed: Parsed) -> Iterator[Extra]:
        """A manifest's tool sections. Naming the file asks for them only where it is not about a package."""
        file = parsed.file
        if self._is_whole_module(file) or (
            not parsed.differences and self._brief.names(*names_of(file.path))
        ):
            return
        changed: dict[str, tuple[list[str], list[str]]] = {}
        for section, leaf in sorted(parsed.old.settings ^ parsed.new.settings):
            changed.setdefault(section, ([], []))[(section, leaf) in parsed.new.settings].append(leaf)
        remaining = {section for section, _ in parsed.new.settings}
        for section, (old, new) in changed.items():
            kind = Kind.HOOK if section in table("itemator_files")["hook_sections"] else Kind.CONFIG
            leaves_with_its_tool = section not in remaining and self._gives_up(section)
            if kind in self._ruled_out or not (
                leaves_with_its_tool or self._asks_for_section(section, kind, old, new)
            ):
                does = f"alters the {quoted(section)} {_NOUNS[kind]} in {quoted(file.path)}"
                line = line_with(self._diff, file, *reversed(min(old + new).split()[:8]), section)
                aliases = (section, *names_of(file.path))
                yield Extra(kind, f"{section}-config", file.path, does, line, aliases=aliases)

    def _asks_for_section(self, section: str, kind: Kind, old: list[str], new: list[str]) -> bool:
        brief, is_build = self._brief, section in _BUILD_SECTIONS
        if section == "scripts":
            is_named = all(self._names_script(value.partition(" ")[0]) for value in (*old, *new))
        else:
            is_named = brief.requests(section) or (section == "edition" and brief.names(section))
        return (
            is_named
            or (kind is Kind.HOOK and brief.wants(kind, as_request=True))
            or self._is_described(setting_passages(old, new, in_blocks=is_build), "", is_build)
        )

    def _gives_up(self, *tools: str) -> bool:
        """ "Use ruff instead of flake8" forbids flake8, and so asks for its settings to go."""
        return any(one.forbids and one.removes for tool in tools for one in self._brief.mentions(tool))

    def _is_whole_module(self, file: FileChange) -> bool:
        """A folder that comes or goes brings its build file with it."""
        folder = file.path.rpartition("/")[0]
        return not (file.old and file.new) and folder not in self._lasting_folders

    def _names_script(self, name: str) -> bool:
        forms = (
            "{} script",
            "`{}` script",
            "{} command",
            "script {}",
            "run {}",
            "npm {}",
            "yarn {}",
            "pnpm {}",
        )
        asked = (clause.text for clause in self._brief.mentions(name, plainly=True) if clause.is_request)
        return any(form.format(name.lower()) in text for text in asked for form in forms)

    def _is_implied(self, file: FileChange, kind: Kind, names: list[str], tools: list[str]) -> bool:
        brief = self._brief
        if kind in self._ruled_out or brief.forbids(*names):
            return False
        if kind is Kind.AGENT_INSTRUCTIONS:
            return brief.requests(*tools) or brief.wants(kind, as_request=True)
        passages = file_passages(self._diff, file)
        loosens = any(map(self._loosens, passages))
        # "Fix the CI" is not met by letting it fail.
        if self._is_fix and loosens:
            return False
        if brief.requests(*tools) or (kind is not Kind.CONFIG and brief.wants(kind, as_request=True)):
            return True
        stem = posixpath.basename(file.path).partition(".")[0]
        phrases = (
            f"{word} {noun}" for word in {stem, stem.rstrip("s")} for noun in ("workflow", "job", "action")
        )
        if kind is Kind.CI and brief.requests(*phrases):
            return True
        moves_pins = all(_PIN.sub("", one.old) == _PIN.sub("", one.new) for one in passages)
        if passages and moves_pins and brief.wants("updates"):
            return True
        if kind is Kind.CONFIG and not file.new and self._gives_up(*tools):
            return True
        context, is_build = f"{stem} {surroundings(self._diff, file)}", is_in("build_scripts", file.path)
        return self._is_described(passages, context, is_build)

    def _is_described(self, passages: list[Passage], context: str, is_build: bool) -> bool:
        """Whether the issue speaks of the edit itself.

        Either it explains most passages, or the change has no code and the edit is the work itself: it
        shares a word with the title, or is to a build script with nothing else beside it.
        """
        if any(map(self._loosens, passages)):
            return False
        explained = sum(self._clues.explain(one) or self._follows(one, is_build) for one in passages)
        if 2 * explained > len(passages):
            return True
        text = " ".join((context, *(side for one in passages for side in (one.old, one.new))))
        is_alone = is_build and self._is_one_file
        return bool(self._subject) and (is_alone or not self._subject.isdisjoint(_telling(text)))

    def _follows(self, passage: Passage, is_build: bool) -> bool:
        """It keeps up with the rest: a runtime's version, the end of a feature, a file that comes or goes."""
        old, new = passage.old, passage.new
        before, after = stems(old) - commonplace(), stems(new) - commonplace()
        if self._brief.wants("runtime", as_request=True) and self._moves_only_numbers(passage):
            return True
        if after <= before and any((before - after) & words for words in self._brief.removal_stems):
            return True
        altered = set(_FILE_NAME.findall(old.lower())) ^ set(_FILE_NAME.findall(new.lower()))
        return is_build and not altered.isdisjoint(self._moved_files)

    def _moves_only_numbers(self, passage: Passage) -> bool:
        """It gains no word but the request's own, as from `netstandard2.1` to `net6.0`."""
        old, new = passage.bare.old, passage.bare.new
        known = set(_LETTERS.findall(old))
        gained = {word for word in _LETTERS.findall(new) if known.isdisjoint((word, word.removesuffix("s")))}
        before, after = ((set(re.findall(r"\d+", side)), side.count(",")) for side in (old, new))
        return before != after and all(self._brief.mentions(word, plainly=True) for word in gained)

    def _loosens(self, passage: Passage) -> bool:
        before, after = (
            Counter(word[0] for word in pattern("loosening").finditer(side.lower()))
            for side in (passage.old, passage.new)
        )
        return any(not stems(word) or not stems(word) <= self._wished_stems for word in after - before)

    @cached_property
    def _wished_stems(self) -> set[str]:
        wishes = (one for one in self._brief.clauses if one.is_request or one.is_title)
        return stems(" ".join(clause.original for clause in wishes))

    @cached_property
    def _is_one_file(self) -> bool:
        return sum(not is_in("prose", path) for path in self._diff.paths) == 1

    @cached_property
    def _subject(self) -> set[str]:
        others = (path for path in self._diff.paths if not (self.kind_of(path) or format_of(path)))
        if self._is_repair or not all(is_test_path(path) or is_in("prose", path) for path in others):
            return set()
        titles = " ".join(clause.original for clause in self._brief.clauses if clause.is_title)
        return _telling(titles) - commonplace()

    @cached_property
    def _lasting_folders(self) -> set[str]:
        lasting = self._diff.base.entries.keys() & self._diff.head.entries.keys()
        return {"", *(folder[:-1] for path in lasting for folder in folders_of(path))}

    @cached_property
    def _moved_files(self) -> set[str]:
        moved = (file.path for file in self._diff.files if not (file.old and file.new))
        return {posixpath.splitext(posixpath.basename(path))[0].lower() for path in moved}


def kind_of(path: str, ci_path: str | None) -> Kind | None:
    if path == ci_path:
        return Kind.CI
    if _agent_instructions().label(path):
        return Kind.AGENT_INSTRUCTIONS
    known = next((kind for kind in (Kind.CI, Kind.HOOK, Kind.CONFIG) if is_in(kind, path)), None)
    return known or (Kind.CONFIG if is_in("any_tool", path) and not is_in("no_tool", path) else None)


def _telling(text: str) -> set[str]:
    return stems(text) | set(re.findall(r"(?<!\d)\d+\.\d+", text))


def _tools(kind: Kind, path: str) -> list[str]:
    """What a request may call it. People drop the dot and the ending: "gitlab-ci", "eslintrc"."""
    name = posixpath.basename(path)
    bare = [name[1:], name[1:].partition(".")[0]] if name.startswith(".") and len(name) > 8 else []
    if kind is Kind.AGENT_INSTRUCTIONS:
        return bare
    if kind is Kind.CI:
        return [*(places(kind).label(path) or "ci").split(", "), *bare]
    stem = name.lstrip(".").partition(".")[0]
    return [
        *(places(kind).label(path) or stem.removesuffix("rc")).split(", "),
        *bare,
        *([stem] if stem.endswith("file") else []),
    ]


@cache
def _agent_instructions() -> Places:
    guarded = table("human_only")["agent_instructions"]
    own = table("itemator_files")["agent_instructions"]
    return Places({"agents": [*guarded, *(f"{name}/" for name in guarded), *own]})
