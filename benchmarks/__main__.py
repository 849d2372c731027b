"""Runs the benchmarks one after another: `make figures`, or `python -m benchmarks NAME...`.

Each one's output is kept in `.figures/COMMIT/`. Run again on the same commit, it skips those that passed.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

PAGES = {
    "cost": "docs/proof/cost.md",
    "merge_queue": "docs/guide/queue.md",
    "faults": "docs/proof/faults.md",
    "parsers": "docs/proof/parsers.md",
    "witnesses": "docs/proof/witnesses.md",
    "simulation": "docs/proof/simulation.md",
    "switches": "docs/proof/simulation.md",
    "static_gates": "docs/reference/check.md",
    "static_growth": "docs/reference/check.md",
    "triage_speed": "docs/reference/triage.md",
    "drill": "docs/guide/drill.md",
    "report": "docs/guide/evidence.md",
    "ci_jobs": "docs/guide/groups.md",
    "night": "docs/proof/night.md",
    "mutation": "docs/reference/gates/mutation_gate.md",
}
"""Those of accuracy and `running_gates` are left out: they need clones of other people's repositories."""
ROOT = Path(__file__).parents[1]
CODE = ("--", ".", ":!*.md", ":!docs")
"""A commit that changes only docs changes no figure, so it goes on with the results of the one before."""


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()


def machine() -> str:
    described = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    model = re.search(r"model name\s*: (.+)", described)
    cores = f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}"
    return f"{cores}, {platform.system()}, Python {platform.python_version()}, {git('--version')}"


def results_folder() -> Path:
    """Figures of uncommitted code belong to no commit, so they are never reused."""
    if not git("status", "--porcelain", *CODE):
        return ROOT / ".figures" / git("log", "-1", "--format=%h", "--abbrev=12", *CODE)
    folder = ROOT / ".figures" / "uncommitted"
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def run(name: str, passed: Path) -> bool:
    """The output gets the name `passed` only at the end, so an interrupted benchmark is run again."""
    failed, started = passed.with_suffix(".failed"), time.monotonic()
    command = [sys.executable, "-u", "-m", f"benchmarks.{name}"]
    with (
        failed.open("w", encoding="utf-8", buffering=1) as log,
        subprocess.Popen(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as child,
    ):
        for line in child.stdout or ():
            print(line, end="", flush=True)
            log.write(line)
        log.write(f"\n{(time.monotonic() - started) / 60:.1f} minutes on {machine()}\n")
    if child.returncode == 0:
        failed.rename(passed)
    return child.returncode == 0


def main() -> None:
    names = sys.argv[1:] or list(PAGES)
    if unknown := [name for name in names if name not in PAGES]:
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(PAGES)}.")
    folder, results = results_folder(), {}
    folder.mkdir(parents=True, exist_ok=True)
    print(machine())
    for name in names:
        print(f"\n## {name}, for {PAGES[name]}\n", flush=True)
        passed = folder / f"{name}.txt"
        if passed.exists():
            print(passed.read_text(encoding="utf-8"))
            results[name] = "passed earlier"
        else:
            results[name] = "passed" if run(name, passed) else "FAILED"
    print(
        "\n| Benchmark | Result |\n|---|---|",
        *(f"| {name} | {end} |" for name, end in results.items()),
        sep="\n",
    )
    print(f"\nThe output is in {folder.relative_to(ROOT)}/.")
    sys.exit("FAILED" in results.values())


if __name__ == "__main__":
    main()
