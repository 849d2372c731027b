import hashlib
import os
import select
import subprocess
import sys
import time
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest

from forge.local import open_repository
from gates.running.workspace import find_interpreter, open_workspace
from rules.errors import MergeguardError
from tests.support.repo import Link

EDITABLE_FINDER = """
import importlib.util, os, sys
class Finder:
    def find_spec(name, path=None, target=None):
        stem = os.path.join({folder!r}, *name.split("."))
        for file in (stem + "/__init__.py", stem + ".py"):
            if os.path.exists(file):
                return importlib.util.spec_from_file_location(name, file)
sys.meta_path.insert(0, Finder)
"""


@pytest.fixture
def environment(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    return tmp_path / "env"


@contextmanager
def copy_of_base(repo, python=Path(sys.executable)):
    interpreter = find_interpreter(python, needs=())
    with open_repository(repo.path) as repository:
        diff = repository.diff("main", None)
        with open_workspace(diff, diff.base, interpreter) as workspace:
            yield workspace, diff


def printed(workspace, code):
    return workspace.run(["python", "-c", code], timeout=60).output.strip().splitlines()[-1]


@pytest.mark.parametrize("folder", ["", "src/", "packages/shop/lib/"])
@pytest.mark.parametrize("install", ["path file", "finder", "wheel"])
def test_the_copy_is_imported_however_the_project_is_installed(repo, environment, folder, install):
    head = {"shop/__init__.py": "side = 'head'", "shop/new.py": ""}
    base = {f"{folder}shop/__init__.py": "side = 'base'", "packages/shop/pyproject.toml": ""}
    repo.change(base, {folder + path: text for path, text in head.items()})
    (site,) = environment.glob("lib/*/site-packages")
    installed = {
        "path file": {"shop.pth": str(repo.path / folder)},
        "finder": {"a.pth": "import hook", "hook.py": EDITABLE_FINDER.format(folder=str(repo.path / folder))},
        "wheel": head,
    }
    repo.write({site / path: text for path, text in installed[install].items()})

    with copy_of_base(repo, environment) as (workspace, _):
        assert printed(workspace, "import shop; print(shop.side)") == "base"
        assert printed(workspace, "import shop.new") == "ModuleNotFoundError: No module named 'shop.new'"


def test_a_module_that_only_the_install_has_is_still_found(repo, environment):
    repo.change({"src/shop/__init__.py": "from ._built import x"}, {})
    (site,) = environment.glob("lib/*/site-packages")
    repo.write({site / "shop/__init__.py": "", site / "shop/_built.py": "x = 7"})
    with copy_of_base(repo, environment) as (workspace, _):
        assert printed(workspace, "import shop; print(shop.x)") == "7"


def test_ignored_files_are_there_and_writing_to_them_spares_the_users(repo):
    repo.change(
        {".gitignore": "_version.py\ndata/\nnode_modules/\n", "shop/__init__.py": "", "own/a": "base"},
        {"own/a": "head"},
    )
    repo.write({"shop/_version.py": "v = 3", "data/db": "mine", "node_modules/dep/a": "dep"})
    repo.write({"node_modules/@shop/own": Link("../../own")})
    with copy_of_base(repo) as (workspace, _):
        assert printed(workspace, "from shop._version import v; print(v)") == "3"
        script = "cat data/db node_modules/dep/a node_modules/@shop/own/a; echo x > data/db"
        assert workspace.run(["sh", "-c", script], timeout=60).output == "minedepbase"
    assert (repo.path / "data/db").read_text() == "mine"
    assert not workspace.root.exists()


def test_a_file_in_git_lfs_has_its_content(repo):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(b'big').hexdigest()}\n"
    repo.change({"model.bin": pointer}, {}).write({"model.bin": "big"})
    with copy_of_base(repo) as (workspace, _):
        assert (workspace.root / "model.bin").read_text() == "big"


def test_a_link_that_becomes_a_folder_is_not_followed(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    repo.change({"data": Link(str(tmp_path / "outside"))}, {"data": None, "data/a": "x"})
    with copy_of_base(repo) as (workspace, diff):
        workspace.lay_over(diff.head, ["data/a"])
        assert (workspace.root / "data/a").read_text() == "x"
    assert not any((tmp_path / "outside").iterdir())


def test_the_tests_get_no_write_token(repo, monkeypatch):
    monkeypatch.setenv("MERGEGUARD_MERGE_TOKEN", "secret")
    with copy_of_base(repo.change({}, {})) as (workspace, _):
        assert printed(workspace, "import os; print(os.getenv('MERGEGUARD_MERGE_TOKEN'))") == "None"


def test_a_command_that_hangs_is_stopped(repo):
    with copy_of_base(repo.change({}, {})) as (workspace, _):
        assert workspace.run(["sleep", "600"], timeout=0.05).timed_out


def test_processes_and_the_folder_go_away_when_we_are_killed():
    code = """
from gates.running.workspace.processes import process_group, scratch_folder
with scratch_folder() as folder, process_group(["sh", "-c", f"sleep 600 & echo {folder}; wait"]) as child:
    child.wait()
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as tool:
        folder = Path(os.fsdecode(tool.stdout.readline().strip()))
        assert folder.name.startswith("mergeguard-")
        tool.kill()
        assert select.select([tool.stdout], [], [], 60)[0], "a child still holds the pipe"
    deadline = time.monotonic() + 60
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not folder.exists()


def test_the_active_environment_is_used_and_what_it_lacks_is_named(environment, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    with pytest.raises(MergeguardError, match=r"env/bin/python` lacks pytest and coverage"):
        find_interpreter(None)


@pytest.mark.parametrize(("name", "cause"), [("nowhere/python", "no interpreter"), ("true", "not a working")])
def test_a_wrong_interpreter_is_a_clear_error(name, cause):
    with pytest.raises(MergeguardError, match=cause):
        find_interpreter(Path(name))
