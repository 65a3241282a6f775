"""Steps 5 and 6 for one query: run it, then draw its preview while the model checks it."""

import asyncio
from contextlib import suppress

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.empty import EmptyResult
from nl2viz_widget.core import work
from nl2viz_widget.core.errors import NeedsClarification, QueryError
from nl2viz_widget.core.events import Preview
from nl2viz_widget.llm.sharing import Shared
from nl2viz_widget.nl2sql import calls
from nl2viz_widget.nl2sql.attempt import Attempt
from nl2viz_widget.nl2sql.check import Verdict, check
from nl2viz_widget.nl2sql.execute import Bound, bind, question_about
from nl2viz_widget.nl2sql.inquiry import Inquiry
from nl2viz_widget.nl2sql.plan import Proposal

# A right query can have no rows, unclear dates, or values that no pie can show. Other SQL would
# only hide that, so it is checked as any other, and the commit then tells the user.
_FOR_THE_USER = (EmptyResult, NeedsClarification)


class ChartTrial:
    def __init__(self, inquiry: Inquiry, chart: Chart) -> None:
        self._inquiry, self._chart = inquiry, chart
        self._policy, self._turn = inquiry.policy, inquiry.turn
        self._told_of_places = False

    async def __call__(self, proposal: Proposal) -> Attempt:
        if not proposal.sql:
            return await calls.try_calls(self._inquiry, self._chart, proposal)
        try:
            return await self._try_query(proposal)
        except calls.BadCall as bad:
            return bad.as_attempt(proposal)
        except QueryError as error:
            reason = self._policy.reason(error, proposal.sql)
            return Attempt(proposal, fault="sql", reason=reason, error=error)

    async def _try_query(self, proposal: Proposal) -> Attempt:
        policy = self._policy
        with self._turn.step("run"):
            calls.validate(policy, self._chart, proposal.calls)
            bound, rows = await work.blocking(self._run, proposal)
        question = question_about(bound, policy.message) if bound.findings.doubts else None
        places = policy.places(bound.findings.elsewhere, self._chart.source)
        if places and not self._told_of_places:
            self._told_of_places = True
            reason = policy.echo("; ".join(places))
            return Attempt(proposal, fault="place", reason=reason, error=question)
        score, reason = await self._preview_and_check(bound, rows)
        return Attempt(proposal, score, bound.calls(), reason=reason, error=question)

    def _run(self, proposal: Proposal) -> tuple[Bound, list[Shared]]:
        bound = bind(proposal, self._chart.source, self._turn.state.query, self._policy.secrets)
        with suppress(*_FOR_THE_USER):
            result = self._chart.result(self._turn.state.but(query=bound.query))
            return bound, self._policy.rows(result)
        return bound, []

    async def _preview_and_check(self, bound: Bound, rows: list[Shared]) -> Verdict:
        """If one branch fails, the other is cancelled and waited for."""
        try:
            async with asyncio.TaskGroup() as branches:
                if not bound.findings.doubts:
                    branches.create_task(self._preview(bound))
                checking = branches.create_task(check(self._inquiry, bound.proposal, rows))
        except ExceptionGroup as failures:
            first = failures.exceptions[0]
        else:
            return checking.result()
        raise first

    async def _preview(self, bound: Bound) -> None:
        def draw() -> Preview:
            state = calls.apply(self._policy, self._chart, self._turn.state, bound.calls())
            view = self._chart.draw(state)
            _ = view.caption
            return Preview(view)

        with self._turn.step("preview"), suppress(*_FOR_THE_USER):
            self._turn.emit(await work.blocking(draw))
