"""Each awkward behaviour, with its switch on and off."""

import pytest

pytestmark = pytest.mark.parametrize("on", [True, False])


@pytest.mark.parametrize("cause", ["push", "target"])
def test_late_mergeability(gitlab, api, agent, person, mr, on, cause):
    gitlab.quirks.late_mergeability = on
    api.settled(mr)

    {
        "push": lambda: agent.push("feature", {"b": ""}),
        "target": lambda: person.push("main", {"b": ""}),
    }[cause]()

    views = [api.get("merge_requests")[0], api.get("merge_requests/3"), api.get("merge_requests/3")]
    expected = ["unchecked", "checking", "mergeable"] if on else ["mergeable"] * 3
    assert [view["detailed_merge_status"] for view in views] == expected


def test_stale_head_pipeline(gitlab, api, agent, mr, on):
    gitlab.quirks.stale_head_pipeline = on
    old = mr.sha

    agent.push("feature", {"b": ""}, pipeline=False)

    shown = api.get("merge_requests/3")["head_pipeline"]
    assert (shown and shown["sha"]) == (old if on else None)


def test_short_pages(gitlab, api, person, mr, on):
    gitlab.quirks.short_pages = on
    for text in "abcd":
        person.comment(mr, text)

    reply = api.send("GET", "merge_requests/3/notes?per_page=3")

    assert (len(reply.json()), reply.headers["X-Next-Page"]) == (2 if on else 3, "2")


def test_foreign_links(gitlab, api, on):
    gitlab.quirks.foreign_links = on

    link = api.send("GET", "merge_requests?per_page=1&state=opened").links["next"]["url"]

    assert link.startswith("http://gitlab.sandbox.invalid/" if on else gitlab.url)
    assert link.endswith("?state=opened&page=2&per_page=1")


def test_quick_actions(gitlab, api, mr, on):
    gitlab.quirks.quick_actions = on

    api.put("merge_requests/3", description='Text\n/label ~one ~"two words"')
    reply = api.post("merge_requests/3/notes", body="/close")

    assert reply.status_code == (202 if on else 201)
    assert (mr.state, mr.labels) == (("closed", ["one", "two words"]) if on else ("opened", []))
    assert [action.name for action in gitlab.quick_actions] == (["label", "close"] if on else [])


def test_mentions(gitlab, person, mr, on):
    gitlab.quirks.mentions = on

    assert person.comment(mr, "@coding-agent, not `@all`").mentions == (["coding-agent"] if on else [])


def test_may_not_merge_is_401(gitlab, api_as, agent, mr, on):
    gitlab.quirks.merge_refusal_is_401 = on

    assert api_as(agent.user).put("merge_requests/3/merge").status_code == (401 if on else 403)


def test_draft_hides_blockers(gitlab, api, project, on):
    gitlab.quirks.draft_hides_blockers = on
    draft = project.merge_requests[1]
    draft.hidden_blocker = "not_approved"

    assert api.settled(draft)["detailed_merge_status"] == ("draft_status" if on else "not_approved")


def test_approvals_survive_a_push(gitlab, api, agent, person, mr, on):
    gitlab.quirks.approvals_survive_push = on
    person.approve(mr)

    agent.push("feature", {"b": ""})

    assert api.get("merge_requests/3/approvals")["approved"] is on
