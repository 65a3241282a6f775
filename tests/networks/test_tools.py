import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.core.choices import call
from nl2viz_widget.core.transport import pack
from nl2viz_widget.networks.network import Network
from nl2viz_widget.networks.reading.opening import open_graph
from nl2viz_widget.networks.state import NetworkState

SCORES = [0, 1, 4, 9, 100]


def chain():
    graph = nx.Graph()
    for name, score, place in zip(
        "abcde", SCORES, ["Europe", "Asia", "Europe", None, "C++"], strict=True
    ):
        graph.add_node(name, score=score, place=place)
    graph.add_weighted_edges_from([("a", "b", 1), ("b", "c", 2), ("c", "d", 3), ("d", "e", 5)])
    return graph


@pytest.fixture
def g():
    return nv.network(chain())


def styles(g, key, of="nodes"):
    return [item["style"][key] for item in g.render_data()[of]]


def lit(g):
    return "".join(n["id"] for n in g.render_data()["nodes"] if n["style"]["borderWidth"] > 1)


@pytest.mark.parametrize(
    ("scale", "shares"),
    [
        ("linear", [0, 0.01, 0.04, 0.09, 1]),
        ("sqrt", [0, 0.1, 0.2, 0.3, 1]),
        ("rank", [0, 0.25, 0.5, 0.75, 1]),
        ("log", np.log1p(SCORES) / np.log(101)),
    ],
)
def test_scales_span_the_range(g, scale, shares):
    mapping = {"scale": scale, "range": [8, 32]}
    g.call("apply_metric_to_visual", metric="score", visual="node_size", mapping=mapping)
    assert styles(g, "size") == pytest.approx([8 + 24 * share for share in shares])
    assert g.view.legends[0].items[-1] == ("100", 32)


def test_each_visual_takes_a_metric_or_an_attribute(g):
    ends = {"range": ["black", "#fff"]}
    g.call("apply_metric_to_visual", metric="place", visual="node_color")
    g.call("apply_metric_to_visual", metric="betweenness", visual="node_border_color", mapping=ends)
    g.call(
        "apply_metric_to_visual",
        metric="degree",
        visual="node_border_width",
        mapping={"range": [1, 3]},
    )
    g.call("apply_metric_to_visual", metric="score", visual="node_label")
    g.call(
        "apply_metric_to_visual", metric="weight", visual="edge_width", mapping={"range": [1, 9]}
    )
    g.call("apply_metric_to_visual", metric="score", visual="edge_color", mapping=ends)
    color = styles(g, "color")
    assert (color[0] == color[2], len(set(color))) == (True, 4)
    assert styles(g, "borderColor")[::2] == ["#000000", "#ffffff", "#000000"]
    assert styles(g, "borderWidth") == [1, 3, 3, 3, 1]
    assert [node["label"] for node in g.render_data()["nodes"]] == ["0", "1", "4", "9", "100"]
    assert styles(g, "width", "edges") == [1, 3, 5, 9]
    assert styles(g, "color", "edges")[::3] == ["#000000", "#ffffff"]
    assert len(g.view.legends) == 6
    assert "betweenness_centrality" in g.nodes
    assert any("1 of 5 have no place" in note for note in g.notes)


@pytest.mark.parametrize(
    ("metric", "criteria", "expected"),
    [
        ("score", "top 2", "de"),
        ("score", "bottom 10%", "a"),
        ("score", "TOP 40 %", "de"),
        ("score", "> 4", "de"),
        ("score", "≤ 4", "abc"),
        ("score", "> average", "e"),
        ("score", "between 1 and 4", "bc"),
        ("score", "> 1000", ""),
        ("place", "= Europe", "ac"),
        ("place", "= asia | C++", "be"),
        ("place", "!= Europe", "be"),
        ("degree", "> 0.3", "bcd"),
        ("id", "= c", "c"),
    ],
)
def test_criteria(g, metric, criteria, expected):
    g.call("highlight_nodes", metric=metric, criteria=criteria)
    assert lit(g) == expected


def test_replies_name_the_top_nodes():
    g = nv.network(nx.les_miserables_graph())
    assert "Valjean (0.57), Myriel (0.177)" in g.say("who are the brokers?").text
    assert "Valjean (36), Gavroche (22)" in g.say("size by degree").text


def test_a_computed_metric_does_not_overwrite_an_attribute():
    graph = chain()
    nx.set_node_attributes(graph, 7, "degree_centrality")
    g = nv.network(graph)
    g.call("calculate_centrality", type="degree")
    assert g.nodes.loc["a", ["degree_centrality", "degree_centrality_original"]].tolist() == [
        0.25,
        7,
    ]


def test_paths_follow_arrows_and_distances():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "c", 9), ("a", "b", 1), ("b", "c", 1)], "distance")
    g = nv.network(graph)
    assert "a → b → c" in (reply := g.call("shortest_path", source="a", target="c").text)
    assert "used as distance" in reply
    assert [width >= 3 for width in styles(g, "width", "edges")] == [False, True, True]
    with pytest.raises(nv.NL2VizError, match="undirected"):
        g.say("path from c to a")
    assert "c → b → a" in g.say("undirected, then path from c to a").text


def test_filters_add_up_keep_positions_and_can_be_widened(g):
    before = {node["id"]: node["position"] for node in g.render_data()["nodes"]}
    g.say("only score > 5")
    g.say("only score > 0")
    g.say("hide Europe")
    assert {n["id"]: n["position"] for n in g.render_data()["nodes"]} == {
        n: before[n] for n in "bde"
    }
    g.say("only the largest component")
    assert [(e["source"], e["target"]) for e in g.render_data()["edges"]] == [("d", "e")]


def test_neighbours_labels_and_reset(g):
    first = g.render_data()
    g.call("show_neighbors", nodes=["a"], hops=2)
    g.call("set_labels", metric="score", criteria="top 2")
    assert lit(g) == "abc"
    assert [node["label"] for node in g.render_data()["nodes"]] == ["", "", "", "d", "e"]
    g.call("reset")
    assert g.render_data() == first


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        (call("set_style", visual="node_color", value="red"), {"node_color"}),
        (call("resize", visual="edge_width", factor=2), {"edge_width"}),
        (
            call("apply_metric_to_visual", metric="score", visual="node_size"),
            {"node_size", "legends"},
        ),
        (call("move_nodes", places=[["a", 9, 9], ["gone", 0, 0]]), {"positions"}),
    ],
)
def test_a_restyle_changes_only_its_own_parts(change, changed):
    network = Network(open_graph(chain()))
    states = network.blank(), network.apply(network.blank(), [change]).state
    before, after = (pack(network.draw(state).parts()) for state in states)
    assert {name for name in before if before[name] != after[name]} == changed


def test_only_edges_that_would_coincide_are_curved():
    def curved(edges):
        return nv.network(nx.MultiDiGraph(edges)).view.parts()["links"]["curved"]

    assert [curved(edges) for edges in ([(0, 1), (1, 2)], [(0, 1), (1, 0)])] == [False, True]


def test_kept_results_are_not_computed_again(monkeypatch):
    first, second = Network(open_graph(chain())), Network(open_graph(chain()))
    state = first.apply(first.blank(), [call("calculate_centrality", type="closeness")]).state
    drawn = first.draw(state)
    second.restore(first.computed())
    monkeypatch.setattr("nl2viz_widget.networks.graph.Graph.lengths", None)
    again = second.draw(state)
    assert (again.render_data(), again.nodes.equals(drawn.nodes)) == (drawn.render_data(), True)


NAMES = st.sampled_from(
    ["score", "place", "weight", "degree", "community", "id", "a", "e", "", "?"]
)
VALUES = {
    "visual": st.sampled_from(
        ["node_size", "node_color", "node_label", "edge_width", "edge_color", "node_border_width"]
    ),
    "criteria": st.sampled_from(
        ["top 2", "> 1", "= Asia", "!= x", "bottom 0", "< nan", "", "contains e"]
    ),
    "mapping": st.fixed_dictionaries(
        {},
        optional={
            "scale": st.sampled_from(["log", "sqrt", "rank", "categorical", "linear"]),
            "range": st.lists(st.floats(), max_size=3)
            | st.lists(st.sampled_from(["red", "5", "?"]), max_size=3),
            "palette": st.sampled_from(["blues", "?"]),
        },
    ),
    "name": st.sampled_from(
        ["shell", "score, degree", "place, id", "bipartite, place", "given", "clustering"]
    ),
    "type": st.sampled_from(["in_degree", "eigenvector"]),
    "nodes": st.lists(NAMES, max_size=2),
    "value": st.floats() | st.sampled_from(["red", "3", ""]),
    "factor": st.floats(),
    **dict.fromkeys(["metric", "attribute", "source", "target", "weight"], NAMES),
    **dict.fromkeys(["only", "hide", "directed", "arrows"], st.booleans()),
}


@st.composite
def calls(draw):
    tool = draw(st.sampled_from(list(Network.tools.values())))
    fields = tool.arguments.model_fields.items()
    given = [
        n for n, field in fields if n in VALUES and (field.is_required() or draw(st.booleans()))
    ]
    return call(tool.name, **{name: draw(VALUES[name]) for name in given})


@settings(max_examples=150)
@given(st.lists(calls(), max_size=6))
def test_any_calls_give_a_storable_state_or_our_own_error(sequence):
    network = Network(open_graph(chain()))
    state = network.blank()
    for each in sequence:
        try:
            view = network.draw(network.apply(state, [each]).state)
        except nv.NL2VizError:
            continue
        state = view.state
        assert NetworkState.model_validate_json(state.model_dump_json()) == state
        json.dumps([view.render_data(), view.parts()["legends"]], allow_nan=False)
