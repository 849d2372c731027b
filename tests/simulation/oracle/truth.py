"""What is really so about one merge request at this moment."""

import json
from datetime import timedelta
from functools import cached_property

from sandbox.pipelines import combined_status
from tests.simulation.world import MANIFEST, START, markers

DAY = timedelta(days=1)


def end_by_closing(world, incident):
    """A person ends it at once. Closed by anybody else, it goes on for 30 days."""
    if incident.state != "closed":
        return []
    return [incident.closed_at + (incident.closed_by not in world.people) * 30 * DAY]


def records(world, subject, kind):
    """Each with its note."""
    accounts = world.guard_accounts
    own = (note for note in subject.notes if note.author in accounts)
    return [(marker, note) for note in own for marker in markers(note.body, kind)]


def is_handed_over_for_good(world, subject):
    return any(
        marker["why"] in ("attempts", "gave_up") for marker, _ in records(world, subject, "handed_over")
    )


def guards_merges(world):
    return [mr for mr in world.merge_requests("merged") if mr.merged_by in world.merge_bots]


def landed(mr):
    return mr.merge_commit_sha or mr.squash_commit_sha or mr.merged_sha


def before_landing(world, mr):
    on_target = [push.after for push in world.pushes() if push.branch == mr.target_branch]
    return on_target[on_target.index(landed(mr)) - 1]


def real_jobs(pipeline):
    """The latest attempt of each. A posted status of the same name takes a job's place only in GitLab's sum."""
    return list({job.name: job for job in pipeline.attempts if not job.external}.values())


def real_status(pipeline):
    return combined_status(real_jobs(pipeline))


def latest_result_on_main(world, name):
    for pipeline in reversed(world.project.pipelines_by_owner["main"]):
        for job in reversed(pipeline.attempts):
            if job.name == name and job.status in ("success", "failed"):
                return job
    return None


class Truth:
    def __init__(self, world, mr):
        self.world, self.mr, self.story, self.policy = world, mr, world.stories[mr], world.policy
        self.git = world.project.repository
        self.tip = self.git.branch(mr.target_branch) or mr.start_sha
        self.base = self.git.merge_base(self.tip, mr.sha)
        self.commits = self.git.commits(mr.sha, self.tip)
        self.all_pushes = world.pushes()
        self.pushes = [push for push in self.all_pushes if push.branch == mr.source_branch]
        while self.pushes[1:] and self.pushes[-1].after != mr.sha:
            self.pushes.pop()  # GitLab has yet to show it on the merge request.
        self.is_revert = mr.author in world.heal_bots
        self.merged_tree = self.git.merged_tree(self.tip, mr.sha)

    def files_at(self, commit):
        return self.world.files(self.git.tree_of(commit))

    @cached_property
    def landing(self):
        """Path to blob, for what the merge would change."""
        return (
            differing(self.files_at(self.tip), self.world.files(self.merged_tree)) if self.merged_tree else {}
        )

    @cached_property
    def new_dependencies(self):
        if MANIFEST not in self.landing:
            return set()
        texts = (self.world.text(each[MANIFEST]) for each in (self.files_at(self.tip), self.landing))
        old, new = (json.loads(text)["dependencies"] for text in texts)
        return new.keys() - old.keys()

    @cached_property
    def strangers_pushes(self):
        if self.is_revert:
            return [push for push in self.pushes if push.user not in self.world.heal_bots]
        return [push for push in self.pushes if push.user not in self.world.agents and not push.is_rebase]

    @cached_property
    def changed_at(self):
        return max((push.at for push in self.pushes if not push.is_rebase), default=START)

    @cached_property
    def retargeted_at(self):
        said = ("changed target branch", "now targets")
        notes = (note for note in self.mr.notes if note.system and any(each in note.body for each in said))
        return max((note.created_at for note in notes), default=START)

    @cached_property
    def touched_at(self):
        """The guard may take an agent's own rebase for a change."""
        by_agents = (push.at for push in self.pushes if push.user in self.world.agents)
        return max([self.changed_at, self.retargeted_at, *by_agents])

    @cached_property
    def answers(self):
        """Of people with the role for it, without approvals that were revoked."""
        people, agent = self.world.people, self.world.agents[0]
        is_strict = self.policy["agents"][0].get("approval") == {"role": "maintainer"}
        entitled = people[:1] if is_strict and any(push.user is agent for push in self.pushes) else people
        given = (each for each in self.story.answers if each.user in entitled)
        return [each for each in given if each.name or self.mr.approvals.get(each.user) == each.at]

    def approved_since(self, moment):
        return any(not each.name for each in self.answers_since(moment))

    def answers_since(self, moment):
        """GitLab may have shown an older head for a while after the push."""
        heads = [push.after for push in self.pushes if push.at >= self.changed_at]
        return [each for each in self.answers if each.at > moment and each.head in heads]

    @property
    def is_approved(self):
        return self.approved_since(max(self.changed_at, self.retargeted_at))

    @cached_property
    def pipelines(self):
        """All on this head, oldest first."""
        return [each for each in self.mr.pipelines if each.source_sha == self.mr.sha]

    @cached_property
    def proofs(self):
        """The newest branch pipeline and the newest merge request pipeline."""
        newest = {each.source: each for each in self.pipelines}
        return [newest[source] for source in ("push", "merge_request_event") if source in newest]

    def _asked(self, issue):
        asked = {marker["agent"] for marker, _ in records(self.world, issue, "requested")}
        return asked or {self.world.agents[0].id}

    @cached_property
    def repairs(self):
        """The incidents, not yet over, that it is a repair of."""
        world, first = self.world, self.pushes[0]
        return [
            issue
            for issue in world.incidents()
            if any(marker["merge_request"] == self.mr.iid for marker, _ in records(world, issue, "tied"))
            or (
                self.mr.description == f"Repairs #{issue.iid}"
                and self.mr.target_branch == "main"
                and first.at > issue.created_at
                and first.user.id in self._asked(issue)
            )
            if not records(world, issue, "resolved") and issue.closed_by not in world.people
        ]

    @cached_property
    def order(self):
        """What the issue that it closes asks for, if a person gave that to an agent who pushed it."""
        order = self.world.orders.get(self.story.issue)
        return order.package if order and order.given_to in [push.user for push in self.pushes] else None


def differing(old, new):
    return {path: new.get(path) for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
