"""Answer a message with the model that the user named.

recall knowledge -> recall tables -> plan -> run -> preview | check -> (repair) -> Plan
"""

from functools import partial
from typing import TYPE_CHECKING, Any, cast

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core import work
from nl2viz_widget.core.subject import Subject
from nl2viz_widget.core.turn import Plan, Turn
from nl2viz_widget.llm.failures import PromptTooLong
from nl2viz_widget.llm.offer import offer
from nl2viz_widget.llm.sharing.policy import typed_messages
from nl2viz_widget.nl2sql import recall
from nl2viz_widget.nl2sql.calls import try_calls
from nl2viz_widget.nl2sql.current import describe_chart, describe_network
from nl2viz_widget.nl2sql.inquiry import Inquiry
from nl2viz_widget.nl2sql.knowledge import Knowledge, recall_knowledge
from nl2viz_widget.nl2sql.plan import Planner
from nl2viz_widget.nl2sql.repair import settle
from nl2viz_widget.nl2sql.trial import ChartTrial
from nl2viz_widget.sources.glossary import glossary

if TYPE_CHECKING:
    from nl2viz_widget.networks.network import Network


async def answer(turn: Turn[Any], subject: Subject[Any, Any]) -> Plan:
    inquiry = Inquiry(turn, await work.blocking(glossary))
    inquiry.facts["tools"] = (await work.blocking(offer, subject.tools)).lines
    if not isinstance(subject, Chart):
        return await _restyle_network(inquiry, cast("Network", subject))
    knowledge = await _recall_knowledge(inquiry, subject)
    try:
        return await _answer_on_chart(inquiry, subject, knowledge, recall.ROOM)
    except PromptTooLong:
        return await _answer_on_chart(inquiry, subject, knowledge, recall.LITTLE_ROOM)


async def _recall_knowledge(inquiry: Inquiry, chart: Chart) -> Knowledge:
    policy = inquiry.policy
    with inquiry.turn.step("knowledge") as step:
        asked = "\n".join([*typed_messages(inquiry.turn.history)[-2:], policy.message])
        knowledge = await work.blocking(recall_knowledge, inquiry.glossary, asked, chart.source)
        inquiry.facts["terms"] = [policy.term(*pair) for pair in knowledge.terms.items()]
        inquiry.facts["examples"] = [policy.example(example) for example in knowledge.examples]
        step.detail = ", ".join([*knowledge.terms, *(e.question for e in knowledge.examples)])
    return knowledge


async def _answer_on_chart(inquiry: Inquiry, chart: Chart, knowledge: Knowledge, room: int) -> Plan:
    state: ChartState = inquiry.turn.state
    await recall.recall_schema(inquiry, chart.source, knowledge, room)
    inquiry.facts |= await work.blocking(describe_chart, inquiry.policy, chart, state)
    # With functions to call, models skip the query, and a first chart must have one.
    functions = offer(chart.tools).schemas if state.query and room == recall.ROOM else ()
    planner = Planner(inquiry, inquiry.opening("chart", "plan"), functions)
    return await settle(planner, ChartTrial(inquiry, chart), needs_sql=not state.query)


async def _restyle_network(inquiry: Inquiry, network: "Network") -> Plan:
    state = inquiry.turn.state
    inquiry.facts |= await work.blocking(describe_network, inquiry.policy, network, state)
    planner = Planner(inquiry, inquiry.opening("network", "instruct"), offer(network.tools).schemas)
    return await settle(planner, partial(try_calls, inquiry, network), needs_sql=False)
