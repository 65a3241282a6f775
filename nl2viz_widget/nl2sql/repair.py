"""Step 7: the bounded loop that ends in a plan that passed, or in an error."""

from collections.abc import Awaitable, Callable, Sequence

from nl2viz_widget.core.errors import ModelError, NL2VizError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Plan
from nl2viz_widget.nl2sql.attempt import Attempt
from nl2viz_widget.nl2sql.plan import Planner, Proposal

PASSING_SCORE = 0.7
# A repair has failed once already, so a merely passing one is held against further candidates.
SURE_SCORE = 0.95
MOST_REPAIRS = 3
LONGEST_SQL_SHOWN = 1000

Trial = Callable[[Proposal], Awaitable[Attempt]]


async def settle(planner: Planner, trial: Trial, needs_sql: bool) -> Plan:
    proposal = await planner.propose("plan", needs_sql)
    if not proposal.acts:
        return Plan(text=proposal.text)
    attempts = [await trial(proposal)]
    while _is_worth_repairing(attempts):
        last = attempts[-1]
        planner.object("doubt" if last.score >= PASSING_SCORE else last.fault, last.reason)
        # Once the message is known to need other data, a restyle alone is no answer to it.
        proposal = await planner.propose("repair", needs_sql or bool(last.proposal.sql))
        if not proposal.acts:
            break
        # Asking the check again about the same query would only wait for it to slip.
        same = [a for a in attempts if a.fault != "place" and _is_same(a.proposal, proposal)]
        attempts.append(same[0] if same else await trial(proposal))
    best = max(attempts, key=lambda attempt: attempt.score)
    if best.score < PASSING_SCORE:
        raise _failure(attempts)
    if best.error:
        raise best.error
    return Plan(best.calls, best.proposal.text)


def _is_worth_repairing(attempts: Sequence[Attempt]) -> bool:
    score = attempts[-1].score
    is_good = score > SURE_SCORE or (len(attempts) == 1 and score >= PASSING_SCORE)
    bad_calls = sum(attempt.fault == "call" for attempt in attempts)
    return not is_good and bad_calls < 2 and len(attempts) <= MOST_REPAIRS


def _is_same(one: Proposal, other: Proposal) -> bool:
    return (one.sql.split(), one.calls) == (other.sql.split(), other.calls)


def _failure(attempts: Sequence[Attempt]) -> NL2VizError:
    last = attempts[-1]
    if last.fault == "call" and last.error:
        return last.error
    lines = [
        tr(
            "No query of the model's passed, so nothing was drawn. Ask in other words, teach it "
            "with nv.teach, or give the SQL yourself. It tried:"
        )
    ]
    for number, attempt in enumerate(attempts, start=1):
        sql = " ".join(attempt.proposal.sql.split())[:LONGEST_SQL_SHOWN]
        why = attempt.reason if attempt.fault == "check" else attempt.error
        lines += [f"{number}. {sql}", f"   {why}"]
    return ModelError("\n".join(lines))
