"""A person's merge request is neither merged nor written on."""

from mergeguard.demo.script import expect
from mergeguard.demo.stage import Stage


def play(stage: Stage) -> None:
    mr = stage.maintainer.proposes("readme", {"README.md": "# shop\n"}, "Add a README")
    stage.pipeline(mr, expects="green")
    stage.merge_guard(mr, expects="ignore", because="identity.not_agent")
    writes = [request.path for request in stage.gitlab.requests if request.method != "GET"]
    expect("what the guard wrote", writes, [])
