"""What is on the screen now, as a prompt may tell it."""

from contextlib import suppress
from typing import TYPE_CHECKING

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.llm.prompts import Filling
from nl2viz_widget.llm.sharing.policy import Policy

if TYPE_CHECKING:
    from nl2viz_widget.networks.network import Network
    from nl2viz_widget.networks.state import NetworkState

MOST_ATTRIBUTES = 100
SAMPLED_ROWS = 1000


def describe_chart(policy: Policy, chart: Chart, state: ChartState) -> dict[str, Filling]:
    facts: dict[str, Filling] = {"current_sql": False, "current_columns": [], "current_kind": False}
    if not state.query:
        return facts
    facts["current_sql"] = policy.sql(state.query, chart.source)
    # The query may no longer run on this data; the message may be the one that mends it.
    with suppress(NL2VizError):
        facts["current_columns"] = policy.columns(chart.result(state))
        facts["current_kind"] = policy.kind(chart.spec_of(state))
    return facts | {"current_style": policy.state(state.chosen)}


def describe_network(
    policy: Policy, network: "Network", state: "NetworkState"
) -> dict[str, Filling]:
    measures = network.measures(state)
    facts: dict[str, Filling] = {"directed": measures.graph.directed}
    for part in ("node", "edge"):
        columns = [c for c in measures.columns() if c.of == part]
        kept = [c for at, c in enumerate(columns) if at < MOST_ATTRIBUTES or c.is_metric]
        facts[f"{part}_attributes"] = [
            policy.attribute(
                c.name,
                c.kind,
                () if c.is_metric else measures.values(c)[:SAMPLED_ROWS],
                not c.is_metric and c.name in measures.graph.named_by_data,
            )
            for c in kept
        ]
    return facts | {"current_style": policy.state(state.but(moved=(), language="en"))}
