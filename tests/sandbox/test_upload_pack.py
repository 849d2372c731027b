"""What the sandbox serves by itself has to be what git would have served."""

import subprocess

import pytest

from sandbox import Submodule, upload_pack
from sandbox.upload_pack import DELIMITER, FLUSH, LeftToGit, packet


def request(command, *arguments):
    return packet(f"command={command}") + DELIMITER + b"".join(map(packet, arguments)) + FLUSH


def by_git(project, body):
    return upload_pack.by_git(project.repository, "version=2", False, body)


def objects_in(reply, folder):
    rest, pack = reply.partition(b"packfile\n")[2], b""
    while size := int(rest[:4], 16):
        pack, rest = pack + rest[5:size] * (rest[4] == 1), rest[size:]
    subprocess.run(["git", "init", "-q", "--bare", "--template=", folder], check=True)
    subprocess.run(["git", "-C", folder, "unpack-objects", "-q"], input=pack, check=True)
    return sorted(path.parent.name + path.name for path in folder.glob("objects/??/*"))


@pytest.mark.parametrize(
    "arguments", [["peel", "symrefs", "unborn"], ["ref-prefix refs/heads/f", "ref-prefix HEAD"], []]
)
def test_refs_are_listed_as_git_lists_them(project, agent, mr, arguments):
    agent.push("feature-é/x", {"b.py": "b"})
    body = request("ls-refs", *arguments)

    assert upload_pack.directly(project.repository, body) == by_git(project, body)


@pytest.mark.parametrize("filters", [[], ["filter blob:none"], ["filter tree:0"]])
@pytest.mark.parametrize("has_main", [False, True])
def test_a_fetch_brings_the_objects_that_git_would_send(project, agent, mr, tmp_path, filters, has_main):
    head = agent.push("feature", {"deep/er/b.py": "b" * 70_000, "sub": Submodule("1" * 40)})
    ending = [f"have {project.head()}", f"have {'2' * 40}"] if has_main else ["done"]
    body = request("fetch", *filters, f"want {head}", *ending)

    ours = objects_in(upload_pack.directly(project.repository, body), tmp_path / "ours")

    assert head in ours
    assert ours == objects_in(by_git(project, body), tmp_path / "gits")


@pytest.mark.parametrize("path", ["", "shop/cart.py"])
def test_a_tree_or_a_file_can_be_fetched_by_itself(project, tmp_path, path):
    tree = project.repository.tree_of(project.head())
    wanted = project.repository.objects.entry(tree, path).sha if path else tree
    body = request("fetch", "filter blob:none", f"want {wanted}", "done")

    ours = objects_in(upload_pack.directly(project.repository, body), tmp_path / "ours")

    assert wanted in ours
    assert ours == objects_in(by_git(project, body), tmp_path / "gits")


def test_a_large_a_shallow_or_a_garbled_fetch_is_left_to_git(project, agent):
    large = agent.push("large", {"data": "x" * 300_000})

    for body in [
        request("fetch", f"want {large}", "done"),
        request("fetch", f"want {project.head()}", "deepen 1", "done"),
        b"nonsense",
    ]:
        with pytest.raises(LeftToGit):
            upload_pack.directly(project.repository, body)
