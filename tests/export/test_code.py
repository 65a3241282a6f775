import datetime as dt
from contextlib import suppress
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.export.code import to_code
from tests.export.views import BY_CITY, BY_TWO, LABELS, QUERIES, chart, ring, sales

TEXT = st.text("a \"'\\\n\r{}東\x00", max_size=8)
NUMBER = st.floats(-1e6, 1e6)
NODE = st.sampled_from([0, 1, (2, 3), "it's", frozenset({4})])
METRIC = st.sampled_from(["degree", "pagerank", "community", "betweenness"])


def calls(**tools):
    return st.lists(
        st.one_of(
            st.tuples(st.just(name), st.fixed_dictionaries(arguments))
            for name, arguments in tools.items()
        ),
        max_size=6,
    )


CHART_CALLS = calls(
    set_kind={"kind": st.sampled_from([*QUERIES, "donut"])},
    set_title={"title": TEXT},
    set_axis={"name": TEXT, "scale": st.sampled_from(["log", "linear"]), "max": st.none() | NUMBER},
    set_layout={"horizontal": st.booleans(), "stack": st.sampled_from([None, "percent"])},
    set_colors={"colors": st.just(["red"]), "of": st.sampled_from([None, *LABELS])},
    set_sort={"by": st.sampled_from(["value", "label", "reverse"])},
    set_number_format={"prefix": TEXT, "decimals": st.integers(0, 3)},
    add_reference_line={"at": NUMBER | st.just("mean"), "label": TEXT},
    highlight={"names": st.lists(st.sampled_from(LABELS), max_size=2)},
    show_top={"count": st.integers(1, 4)},
    set_option={
        "option": st.fixed_dictionaries({"title": st.fixed_dictionaries({"subtext": TEXT})})
    },
)
NETWORK_CALLS = calls(
    apply_metric_to_visual={
        "metric": METRIC,
        "visual": st.sampled_from(["node_size", "node_color"]),
    },
    set_style={"visual": st.just("node_color"), "value": st.just("red"), "nodes": st.lists(NODE)},
    move_nodes={"places": st.lists(st.tuples(NODE, NUMBER, NUMBER), max_size=3)},
    change_layout={"name": st.sampled_from(["force", "circular", "random", "spring", "given"])},
    filter_nodes={"metric": METRIC, "criteria": st.just("top 4")},
    hide_nodes={"nodes": st.lists(NODE, max_size=1)},
    shortest_path={"source": NODE, "target": NODE},
    set_labels={"nodes": st.lists(NODE, max_size=2)},
    set_display={"title": TEXT, "legend": st.booleans()},
)


def run(code, **names):
    """The widget that the code's last line displays."""
    *body, last = code.rstrip("\n").split("\n")
    exec("\n".join(body), names)
    return eval(last, names)


def applied(widget, calls):
    for name, arguments in calls:
        with suppress(nv.NL2VizError):  # a refused call changes nothing
            widget.call(name, **arguments)
    return widget


def test_a_plain_chart_is_one_call():
    assert nv.chart(source=sales(), sql="SELECT x FROM df").to_code().splitlines() == [
        "import nl2viz_widget as nv",
        "",
        'w = nv.chart(source=df, sql="SELECT x FROM df", fresh=True)',
        "w",
    ]


@settings(max_examples=40)
@given(st.sampled_from(sorted(set(QUERIES.values()))), CHART_CALLS)
def test_a_chart_is_rebuilt_exactly(sql, calls):
    widget = applied(nv.chart(source=sales(), sql=sql), calls)
    again = run(widget.to_code(), df=sales())
    assert (again.option, again.view.state) == (widget.option, widget.view.state)


@pytest.mark.parametrize("question", ["monthly sales by kind", "top 3 city by average x in 2024"])
def test_an_answer_to_a_question_is_rebuilt_with_its_words(question):
    widget = nv.chart(question, sales())
    again = run(widget.to_code(), df=sales())
    assert (again.option, again.sql, again.notes) == (widget.option, widget.sql, widget.notes)
    assert again.view.description == widget.view.description
    again.say("make it a table")
    again.undo()
    assert again.option == widget.option


@settings(max_examples=20)
@given(
    TEXT, st.dates(dt.date(2020, 1, 1), dt.date(2024, 6, 1)) | st.just(dt.datetime(2024, 1, 2, 3))
)
def test_parameters_keep_their_types(name, day):
    widget = chart()
    sql = 'SELECT city, sum(sales) AS "s"\nFROM df -- \\n\nWHERE city <> :name AND day > :day AND x < :top\nGROUP BY 1 ORDER BY "s"'  # noqa: E501
    widget.call("run_sql", sql=sql, params={"name": name, "day": day, "top": float("inf")})
    assert run(widget.to_code(), df=sales()).view.state == widget.view.state


def test_only_the_frames_that_are_read_are_named():
    code = to_code(chart().view, "{'other': other, 'df': orders}")
    assert 'source={"df": orders}' in code
    assert run(code, orders=sales()).option == chart().option


def test_a_source_called_w_is_not_overwritten():
    first = nv.chart(source=sales(), sql=BY_TWO)
    second = nv.chart(source=first, sql=BY_CITY)
    code = to_code(second.view, "w")
    assert "w2 = " in code and run(code, w=first).option == second.option


def test_a_file_keeps_its_encoding():
    Path("a.csv").write_text("city,sales\n東京,1\n大阪,2\n", encoding="shift_jis")
    widget = nv.chart("sales by city", "a.csv", encoding="shift_jis")
    assert run(widget.to_code()).option == widget.option


@settings(max_examples=40)
@given(NETWORK_CALLS, st.booleans())
def test_a_network_is_rebuilt_exactly(calls, placed):
    graph = nx.relabel_nodes(nx.wheel_graph(7), {2: (2, 3), 3: "it's", 4: frozenset({4})})
    pos = nx.shell_layout(graph) if placed else None
    widget = applied(nv.network(graph, pos=pos), calls)
    again = run(widget.to_code(), G=graph, pos=pos)
    assert (again.render_data(), again.view.state) == (widget.render_data(), widget.view.state)


def test_dragged_nodes_are_found_by_id_in_a_reordered_graph():
    widget = nv.network(ring())
    widget.call("move_nodes", places=[("東京", 7.0, 8.0)])
    reordered = nx.DiGraph()
    reordered.add_nodes_from(reversed(LABELS))
    reordered.add_edges_from(ring().edges)
    moved = run(widget.to_code(), G=reordered).render_data()["nodes"][0]
    assert (moved["id"], moved["position"]) == ("東京", {"x": 7, "y": 8})
    with pytest.raises(nv.NL2VizError, match="東京"):
        run(widget.to_code(), G=nx.path_graph(9))


def test_a_network_from_sql_is_rebuilt():
    widget = nv.network(sales(), sql="SELECT DISTINCT city, kind FROM df ORDER BY 1, 2")
    assert run(widget.to_code(), df=sales()).render_data() == widget.render_data()


def test_a_network_from_a_question_is_rebuilt_and_styled_once():
    widget = nv.network(sales(), "network of city and kind, make the nodes bigger")
    assert widget.view.state.rules["node_size"].factor > 1
    assert run(widget.to_code(), df=sales()).render_data() == widget.render_data()
    widget.undo()
    assert run(widget.to_code(), df=sales()).render_data() == widget.render_data()


def test_a_dict_of_columns_is_one_source():
    columns = {"city": ["a", "b"], "sales": [1, 2]}
    widget = nv.chart(source=columns, sql=BY_CITY)
    assert run(widget.to_code(), df=columns).option == widget.option


@pytest.mark.parametrize("state", [3, {"x": 1}, {"query": 1}, {"moved": [1]}, {"chosen": object()}])
def test_a_bad_state_is_a_clear_error(state):
    with pytest.raises(nv.NL2VizError, match="Bad `state`"):
        nv.chart(source=sales(), sql=BY_CITY, state=state)
    with pytest.raises(nv.NL2VizError, match="Bad `state`"):
        nv.network(ring(), state=state)
