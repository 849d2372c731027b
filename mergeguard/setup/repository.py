"""Plans `init` in an application's repository: a policy, the jobs, and one include in the CI file."""

from dataclasses import dataclass, field

from forge.connection import HEAL_TOKEN, MERGE_TOKEN
from forge.reader import Server
from forge.settings import Settings
from mergeguard.setup import generated
from mergeguard.setup.audit.read import own_ci_path
from mergeguard.setup.ci_file import CiFile
from mergeguard.setup.files import Fate, File, Folder, compared
from mergeguard.setup.generated import AgentEntry
from mergeguard.setup.includes import CI_PATH, JOBS_PATH, Includes
from mergeguard.setup.proposals import Proposals
from mergeguard.setup.server import SETUP_TOKEN, Operator, project_path
from rules.errors import MergeguardError
from rules.policy import POLICY_PATH, Policy, parse_own_policy, parse_policy
from rules.text import quoted


@dataclass
class RepositoryPlan:
    folder: Folder
    includes: Includes
    operator: Operator | None
    project: Settings | None
    update: bool
    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def make(
        self, mode: str | None, agents: tuple[str, ...], jobs: tuple[str, ...], guard: str | None
    ) -> None:
        ci_path = own_ci_path(self.project) if self.project else CI_PATH
        old_ci = self.folder.read(ci_path) if ci_path else None
        ci = CiFile(old_ci or b"", ci_path or CI_PATH)
        policy = self._policy(mode, agents, jobs, ci)
        ring = self._ring(guard, policy)
        own_jobs = generated.application_jobs(
            self.includes, ci.gate_stage, ring, workflow=not ci.workflow_rules
        )
        wanted = {JOBS_PATH: own_jobs} | self.includes.copies("gates", *(["ring"] if ring else []))
        self.files += compared(wanted, self.folder.read, update=self.update)
        if ci_path is None:
            self.notes.append(
                f"The CI file is kept elsewhere. Include {JOBS_PATH} of this project from there."
            )
        elif ci.includes(JOBS_PATH):
            self.files.append(File(ci_path, "", Fate.SAME))
        else:
            self.files.append(
                File(ci_path, ci.with_include(JOBS_PATH), Fate.CREATE if old_ci is None else Fate.UPDATE)
            )
            self._note_workflow(ci)
        if any(file.is_written for file in self.files if file.path == JOBS_PATH):
            self.notes += self.includes.notes

    def _policy(self, mode: str | None, agents: tuple[str, ...], jobs: tuple[str, ...], ci: CiFile) -> Policy:
        """One that exists is never rewritten."""
        if (old := self.folder.read(POLICY_PATH)) is not None:
            policy = parse_own_policy(old)
            self.files.append(File(POLICY_PATH, "", Fate.SAME))
            named = {self._agent(name).id for name in agents}
            if (
                mode not in (None, policy.mode)
                or not all(map(policy.agent, named))
                or set(jobs) - set(policy.jobs_required_for())
            ):
                self.notes.append(
                    f"{POLICY_PATH} exists, so `--mode`, `--agent` and `--job` were not applied. Edit it."
                )
        else:
            proposals = Proposals(self.operator, self.project.id) if self.operator and self.project else None
            entries = list({entry.id: entry for entry in map(self._agent, agents)}.values())
            entries = entries or (
                proposals.agents(self._accounts(MERGE_TOKEN, HEAL_TOKEN)) if proposals else []
            )
            required = list(dict.fromkeys(jobs)) or (proposals.jobs() if proposals else []) or ci.test_jobs
            owners = [self.operator.user.username] if self.operator and not self.operator.user.bot else []
            text = generated.policy(mode or "advise", entries, required, owners)
            policy = parse_policy(text.encode())
            self.files.append(File(POLICY_PATH, text, Fate.CREATE))
            if entries and not agents:
                self.notes.append(
                    f"The agents in {POLICY_PATH} are a guess. Keep only those whose work may merge."
                )
        lacking = [key for key in ("agents", "required_jobs") if not getattr(policy, key)]
        self.notes += [f"Fill in `{key}` in {POLICY_PATH}; until then nothing merges." for key in lacking]
        return policy

    def _agent(self, name: str) -> AgentEntry:
        name = name.strip().removeprefix("@")
        is_id = name.isascii() and name.isdecimal() and len(name) < 18
        if self.operator is None:
            if is_id:
                return AgentEntry(int(name))
            raise MergeguardError(
                f"The id of {quoted(name)} is not known.", f"Give the id, or set {SETUP_TOKEN}."
            )
        user = (
            self.operator.server.user(int(name))
            if is_id
            else name and self.operator.settings.user_named(name)
        )
        if not user:
            raise MergeguardError(f"There is no account {quoted(name)}.", "Give the agent's username or id.")
        return AgentEntry(user.id, user.username)

    def _accounts(self, *token_names: str) -> list[int]:
        transports = (self.operator.with_token(name) for name in token_names) if self.operator else ()
        return [Server(transport).me().id for transport in transports if transport]

    def _ring(self, guard: str | None, policy: Policy) -> dict[str, str] | None:
        again = "Then run this again with `--update`"
        if self.operator and not self.operator.has_safe_trigger:
            self.notes.append(
                "This GitLab is not known to have the safe trigger of 18.4, so there is no ring."
            )
            return None
        if not (guard and policy.agents):
            if self.folder.read(JOBS_PATH) is None or guard:
                need = "List the agents" if guard else "Set the guard project up"
                self.notes.append(
                    f"Without a ring, the guard runs on its schedule only. {need}. {again} and `--guard-project`."
                )
            return None
        home = self.operator.settings.project(self.operator.server.path_of(guard)) if self.operator else None
        ringers = [
            *(agent.id for agent in policy.agents),
            *policy.guard_accounts,
            *self._accounts(HEAL_TOKEN),
        ]
        return {
            "guard_project": home.path_with_namespace if home else project_path(guard, self.operator),
            "guard_ref": (home and home.default_branch) or "main",
            "user_ids": "|".join(map(str, dict.fromkeys(ringers))),
        }

    def _note_workflow(self, ci: CiFile) -> None:
        if not ci.workflow_rules:
            self.notes.append(
                "Jobs without `rules` or `only` will now run in merge request pipelines. "
                "A required job that has them must allow that kind too."
            )
        elif "merge_request" not in str(ci.workflow_rules).lower():
            self.notes.append(
                f"Check that `workflow:rules` in {ci.name} lets merge request pipelines run the required jobs."
            )
