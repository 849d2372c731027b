"""The issues that a text says it closes. GitLab lists them only where a merge would really close them."""

import re

from forge.facts import MergeRequest, Project

_VERB = re.compile(r"\b(?:clos|fix|resolv|implement)(?:e|s|es|ed|ing)?:? +", re.IGNORECASE)
"""The words of doc/user/project/issues/managing_issues.md, "Default closing pattern"."""
_NEXT_REFERENCE = re.compile(
    r"(?:issues? +)?(?P<where>[\w./:-]{0,300}?)(?:#|(?:/-)?/(?:issues|work_items)/)(?P<iid>\d{1,9})\b"
    r"[ ,]*(?:and +)?"
)


def is_listed_by_gitlab(mr: MergeRequest, project: Project) -> bool:
    return mr.target_branch == project.default_branch and project.autoclose_referenced_issues is not False


def said_to_close(mr: MergeRequest, project: Project) -> list[int]:
    """The project's own issues, by its title and description."""
    text, path = f"{mr.title}\n{mr.description or ''}", project.path_with_namespace
    names = {name.casefold() for name in ("", path, path.rpartition("/")[2], project.web_url)}
    found = set()
    for verb in _VERB.finditer(text):
        at = verb.end()
        while reference := _NEXT_REFERENCE.match(text, at):
            at = reference.end()
            if reference["where"].casefold() in names:
                found.add(int(reference["iid"]))
    return sorted(found)
