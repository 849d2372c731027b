"""Any run can be killed and run again: after a fault at any write, the next run reaches the same end."""

import pytest

from sandbox import GitLab
from tests.support.cli import mergeguard
from tests.support.team import Team, failing

FAULTS = {
    "proxy error": {"status": 502, "body": "<html>Bad gateway</html>"},
    "lost reply": {"drop": True, "after_write": True},
}
STORIES = {
    "merge": ("merge-guard", lambda team: team.agent_opens()),
    "hold": ("merge-guard", lambda team: team.person.label(team.agent_opens(), "hold")),
    "fix request": ("request-fix", lambda team: team.agent_opens(jobs=[failing()])),
    "incident": ("request-fix", lambda team: team.break_main()),
}


def end_state(team):
    subjects = [*team.project.merge_requests.values(), *team.project.issues.values()]
    return [
        (
            subject.state,
            subject.title,
            sorted(subject.labels),
            [user.username for user in subject.assignees],
            [
                (note.author.username, note.mentions, note.body[:20])
                for note in subject.notes
                if not note.system
            ],
        )
        for subject in subjects
    ]


def play(story, monkeypatch, fault=None, at=None):
    """The calls of the first run, and the state after a second."""
    command, prepare = STORIES[story]
    with GitLab() as gitlab:
        monkeypatch.setattr("forge.transport.pause", lambda seconds: gitlab.clock.advance(seconds=seconds))
        team = Team(gitlab)
        prepare(team)
        if fault:
            gitlab.fail(*at[:2], skip=at[2], **FAULTS[fault])
        first = mergeguard(command, "--project", "acme/shop", env=team.environment)
        assert first.exit_code in ((0, 2) if fault else (0,))
        calls = [(request.method, request.path) for request in gitlab.requests]
        team.run(command, writes=None if fault else ())
        return calls, end_state(team)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("story", STORIES)
def test_a_fault_at_any_write_ends_as_a_clean_run_does(story, fault, monkeypatch):
    calls, expected = play(story, monkeypatch)
    writes = [(*call, calls[:index].count(call)) for index, call in enumerate(calls) if call[0] != "GET"]
    assert writes
    for method, path, earlier in writes:
        assert play(story, monkeypatch, fault, (method, f"^{path}$", earlier))[1] == expected, (method, path)
