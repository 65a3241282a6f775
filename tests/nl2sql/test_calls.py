import json

import networkx as nx
import pytest

import nl2viz_widget as nv
from nl2viz_widget.core.errors import ModelError, ToolError
from tests.llm.scripted import BY_CITY, BY_STATE, call, function_calls, plan, refusal, verdict

WISH = "make it feel like autumn"
WARM = call("set_colors", palette="warm")
TITLE = call("set_title", title="Autumn")


def is_autumn(chart):
    return (chart.spec.palette, chart.spec.title) == ("warm", "Autumn")


def test_a_plain_instruction_costs_no_call(server, drawn):
    drawn.say("make it a pie")
    assert drawn.spec.kind == "pie" and server.requests == []


@pytest.mark.parametrize(
    "reply",
    [
        function_calls(WARM, TITLE),
        function_calls(WARM, TITLE, finish="stop"),
        plan(calls=[WARM, TITLE]),
        json.dumps([WARM, TITLE]),
        json.dumps({"tool_calls": [{"function": WARM}, {"function": TITLE}]}),
        "".join(f"<tool_call>{json.dumps(its)}</tool_call>" for its in (WARM, TITLE)),
    ],
)
def test_several_calls_are_one_turn_from_one_request(server, drawn, reply):
    server.says(reply)
    drawn.say(WISH)
    assert is_autumn(drawn) and len(server.requests) == 1
    assert "set_colors" in json.dumps(server.requests[0]["tools"])
    drawn.undo()
    assert drawn.spec.palette == "default" and drawn.spec.title != "Autumn"


def test_the_model_sees_the_present_style(server, drawn):
    drawn.call("set_axis", scale="log")
    server.says("chat\nHello.")
    drawn.say(WISH)
    assert '"y_axis": {"scale": "log"}' in server.prompt(0) and "Its type: bar" in server.prompt(0)


def test_without_tool_calling_the_calls_come_as_json(server, drawn):
    server.gate = lambda body: "tools" in body and refusal(400, "scripted does not support tools")
    server.says(plan(calls=[WARM]), plan(calls=[TITLE]))
    drawn.say(WISH)
    drawn.say(WISH)
    assert is_autumn(drawn) and len(server.requests) == 3
    assert "set_colors(" in server.prompt(1)


def test_data_and_style_in_one_reply(server, drawn):
    server.says(plan(BY_CITY, calls=[WARM, TITLE]), verdict())
    drawn.say("towns, in the colours of autumn")
    assert is_autumn(drawn) and drawn.spec.x == "city"


def test_a_chart_of_the_users_own_sql(server, shops):
    server.says(function_calls(WARM, TITLE))
    chart = nv.chart("as a pie", shops, sql=BY_STATE)
    chart.say(WISH)
    assert is_autumn(chart) and "GROUP BY" in server.prompt(0)


BAD_CALLS = [
    (call("paint"), "there is no tool paint"),
    (call("set_option", option={"title": {}}), "there is no tool set_option"),
    (call("run_sql", sql=BY_CITY), "there is no tool run_sql"),
    (call("set_legend", position="middle"), "set_legend: position: Input should be"),
    (call("set_columns", x="nothing"), "has no column"),
]


@pytest.mark.parametrize(("bad", "reason"), BAD_CALLS)
def test_a_bad_call_goes_back_once(server, drawn, bad, reason):
    server.says(function_calls(WARM, bad), function_calls(WARM, TITLE))
    drawn.say(WISH)
    assert is_autumn(drawn) and reason in server.last_message(1)


@pytest.mark.parametrize("sql", [None, BY_CITY])
@pytest.mark.parametrize(("bad", "reason"), BAD_CALLS)
def test_after_a_second_bad_call_none_is_applied(server, drawn, bad, reason, sql):
    state = drawn.conversation.state
    server.gate = lambda b: server.says(plan(sql, calls=[WARM, bad]) if "tools" in b else verdict())
    with pytest.raises(ToolError, match=reason):
        drawn.say(WISH)
    assert drawn.conversation.state == state
    assert sum("tools" in request for request in server.requests) == 2


def test_calls_that_were_cut_off_are_not_applied(server, drawn):
    server.says(function_calls(WARM, finish="length"))
    with pytest.raises(ModelError, match="cut off"):
        drawn.say(WISH)


@pytest.mark.parametrize("wish", ["give it some drama", "让这个俱乐部更有气势"])
def test_a_network_by_function_calling(server, wish):
    graph = nx.karate_club_graph()
    network = nv.network(graph)
    mapping = {"scale": "linear", "range": [8, 32]}
    size = call(
        "apply_metric_to_visual", metric="degree_centrality", visual="node_size", mapping=mapping
    )
    server.says(function_calls(call("calculate_centrality", type="degree"), size))
    network.say(wish)
    sizes = {node["id"]: node["style"]["size"] for node in network.render_data()["nodes"]}
    assert (min(sizes.values()), sizes[33]) == (8, 32)
    assert network.nodes.degree_centrality.to_dict() == pytest.approx(nx.degree_centrality(graph))
    assert "club (category)" in server.prompt(0) and len(server.requests) == 1
