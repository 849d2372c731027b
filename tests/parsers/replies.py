"""Whole runs of the guard in which one of GitLab's replies is spoiled."""

import json
import re
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

import requests
from hypothesis import strategies as st

from sandbox import GitLab
from tests.parsers.spoiling import ODD_TEXTS, spoiled
from tests.support.cli import mergeguard
from tests.support.team import INCIDENT, Team, failing

_HEADERS = ["Date", "Retry-After", "X-Next-Page", "Link", "Content-Type", "Content-Encoding", "Location"]
_ODD_HEADERS = [
    *(text for text in ODD_TEXTS if text.isprintable() and max(text, default="") < "\xff"),
    *("Fri, 31 Dec 9999 23:59:59 -2359", "Mon, 01 Jan 2030 " + "9" * 30 + ":00:00 GMT", "gzip"),
    '<//[>; rel="next"',
]


@dataclass(frozen=True)
class Call:
    command: str
    path: str
    earlier: int
    reply: str


@contextmanager
def served_replies():
    with (
        GitLab() as gitlab,
        mock.patch("forge.transport.pause", lambda seconds: gitlab.clock.advance(seconds=seconds)),
    ):
        yield Replies(Team(gitlab))


class Replies:
    """The runs are dry, so one project serves them all."""

    def __init__(self, team):
        self._team = team
        issue = team.person.open_issue("Add a feature")
        team.person.comment(team.agent_opens(description=f"Closes #{issue.iid}"), "mergeguard keep it")
        team.break_main()
        team.heal(writes=INCIDENT)
        team.agent_opens(jobs=[failing("lint")])
        self.calls = [call for command in ("merge-guard", "request-fix") for call in self._calls_of(command)]

    @st.composite
    def spoilings(draw, self):
        call = draw(st.sampled_from(self.calls))
        if draw(st.integers(0, 5)) < 5:
            return call, 200, {}, draw(spoiled(call.reply, "json"))
        header = {draw(st.sampled_from(_HEADERS)): draw(st.sampled_from(_ODD_HEADERS))}
        return call, draw(st.sampled_from([200, 200, 302, 429])), header, call.reply.encode()

    def run(self, call, status, headers, body):
        """Fails if the run reports a bug. Returns its exit code."""
        gitlab, headers = self._team.gitlab, {"Content-Type": "application/json"} | headers
        gitlab.faults.clear()
        fault = gitlab.fail("GET", f"^{re.escape(call.path)}$", status, body, headers, skip=call.earlier)
        ran = self._run(call.command)
        assert fault.hits == 1
        assert "Unexpected" not in ran.stdout + ran.stderr, ran.stdout + ran.stderr
        assert ran.exit_code in (0, 2)
        assert ran.json["schema_version"]
        return ran.exit_code

    def _run(self, command):
        arguments = ("--project", self._team.project.path, "--dry-run", "--format", "json")
        return mergeguard(command, *arguments, env=self._team.environment)

    def _calls_of(self, command):
        gitlab = self._team.gitlab
        self._run(command)  # The first reading of a merge request starts GitLab's own check of it.
        seen = len(gitlab.requests)
        self._run(command)
        asked = gitlab.requests[seen:]
        for at, request in enumerate(asked):
            address = f"{gitlab.url}/api/v4{request.raw_path}?{request.query}"
            reply = requests.get(address, headers={"PRIVATE-TOKEN": request.user.token}, timeout=30)
            if reply.ok and "json" in reply.headers["Content-Type"]:
                earlier = sum(other.path == request.path for other in asked[:at])
                yield Call(command, request.path, earlier, json.dumps(reply.json()))
