"""What teams and their bots do every day: none of it loses a stop, or makes one up."""

from dataclasses import replace
from datetime import timedelta

import pytest

from sandbox import Job
from tests.support.queue import Night
from tests.support.team import failing


def outcome(team, mr):
    judged = team.guard(mr, writes=None).all[mr.iid]
    return (judged["verdict"], *(reason["code"] for reason in judged["reasons"]))


@pytest.mark.parametrize("fix", ["amended", "squashed", "only rebased"])
def test_a_child_does_not_land_what_its_parent_had_to_take_out(team, fix):
    unwanted = {"wipe.py": "wipe = True\n"}
    parent = team.agent_opens(unwanted, branch="parent", title="Parent")
    team.agent.push("child", start="parent")
    child = team.agent_opens(branch="child")
    team.person.comment(parent, "Do we need wipe.py?")
    if fix == "amended":
        team.agent_pushes(parent, start="main", force=True)
    else:
        if fix == "squashed":
            team.agent_pushes(parent, {"wipe.py": None, "keep.py": "keep = True\n"})
        else:
            team.person.push("main", {"news.txt": "news\n"})
            team.agent.rebase(parent)
        team.person.merge(parent, squash=True)
        team.person.delete_branch("parent")

    assert ("stop.predecessor" in outcome(team, child)) == (fix != "only rebased")
    assert not child.merged or fix == "only rebased"


def test_a_closed_version_holds_nothing_once_a_later_one_has_merged_from_that_branch(team):
    def bump(version):
        team.agent.push("bump", {"version.txt": f"{version}\n"}, start="main", force=True)
        mr = team.agent.open_merge_request("bump", f"Update to {version}")
        team.wait(minutes=3)
        return mr

    team.person.close(bump(1))
    team.person.merge(bump(2))

    assert outcome(team, bump(3)) == ("merge",)


def test_whoever_lends_the_heal_account_is_heard_when_they_quote_its_request(team):
    lender = team.join("dana")
    team.heal_bot = lender.user
    mr = team.agent_opens(jobs=[failing()])
    team.heal(mr, writes=["requested"])
    [request] = (note for note in mr.notes if note.author is lender.user)
    quote = "".join(f"> {line}\n" for line in request.body.splitlines())
    lender.comment(mr, f"{quote}\nDo not merge this, the test is right.")
    team.agent_pushes(mr, jobs=[Job("test")])

    assert outcome(team, mr) == ("hold", "stop.comment")


def test_thanking_the_agent_stops_nothing(team):
    thanked, asked, passed_on = (team.agent_opens() for _ in range(3))
    for text in ("Thanks @coding-agent!", "@Coding-Agent nice work :)", "LGTM, thanks 🙏"):
        team.person.comment(thanked, text)
    team.person.comment(asked, "@coding-agent")
    team.person.comment(passed_on, "LGTM @coding-agent-owner")

    team.guard(writes=None)

    assert [mr.merged for mr in (thanked, asked, passed_on)] == [True, False, False]


def test_an_issues_label_that_is_older_than_the_policy_was_no_hold(team):
    issue = team.person.open_issue("Add a feature", labels=["sprint-4"], assignee=team.agent_user)
    issue.label_events[0] = replace(issue.label_events[0], created_at=issue.created_at - timedelta(days=900))
    team.person.delete_label("sprint-4")
    team.person.comment(issue, "Still wanted.")

    assert outcome(team, team.agent_opens(description=f"Closes #{issue.iid}")) == ("merge",)


@pytest.mark.parametrize("how", ["comment", "label"])
def test_a_stop_on_a_batchs_draft_keeps_its_members_from_merging(team, how):
    night = Night(team)
    mrs = night.opens(None, None)
    night.sweep()
    draft = night.batch
    team.person.comment(draft, "Not today") if how == "comment" else team.person.label(draft, "hold")
    team.agent.comment(draft, "mergeguard resume")

    night.finish()
    team.person.push("main", {"other.txt": "other\n"})
    night.sweep()

    assert night.batch is draft
    assert not any(mr.merged for mr in mrs)
    assert len(team.notes(draft, "notice")) == 1

    team.person.comment(draft, "mergeguard resume") if how == "comment" else team.person.unlabel(
        draft, "hold"
    )
    night.sweep()
    night.play()

    assert all(mr.merged for mr in mrs)


@pytest.mark.parametrize("how", ["merge", "squash", "push", "by a person"])
def test_an_agent_does_not_shed_a_stop_by_merging_a_child_into_its_parent(team, how):
    parent = team.agent_opens({"step.py": "step = 1\n"}, branch="parent")
    team.agent.push("child", start="parent")
    child = team.agent_opens({"step.py": "step = 2\n"}, branch="child", title="Child", target="parent")
    team.person.comment(child, "Do not merge this")
    if how == "push":
        team.agent.push("parent", start="child")
    elif how == "by a person":
        team.person.merge(child)
    else:
        team.agent.merge(child, squash=how == "squash")
    team.wait(minutes=3)

    assert ("stop.predecessor" in outcome(team, parent)) == (how != "by a person")
    assert not parent.merged


@pytest.mark.parametrize("lines", [1, 12])
def test_closed_work_is_known_by_one_of_its_files_unless_that_is_a_trifle(team, lines):
    same = {"values.py": "".join(f"value_{number} = 1\n" for number in range(lines))}
    team.person.close(team.agent_opens(same | {"CHANGES.md": "- Add values\n"}))
    mr = team.agent_opens(same | {"CHANGES.md": "- Add the values\n"})

    assert outcome(team, mr) == (("merge",) if lines == 1 else ("hold", "stop.predecessor"))


def test_a_stop_is_not_shed_by_way_of_one_that_the_agent_closes(team):
    same = {"values.py": "".join(f"VALUE_{n} = {n}\n" for n in range(8))}
    team.person.close(team.agent_opens(same | {"CHANGES.md": "- Values\n"}))
    between = team.agent_opens(same | {"CHANGES.md": "- Add the values\n"}, branch="second")
    team.agent.close(between)
    team.agent.push("third", start="second")

    assert outcome(team, team.agent_opens(branch="third")) == ("hold", "stop.predecessor")


@pytest.mark.parametrize("other", ["do-not-merge", "triage"])
def test_taking_one_label_off_an_issue_does_not_lift_another(team, other):
    issue = team.person.open_issue("Add a feature", labels=["hold", other], assignee=team.agent_user)
    team.wait(minutes=1)
    team.agent.unlabel(issue, "hold")
    team.person.unlabel(issue, other)
    if other == "triage":
        team.person.delete_label(other)

    assert outcome(team, team.agent_opens(description=f"Closes #{issue.iid}")) == ("hold", "stop.issue")


def test_a_child_that_gitlab_retargets_is_rebased_where_the_history_is_linear(team):
    team.project.merge_method, team.project.squash_option = "ff", "always"
    parent = team.agent_opens(branch="parent", remove_source_branch=True)
    team.agent.push("child", start="parent")
    child = team.agent_opens(branch="child", target="parent")

    for _ in range(3):
        team.guard(writes=None)
        team.wait(minutes=3)

    assert parent.merged
    assert child.merged


def test_a_stop_on_one_child_does_not_hold_its_sibling(team):
    team.agent_opens({"base.py": "".join(f"value_{n} = 1\n" for n in range(12))}, branch="parent")
    for branch in ("first", "second"):
        team.agent.push(branch, start="parent")
    team.person.close(team.agent_opens(branch="first"))

    assert outcome(team, team.agent_opens(branch="second")) == ("wait", "stack.waiting")


@pytest.mark.parametrize("how", ["unlabel", "close"])
def test_an_agent_does_not_shed_a_stop_on_a_batchs_draft(team, how):
    night = Night(team)
    [mr] = night.opens(None)
    night.sweep()
    draft = night.batch
    team.person.label(draft, "hold")
    night.end_pipeline()
    team.agent.unlabel(draft, "hold") if how == "unlabel" else team.agent.close(draft)

    night.sweep()
    night.sweep()

    assert (mr.state, night.drafts) == ("opened", [draft])
    if how == "close":
        assert team.guard(mr, writes=None).outcome == ("hold", "stop.predecessor")


def test_a_member_that_gitlab_never_calls_mergeable_reaches_a_person_and_frees_the_queue(team):
    night = Night(team)
    stuck, other = night.opens(None, None)
    stuck.hidden_blocker = "ci_must_pass"
    night.sweep()
    night.finish()
    for _ in range(2):
        team.wait(minutes=20)
        night.sweep()
    night.play()

    assert (other.state, team.guard(stuck, writes=None).outcome) == ("merged", ("hold", "gitlab.checking"))


def test_the_same_edit_in_another_place_of_a_file_is_no_revert(team):
    text = "".join(f"[{name}]\ntimeout = 5\n" + f"{name} = 1\n" * 8 for name in ("db", "web"))
    team.person.push("main", {"app.ini": text})
    for name in ("db", "web"):
        text = text.replace(f"[{name}]\ntimeout = 5", f"[{name}]\ntimeout = 9")
        assert team.guard(team.agent_opens({"app.ini": text}), writes=None).only["merged"]


def test_a_hold_that_its_person_lifted_does_not_follow_the_work(team):
    first = team.agent_opens({"a.py": "x = 1\n"})
    team.person.label(first, "hold")
    team.person.unlabel(first, "hold")
    team.agent.close(first)
    assert team.guard(team.agent_opens({"a.py": "x = 1\n"}), writes=None).only["merged"]
