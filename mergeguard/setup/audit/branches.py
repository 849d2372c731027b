"""Who may write to a branch. Where several rules match, GitLab applies the most permissive."""

import re
from collections.abc import Iterable

from forge.settings import Grant, ProtectedBranch
from ledger.accounts import DEVELOPER
from mergeguard.setup.audit.read import Site
from mergeguard.setup.server import MAINTAINER

WHERE = "Settings > Repository > Protected branches"


def rules_for(site: Site, branch: str) -> list[ProtectedBranch] | None:
    """Empty for a branch that is not protected; None if that cannot be told."""
    found = [rule for rule in site.protected_branches or () if covers(rule.name, branch)]
    summary = site.default_branch if branch == site.branch else None
    if found or summary is None:
        return None if site.protected_branches is None else found
    # Below Maintainer, or for a group's rule, the branch's own summary is all there is.
    push, merge = (
        (Grant(access_level=DEVELOPER if developers else MAINTAINER),)
        for developers in (summary.developers_can_push, summary.developers_can_merge)
    )
    rule = ProtectedBranch(name=branch, push_access_levels=push, merge_access_levels=merge)
    return [rule] if summary.protected else []


def covers(pattern: str, branch: str) -> bool:
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), branch) is not None


def may_land(rules: Iterable[ProtectedBranch], user_id: int | None, role: int) -> bool | None:
    """By a push or by a merge. None if it hangs on membership of a group that a rule names."""
    grants = [grant for rule in rules for grant in (*rule.push_access_levels, *rule.merge_access_levels)]
    if role < DEVELOPER:
        return False
    if not rules or any(_admits(grant, user_id, role) for grant in grants):
        return True
    return None if any(grant.group_id for grant in grants) else False


def _admits(grant: Grant, user_id: int | None, role: int) -> bool:
    if grant.user_id or grant.group_id or grant.deploy_key_id:
        return user_id is not None and grant.user_id == user_id
    return 0 < (grant.access_level or 0) <= role
