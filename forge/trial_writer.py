"""The writes of a trial. None of them merges."""

from urllib.parse import quote

from forge import facts
from forge.markdown import Markdown
from forge.transport import Transport
from forge.writers import HealWriter


class TrialWriter:
    def __init__(self, transport: Transport, project_id: int) -> None:
        self._http = transport
        self._root = f"/projects/{project_id}/repository"
        self._shared = HealWriter(transport, project_id)

    def make_branch(self, branch: str, start: str, path: str, text: str) -> None:
        """With a commit of its own, so that it starts no pipeline and is not swept up as merged."""
        file = {"action": "create", "file_path": path, "content": text}
        fields = {"branch": branch, "start_branch": start, "commit_message": "Mark a trial [skip ci]"}
        self._http.write("POST", f"{self._root}/commits", object, actions=[file], **fields)

    def delete_branch(self, branch: str) -> None:
        self._http.write("DELETE", f"{self._root}/branches/{quote(branch, safe='')}", object)

    def open_issue(self, title: str, description: Markdown, label: str) -> facts.Issue:
        return self._shared.open_issue(title, description, [label])

    def assign(self, issue: int, user_id: int) -> None:
        self._shared.assign("issues", issue, user_id)

    def close_issue(self, iid: int) -> None:
        self._shared.set_issue_state(iid, "close")

    def close_merge_request(self, iid: int) -> None:
        self._shared.close_merge_request(iid)
