"""A change may not get its pipeline green by weakening the tests."""

from gates.change import Change
from gates.static.test_integrity.review import Review
from rules.policy import Policy
from rules.text import counted, listed
from rules.words import GateResult


def check(change: Change, policy: Policy) -> GateResult:
    review = Review(change, policy.gates.test_integrity)
    findings = sorted(review.findings(), key=lambda finding: (finding.path, finding.line, finding.code))
    summary = f"Compared {counted(review.files_compared, 'test file')}."
    if review.unchecked:
        summary += f" Could not check all of {listed(review.unchecked)}: unsupported language or syntax."
    return GateResult.of("test_integrity", findings, summary, {"unchecked": review.unchecked})
