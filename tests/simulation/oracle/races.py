"""The race that no client can close: GitLab checks only `sha` when it merges, and reads are not atomic.

An objection is excused if it arose during the run, and after the guard last read the merge request or last made
the read that shows it. A read counts only if the guard has written to no other merge request since.
"""

import re
from enum import Enum


class Read(Enum):
    """Patterns for a request's path and query. `{mr}` is the merge request's own path."""

    MERGE_REQUEST = r"{mr}\?"
    TARGET = r"\.git/info/refs|/repository/branches/"
    PUSHES = r"/events\?"
    NOTES = r"{mr}/(discussions|notes)\?"
    LABEL_EVENTS = r"{mr}/resource_label_events\?"
    STATE_EVENTS = r"{mr}/resource_state_events\?"
    APPROVALS = r"{mr}/approvals\?"
    PIPELINES = r"{mr}/pipelines\?"
    MAIN_PIPELINES = r"/pipelines\?.*ref=main"
    FREEZES = r"/issues\?.*labels=mergeguard-freeze|/labels\?"
    INCIDENTS = r"/issues\?.*author_id="
    OTHER_MERGE_REQUESTS = r"/merge_requests\?"


def blind_from(requests, iid, read):
    """Of the requests before a merge call, the first before which something could happen unseen."""
    own = f"/merge_requests/{iid}"
    elsewhere = [
        index
        for index, each in enumerate(requests)
        if each.method != "GET" and re.search(rf"/merge_requests/(?!{iid}\b)", each.path)
    ]

    def last(kind):
        pattern = re.compile(kind.value.format(mr=own))
        reads = [
            index
            for index, each in enumerate(requests)
            if each.method == "GET"
            and each.params.get("page", "1") == "1"
            and pattern.search(f"{each.path}?{each.query}")
        ]
        return max([0, *reads, *elsewhere])

    return min(last(read), last(Read.MERGE_REQUEST)) + 1
