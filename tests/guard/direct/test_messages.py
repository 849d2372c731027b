import pytest

from guard.messages import commit_messages
from tests.support.facts import merge_request, project

TEMPLATE = "%{title}\n\n%{description}\n\n%{all_commits}"


@pytest.mark.parametrize(
    ("fields", "commits_skip_ci", "squash_message"),
    [
        ({"title": "Add a"}, False, None),
        ({"title": "Add a"}, True, "Add a"),
        ({"title": "Add a", "description": "[ci skip]"}, False, "Add a"),
        ({"title": "Add a [Skip-CI]"}, False, "Add a (Skip-CI)"),
    ],
)
def test_a_projects_template_applies_unless_it_could_skip_ci(fields, commits_skip_ci, squash_message):
    with_templates = project(merge_commit_template=TEMPLATE, squash_commit_template=TEMPLATE)

    found = commit_messages(merge_request(**fields), with_templates, [], commits_skip_ci=commits_skip_ci)

    assert found.squash == squash_message
    assert found.merge is None if squash_message is None else f"\n\n{squash_message}\n\n" in found.merge
