import json
from datetime import datetime

import jsonschema
import pytest

from rules.errors import DocumentError
from rules.policy import Policy, parse_policy
from rules.validation import read_values, schema_of
from tests.support.cli import mergeguard

CLEAN = """\
mode: auto
agents:
  - {id: 4711, username: duo-developer}
required_jobs: [test]
owners: [maintainer]
gates: {itemator: {level: "off"}}
"""


def refusal(text):
    with pytest.raises(DocumentError) as caught:
        parse_policy(text if isinstance(text, bytes) else text.encode())
    return caught.value.cause


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        ("---\n" + CLEAN + "hold_labels:\n...\n").encode(),
        CLEAN.replace("4711", '" 4711"').encode(),
        CLEAN.replace("auto", "AUTO").replace("mode", "Mode").encode(),
        CLEAN.replace("duo-developer", '"@duo-developer"').replace("[maintainer]", "'@maintainer'").encode(),
        CLEAN.replace("[test]", "test").replace("\n  - {id", " {id").encode(),
        CLEAN.replace("[test]", "[{name: test}]").encode(),
        CLEAN.replace('{level: "off"}', "off").encode(),
        CLEAN.replace('{level: "off"}', "false").encode(),
    ],
)
def test_a_policy_as_people_save_it_means_the_same(saved):
    assert parse_policy(saved) == parse_policy(CLEAN.encode())


def test_an_unquoted_at_sign_before_a_username_is_forgiven():
    saved = CLEAN.replace("duo-developer", "@duo-developer").replace("[maintainer]", "\n  - @maintainer")
    assert parse_policy(saved.encode()) == parse_policy(CLEAN.encode())


def test_on_turns_a_gate_on_and_a_job_may_be_called_on():
    policy = parse_policy(b"gates: {red_check: on}\nrequired_jobs: [on, 3.10]")
    assert policy.jobs_required_for() == ["on", "3.10", "red_check"]


def test_json_with_an_escaped_emoji_is_read():
    assert parse_policy(json.dumps({"hold_labels": ["🛑"]}).encode()).hold_labels == ("🛑",)


def test_an_empty_policy_advises_and_merges_nothing():
    assert (parse_policy(b"# nothing yet\n").mode, Policy().agents, Policy().max_open_issues) == (
        "advise",
        (),
        6,
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("mode: auto\nagnets: []", ":2: unknown key `agnets`. The nearest known key is `agents`."),
        ("agents:\n- id: 1\n  usrname: a", ":3: unknown key `usrname`. The nearest known key is `username`."),
        ("gates:\n  itemater: off", ":2: unknown key `itemater`. The nearest known key is `itemator`."),
        ("\nmode: automatic", ":2: `mode` must be one of `advise`, `auto`, `shadow`, not `automatic`."),
        ("agents: [duo]", ":1: `agents.id` must be a whole number, not `duo`."),
        ("agents:\n- username: a", ":2: `agents` lacks `id`."),
        ("agents: [1, 1]", "the id 1 is listed twice"),
        ("agents:\n- {id: 1, ask: pipeline}", ":2: `ask: pipeline` needs a `pipeline`"),
        ("max_open_issues: -1", ":1: `max_open_issues`: -1 is less than the minimum of 0."),
        ("mode: auto\nowners: a\nmode: shadow", ":3: the key `mode` is already on line 1."),
        ("mode: auto\nMode: shadow", ":2: unknown key `Mode`."),
        ("agents:\n\t- 1", ":2: a tab is used for indentation."),
        ("mode: auto\n---\nmode: shadow", ":3: a second document begins."),
        ("- mode", "the file must be a mapping"),
        ("owners: [a\n", "not valid YAML"),
        (b"owners: [caf\xe9]", ":1: the text is not UTF-8."),
        ("owners: ['a b']", "`owners` cannot be `a b`."),
        ("freeze:\n  windows:\n  - {timezone: Mars/Base}", ":3: `Mars/Base` is not a known time zone."),
        ("freeze: {windows: {from: 2030-01-02, to: 2030-01-01}}", "`to` must come after `from`"),
        ("approval: {paths: ['!']}", "is not a valid path pattern"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_cause(text, said):
    assert said in refusal(text)


def test_every_fault_is_reported_at_once():
    assert [line.split(":")[1] for line in refusal("mode: x\nagnets: []\nup_to_date: y").split("\n")] == [
        "1",
        "2",
        "3",
    ]


def test_bombs_are_refused():
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(45))
    chain = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(400))
    assert "more than 200,000 values" in refusal(aliases)
    assert "nested more than 50 levels" in refusal(chain)
    assert "nest" in refusal("owners: " + "[" * 500_000)
    assert "larger than 1024 KiB" in refusal("#" * 2_000_000)
    assert "has no anchor" in refusal("owners: &a [*a]")


def test_an_agents_settings_lie_over_its_profile_and_the_top_level():
    policy = parse_policy(b"""
gates: {human_only_files: {paths: [deploy/]}, red_check: block}
approval: {role: maintainer}
agents: [{id: 1, profile: dependency-bot, rebase: yes, gates: {human_only_files: warn}, approval: {always: on}}]
""")
    [agent] = policy.agents
    own = policy.for_agent(agent)
    assert (agent.ask, agent.rebase, own.gates.red_check.level) == ("none", True, "off")
    assert (own.gates.human_only_files.level, own.gates.human_only_files.paths) == ("warn", ("deploy/",))
    assert (own.approval.always, own.approval.role, policy.approval.always) == (True, "maintainer", False)


@pytest.mark.parametrize(
    ("window", "moment", "until"),
    [
        ("{days: [Sat, sun]}", "2030-01-06T23:59Z", "2030-01-07T00:00Z"),
        ("{days: [sat, sun]}", "2030-01-07T00:00Z", None),
        ("{days: fri, from: 16:00, to: 8:00}", "2030-01-05T07:59Z", "2030-01-05T08:00Z"),
        ("{days: fri, from: 16:00, to: 8:00}", "2030-01-04T07:59Z", None),
        ("{from: 18:00, to: 24:00, timezone: Europe/Berlin}", "2030-07-01T16:00Z", "2030-07-01T22:00Z"),
        ("{from: 2030-12-24, to: 2030-12-26}", "2030-12-26T23:00Z", "2030-12-27T00:00Z"),
    ],
)
def test_a_freeze_window_knows_when_it_ends(window, moment, until):
    [parsed] = parse_policy(f"freeze: {{windows: [{window}]}}".encode()).freeze.windows
    assert parsed.open_until(datetime.fromisoformat(moment)) == (until and datetime.fromisoformat(until))


def test_the_json_schema_is_valid_and_accepts_a_policy():
    jsonschema.Draft202012Validator.check_schema(schema_of(Policy))
    assert jsonschema.Draft202012Validator(schema_of(Policy)).is_valid(
        read_values(CLEAN.encode(), Policy, "x")
    )


def test_doctor_offline_shows_the_effective_policy_which_is_itself_valid(repo):
    repo.write({".mergeguard.yml": CLEAN, "src/a.py": ""})
    shown = mergeguard("doctor", "--offline", cwd=repo.path / "src")
    assert (shown.exit_code, parse_policy(shown.stdout.encode())) == (0, parse_policy(CLEAN.encode()))
    assert (
        mergeguard("doctor", "--offline", "--format", "json", cwd=repo.path).json["policy"]["max_open_issues"]
        == 6
    )


def test_doctor_offline_exits_2_on_an_invalid_or_missing_policy(repo):
    repo.write({"p.yml": "agnets: []"})
    for name, cause in [("p.yml", "p.yml:1: unknown key"), ("q.yml", "q.yml cannot be read")]:
        ran = mergeguard("doctor", "--offline", "--policy", name, "--format", "json", cwd=repo.path)
        assert (ran.exit_code, cause in ran.json["error"]["cause"], cause in ran.stderr) == (2, True, True)
