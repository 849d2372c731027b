import pytest
import requests

from sandbox import GitLab
from sandbox.starter import start


def test_a_fault_skips_then_fails_then_ends(gitlab, api, starter, project):
    gitlab.fail("POST", "/issues$", status=429, body="Retry later", headers={"Retry-After": "3"}, skip=1)

    replies = [api.post("issues", title=title) for title in "abc"]

    assert (replies[1].text, replies[1].headers["Retry-After"]) == ("Retry later", "3")
    assert [issue.title for issue in project.issues.values()] == ["a", "c"]
    logged = [(request.params["title"], request.user, request.status) for request in gitlab.requests]
    assert logged == [
        ("a", starter.merge_bot, 201),
        ("b", starter.merge_bot, 429),
        ("c", starter.merge_bot, 201),
    ]


@pytest.mark.parametrize("after_write", [True, False])
@pytest.mark.parametrize(
    ("kind", "error"),
    [
        ({"drop": True}, requests.ConnectionError),
        ({"hang": 60}, requests.Timeout),
        ({"cut": True}, requests.exceptions.ChunkedEncodingError),
    ],
)
def test_a_lost_reply_may_or_may_not_follow_the_write(gitlab, api, mr, kind, error, after_write):
    gitlab.fail("PUT", "/merge$", after_write=after_write, **kind)

    with pytest.raises(error):
        api.send("PUT", "merge_requests/3/merge", timeout=0.5 if "hang" in kind else 10)

    assert api.get("merge_requests/3")["state"] == ("merged" if after_write else "opened")


def test_a_callback_gets_in_just_before_the_request(gitlab, api, agent, mr):
    gitlab.before("PUT", "/merge$", lambda: agent.push("feature", {"late.py": ""}))

    assert api.put("merge_requests/3/merge", sha=mr.sha).status_code == 409


def test_a_callback_that_raises_fails_the_test_at_the_end():
    with pytest.raises(ZeroDivisionError), GitLab() as gitlab:
        gitlab.before("GET", "/version", lambda: 1 / 0)
        requests.get(f"{gitlab.url}/api/v4/version", timeout=10)


def test_closing_ends_open_connections_and_removes_the_repositories():
    with requests.Session() as session:
        with GitLab() as gitlab:
            start(gitlab)
            session.get(f"{gitlab.url}/api/v4/version", timeout=10)

        with pytest.raises(requests.ConnectionError):
            session.get(f"{gitlab.url}/api/v4/version", timeout=10)
    assert not gitlab.directory.exists()
