"""The fetch is partial, so a commit may have to be asked for. A request that fails is no answer."""

import pytest

from sandbox import git_http
from sandbox.web import Reply
from tests.support.team import failing

TEST = "from app import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"


@pytest.fixture
def spoil_fetch_of(monkeypatch):
    def spoil(sha):
        def serve(gitlab, request, body, serve=git_http.serve):
            wanted = f"want {sha}".encode() in body
            return Reply.raw("Bad gateway\n", status=502) if wanted else serve(gitlab, request, body)

        monkeypatch.setattr(git_http, "serve", serve)

    return spoil


def test_a_weakened_repair_does_not_pass_for_want_of_the_commit_that_failed(team, spoil_fetch_of):
    mr = team.agent_opens({"tests/test_new.py": TEST}, jobs=[failing()])
    team.heal(writes=["requested"])
    spoil_fetch_of(mr.sha)
    team.agent_pushes(mr, {"tests/test_new.py": TEST.replace("== 3", "== 4")}, start="main", force=True)
    assert "git fetch failed" in team.guard(mr, exit_code=2).ran.stderr


def test_a_rebase_is_not_taken_for_a_persons_work(team, spoil_fetch_of):
    mr = team.agent_opens(team.edited_line(1, "the agent's"))
    spoil_fetch_of(mr.sha)
    team.person.push("main", team.edited_line(30, "a person's"))
    team.person.rebase(mr)
    assert "git fetch failed" in team.guard(mr, exit_code=2).ran.stderr
