"""What GitLab's system notes record. The API gives only their text, and no other module reads it."""

import html
import re
from collections.abc import Iterable
from enum import StrEnum

from forge.facts import Note


class Did(StrEnum):
    """What a system note's author did. The values are the words for telling of it."""

    APPROVE = "approved"
    UNAPPROVE = "unapproved this merge request"
    REQUEST_CHANGES = "requested changes"
    REVIEW = "left review comments"
    REQUEST_REVIEW = "requested a review"
    DRAFT = "marked this merge request as draft"
    DRAFT_BY_COMMIT = "pushed a commit that made it a draft"
    READY = "marked this merge request as ready"
    RETARGET = "changed target branch"
    PUSH = "added commits"
    ASSIGN = "assigned somebody"
    RETITLE = "changed the title"
    DESCRIBE = "changed the description"
    TICK = "ticked or cleared a box"


EDITS = frozenset({Did.RETITLE, Did.DESCRIBE, Did.TICK})
"""An edit that ticks a box leaves no note of what else it changed (issuable/common_system_notes_service.rb)."""

# Paths are below GitLab's app/services/. Each pattern matches at the start, since the rest can be anyone's text.
_WORDING = {
    # system_notes/merge_requests_service.rb
    Did.APPROVE: r"approved this merge request",
    Did.UNAPPROVE: r"unapproved this merge request",
    Did.REQUEST_CHANGES: r"requested changes",
    Did.REVIEW: r"left review comments",
    Did.DRAFT: r"marked this merge request as \*\*draft\*\*\s*\Z",
    Did.DRAFT_BY_COMMIT: r"marked this merge request as \*\*draft\*\* from ",
    Did.READY: r"marked this merge request as \*\*ready\*\*\s*\Z",
    Did.RETARGET: r"changed target branch from |deleted the .* now targets the ",
    # system_notes/commit_service.rb
    Did.PUSH: r"added \d+ commits?\b",
    # system_notes/issuables_service.rb
    Did.ASSIGN: r"(?:unassigned .* and )?assigned to ",
    Did.REQUEST_REVIEW: r"requested review from ",
    Did.RETITLE: r"(?:<p>|<div>)?changed title from ",
    Did.DESCRIBE: r"changed the description",
    Did.TICK: r"marked the (?:checklist item|task table item|task) ",
}
_ANY = re.compile("|".join(f"(?P<{kind.name}>{pattern})" for kind, pattern in _WORDING.items()))
# GitLab marks what changed in a title with HTML, and older releases with Markdown.
_HTML_TITLE = re.compile(r"<code[^<>]*>(.*?)</code>", re.DOTALL)
_HTML_TAGS = re.compile(r"<[^<>]*>")
_MARKDOWN_MARKS = re.compile(r"\A\*\*|\{-|-\}|\\(?=\W|_)")


def did(note: Note) -> Did | None:
    """None for a comment, whatever it says, and for a system note that nothing here rests on."""
    found = _ANY.match(note.body) if note.system else None
    return Did[found.lastgroup] if found and found.lastgroup else None


def former_title(note: Note) -> str | None:
    """The title before the change that this note records."""
    if did(note) is not Did.RETITLE:
        return None
    if note.body.startswith("<") and (marked := _HTML_TITLE.search(note.body)):
        return html.unescape(_HTML_TAGS.sub("", marked[1]))
    return _MARKDOWN_MARKS.sub("", note.body.partition(" from ")[2].partition("** to **")[0])


def assigned(note: Note) -> str:
    """The mentions of those whom this note says were assigned."""
    added = re.search(r"(?:^| and )assigned to (.*?)(?: and unassigned |$)", note.body)
    return added[1] if added and did(note) is Did.ASSIGN else ""


def follows_deleted_target(note: Note) -> bool:
    """GitLab retargeted it by itself, and then starts no pipeline (merge_requests/retarget_chain_service.rb)."""
    return did(note) is Did.RETARGET and note.body.startswith("deleted the ")


def records_mention_by(note: Note, merge_request: int) -> bool:
    """GitLab writes one such note on an issue, when that merge request or a comment on it first names it."""
    return note.system and note.body.lower() == f"mentioned in merge request !{merge_request}"


def mentions(text: str, usernames: Iterable[str]) -> bool:
    names = "|".join(map(re.escape, sorted(usernames))) or "(?!)"
    return bool(re.search(rf"(?<![\w.-])@(?:{names})(?![\w-]|\.\w)", text, re.IGNORECASE))
