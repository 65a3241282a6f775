import networkx as nx
import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

import nl2viz_widget as nv

NAMES = [
    "force",
    "spring",
    "circular",
    "shell",
    "spiral",
    "spectral",
    "kamada_kawai",
    "hierarchical",
    "bipartite",
    "random",
]
AWKWARD = [
    nx.empty_graph(1),
    nx.empty_graph(5),
    nx.path_graph(2),
    nx.path_graph(3),
    nx.star_graph(6),
    nx.disjoint_union_all([nx.cycle_graph(6), nx.path_graph(4), nx.empty_graph(2)]),
    nx.MultiDiGraph([(0, 1), (1, 0), (0, 1), (1, 2)]),
]


def laid_out(graph, name):
    g = nv.network(graph)
    g.call("change_layout", name=name)
    return np.array([[*node["position"].values()] for node in g.render_data()["nodes"]])


@pytest.mark.parametrize("name", NAMES)
def test_every_layout_is_seeded_and_parts_the_nodes(name):
    for graph in AWKWARD:
        at = laid_out(graph, name)
        assert np.isfinite(at).all()
        assert name == "spectral" or pdist(at).min(initial=1) > 0.01
    graph = nx.davis_southern_women_graph()
    assert np.array_equal(laid_out(graph, name), laid_out(graph, name))


def test_the_default_layout_keeps_planted_communities_together():
    at = laid_out(nx.planted_partition_graph(10, 100, 0.08, 0.002, seed=1), "force")
    nearest = KDTree(at).query(at, 11)[1]
    assert (nearest[:, 1:] // 100 == nearest[:, :1] // 100).mean() >= 0.95


@pytest.mark.parametrize("name", ["force", "spring", "kamada_kawai", "spectral"])
def test_a_mesh_is_not_folded(name):
    at = laid_out(nx.grid_2d_graph(18, 24), name).reshape(18, 24, 2) @ [1, 1j]
    turns = (np.diff(at, axis=0)[:, :-1].conj() * np.diff(at, axis=1)[:-1]).imag
    assert abs(np.sign(turns).mean()) > 0.98


def test_pieces_do_not_overlap():
    graph = nx.disjoint_union_all([nx.cycle_graph(n) for n in (30, 12, 12, 5, 4)])
    at = laid_out(graph, "force")
    boxes = [(at[[*c]].min(axis=0), at[[*c]].max(axis=0)) for c in nx.connected_components(graph)]
    assert all(
        (a[0] > b[1]).any() or (b[0] > a[1]).any() for n, a in enumerate(boxes) for b in boxes[:n]
    )


def test_arrows_point_down_a_hierarchy():
    graph = nx.DiGraph([(0, 1), (1, 2), (0, 2), (3, 2), (2, 4)])
    height = dict(zip(graph, laid_out(graph, "hierarchical")[:, 1], strict=True))
    assert all(height[a] > height[b] for a, b in graph.edges)


def test_two_attributes_give_the_positions():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: {"lon": 2.4, "lat": 48.9}, 1: {"lon": 139.7, "lat": 35.7}})
    for name in ("lon, lat", "geographic"):
        assert laid_out(graph, name).tolist() == [[2.4, 48.9], [139.7, 35.7]]


def test_a_layout_that_cannot_work_is_refused_with_an_alternative():
    with pytest.raises(nv.NL2VizError, match=r"too slow.*force"):
        laid_out(nx.path_graph(2001), "kamada_kawai")
    with pytest.raises(nv.NL2VizError, match=r"two sides.*circular"):
        laid_out(nx.cycle_graph(3), "bipartite")


def test_a_layout_chosen_under_a_filter_spreads_what_is_left():
    g = nv.network(nx.karate_club_graph(), "only nodes with degree over 9, in a circle")
    at = np.array([[*node["position"].values()] for node in g.render_data()["nodes"]])
    assert sorted(pdist(at))[:4] == pytest.approx([2**0.5] * 4)
    g.say("show all")
    assert pdist([[*node["position"].values()] for node in g.render_data()["nodes"]]).min() > 0.1
