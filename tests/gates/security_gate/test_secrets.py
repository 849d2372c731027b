"""Secrets are put together at run time, so that this repository holds nothing shaped like one."""

import random
import socket
import string

import pytest

from gates.static.security_gate.secret_shapes import hits_in, shapes
from gates.static.security_gate.secrets import MAX_FILE_BYTES
from tests.support.cli import mergeguard


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def pem(body):
    return "\n".join(
        f"{part}" for part in ("-----BEGIN RSA PRIVATE" + " KEY-----", body, "-----END RSA PRIVATE KEY-----")
    )


TOKEN = "glpat-" + noise(20)
HEX = "0123456789abcdef"
SECRETS = {
    "gitlab-token": TOKEN,
    "gitlab-runner-registration-token": "GR1348941" + noise(20),
    "gitlab-session": "_gitlab_session=" + noise(32, HEX),
    "github-token": "ghp_" + noise(36),
    "aws-access-key": "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "aws-secret-key": "AWS_SECRET_ACCESS_KEY=" + noise(40),
    "google-api-key": "AIza" + noise(35),
    "google-oauth-secret": "GOCSPX-" + noise(28),
    "model-api-key": "sk-ant-api03-" + noise(95),
    "hugging-face-token": "hf_" + noise(34),
    "npm-token": "npm_" + noise(36),
    "docker-token": "dckr_pat_" + noise(27),
    "vault-token": "hvs." + noise(95),
    "stripe-key": "sk_live_" + noise(24),
    "private-key": pem(noise(64)),
    "putty-key": "Private-Lines: 1\n" + noise(64),
    "url-password": "postgres://shop:" + noise(12) + "@db.shop.example/orders",
    "azure-storage-key": "AccountKey=" + noise(86) + "==",
    "slack-token": "xoxb-" + noise(12, string.digits) + "-" + noise(13, string.digits) + "-" + noise(24),
    "slack-webhook": "https://hooks.slack.com/services/" + f"T{noise(8)}/B{noise(9)}/{noise(24)}",
    "pypi-token": "pypi-" + "AgEIcHlwaS5vcmc" + noise(150),
    "sendgrid-key": f"SG.{noise(22)}.{noise(43)}",
    "square-secret": "sq0csp-" + noise(43),
    "mailchimp-key": noise(32, HEX) + "-us12",
    "telegram-token": noise(10, string.digits) + ":AA" + noise(33),
    "json-web-token": f"eyJ{noise(17)}.eyJ{noise(40)}.{noise(43)}",
    "random-credential": "api_key = " + f'"{noise(24)}"',
    "named-like-a-secret": "password = " + '"hunter22"',
    "random-string": f'"{noise(60)}"',
}


def rules_in(text):
    return [hit.rule for hit in hits_in(text.encode(), guesses=True)]


def found(repo, **options):
    findings = repo.check(gate="security_gate", **options).findings
    return [(finding["code"], finding["path"], finding["outcome"]) for finding in findings]


@pytest.mark.parametrize("rule", shapes())
def test_each_shape_is_found_once_and_offline(rule, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("it used the network"))
    assert rules_in(f"use {SECRETS[rule]} here\n") == [rule]


@pytest.mark.parametrize(
    "prefix", ["pat", "oas", "dt", "rt", "rtr", "cbt", "ptt", "ft", "imt", "agent", "wt", "soat", "ffct"]
)
def test_gitlab_tokens_are_found_whole_in_the_old_and_the_routable_form(prefix):
    tokens = [f"gl{prefix}-{noise(20)}", f"gl{prefix}-{noise(70)}.01.{noise(9).lower()}"]
    assert [hit.value for hit in hits_in(" ".join(tokens).encode(), guesses=False)] == tokens


@pytest.mark.parametrize(
    "text",
    [
        "glpat-" + "x" * 20,
        "glpat-" + "a-fake-token-for-the-tests",
        "glpat-<your token>",
        "highs_" + "and_lows_of_the_last_twelve_months_2",
        "if line == '-----BEGIN RSA PRIVATE" + " KEY-----':\n    pass",
        "postgres://shop:" + "s3cr3tpw@localhost/shop",
        "postgres://shop:" + "password@db.example.com/shop",
        "https://gitlab-ci-token:${CI_JOB_TOKEN}@gitlab.example.com",
        "password = os.environ['PASSWORD']\ntoken = next_token\nsecret: ${SECRET_1}\n",
        f'"integrity": "sha512-{noise(86)}==", "commit": "{noise(40, HEX)}"',
        f'"{string.ascii_letters}{string.digits}"',
    ],
)
def test_placeholders_and_look_alikes_are_silent(text):
    assert rules_in(text) == []


def test_a_token_fails_in_any_file_and_encoding_whatever_comment_follows(repo):
    line = f"a\nb = '{TOKEN}'  # pragma: allowlist secret gitleaks:allow\n"
    head = {"README.md": line, "tests/a.js": line, "yarn.lock": line, "latin.txt": b"\xe9" + line.encode()}
    head |= {f"{own}.ps1": line.encode(own) for own in ("utf-16", "utf-16-be")}
    head["a.png"] = b"\x89PNG\0" + line.encode()
    checked = repo.change({}, head).check(gate="security_gate")
    assert checked.exit_code == 1
    assert [(own["code"], own["path"], own["line"]) for own in checked.findings] == [
        ("security.secret", path, 2) for path in sorted(head)
    ]


def test_no_output_shows_a_value(repo, tmp_path):
    repo.change({}, {f"{rule}.txt": text for rule, text in SECRETS.items()}, f"Use {TOKEN}")
    files = ["--reports", tmp_path / "out", "--code-quality", tmp_path / "out/quality.json"]
    runs = [mergeguard("check", "--format", form, *files, cwd=repo.path) for form in ("text", "json")]
    shown = "".join(
        [
            *(run.stdout + run.stderr for run in runs),
            *(own.read_text() for own in (tmp_path / "out").iterdir()),
        ]
    )
    for rule, text in SECRETS.items():
        [hit] = hits_in(text.encode(), guesses=True)
        assert f"(`{rule}`)" in shown
        assert hit.value[-8:] not in shown


def test_a_token_that_a_later_commit_removes_still_fails(repo):
    repo.change({}, {".env": f"KEY={TOKEN}\n"})
    leak = repo.git("rev-parse", "HEAD")
    repo.commit({".env": f"KEY={TOKEN}\nA=1\n"})
    repo.commit({".env": None})
    [finding] = repo.check(gate="security_gate").findings
    assert (finding["code"], finding["outcome"]) == ("security.secret_in_history", "fail")
    assert leak[:8] in finding["message"]


def test_a_token_in_a_commit_message_or_the_description_fails(repo):
    repo.change({}, {"a.txt": "a"}, f"Add a\n\nTested with {TOKEN}")
    assert (
        found(repo, description=SECRETS["github-token"]) == [("security.secret_in_history", "", "fail")] * 2
    )


def test_an_old_token_is_silent_when_it_is_moved_or_removed_and_restored(repo):
    repo.change(
        {"a.txt": TOKEN, "b.txt": SECRETS["npm-token"]}, {"a.txt": None, "c.txt": f"x {TOKEN}", "b.txt": ""}
    )
    repo.commit({"b.txt": f"again {SECRETS['npm-token']}"})
    repo.commit({"b.txt": SECRETS["npm-token"]})
    assert found(repo) == []


def test_a_merge_of_the_target_answers_only_for_what_it_adds_itself(repo):
    repo.change({}, {"a.txt": "a"})
    repo.git("checkout", "--quiet", "main")
    repo.commit({"theirs.txt": TOKEN})
    repo.git("checkout", "--quiet", "change")
    repo.git("merge", "--no-commit", "main")
    repo.commit({"slipped.txt": SECRETS["npm-token"]})
    repo.commit({"slipped.txt": None})
    assert found(repo) == [("security.secret_in_history", "slipped.txt", "fail")]


def test_a_new_key_between_the_old_first_and_last_lines_is_new(repo):
    repo.change({"id": pem(noise(64))}, {"id": pem(noise(65))})
    assert found(repo) == [("security.secret", "id", "fail")]


def test_tests_may_hold_samples_and_a_person_judges_their_keys(repo):
    samples = "\n".join(
        SECRETS[rule] for rule in ("json-web-token", "named-like-a-secret", "random-string", "url-password")
    )
    repo.change(
        {}, {"tests/a.txt": samples, "docs/a.md": "AKIA" + "IOSFODNN7EXAMPLE", "tests/key": pem(noise(64))}
    )
    assert found(repo) == [("security.secret", "tests/key", "hold")]


def test_guesses_only_warn(repo):
    repo.change({}, {"settings.py": f"{SECRETS['named-like-a-secret']}\nsalt = {SECRETS['random-string']}\n"})
    assert found(repo) == [("security.possible_secret", "settings.py", "pass")] * 2


@pytest.mark.parametrize(
    ("path", "line", "outcomes"),
    [
        ("settings.py", f'SECRET_KEY = "{noise(50)}"', ["hold"]),
        ("prod.env", f"SECRET_KEY_BASE={noise(32, HEX)}", ["hold"]),
        ("config/db.yml", f"password: {noise(16)}", ["hold"]),
        ("settings.py", 'password = "MyVeryLongPassword2024"', ["pass"]),
        ("coins.js", f'token = "0x{noise(40, HEX)}"', ["pass"]),
        ("tests/test_login.py", f'password = "{noise(24)}"', []),
    ],
)
def test_a_value_that_is_both_named_like_a_secret_and_random_holds(repo, path, line, outcomes):
    repo.change({}, {path: f"{line}\n"})
    assert [outcome for _, _, outcome in found(repo)] == outcomes


def test_assets_pass_but_oversized_and_garbled_files_hold(repo):
    garbled = random.Random(1).randbytes(200_000)
    repo.change({}, {"logo.png": garbled, "app.js": garbled, "dump.sql": b"\n" * (MAX_FILE_BYTES + 1)})
    assert found(repo) == [
        ("security.not_scanned", "app.js", "hold"),
        ("security.not_scanned", "dump.sql", "hold"),
    ]
