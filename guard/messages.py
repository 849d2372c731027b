"""The title and the commit message with which a merge request lands."""

import re
from collections.abc import Iterable

from forge.closing import is_listed_by_gitlab
from forge.facts import Issue, MergeRequest, Project
from forge.writers import CommitMessages

_DRAFT_PREFIXES = re.compile(r"^(?:\s*(?:\[draft\]|\(draft\)|draft:))+\s*", re.IGNORECASE)
_SKIP_CI = re.compile(r"\[(ci[ _-]skip|skip[ _-]ci)\]", re.IGNORECASE)
"""GitLab's lib/gitlab/ci/pipeline/chain/skip.rb."""


def without_draft_prefix(mr: MergeRequest) -> str:
    return _DRAFT_PREFIXES.sub("", mr.title) or f"Merge {mr.source_branch}"


def draft_title(mr: MergeRequest, original: str) -> str:
    """The one that it had, unless somebody has changed it since."""
    return original if _DRAFT_PREFIXES.sub("", original) in ("", mr.title) else f"Draft: {mr.title}"


def skips_ci(*texts: str | None) -> bool:
    return any(_SKIP_CI.search(text or "") for text in texts)


def is_squashed(mr: MergeRequest, project: Project) -> bool:
    option = project.squash_option
    return option == "always" or (option != "never" and (mr.squash_on_merge or mr.squash))


def commit_messages(
    mr: MergeRequest, project: Project, closes: Iterable[Issue], *, commits_skip_ci: bool
) -> CommitMessages:
    """In GitLab's default wording, from the title that was judged: GitLab would take that of the last instant.

    A project's own template is left to GitLab, unless it could put `[skip ci]` into the message.
    """
    merge_template, squash_template = project.merge_commit_template, project.squash_commit_template
    is_safe = not (commits_skip_ci or skips_ci(mr.title, mr.description, merge_template, squash_template))
    title = _SKIP_CI.sub(r"(\1)", without_draft_prefix(mr))
    closed = closes if is_listed_by_gitlab(mr, project) else ()
    issues = ", ".join(f"#{each.iid}" for each in closed if each.project_id == project.id)
    paragraphs = (
        f"Merge branch '{mr.source_branch}' into '{mr.target_branch}'",
        title,
        issues and f"Closes {issues}",
        f"See merge request {project.path_with_namespace}!{mr.iid}",
    )
    return CommitMessages(
        merge=None if merge_template and is_safe else "\n\n".join(filter(None, paragraphs)),
        squash=None if squash_template and is_safe else title,
    )
