"""Finding issues and labels, and handing an issue to an agent."""

import pytest


@pytest.mark.unconfirmed
def test_issues_are_found_at_once_by_label_author_and_state(api, scratch):
    """A freeze is overlooked, or an incident is filed twice."""
    label = scratch.name()
    labelled, closed = scratch.issue(labels=label), scratch.issue(labels=label)
    scratch.issue()
    assert api.put(closed, state_event="close")["closed_by"]["id"] == scratch.me["id"]

    def found(**filters):
        return {f"issues/{issue['iid']}" for issue in api.every("issues", labels=label, **filters)}

    assert found(state="all") == {labelled, closed}
    assert found(state="opened", author_id=scratch.me["id"]) == {labelled}


@pytest.mark.unconfirmed
def test_a_label_is_in_the_projects_list_from_its_first_use(api, scratch):
    """A freeze is overlooked: the guard looks for none if the label is not listed."""
    scratch.issue(labels=(label := scratch.name()))

    assert label in [each["name"] for each in api.every("labels")]


@pytest.mark.unconfirmed
def test_the_groups_labels_are_in_the_projects_list(api, scratch):
    """A freeze is overlooked where its label belongs to the group."""
    reply = api.send("GET", f"/groups/{scratch.project['namespace']['id']}/labels")
    if scratch.project["namespace"]["kind"] != "group" or reply.status_code != 200 or not reply.json():
        pytest.skip("needs a label in the project's group, and the suite writes nothing outside the project")

    assert {each["name"] for each in reply.json()} <= {each["name"] for each in api.every("labels")}


@pytest.mark.unconfirmed
def test_a_list_of_one_assigns_and_a_zero_unassigns(api, scratch):
    """No agent is handed an incident, or it is assigned again on every run."""
    issue, me = scratch.issue(), scratch.me["id"]

    assert [user["id"] for user in api.put(issue, assignee_ids=[me])["assignees"]] == [me]
    assert scratch.system_note(issue, lambda body: "assigned to" in body)
    assert api.put(issue, assignee_ids=[0])["assignees"] == []


def test_a_merge_request_tells_which_issues_it_closes(api, scratch):
    """The itemator judges a change without the issue that asked for it."""
    iid = api.get(scratch.issue())["iid"]
    change = scratch.change(target=scratch.main, title="Draft: Never merged", description=f"Closes #{iid}")

    [issue] = scratch.eventually("the issue", lambda: api.get(f"{change.path}/closes_issues"))

    assert (issue["iid"], issue["project_id"]) == (iid, scratch.project["id"])
