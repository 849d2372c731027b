"""Runs the mutation gate on a small project, with this interpreter as the project's."""

import json
import sys
from textwrap import dedent

from tests.support.repo import Checked

# Plugins of our own suite would only slow each small project's start.
ENVIRONMENT = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


class Mutated(Checked):
    @property
    def result(self):
        return self.gate("mutation_gate")

    @property
    def fates(self):
        """Each mutant's status, by its text."""
        return {mutant["after"].strip(): mutant["status"] for mutant in self.result["mutants"]}

    @property
    def blocking(self):
        return sorted({finding["code"] for finding in self.findings if finding["outcome"] != "pass"})


def dedented(files):
    return {
        name: dedent(text).lstrip("\n") if isinstance(text, str) else text for name, text in files.items()
    }


def run_gate(repo, *arguments, env=None, **settings):
    policy = json.dumps({"gates": {"mutation_gate": {"workers": 1, **settings}}})
    options = {"gate": "mutation_gate", "policy": policy, "env": {**ENVIRONMENT, **(env or {})}}
    checked = repo.check("--python", sys.executable, *arguments, **options)
    return Mutated(checked.exit_code, checked.json)


def mutate(repo, head, base=None, **settings):
    repo.change(dedented({"README": "", **(base or {})}), dedented(head))
    return run_gate(repo, **settings)
