"""Wheels of mergeguard and of what is installed here, so that a test can run pip with no package index."""

import shutil
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from tests.support.repo import Repo

ROOT = Path(__file__).resolve().parents[2]


def build_wheel(folder):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    return Path(wheel)


def git_source(folder):
    """This working tree as a commit of a new repository, in the form that pip takes."""
    repo = Repo(folder)
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"), dirs_exist_ok=True
    )
    repo.commit({})
    return f"git+{folder.as_uri()}@{repo.git('rev-parse', 'HEAD')}"


def repack_dependencies(folder, *others):
    """Everything that mergeguard needs, and the `others` with what they need."""
    for name in _closure("mergeguard").union(*map(_closure, others)) - {"mergeguard"}:
        _repack(distribution(name), folder)


def _closure(name, extras=()):
    installed = distribution(name)
    needed = [
        each
        for each in map(Requirement, installed.requires or ())
        if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in ("", *extras))
    ]
    return {installed.name}.union(*(_closure(each.name, each.extras) for each in needed))


def _repack(installed, folder):
    stem = f"{installed.name.replace('-', '_')}-{installed.version}"
    tags = [line[5:] for line in installed.read_text("WHEEL").splitlines() if line.startswith("Tag: ")]
    generated = {script.name for script in installed.entry_points}
    with zipfile.ZipFile(folder / f"{stem}-{tags[-1]}.whl", "w", strict_timestamps=False) as wheel:
        for file in installed.files:
            if file.parts[0] != ".." and file.suffix != ".pyc":
                wheel.write(file.locate(), str(file))
            elif file.parent.name == "bin" and file.name not in generated:
                wheel.write(file.locate(), f"{stem}.data/scripts/{file.name}")
