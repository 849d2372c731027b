"""Audits a set-up: the server, the tokens, each application project and the guard project. It writes nothing."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from forge.errors import ServerDown, TokenRejected
from forge.settings import Settings
from mergeguard.setup.audit import access, ci, guard, project, queue, settings, tokens
from mergeguard.setup.audit.read import Inspector
from mergeguard.setup.audit.result import AuditRow, Result, failure, ok, unknown, warning
from mergeguard.setup.server import SETUP_TOKEN, Operator
from mergeguard.sweep import names_of, usable
from rules.errors import DocumentError, MergeguardError
from rules.group_policy import GROUP_POLICY_PATH, GroupPolicy, parse_group_policy
from rules.policy import POLICY_PATH
from rules.text import listed, quoted

T = TypeVar("T")


@dataclass
class Audit:
    operator: Operator
    group_policy: GroupPolicy | None
    lines: list[AuditRow] = field(default_factory=list)
    _agents: dict[int, str] = field(default_factory=dict)
    _guarded: list[Settings] = field(default_factory=list)

    def run(self, projects: tuple[str, ...], group: str | None, guard_name: str | None) -> list[AuditRow]:
        inspector = Inspector(self.operator)
        named = [self.operator.project(name) for name in projects]
        found = [*named, *(self.operator.server.group_projects(group) if group else ())]
        home = (
            self.operator.settings.project(self.operator.server.path_of(guard_name)) if guard_name else None
        )
        self._server(inspector)
        is_application = False
        if home:
            with self._isolated(home.path_with_namespace):
                self._load_group_policy(inspector, home)
                is_application = any(each.id == home.id for each in found) and (
                    home in named or inspector.file(home, POLICY_PATH) is not None
                )
        served = [each for each in usable(found) if is_application or not home or each.id != home.id]
        rings = bool(home and self.operator.has_safe_trigger and self.operator.settings.triggers(home.id))
        for each in served:
            with self._isolated(each.path_with_namespace):
                self._application(inspector, self.operator.project(str(each.id)), home, rings)
        for each in (each for each in named if not usable([each])):
            message = (
                "It is empty or archived, or has merge requests turned off, so the guard leaves it alone."
            )
            self._add(
                each.path_with_namespace,
                "project.usable",
                warning(message, "Push a first commit, or revive it."),
            )
        if group and not served:
            fix = "Add a project, and make this token's account a member."
            self._add(
                group, "project.usable", warning("The group has no project in which anything can merge.", fix)
            )
        if group and self.group_policy:
            self._overrides(self.group_policy, [names_of(each) for each in found])
        self._guard(inspector, home, guard_name, is_application)
        scope = [
            *(["--group", group] if group else []),
            *(f"--project={each.path_with_namespace}" for each in named),
        ]
        options = shlex.join([*scope, "--guard-project", guard_name or "PROJECT"])
        return [_with_options(line, options) for line in self.lines]

    def _server(self, inspector: Inspector) -> None:
        url = self.operator.transport.connection.url
        self._add(url, "server.version", tokens.server_version(self.operator.version))
        for credential in inspector.credentials.values():
            self._apply(url, tokens.CHECKS, credential)
        for result in tokens.separate_accounts(*inspector.credentials.values()):
            self._add(url, "token.separate", result)

    def _load_group_policy(self, inspector: Inspector, home: Settings) -> None:
        """Unless a file is given, the one that `init` puts into the guard project."""
        if self.group_policy is None and (content := inspector.file(home, GROUP_POLICY_PATH)) is not None:
            try:
                self.group_policy = parse_group_policy(content, GROUP_POLICY_PATH)
            except DocumentError as error:
                result = failure(f"Nothing is judged in any project: {error.cause}", error.remedy)
                self._add(home.path_with_namespace, "group_policy.valid", result)

    def _overrides(self, policy: GroupPolicy, projects: list[tuple[str, ...]]) -> None:
        used = {key for names in projects for key in policy.matching(names)}
        if idle := [key for key in policy.overrides if key not in used]:
            fix = "Correct the name under `projects`. An id survives a project's renaming."
            result = warning(f"No project of the group matches {listed(idle)}.", fix)
        else:
            result = ok("It is valid, and each override matches a project.")
        self._add(policy.name, "group_policy.overrides", result)

    def _application(self, inspector: Inspector, it: Settings, home: Settings | None, rings: bool) -> None:
        is_guard = home is not None and home.id == it.id
        app = inspector.application(it, self.group_policy, is_guard=is_guard, guard_has_trigger=rings)
        self._agents |= {number: access.agent_name(app, number) for number in app.agents}
        self._apply(it.path_with_namespace, {"policy.valid": project.policy_is_valid} | access.LEAKS, app)
        if app.policy.agents:
            self._guarded.append(it)
            for each in (access, project, ci, settings, queue):
                self._apply(it.path_with_namespace, each.CHECKS, app)

    def _guard(
        self, inspector: Inspector, home: Settings | None, name: str | None, is_application: bool
    ) -> None:
        if home:
            with self._isolated(home.path_with_namespace):
                facts = inspector.guard(home, self._agents, self._guarded, is_application=is_application)
                self._apply(home.path_with_namespace, guard.CHECKS, facts)
        elif name:
            fix = f"Check the name, and set {SETUP_TOKEN} to a token of one of its Maintainers."
            self._add(name, "guard.found", unknown(f"This token cannot see {quoted(name)}.", fix))
        else:
            result = unknown("The guard project is not checked.", "Name it with `--guard-project`.")
            self._add("The guard project", "guard.found", result)

    def _apply(self, subject: str, checks: Mapping[str, Callable[[T], Iterator[Result]]], facts: T) -> None:
        self.lines += (
            AuditRow(subject, name, result) for name, check in checks.items() for result in check(facts)
        )

    def _add(self, subject: str, check: str, result: Result) -> None:
        self.lines.append(AuditRow(subject, check, result))

    @contextmanager
    def _isolated(self, subject: str) -> Iterator[None]:
        """One project that cannot be read does not end the audit of the others."""
        try:
            yield
        except (ServerDown, TokenRejected):
            raise
        except MergeguardError as error:
            self._add(subject, "project.readable", unknown(error.cause, error.remedy))


def _with_options(line: AuditRow, options: str) -> AuditRow:
    """So that a fix can be pasted."""
    fix = line.result.fix.replace("`mergeguard init guard", f"`mergeguard init guard {options}")
    return replace(line, result=replace(line.result, fix=fix))
