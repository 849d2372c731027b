"""The REST writes of the guard's jobs, by token.

`setup_writer` and `trial_writer` have the others; `Mirror.push` is git's.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import quote

from forge import facts
from forge.connection import MERGE_TOKEN
from forge.errors import GitLabError
from forge.markdown import Markdown
from forge.transport import ONCE, Transport
from rules.text import one_line, quoted, shortened

T = TypeVar("T")
Noteable = Literal["merge_requests", "issues"]
_LONGEST_TITLE = 255


class CommitMessages(NamedTuple):
    """None leaves one to GitLab."""

    merge: str | None = None
    squash: str | None = None


class _Writer:
    def __init__(self, transport: Transport, project_id: int) -> None:
        self._http = transport
        self._root = f"/projects/{project_id}"

    def post_note(self, on: Noteable, iid: int, body: Markdown) -> facts.Note:
        return self._write("POST", f"{on}/{iid}/notes", facts.Note, body=_source(body))

    def _write(self, method: str, path: str, kind: type[T], /, *sends: int, **data: Any) -> T:
        given = {key: value for key, value in data.items() if value not in (None, "")}
        return self._http.write(method, f"{self._root}/{path}", kind, *sends, **given)


class IssueWriter(_Writer):
    """What either token may do."""

    def open_issue(self, title: str, description: Markdown, labels: Iterable[str]) -> facts.Issue:
        fields = {"title": _title(title), "description": _source(description), "labels": ",".join(labels)}
        return self._write("POST", "issues", facts.Issue, **fields)


class MergeWriter(_Writer):
    """Starts no pipeline on a merge request, so this token's rights never reach the change's code."""

    def retry_merged_code(self, job_id: int) -> None:
        """Only for a job of the default branch."""
        self._write("POST", f"jobs/{job_id}/retry", object)

    def edit_note(self, iid: int, note_id: int, body: Markdown) -> facts.Note:
        return self._write("PUT", f"merge_requests/{iid}/notes/{note_id}", facts.Note, body=_source(body))

    def update(
        self, iid: int, *, title: str | None = None, add: Iterable[str] = (), remove: Iterable[str] = ()
    ) -> facts.MergeRequest:
        """Labels, and the title, which is the only way to set or clear the draft status."""
        labels = {"add_labels": ",".join(add), "remove_labels": ",".join(remove)}
        return self._write("PUT", f"merge_requests/{iid}", facts.MergeRequest, title=title, **labels)

    def react(self, iid: int, note_id: int, emoji: str) -> None:
        """A repeat, a deleted note and a refusal all answer 404 (lib/api/award_emoji.rb)."""
        try:
            self._write("POST", f"merge_requests/{iid}/notes/{note_id}/award_emoji", object, name=emoji)
        except GitLabError as error:
            if error.status not in (403, 404):
                raise

    def resolve_thread(self, iid: int, thread_id: str) -> None:
        self._write("PUT", f"merge_requests/{iid}/discussions/{thread_id}", object, resolved=True)

    def merge(self, iid: int, sha: str, *, squash: bool, messages: CommitMessages) -> facts.MergeRequest:
        """Never auto-merge: GitLab would carry that out later, whatever has changed since."""
        wording = {"merge_commit_message": messages.merge, "squash_commit_message": messages.squash}
        path = f"merge_requests/{iid}/merge"
        return self._write("PUT", path, facts.MergeRequest, ONCE, sha=sha, squash=squash, **wording)

    def comment_on_commit(self, sha: str, body: Markdown, replacing: facts.Discussion | None) -> None:
        path = f"repository/commits/{sha}/discussions"
        if replacing:
            path += f"/{replacing.id}/notes/{replacing.notes[0].id}"
        self._write("PUT" if replacing else "POST", path, object, body=_source(body))

    def add_to_train(self, iid: int, sha: str, *, squash: bool) -> None:
        self._write("POST", f"merge_trains/merge_requests/{iid}", object, ONCE, sha=sha, squash=squash)

    def take_off_train(self, iid: int) -> None:
        """Before 19.5 the call has another name, and answers 201 even if it fails (lib/api/merge_requests.rb)."""
        try:
            self._write("POST", f"merge_requests/{iid}/cancel_auto_merge", object)
            return
        except GitLabError as error:
            if error.status != 404:
                raise
        done = self._write(
            "POST", f"merge_requests/{iid}/cancel_merge_when_pipeline_succeeds", facts.Cancellation
        )
        if done.status == "error":
            cause = f"GitLab did not take !{iid} off the merge train: {quoted(done.message)}."
            raise GitLabError(cause, "Take it off by hand if it is still there. The next run tries again.")


class HealWriter(IssueWriter):
    """Its retries and rebases hand the caller's rights to unmerged code, so it refuses the merge token."""

    def __init__(self, transport: Transport, project_id: int) -> None:
        if transport.connection.token_name == MERGE_TOKEN:
            raise TypeError("healing never uses the merge token")
        super().__init__(transport, project_id)
        self.connection = transport.connection

    def assign(self, on: Noteable, iid: int, user_id: int | None) -> None:
        """GitLab drops an assignee that it does not accept without a word."""
        now = self._write("PUT", f"{on}/{iid}", facts.Assigned, assignee_ids=[user_id or 0])
        if user_id and all(user.id != user_id for user in now.assignees):
            raise GitLabError(
                f"GitLab did not assign the user {user_id}.", "Make the agent a member of the project."
            )

    def set_reviewers(self, iid: int, user_ids: Iterable[int]) -> None:
        self._write("PUT", f"merge_requests/{iid}", object, reviewer_ids=list(user_ids) or [0])

    def set_issue_state(self, iid: int, event: Literal["close", "reopen"], label: str = "") -> None:
        """The label goes on with the closing, and off with the reopening."""
        change = {"add_labels" if event == "close" else "remove_labels": label}
        self._write("PUT", f"issues/{iid}", object, state_event=event, **change)

    def retry(self, job_id: int) -> None:
        self._write("POST", f"jobs/{job_id}/retry", object)

    def rebase(self, iid: int) -> None:
        self._write("PUT", f"merge_requests/{iid}/rebase", object)

    def create_branch(self, branch: str, start: str) -> None:
        self._write("POST", "repository/branches", object, branch=branch, ref=start)

    def revert(self, commit: str, branch: str) -> None:
        self._write("POST", f"repository/commits/{commit}/revert", object, branch=branch)

    def open_merge_request(
        self, source: str, target: str, title: str, description: Markdown
    ) -> facts.MergeRequest:
        fields = {"title": _title(title), "description": _source(description), "remove_source_branch": True}
        branches = {"source_branch": source, "target_branch": target}
        return self._write("POST", "merge_requests", facts.MergeRequest, **branches, **fields)

    def retarget(self, iid: int, branch: str) -> None:
        """GitLab then starts a pipeline as the caller (app/services/merge_requests/update_service.rb)."""
        self._write("PUT", f"merge_requests/{iid}", object, target_branch=branch)

    def run_pipeline(self, iid: int) -> None:
        self._write("POST", f"merge_requests/{iid}/pipelines", object)

    def delete_branch(self, branch: str) -> None:
        """A branch that is already gone is no error."""
        try:
            self._write("DELETE", f"repository/branches/{quote(branch, safe='')}", object)
        except GitLabError as error:
            if error.status != 404:
                raise

    def close_merge_request(self, iid: int) -> None:
        self._write("PUT", f"merge_requests/{iid}", object, state_event="close")

    def start_pipeline(self, ref: str, variables: Mapping[str, str]) -> facts.Pipeline:
        listed = [{"key": key, "value": value} for key, value in variables.items()]
        return self._write("POST", "pipeline", facts.Pipeline, ref=ref, variables=listed)


def _source(body: Markdown) -> str:
    if not isinstance(body, Markdown):
        raise TypeError("a write takes Markdown, never a bare string")
    return str(body)


def _title(title: str) -> str:
    """A title can mention people too."""
    return shortened(one_line(title).replace("@", "\N{FULLWIDTH COMMERCIAL AT}"), _LONGEST_TITLE)
