import pytest

from rules.errors import DocumentError
from rules.group_policy import parse_group_policy

SHOP = ("acme/web/shop", "101", "https://gitlab.example.com/acme/web/shop")


def effective(group, own=None, names=SHOP):
    return parse_group_policy(group.encode(), "group.yml").for_project(names, own and own.encode())


def refusal(group, own=None):
    with pytest.raises(DocumentError) as error:
        effective(group, own)
    return f"{error.value.cause} {error.value.remedy}"


def test_the_project_is_laid_over_its_override_which_is_laid_over_the_group():
    group = "mode: auto\nmax_rebases: 1\nmax_retries: 1\nprojects:\n  acme/web/shop: {max_rebases: 7, max_retries: 7}"

    policy = effective(group, "max_retries: 9")

    assert (policy.mode, policy.max_rebases, policy.max_retries) == ("auto", 7, 9)


@pytest.mark.parametrize(
    "name",
    [
        "Acme/Web/Shop",
        "101",
        "acme/*",
        "acme/web/*",
        SHOP[2][:-4] + "*",
        SHOP[2] + "/-/issues",
        SHOP[2] + ".git",
    ],
)
def test_an_override_names_projects_by_path_id_url_or_wildcard(name):
    group = f"projects:\n  {name}: {{mode: auto}}"

    assert effective(group).mode == "auto"
    assert (
        effective(group, names=("other/shop", "1010", "https://gitlab.example.com/other/shop")).mode
        == "advise"
    )


def test_an_override_by_name_beats_a_wildcard_that_comes_later():
    assert effective("projects:\n  acme/web/shop: {mode: shadow}\n  acme/*: {mode: auto}").mode == "shadow"


def test_a_groups_agent_gets_the_projects_gates_and_the_next_project_does_not():
    group = parse_group_policy(b"agents: [{id: 7, profile: dependency-bot}]", "group.yml")

    first, second = group.for_project(SHOP, b"gates: {itemator: warn}"), group.for_project(SHOP, None)

    assert [each.agents[0].gates.itemator.level for each in (first, second)] == ["warn", "block"]


@pytest.mark.parametrize(
    ("group", "own", "line"),
    [
        ("locked: mode", "owners: a\nmode: auto", 2),
        ("locked: gates.security_gate", "gates:\n  itemator: off\n  security_gate: warn", 3),
        ("locked: gates", "gates:\n  security_gate: {threshold: critical}", 1),
        ("locked: gates.security_gate.level", "agents:\n- id: 7\n  gates: {security_gate: off}", 3),
        ("approval: {always: true}\nlocked: approval", "agents:\n- 6\n- {id: 7, approval: {always: no}}", 3),
        ("locked: gates.itemator", "agents:\n- {id: 7, profile: dependency-bot}", 2),
        ("agents: [{id: 7, approval: {always: true}}]\nlocked: approval", "agents: [7]", 1),
        ("agents: [7]\nlocked: agents", "mode: auto\nagents: [7, 8]", 2),
        ("agents: [7]\nlocked: agents", "agents: [{id: 7, gates: {itemator: off}}]", 1),
        ("required_jobs: [test]\nlocked: REQUIRED_JOBS", "required_jobs: []", 1),
    ],
)
def test_changing_a_locked_key_by_any_route_is_refused_with_its_line(group, own, line):
    said = refusal(group, own)

    assert said.startswith(f".mergeguard.yml:{line}: ")
    assert "which group.yml locks" in said


@pytest.mark.parametrize(
    ("group", "own"),
    [
        ("mode: auto\nlocked: mode", "mode: AUTO"),
        ("locked: gates.security_gate.level", "gates: {security_gate: {threshold: low}}"),
        ("agents: [7, 8]\nlocked: agents", "gates: {itemator: warn}\nagents: [8, 7]"),
        ("agents: [{id: 7, profile: dependency-bot}]\nlocked: agents", "gates: {itemator: warn}"),
        ("agents: [{id: 7, profile: dependency-bot}]\nlocked: gates", "mode: auto"),
        ("locked: mode\nprojects: {101: {mode: auto}}", "mode: auto"),
        ("locked: live.commit.url", "mode: auto"),
    ],
)
def test_a_lock_leaves_room_for_the_same_value_and_for_other_keys(group, own):
    assert effective(group, own) == effective(
        group.replace("locked:", "hold_labels: [hold, do-not-merge] #"), own
    )


def test_a_locked_running_gate_must_be_repeated_where_its_job_can_read_it():
    group = "gates: {red_check: block}\nlocked: gates"

    assert "Repeat the group's settings for `red_check`" in refusal(group)
    assert effective(group, "gates: {red_check: block}").jobs_required_for() == ["red_check"]


def test_so_must_a_locked_threshold_where_a_job_reads_the_scanners_reports():
    group = "gates: {security_gate: {threshold: low}}\nlocked: gates.security_gate"

    assert effective(group).gates.security_gate.threshold == "low"
    assert "Repeat the group's settings for `security_gate`" in refusal(group, "required_jobs: security_gate")


def test_a_lock_on_a_misspelt_key_is_refused():
    said = refusal("locked:\n- mode\n- gates.securty_gate")

    assert said.startswith("group.yml:3:")
    assert "`gates.security_gate`" in said


def test_a_fault_in_another_projects_override_is_refused_with_its_line():
    assert "group.yml:3: unknown key `mood`" in refusal("projects:\n  acme/other:\n    mood: auto")


def test_a_project_cannot_bring_locks_of_its_own():
    assert "unknown key `locked`" in refusal("locked: mode", "locked: []")


@pytest.mark.parametrize("pattern", ["*lab*", "*/acme/*", "1*"])
def test_a_wildcard_for_paths_matches_neither_the_host_nor_the_id(pattern):
    assert effective(f"projects:\n  '{pattern}': {{mode: auto}}").mode == "advise"


TASKS = "gates: {task_files: {folder: tasks}}"


@pytest.mark.parametrize(
    ("group", "own"),
    [
        (f"agents: [7]\n{TASKS}\nlocked: mode", "orchestrator: true"),
        ("orchestrator: true", f"agents: [7]\n{TASKS}"),
        (f"agents: [7]\n{TASKS}\nprojects: {{101: {{orchestrator: true}}}}", None),
        (TASKS, "agents: [7]\norchestrator: true\ngates: {task_files: {require_task: true}}"),
        (
            "orchestrator: true",
            f"{TASKS}\nagents: [{{id: 7, gates: {{task_files: {{require_task: true}}}}}}]",
        ),
    ],
)
def test_keys_that_need_one_another_may_stand_in_different_layers(group, own):
    policy = effective(group, own)

    assert (policy.orchestrator.enabled, policy.task_agent.id) == (True, 7)


@pytest.mark.parametrize(
    ("own", "said"),
    [
        ("mode: auto\norchestrator: true", ":2: `orchestrator` needs `gates.task_files.folder`"),
        ("gates: {task_files: {require_task: true}}", ":1: `gates.task_files.require_task` needs a `folder`"),
    ],
)
def test_what_no_layer_supplies_is_refused(own, said):
    assert said in refusal("agents: [7]", own)


def test_a_project_without_agents_is_not_stopped_by_what_the_group_turns_on():
    assert effective("orchestrator: true").agents == ()
