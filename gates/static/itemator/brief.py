"""What asks for a package or a file: the issue or the task names it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gates.change import Change
from gates.static.itemator.markdown import Passage, read_lines
from gates.static.itemator.wording import pattern, word_set
from gates.tasks import task_for
from rules.policy import Policy

_GUARD_MARKER = "<!-- mergeguard"
_WORD = re.compile(r"[^\W_]+")
_CLAUSE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;]\s+|\s[-\u2013\u2014]+\s|,?\sbut\s(?!not)")
_EMPHASIS = re.compile(r"\*\*|(?<!\S)[*_](?=not?\b)|(?<=not)[*_]")


@dataclass(frozen=True)
class Clause:
    text: str
    forbids: bool = False
    is_title: bool = False


class Brief:
    """The text of the issue or task, as clauses that ask for something or forbid it."""

    def __init__(
        self, titles: Iterable[str], lines: Iterable[Passage], limits: Iterable[Passage] = ()
    ) -> None:
        """`limits` may narrow the scope, and ask for nothing."""
        self.titles, asking = list(titles), list(lines)
        self.lines = [*asking, *limits]
        self.clauses = [clause for title in self.titles for clause in _clauses(title, is_title=True)]
        for line in asking:
            # Whoever made a job print a log wrote it. A snippet of a manifest is the writer's own.
            if not line.quoted or not word_set("snippets").isdisjoint(line.headings[-1:]):
                self.clauses += _clauses(
                    line.text, any(map(pattern("forbidding_heading").match, line.headings))
                )
        self._by_word: dict[str, list[Clause]] = {}
        for clause in self.clauses:
            for word in set(_WORD.findall(clause.text.lower())):
                self._by_word.setdefault(word, []).append(clause)

    @classmethod
    def of(cls, change: Change, policy: Policy) -> "Brief":
        """The agent's own title and description are no part of it, and the guard's issues ask for nothing."""
        titles, lines, limits = [], [], []
        if (issue := change.issue) and _GUARD_MARKER in issue.description:
            limits = read_lines(issue.description)
        elif issue:
            titles, lines = [issue.title], read_lines(issue.description)
        if task := task_for(change, policy):
            titles.append(task.title)
            lines += read_lines(task.description)
            lines += read_lines("\n".join(f"- {note}" for note in (*task.acceptance, *task.scope)))
        return cls(titles, lines, limits)

    def names(self, *names: str, as_code: bool = False) -> bool:
        """A prohibition outweighs any mention but the title's."""
        clauses = [clause for name in names for clause in self.mentions(name, as_code=as_code)]
        in_title = any(clause.is_title and not clause.forbids for clause in clauses)
        return in_title or (bool(clauses) and not any(clause.forbids for clause in clauses))

    def forbids(self, *names: str) -> bool:
        return any(clause.forbids for name in names for clause in self.mentions(name)) and not self.names(
            *names
        )

    def mentions(self, name: str, *, plainly: bool = False, as_code: bool = False) -> list[Clause]:
        """The clauses that hold the whole name. An everyday word has to be set off, unless `plainly`.

        With `as_code`, any lone word is taken for an everyday one.
        """
        is_word, name = name.isalpha() and name[1:].lower() == name[1:], name.lower()
        candidates = [self._by_word.get(word, []) for word in _WORD.findall(name)]
        if not candidates or not all(candidates):
            return []
        spelling = "[-_. ]".join(map(re.escape, re.split("[-_ ]", name)))
        whole = rf"(?<![\w@/-])(?<!\w\.)(?:\.?/)?{spelling}(?!\w|-\w|/[\w.]|\.(?!js\b)[a-z])"
        is_everyday = name.isalpha() and (len(name) < 3 or name in word_set("everyday"))
        if not plainly and (is_everyday or (as_code and is_word)):
            whole = pattern("set_off").pattern.replace("NAME", f"(?:{whole})")
        expression = re.compile(whole, re.VERBOSE | re.IGNORECASE)
        return [clause for clause in min(candidates, key=len) if expression.search(clause.text)]

    @property
    def text(self) -> str:
        """Everything, quotations too."""
        return "\n".join([*self.titles, *(line.text for line in self.lines)])


def _clauses(text: str, forbidden: bool = False, is_title: bool = False) -> Iterable[Clause]:
    for sentence in _CLAUSE_END.split(_EMPHASIS.sub("", " ".join(text.replace("\u2019", "'").split()))):
        contrast = pattern("contrast").search(sentence)
        wish = sentence[: contrast.start()] if contrast else sentence
        yield Clause(wish, forbidden or bool(pattern("prohibition").search(wish)), is_title)
        if contrast:
            yield Clause(sentence[contrast.start() :], forbids=True)
