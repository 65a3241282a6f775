"""Every metric agrees with networkx."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.core import work
from nl2viz_widget.core.errors import Stopped
from nl2viz_widget.networks.metrics import betweenness, closeness
from nl2viz_widget.networks.network import Network
from nl2viz_widget.networks.reading.opening import open_graph
from nl2viz_widget.networks.state import NetworkState, Weight


@st.composite
def graphs(draw, classes=(nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)):
    """With isolates, self-loops, parallel edges and weights that tie."""
    graph = nx.empty_graph(draw(st.integers(1, 12)), draw(st.sampled_from(classes)))
    node = st.sampled_from(list(graph))
    graph.add_weighted_edges_from(
        draw(st.lists(st.tuples(node, node, st.integers(1, 4)), min_size=1, max_size=30))
    )
    return graph


def agrees(graph, metric, expected, state=None, tolerance=1e-6):
    values = Network(open_graph(graph)).measures(state or NetworkState()).metric(metric)
    assert values.tolist() == pytest.approx([expected[node] for node in graph], abs=tolerance)


@given(graphs())
def test_centralities(graph):
    agrees(graph, "degree_centrality", nx.degree_centrality(graph))
    agrees(graph, "weighted_degree", graph.degree(weight="weight"))
    agrees(graph, "betweenness_centrality", nx.betweenness_centrality(graph))
    agrees(graph, "closeness_centrality", nx.closeness_centrality(graph))
    agrees(graph, "pagerank_centrality", nx.pagerank(graph, tol=1e-12, max_iter=1000))
    if graph.is_directed():
        agrees(graph, "in_degree_centrality", nx.in_degree_centrality(graph))
        agrees(graph, "out_degree_centrality", nx.out_degree_centrality(graph))


@given(graphs())
def test_weights_as_distances(graph):
    state = NetworkState(weight=Weight(attribute="weight", meaning="distance"))
    agrees(
        graph, "betweenness_centrality", nx.betweenness_centrality(graph, weight="weight"), state
    )
    agrees(graph, "closeness_centrality", nx.closeness_centrality(graph, distance="weight"), state)


@given(graphs((nx.Graph, nx.DiGraph)))
def test_clustering_cores_and_components(graph):
    agrees(graph, "clustering", nx.clustering(graph))
    pieces = sorted(nx.connected_components(graph.to_undirected()), key=lambda c: (-len(c), min(c)))
    agrees(graph, "component", {n: number for number, piece in enumerate(pieces, 1) for n in piece})
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    agrees(graph, "core_number", nx.core_number(graph))


@pytest.mark.parametrize(
    "graph",
    [
        nx.karate_club_graph(),
        nx.star_graph(9),
        nx.path_graph(60),
        nx.gnm_random_graph(40, 160, seed=1, directed=True),
        nx.disjoint_union(nx.complete_graph(5), nx.path_graph(4)),
    ],
)
def test_eigenvector(graph):
    expected = nx.eigenvector_centrality(graph, max_iter=50_000, tol=1e-12)
    agrees(graph, "eigenvector_centrality", expected, tolerance=1e-5)


def test_closeness_along_a_chain_too_long_to_flood():
    graph = nx.path_graph(closeness.DEEPEST + 20)
    agrees(graph, "closeness_centrality", nx.closeness_centrality(graph))


@pytest.mark.parametrize(
    "graph",
    [
        nx.karate_club_graph(),
        nx.les_miserables_graph(),
        nx.grid_2d_graph(20, 20),
        nx.barabasi_albert_graph(1500, 2, seed=1),
    ],
)
def test_communities_are_as_good_as_networkx_finds(graph):
    found = nv.network(graph, "find communities").nodes.groupby("community").groups.values()
    theirs = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=1))
    assert nx.community.modularity(graph, map(set, found)) > theirs - 0.01


def test_a_long_run_gives_the_same_in_a_subprocess_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr(betweenness, "BRIEF", 0)
    graph = nx.les_miserables_graph()
    agrees(graph, "betweenness_centrality", nx.betweenness_centrality(graph))

    def stop(text):
        raise Stopped(text)

    listening = work.on_progress.set(stop)
    with pytest.raises(Stopped, match="shortest paths"):
        betweenness.compute(open_graph(graph), None)
    work.on_progress.reset(listening)


@pytest.mark.parametrize(
    ("name", "module"), [("betweenness", betweenness), ("closeness", closeness)]
)
def test_a_sampled_metric_is_close_and_says_so(name, module, monkeypatch):
    graph = nx.barabasi_albert_graph(300, 2, seed=1)
    monkeypatch.setattr(module, "affordable", lambda *_: 150)
    g = nv.network(graph)
    assert "sample of 150 of the 300" in g.call("calculate_centrality", type=name).text
    assert any("sample" in note for note in g.notes)
    exact = np.array(list(getattr(nx, f"{name}_centrality")(graph).values()))
    assert np.abs(g.nodes[f"{name}_centrality"] - exact).max() < 0.1 * exact.max()


def test_the_reply_says_how_weights_were_used():
    g = nv.network(nx.les_miserables_graph())
    assert "weight is used as strength" in g.call("calculate_centrality", type="pagerank").text
    assert "weights are not used" in g.call("calculate_centrality", type="closeness").text
    g.call("use_weight", attribute="weight", meaning="strength")
    assert "distance is 1/weight" in g.call("calculate_centrality", type="closeness").text
