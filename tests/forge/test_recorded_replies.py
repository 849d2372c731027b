"""The adapter reads replies recorded from real servers, old and new, through its own calls."""

import json

import pytest

from forge import markdown
from forge.connection import Connection
from forge.errors import GitLabError, TokenRejected
from forge.reader import ProjectReader, Server
from forge.transport import Transport
from forge.writers import CommitMessages, HealWriter, MergeWriter

AS_IT_IS, AS_A_LIST, FIRST_ITEM = (lambda data: data), (lambda data: [data]), (lambda data: data[0])
NOTE = markdown.own("text")

CALLS = [
    ("current-user-a", AS_IT_IS, lambda on: on.server.me().bot, lambda data: data["bot"]),
    ("current-user-a", AS_IT_IS, lambda on: on.server.user(1).username, lambda data: data["username"]),
    ("project-a", AS_IT_IS, lambda on: on.server.project("a/b").default_branch, lambda data: "master"),
    ("project-a", AS_A_LIST, lambda on: on.server.group_projects("a")[0].merge_method, lambda data: "merge"),
    ("commit-a", AS_IT_IS, lambda on: list(on.reader.commit_parents("a")), lambda data: data["parent_ids"]),
    ("members-all-a", FIRST_ITEM, lambda on: on.reader.member(1).access_level, lambda data: 50),
    (
        "events",
        AS_IT_IS,
        lambda on: [bool(e.push_data) for e in next(on.reader.push_events())],
        lambda data: ["push_data" in e for e in data],
    ),
    ("merge-requests-list", AS_IT_IS, lambda on: len(on.reader.merge_requests("all")), len),
    ("merge-request-a", AS_IT_IS, lambda on: on.reader.merge_request(1).is_fork, lambda data: True),
    ("merge-request-created-a", AS_IT_IS, lambda on: on.reader.merge_request(1).sha, lambda data: None),
    (
        "merge-request-with-head-pipeline-a",
        AS_IT_IS,
        lambda on: on.reader.merge_request(1).head_pipeline.id,
        lambda data: 77056819,
    ),
    (
        "merge-request-merged",
        AS_IT_IS,
        lambda on: on.merger.merge(1, "a", squash=False, messages=CommitMessages()).merger_id,
        lambda data: 551273,
    ),
    ("merge-request-a", AS_IT_IS, lambda on: on.merger.update(1, title="a").is_draft, lambda data: False),
    ("merge-request-discussions", AS_IT_IS, lambda on: len(on.reader.discussions(1)), len),
    (
        "merge-request-notes-a",
        AS_IT_IS,
        lambda on: on.reader.merge_request_notes(1)[0].body,
        lambda data: "Something",
    ),
    (
        "merge-request-notes-a",
        FIRST_ITEM,
        lambda on: on.merger.post_note("merge_requests", 1, NOTE).id,
        lambda data: data[0]["id"],
    ),
    (
        "merge-request-notes-system",
        AS_IT_IS,
        lambda on: sum(n.system for n in on.reader.merge_request_notes(1)),
        lambda data: sum(n["system"] for n in data),
    ),
    (
        "label-events",
        AS_IT_IS,
        lambda on: {e.id for e in on.reader.label_events(1)},
        lambda data: {e["id"] for e in data},
    ),
    (
        "merge-request-approvals",
        AS_IT_IS,
        lambda on: on.reader.approvers(1)[0].user.id,
        lambda data: data["approved_by"][0]["user"]["id"],
    ),
    ("issue-a", AS_A_LIST, lambda on: on.reader.closes_issues(1)[0].iid, lambda data: 12),
    ("issue-a", AS_A_LIST, lambda on: on.reader.issues()[0].user_notes_count, lambda data: 1),
    ("issue-a", AS_IT_IS, lambda on: on.healer.open_issue("a", NOTE, []).iid, lambda data: 12),
    ("issue-notes-a", AS_IT_IS, lambda on: len(on.reader.issue_notes(1)), len),
    (
        "pipelines-list-a",
        AS_IT_IS,
        lambda on: on.reader.merge_request_pipelines(1)[0].source,
        lambda data: "external",
    ),
    ("pipelines-list-a", AS_IT_IS, lambda on: len(on.reader.branch_pipelines("main", 100)), len),
    ("pipeline-failed-a", AS_IT_IS, lambda on: on.reader.pipeline(1).user.id, lambda data: 11103262),
    (
        "jobs-list-a",
        AS_IT_IS,
        lambda on: [job.status for job in on.reader.jobs(1)],
        lambda data: [job["status"] for job in data],
    ),
    ("job", AS_A_LIST, lambda on: on.reader.jobs(1)[0].failure_reason, lambda data: "script_failure"),
    (
        "bridge",
        AS_A_LIST,
        lambda on: on.reader.trigger_jobs(1)[0].downstream_pipeline.project_id,
        lambda data: 8,
    ),
    (
        "pipeline-test-report",
        AS_IT_IS,
        lambda on: [len(s.test_cases) for s in on.reader.test_report(1).test_suites],
        lambda data: [len(s["test_cases"]) for s in data["test_suites"]],
    ),
]


class Adapter:
    def __init__(self, gitlab, shared, sample, shape=AS_IT_IS, status=200):
        self.data = json.loads((shared / "samples/gitlab-api" / f"{sample}.json").read_bytes())
        reply = {"body": json.dumps(shape(self.data)), "headers": {"Content-Type": "application/json"}}
        for method in ("GET", "PUT", "POST"):
            gitlab.fail(method, "", status=status, **reply)
        transport = Transport(Connection(gitlab.url, "MERGEGUARD_MERGE_TOKEN", "unused"))
        self.server, self.reader = Server(transport), ProjectReader(transport, 1)
        healing = Transport(Connection(gitlab.url, "MERGEGUARD_HEAL_TOKEN", "unused"))
        self.merger, self.healer = MergeWriter(transport, 1), HealWriter(healing, 1)


@pytest.mark.parametrize(("sample", "shape", "call", "expected"), CALLS, ids=[row[0] for row in CALLS])
def test_a_recorded_reply_is_read(gitlab, shared, sample, shape, call, expected):
    adapter = Adapter(gitlab, shared, sample, shape)
    assert call(adapter) == expected(adapter.data)


def test_recorded_errors_are_explained(gitlab, shared):
    with pytest.raises(TokenRejected, match="MERGEGUARD_MERGE_TOKEN"):
        Adapter(gitlab, shared, "error-401", status=401).server.me()
    with pytest.raises(GitLabError, match="Another open merge request"):
        Adapter(gitlab, shared, "error-409-merge-request-exists", status=409).server.me()
