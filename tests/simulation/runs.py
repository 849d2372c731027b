"""One run of the real command, with the world moving and the network failing in the middle of it."""

import re
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest import mock

from gates.runner import Gate
from sandbox.faults import Hook
from tests.simulation.oracle import Violation
from tests.simulation.oracle.notices import check_late_stops, check_writes
from tests.simulation.oracle.objections import objections
from tests.simulation.oracle.stops import standing_stops
from tests.simulation.oracle.truth import landed, records
from tests.simulation.world import START
from tests.support.cli import mergeguard

GUARD, HEAL = "merge-guard", "request-fix"
MERGE_CALL = re.compile(r"/merge_requests/(\d+)/merge$")
_LOAD = Gate.load
FAULTS = {
    "429": {"status": 429, "headers": {"Retry-After": "1"}},
    "500": {"status": 500},
    "500 that lasts": {"status": 500, "times": 4},
    "502 with HTML": {"status": 502, "body": "<html>Bad gateway</html>"},
    "dropped connection": {"drop": True},
    "reply lost after the write": {"drop": True, "after_write": True},
    "502 after the write": {"status": 502, "after_write": True},
    "cut-off body": {"cut": True, "after_write": True, "status": 200},
}


class Killed(BaseException):
    pass


@dataclass
class Ambush:
    """Something that happens just before the run's nth request, write, merge call or gate."""

    before: str
    nth: int
    act: object


@dataclass
class MergeCall:
    mr: object
    index: int
    head: str
    arose: dict
    """For each objection, how many requests the run had made when it arose."""
    last_reading: int
    """How many it had made when it last wrote, or ran a gate."""
    objectors: list


@dataclass(kw_only=True)
class Watch(Hook):
    """A hook on every request, which knows the request."""

    next_up: tuple = ()

    def springs(self, method, path):
        self.next_up = (method, path)
        return True


class WorldTime:
    """Stands in for the `time` module, so that the product's pauses and its stopwatch follow the sandbox's clock."""

    def __init__(self, run):
        self.run = run

    def monotonic(self):
        return (self.run.world.now - START).total_seconds()

    def sleep(self, seconds):
        if self.run.is_dead:
            raise Killed
        self.run.world.clock.advance(seconds=seconds)

    def __getattr__(self, name):
        return getattr(time, name)


@dataclass
class Run:
    episode: object
    command: str
    mr: object = None
    ambushes: list = field(default_factory=list)
    options: tuple = ()
    requests: list = field(default_factory=list)
    verdicts: dict = field(default_factory=dict)
    subject: object = None
    """The merge request that it last asked about."""
    is_disturbed: bool = False
    is_faulted: bool = False
    is_dead: bool = False
    _seen: Counter = field(default_factory=Counter)
    _last_reading: int = 0
    _next_path: str = ""
    _places: list = field(default_factory=list)
    _arose: dict = field(default_factory=dict)
    _merge_calls: list = field(default_factory=list)

    def __post_init__(self):
        self.world, self.tally = self.episode.world, self.episode.tally
        self.began = self.world.now

    @property
    def writes(self):
        """A retry that GitLab forbids changes nothing, and only asking tells."""
        sent = (each for each in self.requests if each.method != "GET" and ".git/" not in each.path)
        return [each for each in sent if not (each.status == 403 and each.path.endswith("/retry"))]

    def go(self):
        world, gitlab = self.world, self.world.gitlab
        world.note(f"{self.command} {self.mr.reference if self.mr else 'sweeps'} {' '.join(self.options)}")
        self.tally[f"run: {self.command}"] += 1
        with self._machine():
            try:
                ran = mergeguard(*self._arguments(), env=self._environment())
            except Killed:
                ran = None
            except Exception as error:
                last_words = " ".join(str(error).partition("This is a bug")[0].split()[-12:])
                raise Violation("crash", f"{self.command}: {last_words}") from error
        if gitlab.crashes:
            raise gitlab.crashes.pop(0)
        self.requests = [log[index] for log, index in self._places if index < len(log)]
        self._describe(ran)
        check_writes(self.writes)
        for call in self._merge_calls:
            self._check(call)
        if ran and ran.exit_code and not (self.is_disturbed or self.is_faulted):
            raise Violation("crash", f"{self.command} failed with nothing in its way: {ran.stderr}")
        return self

    def _arguments(self):
        only = ["--mr", self.mr.iid] if self.mr else []
        return [self.command, "--project", self.world.project.path, *only, *self.options, "--format", "json"]

    def _environment(self):
        return {
            "CI_SERVER_URL": self.world.gitlab.url,
            "MERGEGUARD_MERGE_TOKEN": self.world.merge_bot.token,
            "MERGEGUARD_HEAL_TOKEN": self.world.heal_bot.token,
            "MERGEGUARD_DEBUG": "1",
            "NO_PROXY": "127.0.0.1",
        }

    @contextmanager
    def _machine(self):
        """Each command has a machine of its own, where the other's lock file does not hold it up."""
        gitlab = self.world.gitlab
        watch = Watch("*", "", None, 0, callback=lambda: self._before(*watch.next_up))
        (folder := gitlab.directory / self.command).mkdir(exist_ok=True)
        with (
            mock.patch.multiple(gitlab, hooks=[watch], faults=[]),
            mock.patch.object(tempfile, "tempdir", str(folder)),
            mock.patch("forge.transport.time", WorldTime(self)),
            mock.patch.object(self.world, "is_in_a_run", True),
            mock.patch.object(Gate, "load", lambda gate: self._before_a_gate() or _LOAD(gate)),
            mock.patch("forge.mirror.Mirror", self.episode.mirror),
            mock.patch("gitlab.Gitlab.http_request", self.episode.http_request),
        ):
            yield

    def _before(self, method, path):
        gitlab, is_git, merging = self.world.gitlab, ".git/" in path, MERGE_CALL.search(path)
        if about := re.search(r"/merge_requests/(\d+)", path):
            self.subject = self.world.project.merge_requests.get(int(about[1]))
        is_write = method != "GET" and not (is_git and "upload-pack" in path)
        self._next_path = path
        self._spring(["request", *["write"] * is_write, *["merge"] * bool(merging)], f"{method} {path}")
        if merging and (mr := self.subject).state == "opened":
            if self.world.is_batch(mr):
                raise Violation("wrong merge", f"{mr.reference}: it is a batch")
            self._observe(0)
            arose = {name: index for (each, name), index in self._arose.items() if each is mr}
            call = MergeCall(mr, len(self._places), mr.sha, arose, self._last_reading, self._objectors(mr))
            self._merge_calls.append(call)
        log = gitlab.git_requests if is_git else gitlab.requests
        self._places.append((log, len(log)))
        if is_write:
            self._last_reading = len(self._places)

    def _before_a_gate(self):
        try:
            self._spring(["gate"], "a gate")
        except Exception as crash:  # The guard would take it for the gate's own.
            self.world.gitlab.crashes.append(crash)
        self._last_reading = len(self._places)

    def _spring(self, kinds, what):
        for ambush in self.ambushes:
            if ambush.before in kinds and ambush.nth == self._seen[ambush.before] and not self.is_dead:
                self.world.note(f"  before {what}:")
                ambush.act(self)
        self._seen.update(kinds)

    def _objectors(self, mr):
        return [
            *(stop.person for stop in standing_stops(self.world, mr).values()),
            *self.world.freezes.values(),
        ]

    # What an ambush can do

    @contextmanager
    def disturbance(self):
        """Objections that arise inside are dated. All others were there for the guard to see."""
        self.tally["run: overlapped"] += not self.is_disturbed
        self.is_disturbed = True
        self._observe(0)
        yield
        self._observe(len(self._places))

    def fail(self, name):
        self.world.note(f"fault: {name}")
        self.tally["run: with a fault"] += not self.is_faulted
        self.is_faulted = True
        self.world.gitlab.fail("*", "", **FAULTS[name])

    def refuse(self, status, pattern=None):
        """From now on GitLab refuses to show this, or else what the run is about to read."""
        pattern = pattern or f"^{re.escape(self._next_path)}$"
        self.world.note(f"fault: {status} for {pattern}")
        self.tally["run: with a refused read"] += 1
        self.is_faulted = True
        self.world.gitlab.fail("GET", pattern, status=status, times=None)

    def kill(self, after_the_request):
        """No later request arrives, and the process unwinds at its next pause."""
        self.world.note(f"killed{' just after it' * after_the_request}")
        self.tally["run: killed"] += 1
        self.is_dead = self.is_faulted = True
        self.world.gitlab.faults.clear()
        self.world.gitlab.fail("*", "", drop=True, after_write=after_the_request)
        self.world.gitlab.fail("*", "", drop=True, times=None)

    def _observe(self, index):
        standing = [(mr, name) for mr in self.world.merge_requests() for name in objections(self.world, mr)]
        self._arose = {key: self._arose.get(key, index) for key in standing}

    # Afterwards

    def _check(self, call):
        mr, request = call.mr, self.requests[call.index]
        is_last = call is [each for each in self._merge_calls if each.mr is mr][-1]
        if not (is_last and (mr.state == "locked" or mr.merged_by is self.world.merge_bot)):
            return
        judged = [marker["head"] for marker, _ in records(self.world, mr, "judged")]
        if request.params.get("sha") != call.head or call.head not in judged:
            raise Violation("wrong merge", f"{mr.reference}: it is not the commit that was judged")
        for name, arose in sorted(call.arose.items()):
            if arose <= call.last_reading:
                raise Violation("wrong merge", f"{mr.reference}: {name}")
            self.tally[f"race: {name}"] += 1
            self.tally[f"race width: {call.index - arose}"] += 1
        self.tally["merges: in the last reading"] += bool(call.arose)
        if mr.merged:
            self._check_landing(mr, [each for each in call.objectors if each in self._objectors(mr)])

    def _check_landing(self, mr, objectors):
        events = (each for each in (*mr.state_events, *mr.label_events) if each.created_at > self.began)
        # What an agent also undid in that instant is the next sweep's to tell.
        was_undone = any(
            each.user in self.world.agents and each.action in ("reopened", "remove") for each in events
        )
        if objectors and not (self.is_faulted or was_undone):
            check_late_stops(self.world, mr, objectors)
            self.tally["late stops reported"] += 1
        on_main = self.world.project.pipelines_by_owner["main"]
        if mr.target_branch == "main" and not any(each.sha == landed(mr) and each.jobs for each in on_main):
            raise Violation("merge not tested", f"{mr.reference}: no pipeline ran for it on main")

    def _describe(self, ran):
        document = ran.json if ran and ran.stdout.strip() else {}
        for each in document.get("merge_requests", ()):
            codes = " ".join(reason["code"] for reason in each["reasons"])
            self.world.note(f"  -> !{each['iid']} {'merged' if each['merged'] else each['verdict']} {codes}")
            self.tally[f"verdict: {each['verdict']}"] += 1
            self.verdicts[self.world.project.merge_requests[each["iid"]]] = (each["verdict"], codes.split())
        for each in document.get("actions", ()):
            if each["done"]:
                self.world.note(f"  -> {each['merge_request'] or ''} {each['issue'] or ''} {each['message']}")
        for each in document.get("errors", ()):
            self.world.note(f"  -> error: {each['cause']}")
