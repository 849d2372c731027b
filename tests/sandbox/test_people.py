"""Labels, members, reviews and reactions."""

import pytest

from sandbox import Refusal


def label_events(api):
    return [each["label"] for each in api.get("merge_requests/3/resource_label_events")]


def test_a_renamed_label_keeps_its_id_and_a_deleted_one_leaves_a_null(api, agent, person, mr):
    person.label(mr, "hold")
    [before] = label_events(api)

    assert api.put("labels/hold", new_name="nice").status_code == 200
    assert (mr.labels, label_events(api)) == (["nice"], [before | {"name": "nice"}])
    agent.delete_label("nice")
    assert (mr.labels, label_events(api), api.get("labels")) == ([], [None], [])
    person.label(mr, "hold")
    assert label_events(api)[1]["id"] != before["id"]


def test_a_member_who_leaves_is_still_named_in_what_they_did(api, project, person, mr):
    person.approve(mr)
    project.remove_member(person.user)

    assert api.send("GET", f"members/all/{person.user.id}").status_code == 404
    assert api.get("merge_requests/3/approvals")["approved_by"][0]["user"]["id"] == person.user.id
    with pytest.raises(Refusal):
        person.comment(mr, "Hello")


def test_with_issues_off_the_list_is_empty_and_writes_are_refused(api, project, person, mr):
    person.open_issue("Freeze")
    person.edit(mr, description="Closes #1")
    project.issues_access_level = "disabled"

    assert (api.get("")["issues_enabled"], api.get("issues"), api.get("merge_requests/3/closes_issues")) == (
        False,
        [],
        [],
    )
    replies = [
        api.post("issues", title="New"),
        api.put("issues/1", title="New"),
        api.send("GET", "issues/1/notes"),
    ]
    assert [each.status_code for each in replies] == [403, 403, 404]


def test_a_reaction_is_given_once_and_taken_back_only_by_its_giver(api, api_as, agent, person, mr):
    path = f"merge_requests/3/notes/{person.comment(mr, 'Hello').id}/award_emoji"
    made, again = api.post(path, name="eyes"), api.post(path, name="eyes")
    person.react(mr)

    assert (made.status_code, again.status_code, api.get(path)) == (201, 404, [made.json()])
    assert api.get("merge_requests/3")["upvotes"] == 1
    assert api_as(agent.user).send("DELETE", f"{path}/{made.json()['id']}").status_code == 401
    assert (api.send("DELETE", f"{path}/{made.json()['id']}").status_code, api.get(path)) == (204, [])


def test_a_thread_on_the_diff_names_its_file_line_and_head(api, agent, person, mr):
    agent.comment(person.start_thread(mr, "Rename this", "a.py", 1), "Done")
    position = {"new_path": "a.py", "new_line": 2}

    notes = api.get("merge_requests/3/discussions")[-1]["notes"]
    places = [
        (n["type"], *(n["position"][key] for key in ("new_path", "new_line", "head_sha"))) for n in notes
    ]
    assert places == [("DiffNote", "a.py", 1, mr.sha)] * 2
    assert api.post("merge_requests/3/discussions", body="No such line", position=position).status_code == 400


def test_a_reviewers_state_follows_their_review(api, agent, person, mr):
    api.put("merge_requests/3", reviewer_ids=[person.user.id])
    states = [api.get("merge_requests/3/reviewers")[0]["state"]]
    for step in (
        person.submit_review,
        person.approve,
        person.request_changes,
        lambda mr: agent.request_review(mr, person.user),
    ):
        step(mr)
        states.append(api.get("merge_requests/3/reviewers")[0]["state"])

    assert states == ["unreviewed", "reviewed", "approved", "requested_changes", "unreviewed"]
    assert (mr.notes[0].body, mr.approvals) == ("requested review from @maintainer", {})


def test_a_composite_identity_pushes_as_itself_and_opens_and_resolves_as_the_person(project, starter, person):
    flow = project.as_user(starter.agent, on_behalf_of=starter.person)
    flow.push("feature", {"a.py": ""})
    mr = flow.open_merge_request("feature")
    flow.resolve(thread := person.start_thread(mr, "Why?"))

    assert (project.events[-1].author, mr.head_pipeline.user) == (starter.agent, starter.agent)
    assert (mr.author, thread.resolved_by) == (starter.person, starter.person)


def test_labels_are_searched_by_any_part_of_their_name(api, person, mr):
    person.label(mr, "On-Hold", "bug")
    assert [each["name"] for each in api.get("labels", search="hold")] == ["On-Hold"]


def test_a_membership_dates_from_its_start_and_not_from_a_change_of_role(gitlab, api, project):
    user = gitlab.add_user("newcomer")
    dates = []
    for role in (30, 40, None, 30):
        gitlab.clock.advance(days=1)
        if role:
            project.add_member(user, role)
            dates.append(api.get(f"members/all/{user.id}")["created_at"])
        else:
            project.remove_member(user)
    assert dates[0] == dates[1] < dates[2]


def test_a_mention_relates_an_issue_for_good_and_a_keyword_closes_it_while_it_stands(api, agent, person, mr):
    def iids(relation):
        return [each["iid"] for each in api.get(f"issues/1/{relation}")]

    person.open_issue("Add a", "Unlike !1")
    agent.edit(mr, description="Closes #1")
    person.close(mr)
    assert (iids("related_merge_requests"), iids("closed_by")) == ([1, 3], [3])

    agent.edit(mr, description="Closes nothing")
    assert (iids("related_merge_requests"), iids("closed_by")) == ([1, 3], [])

    [note], issue = api.get("issues/1/notes"), api.get("issues/1")
    assert (note["body"], note["author"]["id"]) == ("mentioned in merge request !3", agent.user.id)
    assert issue["updated_at"] < note["created_at"]
