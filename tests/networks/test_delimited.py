from pathlib import Path

import pytest

import nl2viz_widget as nv
from nl2viz_widget.networks import graph as graph_module
from nl2viz_widget.networks.reading.opening import open_graph

HEADER, EDGES = "source,target,weight\n", "a,b,1\nb,c,2\nc,d,3\n"


def read(text, nodes=None):
    Path("edges.csv").write_text(text, encoding="utf-8")
    if nodes:
        Path("nodes.csv").write_text(nodes, encoding="utf-8")
    return open_graph("edges.csv", nodes and "nodes.csv")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (f"{HEADER},,kg\n{EDGES}", "row of units"),
        (f"{HEADER}{EDGES}Total,,6\n", "'Total' at the end"),
        (f"{EDGES}Total,,6\n", "'Total' at the end"),
        (f"{HEADER}{EDGES}Source: a survey,,\n", "at the end"),
        (f"Exported:,today\n\n{HEADER}{EDGES}", "above the header"),
        (f"{HEADER}a,b,$1\nb,c,$2\nc,d,$3\n", "'$3' is 3"),
    ],
)
def test_what_a_spreadsheet_adds_is_read_with_a_note(text, note):
    graph = read(text)
    assert (graph.ids, graph.edges["weight"].tolist()) == (list("abcd"), [1, 2, 3])
    assert [note in said for said in graph.notes] == [True]


def test_units_and_totals_among_numbered_nodes():
    graph = read(f"{HEADER}id,id,kg\n1,2,1\n2,3,2\n3,4,3\nTotal,9,6\n")
    assert (graph.ids, graph.edges["weight"].tolist()) == ([1, 2, 3, 4], [1, 2, 3])


def test_a_stray_word_among_weights_counts_as_missing():
    graph = read(HEADER + "".join(f"a,n{n},{n}\n" for n in range(99)) + "a,b,pending\n")
    assert graph.edges["weight"].fillna(-1).tolist() == [*range(99), -1]
    assert "'pending' count as missing" in graph.notes[-1]


def test_a_word_among_numbered_nodes_is_a_node():
    names = [*map(str, range(1, 100)), "x"]
    edges = "source,target\n" + "".join(f"0,{name}\n" for name in names)
    graph = read(edges, "node,age\n" + "".join(f"{name},5\n" for name in ["0", *names]))
    assert (graph.ids, graph.notes) == (["0", *names], ())


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("word,page\nnet,1\ntax,2\ntotal,3\n", ["net", "1", "tax", "2", "total", "3"]),
        ("source,target\nroot,hub\n1,2\n2,3\n3,1\n", ["root", "hub", "1", "2", "3"]),
        ("source,target\n2024-01-05,true\n", ["2024-01-05", "true"]),
        ("source,target\n1,9007199254740993\n2,\n", ["1", "9007199254740993", "2"]),
        ("a,b,,\nb,c,1,x\nc,d,2,y\n", list("abcd")),
        (f"```csv\n{HEADER}{EDGES}```\n", list("abcd")),
        ("Friends\n1,2\n2,3\n", [1, 2, 3]),
        ('% who\n a  "b c" \n% more\n"b c"\td\nd a\n', ["a", "b c", "d"]),
    ],
)
def test_edges_that_look_like_something_else_are_kept(text, ids):
    assert read(text).ids == ids


def test_a_file_of_nodes_is_read_alike():
    graph = read(HEADER + EDGES, "id,mass\n,kg\na,1\nb,2\nc,3\nd,4\nTotal,10\n")
    assert (graph.ids, graph.nodes["mass"].tolist()) == (list("abcd"), [1, 2, 3, 4])
    assert ["nodes.csv" in note for note in graph.notes] == [True, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"# who\n{HEADER}{EDGES}d,e,4,5\n", "Line 6 of edges.csv"),
        ("source;target;weight\na;b;1.234\n", "thousands or decimals"),
    ],
)
def test_what_could_be_misread_is_refused(text, cause):
    with pytest.raises(nv.NL2VizError, match=cause):
        read(text)


@pytest.mark.parametrize("rows", [21, 500])
def test_a_file_of_too_many_edges_is_refused(rows, monkeypatch):
    monkeypatch.setattr(graph_module, "MOST_EDGES", 20)
    with pytest.raises(nv.NL2VizError, match="20 edges"):
        read("1 2\n" * rows)


def test_spellings_of_one_name_are_one_node():
    edges = "source,target,kind\nAnn Lee,Bo,Kin\nBo,Cy,Kin\nBO.,Ann\u00a0Lee,kin\n"
    graph = read(edges, "id,age\nAnn Lee,1\nBo,2\nＣｙ,3\n")
    assert (graph.ids, graph.nodes["age"].tolist()) == (["Ann Lee", "Bo", "Cy"], [1, 2, 3])
    assert set(graph.edges["kind"]) == {"Kin"} and "'Bo' = 'BO.'" in graph.notes[0]


def test_codes_and_listed_nodes_stay_apart():
    assert read("source,target\naB3,Ab3\n").ids == ["aB3", "Ab3"]
    assert read("source,target\nBob,BOB\n", "id,age\nBob,1\nBOB,2\n").ids == ["Bob", "BOB"]


def test_a_weight_that_is_no_number_is_named():
    assert "'about 4' in row 5 of edges.csv" in read(f"{HEADER}{EDGES}d,a,about 4\n").notes[0]
