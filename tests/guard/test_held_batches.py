"""A person's stop on the draft of a batch, and what else can come while it lands."""

import pytest

from tests.support.queue import Night

pytestmark = pytest.mark.usefixtures("short_cut")


@pytest.fixture
def night(team):
    return Night(team)


@pytest.mark.parametrize("what", ["closed", "pushed to"])
def test_a_held_batch_with_no_member_left_calls_the_owners_once(team, night, what):
    [member] = night.opens({"a.py": "x = 1\n"})
    night.sweep()
    draft = night.batch
    team.join("reviewer").comment(draft, "Not this, please.")
    night.sweep()
    team.person.close(member) if what == "closed" else team.agent_pushes(member)
    team.person.push("main", {"b.py": ""})
    behind = team.agent_opens()

    night.sweep()
    night.sweep()

    assert [note.mentions for note in team.notes(draft, "notice")] == [[], ["maintainer"]]
    team.person.close(draft)
    night.sweep()
    night.play()
    assert behind.merged


@pytest.mark.parametrize("how", ["comment", "label"])
def test_a_stop_on_the_draft_while_its_batch_lands_keeps_the_rest_from_merging(team, night, how):
    mrs = night.opens(None, None, None)
    night.sweep()
    draft, reviewer = night.batch, team.join("reviewer")
    stop = reviewer.comment if how == "comment" else reviewer.label
    team.gitlab.before("PUT", r"/merge$", lambda: stop(draft, "hold"))

    night.finish()
    night.sweep()

    assert ([mr.state for mr in mrs], night.batch) == (["merged", "opened", "opened"], draft)
    assert [mr.draft for mr in mrs[1:]] == [True, True]
    team.person.comment(draft, "mergeguard resume") if how == "comment" else team.person.unlabel(
        draft, "hold"
    )
    night.sweep()
    assert [mr.state for mr in mrs] == ["merged"] * 3


@pytest.mark.parametrize(("before", "landed"), [(r"/merge_requests/1$", 0), (r"/merge$", 1)])
def test_a_job_of_the_batch_that_is_retried_while_it_lands_has_to_pass_again(team, night, before, landed):
    mrs = night.opens(None, None, None)
    night.sweep()
    draft = night.batch
    night.end_pipeline()

    def retry():
        team.person.retry(draft.pipelines[-1].job("test")).status = "running"

    team.gitlab.before("PUT", before, retry)
    night.sweep()

    assert (sum(mr.merged for mr in mrs), night.batch) == (landed, draft)
    night.finish()
    assert all(mr.merged for mr in mrs)


@pytest.mark.parametrize(
    "then", ["a person resolves it", "an agent resolves it", "a person objects after that"]
)
def test_a_thread_on_a_batch_holds_it_until_a_person_resolves_it(team, night, then):
    mrs = night.opens(None, None)
    night.sweep()
    thread = team.person.start_thread(night.batch, "Why this?")
    (team.agent if "agent" in then else team.person).resolve(thread)
    if "objects" in then:
        team.person.comment(thread, "No, wait.")

    night.finish()

    assert [mr.merged for mr in mrs] == [then == "a person resolves it"] * 2
