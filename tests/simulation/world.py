"""One project on the sandbox, and the simulation's own record of what was done to it."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache

import yaml

from sandbox.clock import MILLISECOND, Clock
from tests.simulation.runner import Runner

START = datetime(2031, 3, 3, tzinfo=UTC)
TICK = timedelta(minutes=7)
"""Time passes in whole ticks, and no deadline is within a minute of one. So none falls between two runs in a row."""
WINDOW = (START + timedelta(minutes=59), START + timedelta(minutes=906))
PAGES = [f"pages/page_{number}.txt" for number in range(8)]
LINES = 60
TESTS = "tests/test_app.py"
MANIFEST = "package.json"
POLICY = ".mergeguard.yml"
_OF_THE_QUEUE = {"clashes", "meddling", "rush"}
_OTHER_WAYS = ["overlap", "always", "never"]
TASK = "id: T-1\ntitle: Sum up\ntype: feature\nstatus: todo\npriority: high\nowner: human\n"
FILES = {
    ".gitlab-ci.yml": "test:\n  script: pytest\n",
    "app.py": "def total(prices):\n    return sum(prices)\n",
    TESTS: "from app import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n",
    MANIFEST: json.dumps({"dependencies": {"react": "18.2.0"}}, indent=2),
    "tasks/sum.yml": TASK,
    **{page: "".join(f"line {number} of {page}\n" for number in range(LINES)) for page in PAGES},
}


class StillClock(Clock):
    """Real time does not move it, so a seed gives the same commits and the same story on any machine."""

    def __init__(self):
        super().__init__()
        self.moment = START

    def now(self):
        with self._lock:
            self.moment += MILLISECOND
            return self.moment

    def advance(self, **duration):
        self.moment += timedelta(**duration)


@dataclass(frozen=True)
class Push:
    branch: str
    user: object
    at: datetime
    after: str | None
    is_rebase: bool
    is_on_record: bool
    """GitLab shows an event that names the branch."""


@dataclass(frozen=True)
class Answer:
    user: object
    choice: str
    name: str
    """Empty for an approval."""
    at: datetime
    head: str


@dataclass(frozen=True)
class Stop:
    person: object
    at: datetime
    head: str


@dataclass(frozen=True)
class Order:
    """An issue that names a package."""

    package: str
    given_to: object
    """The agent that a person gave it to, for as long as its words are that person's."""


@dataclass
class Story:
    """What was done to one merge request."""

    stops: dict = field(default_factory=dict)
    """By kind: those that a person set and no person has lifted."""
    issue: object = None
    """The one that it says it closes."""
    stopped_heads: list = field(default_factory=list)
    """Also of stops that were lifted."""
    answers: list = field(default_factory=list)
    commands: list = field(default_factory=list)
    """People's notes that speak to the guard."""
    resumes: list = field(default_factory=list)
    declared_ready: bool = False
    was_a_draft: bool = False
    was_retargeted_by_hand: bool = False
    others_had_a_say: bool = False


class World:
    def __init__(self, gitlab, themes, dice):
        self.gitlab, self.themes, self.dice = gitlab, themes, dice
        self.clock = gitlab.clock = StillClock()
        self.log = []
        self.stories = defaultdict(Story)
        self.freezes = {}
        """The issues that a person opened as a freeze, and that no person has closed; each with that person."""
        self.stopped_issues = {}
        self.orders, self.patches = {}, {}
        self.trials, self.false_trials = [], []
        self._pushes = (None, [])
        self.lags = self.is_in_a_run = False
        self.swept_at = START
        """When the last sweep began that nothing disturbed, and that could write."""
        self._rebased, self._in_bulk, self._serial = set(), {}, 0
        self._trees = set()
        self.files, self.text = cache(self._files), cache(self._text)

        self.project = project = gitlab.add_project("acme/shop")
        project.repository.merge_base = cache(project.repository.merge_base)
        self.merge_bot, self.heal_bot = self.join("merge-bot", 40, True), self.join("heal-bot", 30, True)
        self.agents = [self.join("coding-agent", 30, True), self.join("second-agent", 30, True)]
        self.merge_bots, self.heal_bots = [self.merge_bot], [self.heal_bot]
        """Former ones too."""
        self.forgotten = set()
        """Those that were replaced and not put into `guard_accounts`. The day's counts begin anew."""
        self.people = [self.join("maintainer", 40), self.join("developer", 30)]
        """Former members too."""
        self.bystanders = [self.join("review-bot", 30, True), self.join("reporter", 20)]
        self.maintainer = project.as_user(self.people[0])
        project.merge_method = dice.choice(["merge"] * 4 + ["ff", "rebase_merge"])
        project.squash_option = dice.choice(["default_off"] * 3 + ["always"])
        self.removes_branches = dice.random() < 0.5
        project.merge_pipelines_enabled = dice.random() < 0.2
        project.only_allow_merge_if_all_discussions_are_resolved = dice.random() < 0.2
        self.policy = self._policy()
        self.runner = Runner(self)
        with self.runner.calm():
            self.maintainer.push("main", {**FILES, POLICY: yaml.safe_dump(self.policy)}, "Begin")
        for branch in ("release", "attic") if "targets" in themes else ():
            self.maintainer.push(branch, start="main", pipeline=False)

    def join(self, username, role, bot=False):
        user = self.gitlab.add_user(username, bot=bot)
        self.project.add_member(user, role)
        return user

    def _policy(self):
        choose, themes = self.dice.choice, self.themes
        policy = {
            "mode": choose(["auto", "advise"]) if "second_thoughts" in themes else "auto",
            "agents": [
                {"id": each.id, "username": each.username, "emails": self.emails} for each in self.agents
            ],
            "owners": ["maintainer"],
            "required_jobs": ["test"],
            "target_branches": ["main", "release"],
            "gates": {"task_files": {"folder": "tasks"}},
            "up_to_date": choose(["queue"] * 4 + ([] if themes & _OF_THE_QUEUE else _OTHER_WAYS)),
            "quiet_minutes": choose([2, 10]),
            "answer_minutes": 120,
            "approval": choose([{"always": True}, {"paths": PAGES[:4]}]) if "approvals" in themes else {},
            "merge_request_failures": choose(["note", "note", "issue"]),
            "max_fix_attempts": choose([1, 2, 3]),
            "max_requests_per_day": choose([2, 4, 30]),
            "max_open_issues": choose([1, 2, 6]),
            "max_rebases": choose([1, 2, 5]),
            "max_retries": choose([1, 1, 2]),
            "max_merges_per_day": choose([1, 2, 3]) if "daily_cap" in themes else 50,
            "max_merges_since_green": choose([1, 2]) if "slow_main" in themes else 10,
            "live": {"revert": choose(["merge", "merge", "draft"])},
        }
        if "approvals" in themes or "extras" in themes or "flaky" in themes:
            policy["agents"][0]["approval"] = {"role": choose(["developer", "developer", "maintainer"])}
        if "window" in themes:
            start, end = (f"{moment:%Y-%m-%d %H:%M}" for moment in WINDOW)
            policy["freeze"] = {"windows": [{"from": start, "to": end}]}
        return policy

    @property
    def emails(self):
        return [agent.email for agent in self.agents]

    @property
    def now(self):
        return self.clock.moment

    def tick(self, ticks):
        self.clock.moment = START + TICK * ((self.now - START) // TICK + ticks)
        self.catch_up()

    def stall(self, *kinds):
        """GitLab's background work of these kinds waits for the next tick."""
        self.gitlab.background.stall(*kinds)
        self.lags = True

    def catch_up(self):
        self.gitlab.background.catch_up()
        self.lags = False

    def serial(self):
        self._serial += 1
        return self._serial

    def note(self, line):
        self.log.append(f"{self.now:%d %H:%M} {line}")

    # Who acts

    def somebody(self, *groups):
        return self.project.as_user(self.dice.choice([user for group in groups for user in group]))

    def agent(self):
        return self.project.as_user(self.agents[self.dice.random() < 0.15])

    @property
    def staff(self):
        return [person for person in self.people if self.project.role(person)]

    @property
    def guard_accounts(self):
        return [*self.merge_bots, *self.heal_bots]

    @property
    def merger_emails(self):
        """Of all who make merge commits, but for the account that builds batches."""
        return {each.email for each in (*self.merge_bots, *self.people, *self.agents)}

    def person(self):
        return self.somebody(self.staff)

    def no_person(self):
        return self.somebody(self.agents, self.bystanders[:1])

    # What there is

    def merge_requests(self, state="opened"):
        every = self.project.merge_requests.values()
        return [mr for mr in every if state in (None, mr.state) and not self.is_batch(mr)]

    def batches(self, state="opened"):
        every = self.project.merge_requests.values()
        return [mr for mr in every if state in (None, mr.state) and self.is_batch(mr)]

    def is_batch(self, mr):
        return mr.author in self.heal_bots and not mr.source_branch.startswith("mergeguard/revert-")

    def incidents(self):
        return [issue for issue in self.project.issues.values() if markers(issue.description, "opened")]

    def pushes(self):
        """All of them, also those whose event is late or names no branch."""
        events = self.project.events
        state = (len(events), len(self._rebased), len(self._in_bulk), sum(event.visible for event in events))
        if state != self._pushes[0]:
            self._pushes = (state, self._read_pushes())
        return self._pushes[1]

    def _read_pushes(self):
        found, first_pushers = [], {}
        for event in self.project.events:
            branch, after = self._in_bulk.get(event.id) or (event.data["ref"], event.data["commit_to"])
            is_guards_branch = first_pushers.setdefault(branch, event.author) in self.heal_bots
            by_guard = event.author in self.heal_bots and not is_guards_branch
            is_rebase, on_record = by_guard or event.id in self._rebased, event.visible and event.data["ref"]
            found.append(Push(branch, event.author, event.created_at, after, is_rebase, bool(on_record)))
        return found

    def stop(self, mr, kind, person=None):
        """Puts on record what that person is about to do."""
        person = person or self.person()
        self.stories[mr].stops[kind] = Stop(person.user, self.clock.now(), mr.sha)
        self.stories[mr].stopped_heads.append(mr.sha)
        self.stories[mr].others_had_a_say = True
        return person

    def rebase(self, actor, mr):
        self.catch_up()
        if mr.state == "opened" and mr.sha != actor.rebase(mr):
            self._rebased.add(self.project.events[-1].id)

    def push_in_bulk(self, actor, branch, files):
        others = {f"scratch-{self.serial()}": {} for _ in range(3)}
        actor.push_many(others)
        heads = actor.push_many({branch: files, **others})
        self._in_bulk[self.project.events[-1].id] = (branch, heads[branch])

    def read(self, ref, path):
        """`ref` may be a tree that `files` has listed."""
        tree = ref if ref in self._trees else self.project.repository.tree_of(self.project.head(ref))
        blob = self.files(tree).get(path)
        return blob and self.text(blob)

    def edit(self, ref, page, word="change"):
        lines = self.read(ref, page).splitlines(keepends=True)
        lines[self.dice.randrange(LINES)] = f"{word} {self.serial()}\n"
        return {page: "".join(lines)}

    def page(self):
        return self.dice.choice(PAGES[:2] if "crowding" in self.themes else PAGES)

    def pages_with(self, ref, word):
        return [page for page in PAGES if word in self.read(ref, page)]

    def broken_pages(self, ref):
        """Those with a bug, or with a half whose other half is there too."""
        halves = {
            page: set(re.findall(r"half-\d+", self.read(ref, page))) for page in self.pages_with(ref, "half")
        }
        count = Counter(half for found in halves.values() for half in found)
        clashing = [page for page, found in halves.items() if any(count[half] > 1 for half in found)]
        return [*self.pages_with(ref, "bug"), *clashing]

    def mended(self, ref):
        sick = [*self.broken_pages(ref), *self.pages_with(ref, "outage")]
        return {page: re.sub("bug|outage|half", "fix", self.read(ref, page)) for page in sick}

    def _files(self, tree):
        self._trees.add(tree)
        return {path: entry.sha for path, entry in self.project.repository.objects.changes(None, tree)}

    def _text(self, blob):
        return self.project.repository.objects.read(blob)[1].decode()


@lru_cache(maxsize=10_000)
def markers(text, kind):
    """The guard's records of one kind, read as any outside tool would read them."""
    start = f"<!-- mergeguard:v1:{kind} "
    lines = text.split("\n") if start in text else ()
    return [json.loads(line[len(start) : -len(" -->")]) for line in lines if line.startswith(start)]
