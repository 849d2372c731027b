"""The proof of who pushed, and what git can fetch."""

import pytest


def links(events):
    return [
        tuple(event["push_data"][key] for key in ("action", "commit_from", "commit_to")) for event in events
    ]


@pytest.mark.unconfirmed
def test_a_head_that_was_pushed_over_can_still_be_fetched_by_its_id(scratch, tmp_path):
    """A person's rebase cannot be shown to be harmless, and the merge request counts as taken over."""
    change = scratch.change()
    scratch.push({change.source: scratch.commit(scratch.base, {"other.txt": "other\n"})})
    scratch.git("init", "--quiet", "--bare", folder=tmp_path)

    scratch.git("fetch", "--quiet", "origin", change.sha, folder=tmp_path)

    assert scratch.git("cat-file", "-t", change.sha, folder=tmp_path) == "commit"


@pytest.mark.unconfirmed
def test_commits_can_be_fetched_alone_and_trees_and_files_later_by_id(scratch, tmp_path):
    """The guard downloads whole repositories, or cannot read them at all."""
    branch, sha = scratch.branch()
    tree, blob = scratch.git("rev-parse", f"{sha}^{{tree}}", f"{sha}:new.txt").split()
    scratch.git("init", "--quiet", "--bare", folder=tmp_path)

    def present_after(wanted, without):
        options = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", f"--filter={without}")
        scratch.git(*options, "origin", wanted, folder=tmp_path)
        objects = scratch.git("cat-file", "--batch-all-objects", "--batch-check", folder=tmp_path)
        return [each for each in (sha, tree, blob) if each in objects]

    assert present_after(f"refs/heads/{branch}", "tree:0") == [sha]
    assert present_after(tree, "blob:none") == [sha, tree]
    assert present_after(blob, "blob:none") == [sha, tree, blob]


@pytest.mark.unconfirmed
def test_a_commit_through_the_api_is_a_push_by_its_caller(api, scratch):
    """The work of an agent that commits through the API, as Renovate can, is never proven to be its own."""
    branch, file = scratch.name(), {"action": "create", "file_path": "made.txt", "content": "made\n"}

    made = api.post(
        "repository/commits",
        branch=branch,
        start_branch=scratch.main,
        commit_message="[skip ci]",
        actions=[file],
    )

    events = scratch.pushes(branch, 1)
    assert links(events) == [("created", None, made["id"])]
    assert events[0]["author_id"] == scratch.me["id"]


def test_push_events_form_a_chain_from_creation_to_head(scratch):
    """Nothing is proven to be an agent's work, so nothing merges."""
    branch, first = scratch.branch()
    second, forced = scratch.commit(first, {"b.txt": "b\n"}), scratch.commit(scratch.base, {"c.txt": "c\n"})
    for number, sha in enumerate((second, forced), 1):
        scratch.pushes(branch, number)
        scratch.push({branch: sha})

    expected = [("created", None, first), ("pushed", first, second), ("pushed", second, forced)]
    assert links(scratch.pushes(branch, 3)) == expected


def test_a_push_event_names_who_pushed_whatever_the_commit_says(scratch, developer):
    """A person's commit merges as an agent's work."""
    branch, first = scratch.branch()
    scratch.pushes(branch, 1)

    scratch.push({branch: scratch.commit(first, {"b.txt": "b\n"})}, by=developer)

    assert [event["author_id"] for event in scratch.pushes(branch, 2)] == [
        scratch.me["id"],
        developer.user["id"],
    ]


def test_no_tag_can_take_the_default_branchs_name(scratch):
    """An agent can push such a tag, and its pipeline or its policy is taken for the default branch's."""
    tag = f"refs/tags/{scratch.main}"

    scratch.git("push", "origin", f"{scratch.base}:{tag}", check=False)

    if made := scratch.git("ls-remote", "origin", tag):
        scratch.git("push", "origin", f":{tag}")
    assert not made
