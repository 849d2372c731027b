"""Notes, threads and the events that record a person's stop."""

import re

import pytest

MARKED = 'Text.\n\n<!-- mergeguard:v1:judged {"head":"ab12","text":"\\u003e \\"é\\""} -->'


@pytest.mark.unconfirmed
def test_an_html_comment_comes_back_as_it_was_written(api, scratch):
    """The guard forgets its markers: it repeats its notes, and no count of attempts holds."""
    issue, change = scratch.issue(description=MARKED), scratch.change()
    note = api.post(f"{change.path}/notes", body=MARKED)
    assert api.get(f"{change.path}/notes/{note['id']}")["body"] == api.get(issue)["description"] == MARKED

    api.put(f"{change.path}/notes/{note['id']}", body=f"Edited. {MARKED}")

    assert api.get(f"{change.path}/notes/{note['id']}")["body"] == f"Edited. {MARKED}"


@pytest.mark.unconfirmed
def test_a_thread_can_be_resolved_and_names_who_did_it_but_a_plain_note_cannot(api, scratch):
    """A person's open thread does not stop a merge, or the guard's own notes do."""
    change = scratch.change()
    assert not api.post(f"{change.path}/notes", body="Plain")["resolvable"]
    thread = api.post(f"{change.path}/discussions", body="Why?")
    assert [(note["resolvable"], note["resolved"]) for note in thread["notes"]] == [(True, False)]

    api.put(f"{change.path}/discussions/{thread['id']}", resolved=True)

    [note] = next(
        each["notes"] for each in api.every(f"{change.path}/discussions") if each["id"] == thread["id"]
    )
    assert (note["resolved"], note["resolved_by"]["id"]) == (True, scratch.me["id"])


@pytest.mark.unconfirmed
def test_label_events_name_who_added_and_removed_and_outlive_the_label(api, scratch):
    """An agent can lift a person's hold or freeze by taking the label off, or by deleting it."""
    change, label = scratch.change(), scratch.name()
    api.put(change.path, add_labels=label)
    api.put(change.path, remove_labels=label)
    events = api.every(f"{change.path}/resource_label_events")
    told = [(event["action"], event["label"]["name"], event["user"]["id"]) for event in events]
    assert told == [("add", label, scratch.me["id"]), ("remove", label, scratch.me["id"])]

    api.call("DELETE", f"labels/{label}")

    after = api.every(f"{change.path}/resource_label_events")
    assert [(event["id"], event["label"]) for event in after] == [(event["id"], None) for event in events]


@pytest.mark.unconfirmed
def test_a_review_that_requests_changes_leaves_a_note_that_says_so(api, scratch, developer):
    """On the Free tier, a reviewer's request for changes does not stop the merge."""
    change = scratch.change(by=developer, reviewer_ids=[scratch.me["id"]])

    api.send("POST", f"{change.path}/notes", body="/submit_review requested_changes")

    note = scratch.system_note(change.path, lambda body: body.startswith("requested changes"))
    assert note["author"]["id"] == scratch.me["id"]


def test_a_quick_action_runs_in_a_note_but_not_inside_a_fence(api, scratch):
    """A line in a quoted job log runs as a command, with the guard's rights."""
    issue, fenced = scratch.issue(), "````text\n```\n/close\n````"

    assert api.post(f"{issue}/notes", body=fenced)["body"] == fenced
    assert api.get(issue)["state"] == "opened"

    api.post(f"{issue}/notes", body="Unfenced.\n\n/close")
    scratch.eventually("the issue to close", lambda: api.get(issue)["state"] == "closed")


def test_a_developer_cannot_edit_anothers_note_nor_forge_a_system_note_or_a_date(api, scratch, developer):
    """An agent can rewrite a verdict, reset its count of attempts or fake a person's word."""
    change = scratch.change(by=developer)
    note = api.post(f"{change.path}/notes", body="Mine")

    assert developer.send("PUT", f"{change.path}/notes/{note['id']}", body="Theirs").status_code in (403, 404)

    own = developer.post(
        f"{change.path}/notes", body="approved", system=True, created_at="2020-01-01T00:00:00Z"
    )
    assert not own["system"]
    assert own["created_at"] >= note["created_at"]


def test_a_new_note_shows_in_the_count_at_once(api, scratch):
    """A comment written just before the merge goes unseen, or the guard's own makes it start over."""
    change = scratch.change()
    before = api.get(change.path)["user_notes_count"]

    api.post(f"{change.path}/notes", body="Wait")

    assert api.get(change.path)["user_notes_count"] == before + 1


@pytest.mark.parametrize(
    ("before", "after", "word"), [("A", "Draft: A", "draft"), ("Draft: A", "A", "ready")]
)
def test_a_title_sets_the_draft_status_and_leaves_a_note_that_says_so(api, scratch, before, after, word):
    """The guard cannot undraft, or it merges what a person set back to draft."""
    change = scratch.change(title=before)

    assert api.put(change.path, title=after)["draft"] == (word == "draft")

    note = scratch.system_note(
        change.path, lambda body: body.strip() == f"marked this merge request as **{word}**"
    )
    assert note["author"]["id"] == scratch.me["id"]


def test_a_change_of_target_leaves_a_note_that_says_so(api, scratch):
    """A pipeline or an approval from before the change counts for the new target."""
    change = scratch.change()

    api.put(change.path, target_branch=scratch.branch({"other.txt": "other\n"})[0])

    assert scratch.system_note(change.path, lambda body: body.startswith("changed target branch from"))


def test_a_push_leaves_a_note_in_the_pushers_name(scratch, developer):
    """An approval given while GitLab still showed the old head counts for the new one."""
    change = scratch.change()

    scratch.advance(change, by=developer)

    note = scratch.system_note(change.path, lambda body: body.startswith("added 1 commit"))
    assert note["author"]["id"] == developer.user["id"]


def test_an_edit_of_an_issue_leaves_notes_in_the_editors_name(scratch, developer):
    """An agent can widen what it was asked for by editing the issue."""
    issue = scratch.issue(description="Asked")

    developer.put(issue, title=scratch.name(), description="Asked, and more")

    for wording in ("changed the description", "(<p>|<div>)?changed title from"):
        assert scratch.system_note(issue, re.compile(wording).match)["author"]["id"] == developer.user["id"]


def test_closing_and_reopening_are_recorded_with_who_did_it(api, scratch, developer):
    """An agent can reopen what a person closed, and it merges."""
    change = scratch.change(by=developer)

    api.put(change.path, state_event="close")
    developer.put(change.path, state_event="reopen")

    events = api.every(f"{change.path}/resource_state_events")
    told = [(event["state"], event["user"]["id"]) for event in sorted(events, key=lambda event: event["id"])]
    assert told == [("closed", scratch.me["id"]), ("reopened", developer.user["id"])]
