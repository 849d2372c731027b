"""Merging, approving and rebasing. Every merge goes into a branch that the suite made."""

import pytest

from tests.contract.scratch import LINES


def merge(api, change, **options):
    return api.send("PUT", f"{change.path}/merge", **{"sha": change.sha, **options})


@pytest.mark.unconfirmed
@pytest.mark.parametrize("squash", [False, True])
def test_a_merge_gives_the_tree_that_git_gives(api, scratch, squash):
    """What lands is not what the static gates judged."""
    ours = {"lines.txt": LINES.replace("line 1\n", "ours\n"), "old.txt": None, "renamed.txt": LINES.upper()}
    theirs = {"lines.txt": LINES.replace("line 38\n", "theirs\n"), "old.txt": LINES.upper() + "MORE\n"}
    change, tip = scratch.change(ours), scratch.commit(scratch.base, theirs)
    scratch.push({change.target: tip})

    scratch.eventually("the merge", lambda: scratch.settled(change) and merge(api, change, squash=squash).ok)

    landed = scratch.fetch(change.target)
    assert scratch.git("rev-parse", f"{landed}^{{tree}}") == scratch.git(
        "merge-tree", "--write-tree", tip, change.sha
    )
    assert api.get(change.path)["merge_commit_sha"] == landed


@pytest.mark.unconfirmed
def test_a_rebase_is_a_push_by_its_caller_that_keeps_the_change(api, scratch, developer):
    """A merge request that the guard rebased counts as taken over by a person, and never merges."""
    change, tip = scratch.change(), scratch.commit(scratch.base, {"other.txt": "other\n"})
    scratch.push({change.target: tip})

    assert developer.send("PUT", f"{change.path}/rebase").status_code == 202

    event = scratch.pushes(change.source, 2)[-1]
    assert (event["author_id"], event["push_data"]["commit_from"]) == (developer.user["id"], change.sha)
    replayed = scratch.git("merge-tree", "--write-tree", tip, change.sha)
    assert scratch.git("rev-parse", f"{scratch.fetch(change.source)}^{{tree}}") == replayed
    scratch.eventually(
        "the rebase to end",
        lambda: not api.get(change.path, include_rebase_in_progress="true")["rebase_in_progress"],
    )


@pytest.mark.unconfirmed
def test_a_merge_train_takes_only_the_named_head_and_lets_it_go_again(api, scratch):
    """With merge trains, another commit is queued than the one judged, or a hold does not stop it."""
    change = scratch.change()
    pipeline = scratch.pipeline(change)
    if not scratch.set(merge_pipelines_enabled=True, merge_trains_enabled=True):
        pytest.skip("merge trains need the Premium tier")
    api.post(f"statuses/{change.sha}", name="test", state="success", pipeline_id=pipeline["id"])
    scratch.eventually(
        "a green pipeline", lambda: api.get(f"pipelines/{pipeline['id']}")["status"] == "success"
    )
    car = f"merge_trains/merge_requests/{change.iid}"

    assert api.send("POST", car, sha=scratch.base).status_code == 409
    assert [api.send("POST", car, sha=change.sha).status_code, api.send("GET", car).status_code] == [201, 200]
    assert api.post(f"{change.path}/cancel_merge_when_pipeline_succeeds").get("status") != "error"
    assert api.send("GET", car).status_code == 404


def test_a_merge_of_another_head_than_the_named_one_is_refused(api, scratch):
    """A push just after the verdict is merged unjudged."""
    change = scratch.change()
    judged = change.sha
    scratch.advance(change)

    assert merge(api, change, sha=judged).status_code == 409
    assert api.get(change.path)["state"] == "opened"


def test_a_draft_is_refused_and_is_mergeable_once_undrafted(api, scratch):
    """The guard cannot tell when GitLab is ready, and waits until it calls a person."""
    change = scratch.change(title="Draft: A change")
    assert (scratch.settled(change)["detailed_merge_status"], merge(api, change).status_code) == (
        "draft_status",
        405,
    )

    api.put(change.path, title="A change")

    assert scratch.settled(change)["detailed_merge_status"] == "mergeable"


def test_a_merge_happens_once_and_is_listed_with_who_and_when(api, scratch):
    """The caps on merges count too few."""
    change = scratch.change()
    before = api.get(change.path)["updated_at"]

    assert merge(api, change).json()["state"] == "merged"
    assert merge(api, change).status_code == 405

    listed = {mr["iid"]: mr for mr in api.every("merge_requests", state="all", updated_after=before)}[
        change.iid
    ]
    assert (listed["state"], listed["sha"], listed["merge_user"]["id"]) == (
        "merged",
        change.sha,
        scratch.me["id"],
    )
    assert listed["merged_at"] >= before


def test_who_may_not_merge_is_told_so_and_refused(api, scratch):
    """A token that lacks the role is reported as something else, after the draft was taken off."""
    change = scratch.change()
    api.post("protected_branches", name=change.target, push_access_level=0, merge_access_level=0)

    assert api.get(change.path)["user"]["can_merge"] is False
    assert merge(api, change).status_code in (401, 403)


def test_an_approval_names_its_giver_and_can_be_dated(api, scratch, developer):
    """A person's approval is never seen, or counts for a later push."""
    change = scratch.change(by=developer)
    before = api.get(change.path)["updated_at"]

    api.post(f"{change.path}/approve")

    [approval] = api.get(f"{change.path}/approvals")["approved_by"]
    note = scratch.system_note(change.path, lambda body: body.startswith("approved this merge request"))
    assert approval["user"]["id"] == note["author"]["id"] == scratch.me["id"]
    assert (approval.get("approved_at") or note["created_at"]) >= before


def test_a_merge_request_whose_branch_is_deleted_closes_and_keeps_its_head(api, scratch):
    """An agent can shed a person's stop by deleting the branch and opening a new merge request."""
    change = scratch.change()

    api.call("DELETE", f"repository/branches/{change.source}")

    scratch.eventually("it to close", lambda: api.get(change.path)["state"] == "closed")
    assert api.get(change.path)["sha"] == change.sha
