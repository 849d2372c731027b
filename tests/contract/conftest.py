"""Each test of an assumption is named for it, and its docstring says what breaks in the product if it is false."""

import inspect
import os
from contextlib import closing
from pathlib import Path

import pytest
import requests

from sandbox import GitLab
from sandbox.rate_limit import RateLimit
from sandbox.starter import start
from tests.contract.client import Account
from tests.contract.scratch import NotScratch, Scratch
from tests.contract.target import DEVELOPER_TOKEN, Target, named_in

HERE = Path(__file__).parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The unconfirmed assumptions come first, and one process runs them all."""
    places = [place for place, item in enumerate(items) if item.path.parent == HERE]
    own = sorted(
        (items[place] for place in places), key=lambda item: not item.get_closest_marker("unconfirmed")
    )
    for place, item in zip(places, own, strict=True):
        item.add_marker(pytest.mark.xdist_group("contract"))
        items[place] = item


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and call.when == "call" and "scratch" in item.fixturenames:
        assumption = item.originalname.removeprefix("test_").replace("_", " ")
        told = f"Assumed: {assumption}.\nIf that is false: {inspect.getdoc(item.function)}"
        report.sections.append(("What rests on this", told))
    return report


@pytest.fixture(scope="package")
def target():
    try:
        named = named_in(os.environ)
    except ValueError as problem:
        pytest.exit(f"The contract suite cannot start: {problem}.", returncode=2)
    if named:
        yield named
        return
    with GitLab() as gitlab:
        starter, gitlab.rate_limit = start(gitlab), RateLimit(2000)
        yield Target(gitlab.url, "lab/scratch", starter.person.token, starter.agent.token, patience=5)


@pytest.fixture(scope="package")
def api(target):
    """The Maintainer."""
    with closing(Account(target.url, target.project, target.token)) as account:
        yield account


@pytest.fixture(scope="package")
def checked_project(target, api, tmp_path_factory):
    try:
        project = Scratch(api, tmp_path_factory.mktemp("contract"), target.patience)
    except NotScratch as doubt:
        pytest.exit(
            f"{target.project} is refused as a scratch project: {doubt}. Nothing was written.", returncode=2
        )
    except requests.RequestException as error:
        pytest.exit(
            f"{target.url} cannot be reached ({type(error).__name__}). Check CONTRACT_URL.", returncode=2
        )
    yield project
    project.clean_up()


@pytest.fixture
def scratch(checked_project):
    yield checked_project
    checked_project.restore_settings()


@pytest.fixture
def developer(target, scratch):
    """A second account, which stands for an agent."""
    if not target.developer_token:
        pytest.skip(
            f"one token cannot show this; set {DEVELOPER_TOKEN} to that of a second account, a Developer"
        )
    with closing(Account(target.url, target.project, target.developer_token)) as account:
        account.user = account.get("/user")
        if scratch.role_of(account.user) != 30:
            pytest.skip(f"the account of {DEVELOPER_TOKEN} is not a Developer of the project")
        yield account
