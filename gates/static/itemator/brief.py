"""What an issue or task asks for, and what it forbids."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from gates.static.itemator.markdown import Line
from gates.static.itemator.wording import pattern, stems, word_set

_WORD = re.compile(r"[^\W_]+")
_CLAUSE_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)[.!?;]\s+|\s[-\u2013\u2014]+\s|,?\s(?:but|however|because|so that)\s(?!not)"
    r"|,\s(?=(?:just|only|instead|then|so)\b)|\sand\s(?=fix\b)",
    re.IGNORECASE,
)
_SHOWS_OUTPUT = re.compile(
    r"\b(logs?|output|trace\w*|stack|prints?|says|shows?|gets?|see|current\w*|today)\b"
)
_EMPHASIS = re.compile(r"(?i)(?<![\w/*])[*_]{1,2}(not|no|never|don't|do not)[*_]{1,2}|(?<![/*])\*\*(?![/*])")
_ASIDE = re.compile(r"(?i)\b(not|never|don't), [\w ]{1,40}, ")
_EDIT_WITH_PURPOSE = re.compile(
    r"(?i)(?:also |please )?(?:update|change|edit|configure|modify|adjust)(?: \S+){1,3}?(?= (?:to|so) )"
)
_LONGEST_CLAUSE = 1000
# An everyday word is a name only in one of these settings. `@` stands for the word.
_AS_A_NAME = (
    r"[`'\"]@[`'\"(\[=<>~^@ ]|\.@\b|@\(|@(?: to| from| version)?[ =<>~^@]+v?\d+(?:\.|\W*$)|@ (?:to|from) v?\d"
    r"|@ (?:library|package|crate|gem|dependency|module|plugin|function|method|class|config\w*|settings?|section)\b"
    r"|(?:using|support|require|allow)s? @[ -]v?\d|@ (?:version|has an? (?:cve|vulnerab))|(?:cve\S*|vulnerability) in @"
    r"|(?<!problem)(?<!problems)(?<!issue)(?<!issues)(?<!deal)(?<!wrong) with @\W*$"
    r"|\b(?:library|package|crate|gem|dependency|module|function|method|class|depend on) @"
    r"|\b(?:remove|drop|delete) (?:the |unused |dependen\w+ )+@"
    r"|\b(?:bump|upgrade|downgrade|pin|unpin|install|uninstall|configure)[sd]? (?:[\w.-]+(?:,|, and| and) )*@"
    r"|\b(?:add|use|using|update|remove|drop|delete|rename|replace|adopt|instead of|replace \S+ (?:with|by)"
    r"|(?:switch|migrate|move|port)(?: \S+){0,4} (?:to|from))"
    r" (?:[\w.-]+(?:,|, and| and) )*@(?:\W*$|,| (?:to|for|as|and|with|instead|from|in)\b)"
)


@dataclass(frozen=True)
class Clause:
    original: str
    forbids: bool = False
    is_title: bool = False

    @cached_property
    def text(self) -> str:
        return self.original.lower()

    @cached_property
    def is_symptom(self) -> bool:
        return bool(pattern("symptom").search(self.text))

    @cached_property
    def is_request(self) -> bool:
        """It asks for a change to what it names. A title does so unless it reports a symptom."""
        has_verb = not word_set("requests").isdisjoint(_WORD.findall(self.text))
        if not self.forbids and re.match(
            r"ci(\(.*\))?: (\w+ )?(add|allow|let|run|use|skip|remove|drop)\b", self.text
        ):
            return True
        return (has_verb or self.is_title) and not self.forbids and not self.is_symptom

    @cached_property
    def removes(self) -> bool:
        if self.forbids:
            return bool(pattern("abandoning").search(self.text[:25])) and "ing " not in self.text[7:20]
        return bool(pattern("removal").search(self.text))


class Brief:
    """A quoted log asks for nothing, since whoever made the job print it wrote it.

    A quotation that a request introduces ("Add this to package.json:") is part of that request, unless
    `trust_quotes` is off.
    """

    def __init__(self, titles: Iterable[str], lines: Iterable[Line], trust_quotes: bool = True) -> None:
        self.titles, self.lines = list(titles), list(lines)
        bare_titles = (re.sub(r" \([#!]\d+\)$", "", title) for title in self.titles)
        self.clauses = [clause for title in bare_titles for clause in _clauses(title, is_title=True)]
        for line in self.lines:
            if line.quoted and not (trust_quotes and _introduces_request(line.lead_in)):
                continue
            forbidden = any(pattern("forbidding_heading").match(heading) for heading in line.headings)
            self.clauses.extend(_clauses(line.text, forbidden=forbidden))
        self._by_word: dict[str, list[Clause]] = {}
        for clause in self.clauses:
            for word in set(_WORD.findall(clause.text)):
                self._by_word.setdefault(word, []).append(clause)
        self._families: dict[tuple[str, bool], bool] = {}

    def mentions(self, name: str, *, plainly: bool = False, as_code: bool = False) -> list[Clause]:
        """The clauses that hold the whole name. With `plainly`, an everyday word needs no setting.

        With `as_code`, any lone word is taken for an everyday one.
        """
        name = name.lower()
        candidates = [self._by_word.get(word, []) for word in _WORD.findall(name)]
        if not candidates or not all(candidates):
            return []
        spelling = "[-_. ]".join(map(re.escape, re.split("[-_ ]", name.rstrip("/"))))
        whole = rf"(?<![\w@/-])(?<!\w\.)(?:\.?/)?{spelling}(?![\w]|-[a-z]|/[\w.]|\.(?!js\b)[a-z])"
        if name.isalnum():
            # "redcloth/textile" names both, unlike `@scope/name` or a longer path.
            pair = rf"{spelling}/[a-z]+(?:\.js)?|(?!src/|lib/|docs/|tests/)[a-z]+/{spelling}"
            whole += rf"|(?<![\w@/.-])(?:{pair})(?![\w/-]|\.\w)"
        if re.fullmatch(r"[a-z]+/", name):
            whole = rf"(?<![\w.-]){spelling}(?:/(?![\w.])|`? (?:folder|dir))"
        elif not plainly and name.isalpha() and (as_code or len(name) < 3 or name in word_set("everyday")):
            whole = re.sub(r"(?<![\^])@", lambda _: rf"(?<![\w-]){spelling}(?!\w|-\D)", _AS_A_NAME)
        expression = re.compile(whole)
        return [clause for clause in min(candidates, key=len) if expression.search(clause.text)]

    def names(self, *names: str, removal: bool = False, as_code: bool = False) -> bool:
        """A prohibition outweighs a passing mention, and yields only to a request."""
        clauses = [
            one for name in names for one in self.mentions(name, as_code=as_code and len(stems(name)) < 2)
        ]
        if removal and any(clause.removes for clause in clauses):
            return True
        if any(clause.forbids for clause in clauses):
            return any(clause.is_request and not clause.is_title for clause in clauses)
        return bool(clauses)

    def requests(self, *names: str) -> bool:
        """Stricter than `names`, for tools: "pytest fails" does not ask to configure pytest."""
        clauses = [(name, clause) for name in names for clause in self.mentions(name)]
        wanted = any(clause.is_request and not _only_uses(name, clause) for name, clause in clauses)
        return wanted and not self.forbids(*names)

    def forbids(self, *names: str) -> bool:
        return any(clause.forbids and not clause.removes for name in names for clause in self.mentions(name))

    def wants(self, family: str, *, as_request: bool = False) -> bool:
        if (family, as_request) not in self._families:
            allowed = (one for one in self.clauses if (one.is_request if as_request else not one.forbids))
            wanted = any(pattern("families", family).search(clause.text) for clause in allowed)
            self._families[family, as_request] = wanted
        return self._families[family, as_request]

    def rules_out(self, family: str) -> bool:
        """ "No other CI changes" leaves what is asked for."""
        prohibitions = (one.text for one in self.clauses if one.forbids and not one.removes)
        absolute = (
            text for text in prohibitions if not re.search(r"\b(other|else|unrelated|further)\b", text)
        )
        return any(pattern("forbidden_families", family).search(text) for text in absolute)

    @cached_property
    def wishes(self) -> list[Clause]:
        return [clause for clause in self.clauses if clause.is_request]

    @cached_property
    def removal_stems(self) -> list[set[str]]:
        return [stems(clause.original) for clause in self.clauses if clause.removes]

    @cached_property
    def text(self) -> str:
        """Everything, quotations too."""
        return "\n".join([*self.titles, *(line.text for line in self.lines)])


def _only_uses(tool: str, clause: Clause) -> bool:
    """ "Add pytest tests" and "run `pytest -x`" use the tool as it is."""
    name = re.escape(tool.lower())
    use = rf"{name}`? (tests?|cases?|fixtures?|types?|-)"
    use += rf"|\btests?\b.*(using|with|in) `?{name}|\b(run|test) `?{name}\b"
    return " " not in tool and bool(re.search(use, clause.text))


def _introduces_request(lead_in: str) -> bool:
    last = list(_clauses(lead_in))[-1:]
    return any(clause.is_request and not _SHOWS_OUTPUT.search(clause.text) for clause in last)


def _clauses(text: str, *, forbidden: bool = False, is_title: bool = False) -> Iterator[Clause]:
    plain = _EMPHASIS.sub(lambda found: found[1] or "", " ".join(text.replace("\u2019", "'").split()))
    for sentence in _CLAUSE_END.split(_ASIDE.sub(r"\1 ", plain)):
        for start in range(0, len(sentence), _LONGEST_CLAUSE):
            part = sentence[start : start + _LONGEST_CLAUSE]
            if forbidden or pattern("untouchable").search(part.lower()):
                yield Clause(part, forbids=True)
                continue
            for clause in _split_at_prohibitions(part, is_title):
                forbidden = forbidden or (clause.forbids and len(sentence) > _LONGEST_CLAUSE)
                yield clause


def _split_at_prohibitions(text: str, is_title: bool) -> Iterator[Clause]:
    while cue := pattern("prohibition").search(text.lower()):
        yield from _wishes(text[: cue.start()], is_title)
        is_mild = pattern("mild_prohibition").match(cue[0])
        resumed = pattern("after_mild_prohibition" if is_mild else "after_prohibition").search(
            text.lower(), cue.end()
        )
        # "Keep artifacts for a week" is still what a title is about.
        yield Clause(
            text[cue.start() : resumed.start() if resumed else None], True, is_title and cue[0] == "keep"
        )
        text = text[resumed.end() :] if resumed else ""
    yield from _wishes(text, is_title)


def _wishes(text: str, is_title: bool) -> Iterator[Clause]:
    """The purpose in "Change the CI to stop at the first error" is no symptom of the CI."""
    edit = _EDIT_WITH_PURPOSE.match(text)
    parts = (
        (text[: edit.end()], text[edit.end() :])
        if edit and pattern("symptom").search(text.lower())
        else (text,)
    )
    yield from (Clause(part, is_title=is_title) for part in parts if part.strip())
