"""CI and tool configuration, git hooks and agent instructions: in files of their own, or in a manifest."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from forge.diff import FileChange
from gates.change import Change
from gates.static.itemator.brief import Brief
from gates.static.itemator.extra import (
    Extra,
    Kind,
    changed_passages,
    first_line,
    folders_of,
    line_with,
    names_of,
    surroundings,
    verb_for,
)
from gates.static.itemator.manifests import format_of
from gates.static.itemator.packages import Parsed
from gates.static.itemator.places import Places, is_in, places
from gates.static.itemator.wording import pattern, stems, word_set
from rules.tables import table
from rules.testfiles import is_test_path
from rules.text import quoted

_NOUNS = {
    Kind.CI: "CI configuration",
    Kind.HOOK: "git hook",
    Kind.CONFIG: "tool configuration",
    Kind.AGENT_INSTRUCTIONS: "agent instructions",
}
# Code spans, and words that no sentence holds by chance: `actions/checkout`, `3.13`, `LangVersion`, `E501`.
_TERM = re.compile(
    r"`([^`]{3,80})`|(?<![\w.])(\.?\w+(?:[-_./]\w+)+/?|[A-Za-z]+(?:[a-z][A-Z]|\d)\w*|\.\w{3,}|\w+/)"
)
_SOURCE_OR_TEST = re.compile(r"(?i)^test|\.(py|[jt]sx?|go|rs|rb|java|kt|cs|c|cpp|h)$|^e\.g|^i\.e")
_PIN = re.compile(r"(?:(?<=[@ :='\"-])v?\d+\.\d[\w.]*|(?<=@)v\d+|\b[0-9a-f]{40,64})\b")
_COMPOUND_KEY = re.compile(r"(?<!\S)([A-Za-z]+(?:[-_][A-Za-z]+)+) \S+$")
_BUILD_SECTIONS = ("maven", "gradle", "msbuild")
_LETTERS = re.compile(r"[A-Za-z]+")
_MOST_TERMS = 200


class Configuration:
    def __init__(self, change: Change, brief: Brief) -> None:
        self._diff, self._brief, self._ci_path = change.diff, brief, change.ci_config_path
        self._is_repair = change.is_repair
        self._is_fix = change.is_repair or any(
            re.match(r"(?i)(fix|repair) ", title) for title in brief.titles
        )
        self._ruled_out = {kind for kind in (Kind.CI, Kind.HOOK, Kind.CONFIG) if brief.rules_out(kind)}

    def kind_of(self, path: str) -> Kind | None:
        if path == self._ci_path:
            return Kind.CI
        if _agent_instructions().label(path):
            return Kind.AGENT_INSTRUCTIONS
        return next((kind for kind in (Kind.CI, Kind.HOOK, Kind.CONFIG) if is_in(kind, path)), None)

    def is_ruled_out(self, kind: Kind) -> bool:
        return kind in self._ruled_out

    def file_extras(self, file: FileChange, kind: Kind) -> Iterator[Extra]:
        path = file.path
        tools = [] if kind is Kind.AGENT_INSTRUCTIONS else (places(kind).label(path) or "ci").split(", ")
        folders = [folder for folder in folders_of(path) if self.kind_of(folder + "file") is kind]
        names = [*names_of(path), *folders]
        tools += _bare_names(path)
        if not (
            self._brief.names(*names, removal=not file.new) or self._is_implied(file, kind, names, tools)
        ):
            does = f"{verb_for(file)} the {_NOUNS[kind]} {quoted(path)}"
            aliases = (*names, *tools, *(["ci", "pipeline"] if kind is Kind.CI else []))
            yield Extra(kind, path, path, does, first_line(self._diff, file), aliases=aliases)

    def section_extras(self, parsed: Parsed) -> Iterator[Extra]:
        """A manifest's tool sections. Naming the file asks for them only where it is not about a package."""
        file, brief = parsed.file, self._brief
        changed: dict[str, list[str]] = {}
        for section, leaf in sorted(parsed.old.settings ^ parsed.new.settings):
            changed.setdefault(section, []).append(leaf)
        if self._is_whole_module(file) or (not parsed.differences and brief.names(*names_of(file.path))):
            return
        for section, values in changed.items():
            kind = Kind.HOOK if section in table("itemator_files")["hook_sections"] else Kind.CONFIG
            asked = (brief.requests(section) or (section == "edition" and brief.names(section))) or (
                kind is Kind.HOOK and brief.wants(kind, as_request=True)
            )
            if section == "scripts":
                asked = all(self._names_script(value.partition(" ")[0]) for value in values)
            pairs = _by_key(values, {leaf for leaf in values if (section, leaf) in parsed.new.settings})
            # "Raise the line length" names the key `line-length`.
            keys = {key.lower() for value in values for key in _COMPOUND_KEY.findall(value)}
            named_keys = [key for key in keys if not self._is_fix and brief.requests(key)]
            if kind in self._ruled_out or not (
                asked or self._is_described(pairs, "", section in _BUILD_SECTIONS, named_keys)
            ):
                does = f"alters the {quoted(section)} {_NOUNS[kind]} in {quoted(file.path)}"
                line = line_with(self._diff, file, *reversed(values[0].split()[:8]), section)
                aliases = (section, *names_of(file.path))
                yield Extra(kind, f"{section}-config", file.path, does, line, aliases=aliases)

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
        pairs = changed_passages(self._diff, file)
        # "Fix the CI" is not met by letting it fail.
        if self._is_fix and any(self._loosens(*pair) for pair in pairs):
            return False
        if brief.requests(*tools) or (kind is not Kind.CONFIG and brief.wants(kind, as_request=True)):
            return True
        if kind is Kind.AGENT_INSTRUCTIONS:
            return False
        stem = posixpath.basename(file.path).partition(".")[0]
        phrases = (
            f"{word} {noun}" for word in {stem, stem.rstrip("s")} for noun in ("workflow", "job", "action")
        )
        if kind is Kind.CI and brief.requests(*phrases):
            return True
        if brief.wants("updates") and all(_PIN.sub("", old) == _PIN.sub("", new) for old, new in pairs):
            return True
        if kind is Kind.CI and self._names_job([f"{old}\n{new}" for old, new in pairs]):
            return True
        context, is_build = f"{stem} {surroundings(self._diff, file)}", is_in("build_scripts", file.path)
        return self._is_described(pairs, context, is_build, self._moved_files if is_build else ())

    def _is_described(
        self, pairs: list[tuple[str, str]], context: str, is_build: bool, more_terms: Iterable[str] = ()
    ) -> bool:
        """Whether the issue speaks of the edit itself, given as what each passage was and is.

        Either most passages hold a term that it asks for, such as a Python version, or the change has
        no code, and the edit is the work itself: it is to a build script, or shares a word with the title.
        """
        passages = [f"{old}\n{new}" for old, new in pairs if old.strip() or new.strip()]
        terms = [*self._terms, *more_terms]
        spelled = 2 * sum(any(term in text for term in terms) for text in map(str.lower, passages)) > len(
            passages
        )
        is_subject = self._subject and (is_build or self._subject & _telling(" ".join([*passages, context])))
        follows = bool(passages) and all(self._follows(old, new, is_build) for old, new in pairs)
        return bool(spelled or is_subject or follows) and not any(self._loosens(*pair) for pair in pairs)

    def _follows(self, old: str, new: str, is_build: bool) -> bool:
        """The passage keeps up with the request: a runtime's version, the end of a feature, a step to build one."""
        if self._brief.wants("runtime", as_request=True) and set(_LETTERS.findall(new)) <= set(
            _LETTERS.findall(old)
        ):
            return set(re.findall(r"\d+", old)) != set(re.findall(r"\d+", new)) or old.count(
                ","
            ) != new.count(",")
        before, after = stems(old) - _commonplace(), stems(new) - _commonplace()
        if after <= before and any((before - after) & words for words in self._brief.removal_stems):
            return True
        return is_build and not self._is_fix and bool((before ^ after) & self._wished_stems)

    def _loosens(self, old: str, new: str) -> bool:
        before, after = (
            Counter(word[0] for word in pattern("loosening").finditer(side.lower())) for side in (old, new)
        )
        return any(not stems(word) or not stems(word) <= self._wished_stems for word in after - before)

    def _names_job(self, passages: list[str]) -> bool:
        """ "Add a lint job" asks for a job called `lint`."""
        requests = " ".join(clause.text for clause in self._brief.wishes)
        jobs = re.findall(r"([\w-]+)`? (?:job|stage)\b", requests)[:_MOST_TERMS]
        return all(any(f"{job}:" in passage.lower() for job in jobs) for passage in passages) and bool(jobs)

    @cached_property
    def _wished_stems(self) -> set[str]:
        wishes = (one for one in self._brief.clauses if one.is_request or one.is_title)
        return stems(" ".join(clause.original for clause in wishes))

    @cached_property
    def _subject(self) -> set[str]:
        others = (path for path in self._diff.paths if not (self.kind_of(path) or format_of(path)))
        if self._is_repair or not all(is_test_path(path) or is_in("prose", path) for path in others):
            return set()
        titles = " ".join(clause.original for clause in self._brief.clauses if clause.is_title)
        return _telling(titles) - _commonplace()

    @cached_property
    def _lasting_folders(self) -> set[str]:
        lasting = self._diff.base.entries.keys() & self._diff.head.entries.keys()
        return {"", *(folder[:-1] for path in lasting for folder in folders_of(path))}

    @cached_property
    def _terms(self) -> list[str]:
        """ "Fix `parse_date`" must not excuse leaving `parse_date` out of a check."""
        requests = (one for one in self._brief.wishes if not one.text.startswith("fix "))
        found = (term[1] or term[2] for clause in requests for term in _TERM.finditer(clause.original))
        terms = list({term.lower(): None for term in found if not _SOURCE_OR_TEST.search(term)})[:_MOST_TERMS]
        # Python 3.13 is `py313` to tox and ruff.
        terms += re.findall(r"(?<=[a-z])\d+\.\d+", " ".join(terms))
        return [*terms, *(term.replace(".", "") for term in terms if re.fullmatch(r"3\.\d+", term))]

    @cached_property
    def _moved_files(self) -> set[str]:
        moved = (file.path for file in self._diff.files if not (file.old and file.new))
        return {posixpath.splitext(posixpath.basename(path))[0].lower() + "." for path in moved} - {"."}


def _by_key(values: list[str], added: set[str]) -> list[tuple[str, str]]:
    """A setting's old and new values make one passage."""
    sides: dict[str, tuple[list[str], list[str]]] = {}
    for value in values:
        sides.setdefault(value.rpartition(" ")[0] or value, ([], []))[value in added].append(value)
    return [("\n".join(old), "\n".join(new)) for old, new in sides.values()]


def _telling(text: str) -> set[str]:
    return stems(text) | set(re.findall(r"\d+\.\d+", text))


def _bare_names(path: str) -> list[str]:
    """People drop the dot and the ending: "gitlab-ci", "eslintrc"."""
    name = posixpath.basename(path)
    return [name[1:], name[1:].partition(".")[0]] if name.startswith(".") and len(name) > 8 else []


@cache
def _commonplace() -> set[str]:
    return stems(" ".join(word_set("commonplace")))


@cache
def _agent_instructions() -> Places:
    guarded = table("human_only")["agent_instructions"]
    own = table("itemator_files")["agent_instructions"]
    return Places({"agents": [*guarded, *(f"{name}/" for name in guarded), *own]})
