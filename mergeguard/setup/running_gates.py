"""Finds the job that runs the project's tests, so that the running gates can share its set-up."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import basename, dirname, join, normpath

from mergeguard.setup.ci.conditions import variables_of
from mergeguard.setup.ci.documents import Values, items, mapping, words
from mergeguard.setup.ci.pipelines import JobDefinition
from mergeguard.setup.ci.project import Pipelines
from mergeguard.setup.ci.required import candidates
from mergeguard.setup.ci.sources import Files
from mergeguard.setup.includes import yaml_value
from rules.text import listed, quoted

SETUP_JOB = ".mergeguard_test_setup"
_COMMAND = re.compile(
    r"(?:cd (?P<folder>[\w./-]+) *&& *)?(?P<variables>(?:\w+=[^\s'\"]* +)*)(?:"
    r"(?P<wrapper>(?:uv|poetry|pdm|pipenv) run(?: +--[\w=-]+)* +)?(?P<bin>[\w./-]*/)?"
    r"(?:(?:python[\d.]* -m )?coverage run(?: --\S+)* -m |python[\d.]* -m )?(?P<Python>pytest)"
    r"|(?P<JavaScript>(?:npx|yarn|pnpm(?: exec)?) (?:vitest|jest)|(?:npm|yarn|pnpm)(?: run)? test[\w:-]*)"
    r"|(?P<Go>go test|gotestsum))(?: +(?P<arguments>.*))?"
)
_LANGUAGES = ("Python", "JavaScript", "Go")
_NODE_RUNNER = re.compile(rb'"(?:vitest|jest)"\s*:|node [^"]*--test\b')
_SHARED = ("image", "services", "tags", "inherit")
# pytest's options that choose tests or make them work. The others only report.
_SWITCHES = ("--doctest-modules", "--no-migrations", "--nomigrations")
_WITH_A_VALUE = ("-m", "-k", "-p", "-o", "--ds", "--import-mode", "--asyncio-mode")
_WITH_A_PATH = ("-c", "--ignore", "--deselect")


@dataclass
class RunningGates:
    settings: dict[str, list[str]] = field(default_factory=dict)
    """The gates that can run, each with its arguments for pytest."""
    inputs: Values = field(default_factory=dict)
    """For the template."""
    setup_job: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _TestRun:
    job: JobDefinition
    command: re.Match[str]
    earlier: list[str]
    """The lines of its script before the command."""

    @property
    def language(self) -> str:
        return next(name for name in _LANGUAGES if self.command[name])

    @property
    def folder(self) -> str:
        lines = [*words(self.job.fields.get("before_script")), *self.earlier]
        steps = [step for line in lines for step in re.findall(r"(?:^|&& *)cd ([\w./-]+)", line, re.M)]
        return normpath(join(".", *steps, self.command["folder"] or "."))


def find_running_gates(pipelines: Pipelines, files: Files) -> RunningGates:
    """A gate that cannot run would stop every merge, so in doubt it stays off."""
    jobs = (job for each in candidates(pipelines).values() for job in each.jobs)
    own = (job for job in jobs if all(job.name in each.jobs for each in pipelines.all))
    runs = [run for job in own for run in _test_runs(job, files)]
    if not runs:
        return _off("no job runs pytest, vitest, jest or `go test` as a line of its script")
    if len(places := {(run.language, run.folder) for run in runs}) > 1:
        names = listed(dict.fromkeys(run.job.name for run in runs))
        return _off(f"the tests of {names} need {len(places)} set-ups")
    run, stages = runs[0], pipelines.stages
    needed = _needed(run.job)
    if any(job.stage not in stages[: stages.index(pipelines.gate_stage) + 1] for job in needed):
        return _off(f"{quoted(run.job.name)} needs a job of a later stage than theirs")
    gates = RunningGates({"red_check": []}, {"test_setup": SETUP_JOB}, _setup_job(run))
    if needed:
        gates.inputs["test_jobs"] = [{"job": job.name, "optional": True} for job in needed]
    if run.language == "Python":
        options, paths = _pytest_arguments(run, files)
        # red_check starts pytest in the folder of the tests' own project, so paths would not fit.
        shared = options if run.folder == "." or not {*options} & {*_WITH_A_PATH} else []
        gates.settings = {"mutation_gate": [*options, *paths], "red_check": shared}
    elif run.language == "JavaScript" and any(b"@stryker-mutator/core" in text for text in _packages(files)):
        gates.settings["mutation_gate"] = []
    elif run.language == "JavaScript":
        gates.notes.append("`mutation_gate` needs Stryker. See docs/reference/gates/mutation_reports.md.")
    gates.notes.append(f"{listed(gates.settings)} will run with the set-up of {quoted(run.job.name)}.")
    return gates


def _off(reason: str) -> RunningGates:
    return RunningGates(
        notes=[f"The running gates are off, since {reason}. See docs/reference/templates.md."]
    )


def _test_runs(job: JobDefinition, files: Files) -> Iterator[_TestRun]:
    lines = words(job.fields.get("script"))
    for at, line in enumerate(lines):
        command = _COMMAND.fullmatch(" ".join(line.replace("\\\n", " ").split()))
        if command and (not command["JavaScript"] or any(map(_NODE_RUNNER.search, _packages(files)))):
            yield _TestRun(job, command, lines[:at])


def _packages(files: Files) -> Iterator[bytes]:
    paths = (path for path in files.paths or () if basename(path) == "package.json")
    return (files.read(path) or b"" for path in paths if "node_modules" not in dirname(path))


def _needed(job: JobDefinition) -> list[JobDefinition]:
    """The jobs whose artifacts it gets."""
    jobs, stages = job.pipeline.jobs, job.pipeline.stages
    for keyword in ("dependencies", "needs"):
        if keyword in job.fields:
            names = (mapping(each).get("job", each) for each in items(job.fields[keyword]))
            return [jobs[name] for name in names if isinstance(name, str) and name in jobs]
    earlier = stages[: stages.index(job.stage)] if job.stage in stages else []
    return [other for other in jobs.values() if other.stage in earlier and "artifacts" in other.fields]


def _setup_job(run: _TestRun) -> str:
    """References follow later edits of the test job. Variables are copied, since `extends` cannot merge a reference."""
    job, command = run.job, run.command
    keys = {key: _reference(job.name, key) for key in _SHARED if key in job.fields}
    if cache := _inherited(job, "cache"):
        keys["cache"] = cache
    [row, *_] = [*items(mapping(job.fields.get("parallel")).get("matrix")), {}]
    variables = variables_of(job.fields) | {key: words(value)[-1] for key, value in mapping(row).items()}
    if variables:
        keys["variables"] = yaml_value(variables)
    lines = [*run.earlier, *([f"cd {command['folder']}"] if command["folder"] else [])]
    lines += [f"export {command['variables'].strip()}"] if command["variables"] else []
    if command["wrapper"] or command["bin"]:
        python = f"{command['wrapper'] or ''}{command['bin'] or ''}python"
        lines.append(f"export MERGEGUARD_PYTHON=\"$({python} -c 'import sys; print(sys.executable)')\"")
    lines += ['cd "$CI_PROJECT_DIR"'] if run.folder != "." else []
    steps = [*filter(None, [_inherited(job, "before_script")]), *map(yaml_value, lines)]
    text = "".join(f"  {key}: {value}\n" for key, value in keys.items())
    text += "  before_script:\n" * bool(steps) + "".join(f"    - {step}\n" for step in steps)
    text = text or "  variables: {}\n"
    return f"\n# What the running gates share with the tests.\n{SETUP_JOB}:\n{text}"


def _inherited(job: JobDefinition, key: str) -> str | None:
    config = job.pipeline.config
    if key in job.fields:
        return _reference(job.name, key)
    if "inherit" in job.fields:
        return None
    if key in mapping(config.keyword("default")):
        return _reference("default", key)
    return _reference(key) if key in config.top else None


def _reference(*path: str) -> str:
    return f"!reference [{', '.join(map(yaml_value, path))}]"


def _pytest_arguments(run: _TestRun, files: Files) -> tuple[list[str], list[str]]:
    """Options and test paths, as seen from the top of the repository."""
    try:
        given = shlex.split(re.split(r"&&|\|\||[;|>]", run.command["arguments"] or "")[0])
    except ValueError:
        given = []
    pending = [part for word in given for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    options, paths = [], []
    while pending:
        word = pending.pop(0)
        path = normpath(join(run.folder, word))
        if word in _SWITCHES:
            options.append(word)
        elif word.startswith("-") and word not in ("-v", "-vv", "-q", "-x", "-s") and pending:
            value = "" if pending[0].startswith("-") or word.startswith("-r") else pending.pop(0)
            if value and "$" not in value and word in (*_WITH_A_VALUE, *_WITH_A_PATH):
                options += [word, normpath(join(run.folder, value)) if word in _WITH_A_PATH else value]
        elif any(f"{known}/".startswith(f"{path}/") for known in files.paths or ()):
            paths.append(path)
    return options, paths or [run.folder] * (run.folder != ".")
