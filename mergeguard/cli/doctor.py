"""`mergeguard doctor`"""

from pathlib import Path

import click

from mergeguard.cli.console import FILE, Console, command, read_file
from rules.errors import MergeguardError


@command("doctor")
@click.option("--offline", is_flag=True, help="Validate the policy and show it with its defaults filled in.")
@click.option("--policy", "policy_file", type=FILE, help="Policy file.  [default: .mergeguard.yml]")
def doctor(console: Console, offline: bool, policy_file: Path | None) -> None:
    """Check the set-up."""
    import msgspec
    import yaml

    from mergeguard.setup.policy_audit import find_policy, policy_warnings
    from rules.policy import Policy, parse_policy

    if not offline:
        raise MergeguardError("Only the policy can be checked.", "Run `mergeguard doctor --offline`.")
    path = policy_file or find_policy(Path.cwd())
    policy = parse_policy(read_file(path), str(path)) if path else Policy()
    effective, warnings = msgspec.json.decode(msgspec.json.encode(policy)), policy_warnings(policy)
    if console.wants_json:
        return console.emit({"source": path and str(path), "policy": effective, "warnings": warnings})
    console.say(
        f"# {path} is valid. With its defaults:" if path else "# No policy file was found. The defaults:"
    )
    console.say(yaml.safe_dump(effective, sort_keys=False, default_flow_style=None).rstrip())
    for warning in warnings:
        console.say(("# Warning: ", "yellow"), warning)
    return None
