"""The history of one merge request or incident, as plain text that `diff` can compare."""

import re
from collections import defaultdict
from datetime import UTC

from msgspec import Struct

from ledger.read.project import ProjectState
from mergeguard.evidence.history.read import History
from mergeguard.evidence.trace.steps import Ref, TraceStep, incident_steps, merge_request_steps
from rules.errors import MergeguardError
from rules.text import one_line, quoted

_SHORT_SHA = 8
_ID_IN_TEXT = re.compile(r"https?://\S+|(?<![\w&])[#!]\d+\b|\b(?=[a-f]*\d)[0-9a-f]{7,64}\b")


class TraceLine(Struct, frozen=True):
    time: str | None
    kind: str
    text: str
    url: str | None


class Trace(Struct, frozen=True):
    subject: Ref
    title: str
    steps: list[TraceStep]

    def lines(self, *, times: bool = True, ids: bool = True) -> list[TraceLine]:
        """The first names the subject."""
        names = _Names(ids)
        lines = [TraceLine(None, "trace", names.joined((self.subject, one_line(self.title))), None)]
        for step in self.steps:
            time = f"{step.at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if times else None
            lines.append(TraceLine(time, step.kind, names.joined(step.parts), (ids and step.url) or None))
        return lines

    def text(self, *, times: bool = True, ids: bool = True) -> str:
        head, *lines = self.lines(times=times, ids=ids)
        rows = (f"{line.time + '  ' if line.time else ''}{line.kind:<9} {line.text}" for line in lines)
        return "\n".join([f"# {head.text}", *rows, ""])


def merge_request_trace(state: ProjectState, iid: int) -> Trace:
    mr = state.reader.merge_request(iid)
    steps = merge_request_steps(History(state).full_story(mr), state.policy)
    return Trace(Ref("mr", str(iid)), mr.title, steps)


def incident_trace(state: ProjectState, iid: int) -> Trace:
    history, issue = History(state), state.reader.issue(iid)
    incident = history.incident(issue)
    if incident is None:
        raise MergeguardError(
            f"#{iid} is not an incident that a known account of the guard filed.",
            "Check the number. If it is right, pass `--guard-account ID` with the id of the issue's author.",
        )
    speakers = state.with_people(note.author for note in incident.notes if not note.system)
    steps = incident_steps(history.incident_story(incident), speakers, state.policy)
    return Trace(Ref("issue", str(iid)), issue.title, steps)


class _Names:
    """Without ids, things are numbered as they appear, so the same story reads the same in any project."""

    def __init__(self, ids: bool) -> None:
        self._ids = ids
        self._seen: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def joined(self, parts: tuple[str | Ref, ...]) -> str:
        return " ".join(self._name(part) if isinstance(part, Ref) else self._words(part) for part in parts)

    def _words(self, text: str) -> str:
        return text if self._ids else _ID_IN_TEXT.sub("<id>", text)

    def _name(self, ref: Ref) -> str:
        if not self._ids:
            seen = self._seen[ref.kind]
            return f"<{ref.kind} {seen.setdefault(ref.name, len(seen) + 1)}>"
        spelled = {"mr": f"!{ref.name}", "issue": f"#{ref.name}", "commit": one_line(ref.name)[:_SHORT_SHA]}
        return spelled.get(ref.kind) or quoted(ref.name)
