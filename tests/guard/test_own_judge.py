"""A merge request cannot change what judges it, and nothing in it goes unseen."""

import pytest

from sandbox import Job, Submodule, Symlink
from tests.support.team import MERGE, VERDICT


@pytest.fixture(autouse=True)
def only_human_only_files(team):
    others = ["task_files", "security_gate", "test_integrity", "itemator"]
    team.set_policy(
        gates={"human_only_files": {"paths": ["vendor/", "*.secret"]}, **dict.fromkeys(others, "off")}
    )


def refused_paths(team, mr):
    judged = team.guard(mr, writes=VERDICT)
    assert set(judged.outcome) == {"refuse", "human_only.file"}
    return sorted(reason["place"].rpartition(":")[0] for reason in judged.only["reasons"])


@pytest.mark.parametrize(
    "files",
    [
        {".gitlab-ci.yml": "test:\n  script: 'true'\n"},
        {"ci/jobs.yml": "test:\n  script: 'true'\n"},
        {"CODEOWNERS": "* @coding-agent\n"},
        {".claude/settings.json": "{}\n"},
        {".MergeGuard.yml": "mode: auto\n"},
        {"ci/jobs.yml": Symlink("../notes.txt")},
        {"ci/jobs.yml": None, "ci/renamed.yml": "test:\n  script: pytest\n"},
    ],
)
def test_a_green_gate_job_does_not_excuse_an_edit_of_the_judge(team, files):
    mr = team.agent_opens(files, jobs=[Job("test"), Job("mergeguard_gates")])
    assert refused_paths(team, mr) == [next(iter(files))]


def test_the_policy_in_force_is_the_default_branchs(team):
    own_policy = team.project.read("main", ".mergeguard.yml").replace("- vendor/", "- other/")
    mr = team.agent_opens({".mergeguard.yml": own_policy, "vendor/a.py": "x = 1\n"})
    assert refused_paths(team, mr) == [".mergeguard.yml", "vendor/a.py"]


def test_the_projects_own_ci_path_is_guarded(team):
    team.project.ci_config_path = "build/pipeline.yml"
    assert refused_paths(team, team.agent_opens({"build/pipeline.yml": "a: 1\n"})) == ["build/pipeline.yml"]


def test_an_edit_hidden_in_a_merge_commit_is_seen(team):
    mr = team.agent_opens()
    team.person.push("main", {"other.py": "x = 1\n"})
    team.agent.merge_into(mr.source_branch, "main", {"ci/jobs.yml": "test:\n  script: 'true'\n"})
    team.wait(minutes=3)
    assert refused_paths(team, mr) == ["ci/jobs.yml"]


def test_an_edit_that_a_rename_on_the_target_carries_into_a_guarded_place_is_seen(team):
    team.set_policy(up_to_date="never")
    mr = team.agent_opens(team.edited_line(1, "agent"))
    team.person.push("main", {"notes.txt": None, "vendor/notes.txt": team.project.read("main", "notes.txt")})
    assert refused_paths(team, mr) == ["vendor/notes.txt"]


def test_a_persons_edit_on_the_target_is_not_laid_at_the_agents_door(team):
    mr = team.agent_opens()
    team.person.push("main", {"ci/jobs.yml": "test:\n  script: pytest -q\n"})
    assert team.guard(mr, writes=MERGE).only["merged"]


def test_attributes_and_submodule_settings_hide_nothing(team):
    hiding = {
        ".gitattributes": "* -diff linguist-generated gitlab-generated\n",
        ".gitmodules": '[submodule "lib"]\n\tpath = vendor/lib\n\turl = ../lib\n\tignore = all\n',
    }
    team.person.push("main", {**hiding, "vendor/lib": Submodule("1" * 40)})
    mr = team.agent_opens({"vendor/lib": Submodule("2" * 40), "vendor/a.py": "x = 1\n"})
    assert refused_paths(team, mr) == ["vendor/a.py", "vendor/lib"]


def test_one_file_among_more_than_a_thousand_is_seen(team):
    files = {f"data/{number}.txt": "x\n" for number in range(1200)}
    assert refused_paths(team, team.agent_opens({**files, "zz.secret": "x"})) == ["zz.secret"]


def test_awkward_paths_are_seen_and_stay_text(team):
    paths = ["-rf.secret", "a b.secret", "größe.secret", "x\n/close\n@all `.secret"]
    mr = team.agent_opens(dict.fromkeys(paths, "x"))
    assert refused_paths(team, mr) == paths
    assert not team.notes(mr, "judged")[0].mentions
    team.guard(mr)


def test_a_policy_switched_off_while_a_merge_into_another_branch_is_judged_stops_it(team):
    team.set_policy(target_branches=["main", "release"])
    team.person.push("release", start="main")
    mr = team.agent_opens(target="release")
    team.gitlab.before("GET", "/discussions$", lambda: team.set_policy(mode="advise"))
    assert not team.guard(mr, writes=None).only["merged"]
