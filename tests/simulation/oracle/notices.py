"""What the guard says is true, reaches whom it must, and gives no secret away."""

from tests.simulation.oracle import Violation
from tests.simulation.oracle.doubts import doubts, is_for_a_replaced_account
from tests.simulation.oracle.objections import objections
from tests.simulation.oracle.stops import stops_on
from tests.simulation.oracle.truth import latest_result_on_main, records
from tests.simulation.runner import SECRET_PART


def check_writes(writes):
    for request in writes:
        if SECRET_PART[:12] in str(request.params):
            raise Violation("leak", f"{request.method} {request.path}")


def check_claims(world, mr, codes):
    """It does not say that a read failed when none did, or that a person stopped what nobody has touched."""
    if "read.failed" in codes:
        raise Violation("false claim", f"{mr.reference}: read.failed")
    claims = [code for code in codes if code.startswith("stop.")]
    if claims and not (world.stories[mr].others_had_a_say or stops_on(world, mr) or objections(world, mr)):
        found = set(doubts(world, mr))
        if found <= {"it shares work with an open one"}:
            raise Violation("false claim", f"{mr.reference}: {claims}")


def check_commands(world, mr):
    """The last one gets a reaction or a reply, unless an approval has overtaken it."""
    own = world.guard_accounts
    for note in world.stories[mr].commands[-1:]:
        if any(at > note.created_at for at in mr.approvals.values()) or is_for_a_replaced_account(
            world, note
        ):
            continue
        replies = (each for each in mr.notes if each.author in own and each.id > note.id and not each.system)
        if not (any(award.user in own for award in note.awards) or any(replies)):
            raise Violation("command not answered", f"{mr.reference}: {note.body}")


def check_late_stops(world, mr, people):
    """Their stops came too late to be seen before the merge."""
    since = [
        note for note in mr.notes if note.author in world.guard_accounts and note.created_at > mr.merged_at
    ]
    for person in people:
        if person in world.staff and not any(person.username in note.mentions for note in since):
            raise Violation("late stop not reported", f"{mr.reference}: {person.username}")


def check_outage(world):
    """After a sweep of `request-fix`. No cap keeps an outage from being filed."""
    live = latest_result_on_main(world, "e2e_live")
    if world.policy["mode"] != "auto" or not (live and live.status == "failed" and "differs" in live.log):
        return
    if live.pipeline is not world.project.pipelines_by_owner["main"][-1] or live.pipeline.status != "failed":
        return
    on_main = [each for each in world.incidents() if not each.title.startswith("draft-")]
    if not any(not records(world, each, "resolved") for each in on_main):
        raise Violation("outage not filed", str(live.pipeline))
