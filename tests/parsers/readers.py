"""Everything that reads outside text, each with a valid sample.

A reader is called below the catch-alls of the gates' runner and the command line, and what it returns is
put to its next use. It may raise `MergeguardError` and nothing else.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import yaml

from autoheal.live.client import Reply
from autoheal.live.expectations import judged
from autoheal.triage import triage
from forge import markdown as md
from forge.closing import said_to_close
from forge.facts import Note, User
from gates.change import CheckContext, RequestingIssue
from gates.running import mutation_gate
from gates.running.mutation_gate.records import identity
from gates.running.mutation_gate.reports import judge_reports
from gates.static import STATIC_GATES, itemator, security_gate
from ledger.answers import looks_like_answer, spelling
from ledger.markers import Judged, Notice, marked, marker_in, without_markers
from mergeguard.console import to_json
from mergeguard.drill import agent, results, scenario
from mergeguard.evidence.replay import saved
from mergeguard.setup.ci_file import CiFile
from mergeguard.trial import plan, record
from rules.errors import MergeguardError
from rules.group_policy import parse_group_policy
from rules.junit import read_junit
from rules.policy import parse_policy
from rules.settings.live import LiveCheck
from rules.validation import parse
from sandbox import GitLab
from tests.gates.test_integrity.edits import csharp, go, java, javascript, python, ruby, rust
from tests.parsers.memory import change_of
from tests.support.team import Team, failing

_SAMPLES = Path(__file__).with_name("samples")
DOCUMENTS = yaml.safe_load((_SAMPLES / "documents.yml").read_text())
FILES = yaml.safe_load((_SAMPLES / "changed_files.yml").read_text())
FILES |= {each.PATH: each.SOURCE for each in (python, javascript, go, java, ruby, rust, csharp)}

_NOW = datetime(2030, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)
_POLICY = parse_policy(b"""
gates:
  task_files: {folder: tasks}
  human_only_files: {keys: [{file: tsconfig.json, keys: [compilerOptions.*]}, {file: Pipfile, keys: [source]}]}
""")
_UNCHANGED = {
    "tasks/T-1.yml": FILES["tasks/T-2.yml"].replace("T-1", "").replace("T-2", "T-1"),
    f"ci/{'a' * 200}.yml": "",
}
_REPORTED = dict.fromkeys(("src/cart.js", "src/cart.rs", "src/shop/Cart.java"), "a = 1;\nb = a + 2;\n")
_CANNOT_READ = ("unreadable", "not_scanned", "report_unusable", "task.invalid")
_SYNTAXES = {
    "toml": (".toml", "Pipfile", "uv.lock", "Cargo.lock"),
    "json": (".json", ".ipynb", "Pipfile.lock", "composer.lock"),
    "yaml": (".yml", ".yaml"),
    "xml": (".xml", ".csproj"),
}


@dataclass(frozen=True)
class Reader:
    family: str
    syntax: str
    read: Callable[[bytes], object]
    source: str | Callable[[], str]

    @property
    def sample(self):
        return self.source() if callable(self.source) else self.source

    def refusal(self, data):
        """Why it was refused, or nothing."""
        try:
            self.read(data)
        except MergeguardError as error:
            assert error.cause and error.remedy
            return error.cause
        return ""


def _shown(*gate_results):
    """A gate refuses a file with a finding."""
    to_json(msgspec.to_builtins(gate_results))
    for finding in (finding for result in gate_results for finding in result.findings):
        if finding.code.endswith(_CANNOT_READ) or "cannot be read" in finding.message:
            raise MergeguardError(finding.message, finding.remedy)


def _changed_file(path, data):
    """As the new version of the file, and as the old."""
    sides = [({path: FILES[path]}, {path: data}), ({path: data}, {path: FILES[path]})]
    changes = [change_of(_UNCHANGED | base, head) for base, head in sides]
    _shown(*(gate.load()(change, _POLICY) for change in changes for gate in STATIC_GATES))


def _as_file(name, read, data):
    with TemporaryDirectory() as folder:
        (Path(folder) / name).write_bytes(data)
        read(Path(folder) / name)


def _security_report(path):
    _shown(security_gate.check(change_of({}, _REPORTED, run=CheckContext(scans=(path,))), _POLICY))


def _mutation_report(path):
    if result := judge_reports(change_of({}, _REPORTED, run=CheckContext(scans=(path,))), _POLICY):
        _shown(result)


def _shard(path):
    _shown(mutation_gate.check(change_of({}, _REPORTED, run=CheckContext(combine=path.parent)), _POLICY))


def _policy(data):
    policy = parse_policy(data)
    for own in map(policy.for_agent, [None, *policy.agents[:3]]):
        own.jobs_required_for(("src/cart.py",))
    for window in policy.freeze.windows:
        window.open_until(_NOW)


def _group_policy(data):
    parse_group_policy(data, "group-policy.yml").for_project(["acme/shop", "101"], b"required_jobs: [lint]")


def _ci_file(data):
    file = CiFile(data, ".gitlab-ci.yml")
    return file.entries, file.includes(".mergeguard/ci.yml"), file.with_include(".mergeguard/ci.yml")


def _text(data):
    """GitLab stores only valid UTF-8."""
    return data.decode(errors="replace")


def _issue(data):
    text = _text(data)
    base = _UNCHANGED | {path: FILES[path] for path in ("package.json", "src/cart.py")}
    head = {
        "package.json": "{}",
        "src/cart.py": "",
        "db/schema.sql": "--",
        "Makefile": "all:",
        f"docs/{'a' * 200}": "a",
    }
    change = change_of(base, head, issue=RequestingIssue(text[:255], text), description=text)
    _shown(itemator.check(change, _POLICY))
    said_to_close(text, "acme/shop", "https://gitlab.example/acme/shop")


def _note(data):
    text = _text(data)
    looks_like_answer(
        Note(id=1, body=without_markers(text), author=User(id=1, username="a"), created_at=_NOW)
    )
    return spelling(text), md.text(text), md.block(text), marker_in(text, Notice)


def _marker(data):
    found = marker_in(f"<!-- mergeguard:v1:judged {_text(data).replace(chr(10), '')} -->", Judged)
    if found:
        marked(md.own("Again"), found)
        return [at + _DAY < _NOW for at in (found.since, *found.waiting_since.values())]
    return None


def _trial_record(path):
    return [run.began + _DAY < _NOW for run in record.load(path.parent).runs]


def _live_reply(data):
    check = LiveCheck(url="/", contains=("ok",), json={"status": "ok", "version": "1.5", "items.0.id": "1"})
    judged(check, Reply(status=200, headers={}, text=_text(data), seconds=0))


@cache
def _snapshot():
    with GitLab() as gitlab, TemporaryDirectory() as folder:
        team = Team(gitlab)
        mr = team.agent_opens({"requirements.txt": "left-pad\n"}, jobs=[failing()])
        team.person.comment(mr, "mergeguard keep left-pad")
        team.guard(mr, "--save-snapshots", folder, "--dry-run")
        return next(Path(folder).rglob("*.json")).read_text()


def _typed(kind):
    return partial(parse, kind=kind, name="file")


def _document(name, family, syntax, read):
    return {name: Reader(family, syntax, read, DOCUMENTS[name])}


def _file(path):
    syntax = next((syntax for syntax, endings in _SYNTAXES.items() if path.endswith(endings)), "text")
    return Reader("Changed files", syntax, partial(_changed_file, path), FILES[path])


def _shard_sample():
    return DOCUMENTS["mutation shard"].replace("CHANGE", identity(change_of({}, _REPORTED).diff))


_scan = partial(partial, _as_file, "report")
READERS = {
    **_document("policy", "Settings", "yaml", _policy),
    **_document("group policy", "Settings", "yaml", _group_policy),
    "CI file, for `init`": Reader("Settings", "yaml", _ci_file, FILES[".gitlab-ci.yml"]),
    **{path: _file(path) for path in FILES},
    **_document("GitLab security report", "Reports", "json", _scan(_security_report)),
    **_document("SARIF", "Reports", "json", _scan(_security_report)),
    **_document("Stryker", "Reports", "json", _scan(_mutation_report)),
    **_document("PIT", "Reports", "xml", _scan(_mutation_report)),
    **_document("cargo-mutants", "Reports", "json", _scan(_mutation_report)),
    "mutation shard": Reader(
        "Reports", "json", partial(_as_file, "mutation_gate.json", _shard), _shard_sample
    ),
    **_document("JUnit", "Reports", "xml", partial(read_junit, name="report.xml")),
    **_document("job log", "Free text", "text", partial(triage, policy=_POLICY)),
    **_document("issue", "Free text", "text", _issue),
    **_document("note", "Free text", "text", _note),
    **_document("marker", "Free text", "json", _marker),
    **_document("live reply", "Free text", "json", _live_reply),
    **_document("trial plan", "Evidence", "yaml", lambda data: _typed(plan.Plan)(data).fingerprint),
    **_document(
        "trial record",
        "Evidence",
        "json",
        partial(_as_file, record.RECORD_FILE, _trial_record),
    ),
    "drill scenario": Reader(
        "Evidence",
        "yaml",
        _typed(scenario.Scenario),
        (scenario.BUILT_IN / "faults/12-repairs-at-the-cap.yml").read_text,
    ),
    **_document("drill results", "Evidence", "json", _typed(results.Results)),
    **_document("agent's result file", "Evidence", "json", _typed(agent.Report)),
    "saved snapshot": Reader(
        "Evidence", "json", lambda data: saved.from_bytes(data, "file").replay(), _snapshot
    ),
}
