"""glab, GitLab's own command line client, does a day's work on the sandbox."""

import json
import subprocess

import pytest
import yaml

from sandbox.starter import start
from tests.witnesses.programs import bare_environment, find, require

HOST = "127.0.0.1"
ONLY_IN_ENTERPRISE = "/approval_state"


@pytest.fixture
def starter(gitlab):
    return start(gitlab)


@pytest.fixture
def glab(gitlab, starter, tmp_path):
    """Left to its defaults, glab talks to gitlab.com, looks for updates and sends telemetry."""
    require("glab")
    settings = {
        "host": HOST,
        "check_update": False,
        "telemetry": False,
        "no_prompt": True,
        "hosts": {HOST: {"api_protocol": "http", "api_host": gitlab.url.removeprefix("http://")}},
    }
    (config := tmp_path / "config.yml").write_text(yaml.safe_dump(settings))
    config.chmod(0o600)
    environment = bare_environment(gitlab, tmp_path) | {
        "GLAB_CONFIG_DIR": str(tmp_path),
        "GLAB_CHECK_UPDATE": "false",
        "GLAB_SEND_TELEMETRY": "false",
        "GITLAB_HOST": HOST,
        "NO_COLOR": "1",
    }

    def run(*arguments, user=starter.person, refused_with=None):
        seen = len(gitlab.requests)
        scope = [] if arguments[0] == "api" else ["--repo", starter.project.path]
        done = subprocess.run(
            [find("glab"), *map(str, arguments), *scope],
            env=environment | {"GITLAB_TOKEN": user.token},
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        # glab passes over some failed calls in silence, so the sandbox's log is checked too.
        calls = [call for call in gitlab.requests[seen:] if not call.path.endswith(ONLY_IN_ENTERPRISE)]
        refused = [call for call in calls if call.status >= 400]
        assert {call.status for call in refused} <= {refused_with}, refused
        assert (done.returncode != 0) == bool(refused_with), done.stdout + done.stderr
        return done.stderr if refused_with else done.stdout

    return run


def test_it_lists_and_shows_merge_requests(glab, starter):
    starter.project.as_user(starter.person).comment(starter.project.merge_requests[1], "Looks fine")

    listed = json.loads(glab("mr", "list", "--output", "json"))
    shown = glab("mr", "view", 1, "--comments")

    assert [(mr["iid"], mr["draft"]) for mr in listed] == [(2, False), (1, True)]
    assert "Add item_count to the cart" in shown
    assert "Looks fine" in shown


def test_it_undrafts_approves_and_merges(glab, starter):
    mr = starter.project.merge_requests[1]

    glab("mr", "update", 1, "--ready", "--label", "reviewed")
    glab("mr", "approve", 1, "--sha", mr.sha)
    glab("mr", "merge", 1, "--sha", mr.sha, "--squash", "--remove-source-branch", "--yes")

    assert (mr.merged_by, mr.labels, list(mr.approvals)) == (starter.person, ["reviewed"], [starter.person])
    assert mr.squash_commit_sha
    assert "item-count" not in starter.project.branches


def test_it_is_refused_a_merge_of_another_commit(glab, starter):
    mr = starter.project.merge_requests[1]
    starter.project.as_user(starter.agent).edit(mr, title="Add item_count")

    error = glab("mr", "merge", 1, "--sha", starter.project.head(), "--yes", refused_with=409)

    assert "SHA does not match" in " ".join(error.split())
    assert not mr.merged


def test_it_rebases(glab, starter):
    moved = starter.project.as_user(starter.person).push("main", {"other.py": "y = 1\n"})

    glab("mr", "rebase", 1)

    assert starter.project.merge_requests[1].commits[0].parents == (moved,)


def test_it_reads_a_failed_job_and_retries_it(glab, starter):
    pipeline = starter.project.merge_requests[2].head_pipeline
    failed = pipeline.job("test")

    shown = json.loads(glab("ci", "get", "--pipeline-id", pipeline.id, "--output", "json"))
    log = glab("ci", "trace", failed.id)
    glab("ci", "retry", failed.id)

    assert (shown["status"], [job["id"] for job in shown["jobs"]]) == ("failed", [failed.id])
    assert "assert 100 == 900" in log
    assert (pipeline.job("test").status, pipeline.job("test").user) == ("pending", starter.person)


def test_it_files_discusses_and_closes_an_issue(glab, starter):
    fields = ["--title", "Rounding", "--description", "Off by one", "--assignee", "coding-agent"]

    glab("issue", "create", *fields, "--label", "bug", "--yes")
    glab("issue", "note", 1, "--message", "Seen again")
    glab("issue", "close", 1)

    issue = starter.project.issues[1]
    assert (issue.state, issue.labels, issue.assignees) == ("closed", ["bug"], [starter.agent])
    assert issue.notes[-1].body == "Seen again"


def test_it_follows_the_pages_of_a_list(glab, gitlab, starter):
    gitlab.quirks.foreign_links = False  # glab follows `Link` wherever it leads
    for number in range(5):
        starter.project.as_user(starter.person).open_issue(str(number))

    pages = glab("api", "--paginate", f"projects/{starter.project.id}/issues?per_page=2&sort=asc")

    assert [issue["title"] for issue in json.loads(pages.replace("][", ","))] == list("01234")
