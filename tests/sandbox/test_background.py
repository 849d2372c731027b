"""What the API shows while GitLab's background work is stalled, and after it."""

import pytest


def test_the_head_trails_a_push(gitlab, api, agent, mr):
    old = mr.sha
    gitlab.background.stall("refresh")
    new = agent.push("feature", {"b": ""})
    assert (api.get("merge_requests/3")["sha"], api.get("repository/branches/feature")["commit"]["id"]) == (
        old,
        new,
    )

    gitlab.background.catch_up()

    assert (api.get("merge_requests/3")["sha"], mr.head_pipeline.sha) == (new, new)


def test_a_rebase_is_in_progress_and_a_second_is_refused(gitlab, api, person, mr):
    tip = person.push("main", {"b": ""})
    gitlab.background.stall("rebase")
    assert [api.put("merge_requests/3/rebase").status_code for _ in range(2)] == [202, 409]
    assert api.get("merge_requests/3", include_rebase_in_progress=True)["rebase_in_progress"]

    gitlab.background.catch_up()

    assert not api.get("merge_requests/3", include_rebase_in_progress=True)["rebase_in_progress"]
    assert mr.commits[0].parents == (tip,)


@pytest.mark.parametrize(("meanwhile", "end"), [("b.py", "merged"), ("a.py", "opened")])
def test_a_merge_is_locked_until_it_ends(gitlab, api, person, mr, meanwhile, end):
    gitlab.background.stall("merge")
    assert [api.put("merge_requests/3/merge").status_code for _ in range(2)] == [504, 405]
    assert [each["iid"] for each in api.get("merge_requests", state="locked")] == [3]
    person.push("main", {meanwhile: "other\n"})

    gitlab.background.catch_up()

    assert (mr.state, bool(mr.merge_error)) == (end, end == "opened")


def test_an_unknown_kind_of_work_is_refused(gitlab):
    with pytest.raises(ValueError, match="refresh, rebase, merge"):
        gitlab.background.stall("push")
