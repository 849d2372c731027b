import time
from datetime import timedelta, timezone

import pytest

from ledger.trials import Trial, branch_for, overlapping, trials_in
from tests.support.facts import AGENT, MAINTAINER, SECOND_AGENT, at, merge_request, policy, push
from tests.support.snapshots import work

BRANCH = "mergeguard-trial/1-20260302T121000-c0de"


def trial(began=10, ended=None):
    return Trial(
        branch=BRANCH, agent_id=AGENT.id, began=at(began), ended=None if ended is None else at(ended)
    )


@pytest.fixture
def machine_in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def test_the_branch_names_the_agent_and_the_time_in_utc(machine_in_tokyo):
    assert branch_for(AGENT.id, at(10).astimezone(timezone(timedelta(hours=2))), "c0de") == BRANCH


def test_the_branch_alone_shows_a_trial_under_way():
    assert trials_in([push()], ["main", BRANCH], []) == (trial(),)


def test_a_trial_lasts_from_the_branchs_creation_to_its_first_deletion():
    pushes = [
        push("a", "b", MAINTAINER, 7, BRANCH),
        push(None, "a", MAINTAINER, 8, BRANCH),
        push("a", None, MAINTAINER, 20, BRANCH),
        push("a", None, MAINTAINER, 30, BRANCH),
    ]

    assert trials_in(pushes, [], []) == (trial(8, 20),)


@pytest.mark.parametrize("by", [AGENT, SECOND_AGENT])
def test_an_agent_that_deletes_the_branch_ends_nothing(by):
    assert trials_in([push("a", None, by, 20, BRANCH)], [], [SECOND_AGENT.id]) == (trial(),)


@pytest.mark.parametrize("name", ["mergeguard-trial/notes", "mergeguard-trial/1-20261399T121000-c0de"])
def test_a_branch_that_only_looks_like_one_is_no_trial(name):
    assert trials_in([], [name], []) == ()


@pytest.mark.parametrize(
    ("ended", "pushed", "created", "overlaps"),
    [
        (20, 9, 9, False),
        (20, 10, 9, True),
        (20, 9, 15, True),
        (20, 25, 26, True),
        (20, 26, 26, False),
        (None, 9999, 9999, True),
    ],
)
def test_work_overlaps_a_trial_until_the_agents_time_to_answer_is_over(ended, pushed, created, overlaps):
    mr, pushes = merge_request(created_at=at(created)), (push(minute=pushed),)

    found = overlapping([trial(10, ended)], mr, work(pushes=pushes), policy(answer_minutes=5))

    assert found == (trial(10, ended) if overlaps else None)


def test_another_agents_work_is_no_part_of_it():
    other = work(pushes=(push(by=SECOND_AGENT, minute=15),))

    assert overlapping([trial()], merge_request(created_at=at(15)), other, policy()) is None
