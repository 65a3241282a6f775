import copy
import gzip
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import nl2viz_widget as nv
from nl2viz_widget.networks import graph as graph_module
from nl2viz_widget.networks.reading.opening import open_graph


def pairs(graph):
    return [(graph.ids[a], graph.ids[b]) for a, b in zip(graph.sources, graph.targets, strict=True)]


def written(name, text):
    Path(name).write_text(text, encoding="utf-8", newline="")
    return open_graph(name)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_graphs_keep_their_ids_and_edges_and_are_not_changed(kind):
    graph = kind([(1, "1"), ("1", (0, 1)), ("1", 1), (1, "1"), (1, 1)])
    graph.add_node("alone", tags=["a"])
    before = copy.deepcopy(graph)
    g = nv.network(graph, "size by pagerank and colour by tags")
    drawn = g.render_data()
    assert [node["id"] for node in drawn["nodes"]] == list(g.nodes.index) == list(graph)
    assert [(edge["source"], edge["target"]) for edge in drawn["edges"]] == list(graph.edges())
    assert nx.utils.graphs_equal(graph, before)


def test_an_empty_graph_takes_instructions():
    g = nv.network(nx.Graph(), "size by betweenness, colour by community and use a circular layout")
    assert g.render_data() == {"nodes": [], "edges": []}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_an_edge_frame_with_a_node_frame(frame):
    edges = frame({"calls": [3, 4], "to_id": [20, 30], "from_id": [10, 20]})
    nodes = frame({"age": [20, 30, 10, 5], "id": [10, 20, 30, 40], "name": list("abcd")})
    g = nv.network(edges, nodes=nodes)
    assert pairs(g.view.graph) == [(10, 20), (20, 30)]
    assert g.nodes["age"].to_dict() == {10: 20, 20: 30, 30: 10, 40: 5}
    assert [node["label"] for node in g.render_data()["nodes"]] == list("abcd")


def test_two_named_frames_in_either_order():
    edges = pd.DataFrame({"source": ["a"], "target": ["b"]})
    nodes = pd.DataFrame({"team": ["x", "y", "y"]}, index=["a", "b", "c"])
    assert nv.network({"people": nodes, "links": edges}).nodes["team"].tolist() == ["x", "y", "y"]


def test_a_row_that_lacks_an_end_is_noted_and_turns_no_id_into_a_float():
    graph = open_graph(pd.DataFrame({"source": [1, 2, 5], "target": [2, 3, np.nan]}))
    assert [repr(node) for node in graph.ids] == ["1", "2", "3", "5"]
    assert graph.notes == ("1 rows lack an end, and make no edge.",)


def test_a_table_is_directed_if_a_pair_is_listed_both_ways():
    assert not open_graph([("a", "b"), ("b", "c")]).directed
    assert open_graph([("a", "b"), ("b", "a")]).directed


@pytest.mark.parametrize(
    ("ending", "write"),
    [
        (".graphml", nx.write_graphml),
        (".gexf", nx.write_gexf),
        (".gml", nx.write_gml),
        (".net", nx.write_pajek),
        (".graphml.gz", nx.write_graphml),
    ],
)
def test_files_that_networkx_writes(ending, write):
    graph = nx.les_miserables_graph()
    write(graph, f"novel{ending}")
    read = open_graph(f"novel{ending}")
    assert (read.ids, read.directed, read.positions) == (list(graph), False, None)
    weights = dict(zip(map(frozenset, pairs(read)), read.edges["weight"], strict=True))
    assert weights == {frozenset((a, b)): weight for a, b, weight in graph.edges(data="weight")}


@pytest.mark.parametrize(
    "space", ["www.gexf.net/1.1draft", "www.gexf.net/1.2draft", "gexf.net/1.3"]
)
def test_gexf_of_each_version_with_stored_positions(space):
    graph = written(
        "a.gexf",
        f"""<gexf xmlns="http://{space}" xmlns:viz="http://{space}/viz">
        <graph defaultedgetype="directed">
        <attributes class="node"><attribute id="0" title="age" type="short"/></attributes>
        <nodes><node id="a" label="Ann"><attvalues><attvalue for="0" value="7"/></attvalues>
        <viz:position x="1" y="2"/><viz:color hex="#ff0000"/></node>
        <node id="b" label="Bo"><viz:position x="3" y="4"/></node></nodes>
        <edges><edge source="a" target="b"/><edge source="a" target="b"/></edges></graph></gexf>""",
    )
    assert (pairs(graph), graph.directed) == ([("a", "b")] * 2, True)
    assert graph.positions.tolist() == [[1, 2], [3, 4]]
    assert graph.nodes.loc[0, ["label", "age", "color"]].tolist() == ["Ann", 7, "#ff0000"]


@pytest.mark.parametrize(
    ("first", "second", "ids"),
    [("", "", [1, 2]), ('label "é"', 'label "b"', ["é", "b"]), ('label "a"', 'label "a"', [1, 2])],
)
def test_gml_with_or_without_labels(first, second, ids):
    edge = "edge [ source 1 target 2 ]"
    graph = written(
        "a.gml", f"graph [ node [ id 1 {first} ] node [ id 2 {second} ] {edge} {edge} ]"
    )
    assert pairs(graph) == [tuple(ids)] * 2


def test_pajek_keeps_nodes_of_one_name_apart():
    graph = written("a.net", '*Vertices 4\n1 "a b"\n2 "a b"\n*Arcs\n1 2 2.5\n*Arcslist\n3 1 2\n')
    assert (graph.ids, pairs(graph)) == ([1, 2, 3, 4], [(1, 2), (3, 1), (3, 2)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("source,target\nNA,007\n007,7\n", [("NA", "007"), ("007", "7")]),
        ("\ufeffFrom;To;Weight\r\n1;2;3\r\n\r\n2;x;4\r\n", [("1", "2"), ("2", "x")]),
        ("# a comment\n1 2\n2  3\n", [(1, 2), (2, 3)]),
        ("ann,bo\nbo,cy\n", [("ann", "bo"), ("bo", "cy")]),
        ('actor\tfilm\nann\t"Up, Up"\n', [("ann", "Up, Up")]),
        ("Who met whom\n\nsource,target,weight\na,b,1\nb,c,2\n", [("a", "b"), ("b", "c")]),
        ("person,friend\n1,2\n2,x\n", [("1", "2"), ("2", "x")]),
    ],
)
def test_edge_lists(text, expected):
    assert pairs(written("edges.csv", text)) == expected


@pytest.mark.parametrize("name", ["a.graphml", "a.gexf", "a.gml", "a.net", "a.csv", "a.gml.gz"])
@pytest.mark.parametrize("content", [None, b"", b"<a>\xff\x00", b"<a/>"])
def test_a_bad_file_is_named(name, content):
    if content is not None:
        Path(name).write_bytes(content)
    with pytest.raises(nv.NL2VizError, match=r"a\.\w+|which columns"):
        nv.network(name)


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("nl2viz_widget.networks.reading.files.MOST_MEGABYTES", 1)
    Path("a.gml.gz").write_bytes(gzip.compress(b" " * 2**21))
    with pytest.raises(nv.NL2VizError, match="limit of 1 MB"):
        nv.network("a.gml.gz")


@pytest.mark.parametrize(
    "data", [nx.path_graph(11), nx.complete_graph(10), [(n, n + 1) for n in range(11)]]
)
def test_a_network_past_the_limit_is_refused(data, monkeypatch):
    monkeypatch.setattr(graph_module, "MOST_NODES", 10)
    monkeypatch.setattr(graph_module, "MOST_EDGES", 20)
    with pytest.raises(nv.NL2VizError, match="limit is 10 nodes and 20 edges"):
        nv.network(data)


@pytest.mark.parametrize("data", [5, None, "no such thing", [1, 2], {}, pd.DataFrame({"a": [1.5]})])
def test_what_is_no_network_is_refused(data):
    with pytest.raises(nv.NL2VizError):
        nv.network(data)


def test_given_positions_are_used_and_missing_ones_are_noted():
    g = nv.network(nx.path_graph(3), pos={0: (1e9, 5), 1: np.array([1e9 + 0.25, 7])})
    first, second, third = (node["position"] for node in g.render_data()["nodes"])
    assert (first, second) == ({"x": 1e9, "y": 5}, {"x": 1e9 + 0.25, "y": 7})
    assert third["y"] == pytest.approx(7, abs=0.1)
    assert "1 nodes have no position" in g.notes[0]


def test_the_fingerprint_follows_the_graph_and_not_the_process():
    code = "g = nx.les_miserables_graph(); g.nodes['Javert']['tags'] = set('abcdef')"
    imports = "import networkx as nx; from nl2viz_widget.networks.reading.opening import *"
    script = f"{imports}; {code}; print(open_graph(g).digest)"
    elsewhere = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    graph = nx.les_miserables_graph()
    graph.nodes["Javert"]["tags"] = set("abcdef")
    digests = [open_graph(graph).digest]
    for attributes in (graph.nodes["Javert"], graph.edges["Javert", "Valjean"]):
        attributes["weight"] = 99
        digests.append(open_graph(graph).digest)
    assert digests[0] == elsewhere
    assert len(set(digests)) == 3


@pytest.mark.parametrize(
    "text",
    [
        'source,target,weight\na,b,"1,200.5"\nb,NA,n/a\n',
        "source;target;weight\na;b;1.200,5\nb;NA;#DIV/0!\n",
        "pair,pair,count\nsource,target,weight\na,b,1200.5\nb,NA,\n",
    ],
)
def test_weights_as_spreadsheets_write_them(text):
    graph = written("edges.csv", text)
    assert (graph.ids, graph.edges["weight"].fillna(0).tolist()) == (["a", "b", "NA"], [1200.5, 0])
