import csv
import io
import json
import os
import sqlite3
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.export import tables
from nl2viz_widget.export.files import render
from tests.export.views import BY_CITY, LABELS, chart, network, sales

READERS = {".graphml": nx.read_graphml, ".gexf": nx.read_gexf}


def cells(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def read_back(widget, ending):
    return READERS[ending](io.BytesIO(render(widget.view, ending)))


@pytest.mark.parametrize("make", [chart, network])
def test_every_offered_ending_is_saved_and_nothing_else_is_left(make):
    widget = make()
    for ending in widget.endings:
        widget.save(f"a{ending.upper()}")
    assert {file.name for file in Path().iterdir()} == {f"a{e.upper()}" for e in widget.endings}
    assert Path("a.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("a.pdf", r"\.html, \.svg, \.png, \.csv, \.json"),
        ("a.gexf", "Cannot save as '.gexf'"),
        ("", "End the file's name"),
        (None, "Give the path"),
        ("missing/a.csv", "Cannot write missing.a.csv: No such file"),
        ("folder.csv", "Cannot write folder.csv"),
        ("a\0.csv", "Cannot write"),
    ],
)
def test_a_bad_path_is_a_clear_error(path, said):
    Path("folder.csv").mkdir()
    with pytest.raises(nv.NL2VizError, match=said):
        chart().save(path)
    assert [file.name for file in Path().iterdir()] == ["folder.csv"]


def test_a_failed_save_leaves_the_old_file_whole(monkeypatch):
    Path("a.csv").write_text("old")

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(nv.NL2VizError, match="No space left"):
        chart().save("a.csv")
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


def test_saving_again_keeps_a_files_permissions_and_follows_a_link():
    Path("a.csv").touch(mode=0o600)
    Path("link.csv").symlink_to("a.csv")
    chart().save("link.csv")
    assert Path("a.csv").stat().st_mode & 0o777 == 0o600
    assert Path("a.csv").read_bytes() == render(chart().view, ".csv")


def test_csv_has_the_whole_result():
    data = sales(12_000)[["x", "y"]]
    saved = render(chart("scatter", data, "SELECT x, y FROM df").view, ".csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(saved)), data)


def test_csv_disarms_formulas_and_keeps_numbers():
    frame = pd.DataFrame(
        {
            "=name": ["=1+1", " @x", "-2+3", "-5", "</script>", "東京", None],
            "n": [-1.5, 2, 3, 4, 5, 6, np.nan],
        }
    )
    assert cells(tables.csv(frame)) == [
        ["'=name", "n"],
        ["'=1+1", "-1.5"],
        ["' @x", "2.0"],
        ["'-2+3", "3.0"],
        ["-5", "4.0"],
        ["</script>", "5.0"],
        ["東京", "6.0"],
        ["", ""],
    ]


@given(st.text("=+-@\t\r\n ,\"'a1", min_size=1), st.sampled_from(["object", "string", "category"]))
def test_no_text_becomes_a_formula_or_another_cell(text, dtype):
    _, (cell, number) = cells(
        tables.csv(pd.DataFrame({"a": pd.Series([text], dtype=dtype), "b": -1}))
    )
    assert cell in (text, f"'{text}") and number == "-1"
    assert not cell.lstrip().startswith(("=", "@"))


def test_json_is_what_is_drawn():
    assert json.loads(render(chart().view, ".json")) == chart().option
    assert json.loads(render(network().view, ".json")) == network().render_data()


def test_a_networks_csv_has_the_drawn_nodes_and_their_metrics():
    widget = network()
    widget.call("hide_nodes", nodes=["東京"])
    header, *rows = cells(render(widget.view, ".csv"))
    assert header[:3] == ["id", "team", "pagerank_centrality"]
    assert [row[:2] for row in rows[:2]] == [[LABELS[0], "'@a"], ["'=1+1", "'@a"]]
    assert len(rows) == 4


def test_graphml_has_attributes_metrics_and_styles():
    widget = network()
    graph, drawn = read_back(widget, ".graphml"), widget.render_data()
    assert graph.is_directed() and list(graph) == LABELS
    for node in drawn["nodes"]:
        wanted = node["style"] | node["position"] | widget.nodes.loc[node["id"]].to_dict()
        assert wanted.items() <= graph.nodes[node["id"]].items()
    for edge in drawn["edges"]:
        assert edge["style"].items() <= graph.edges[edge["source"], edge["target"]].items()
    assert graph.edges[LABELS[0], LABELS[2]]["label"] == "<i>knows</i>"


def test_gexf_has_attributes_metrics_and_styles():
    widget = network()
    graph = read_back(widget, ".gexf")
    for node in widget.render_data()["nodes"]:
        saved = graph.nodes[node["id"]]
        assert "#{r:02x}{g:02x}{b:02x}".format(**saved["viz"]["color"]) == node["style"]["color"]
        assert saved["viz"]["size"] == node["style"]["size"]
        assert saved["viz"]["position"] == node["position"] | {"z": 0}
        assert saved["pagerank_centrality"] == widget.nodes["pagerank_centrality"][node["id"]]
    assert graph.edges[LABELS[0], LABELS[1]]["weight"] == 2.5


@pytest.mark.parametrize("ending", READERS)
def test_a_saved_network_opens_with_its_positions_and_colours(ending):
    network().save(f"a{ending}")
    again, first = nv.network(f"a{ending}").render_data(), network().render_data()
    for old, new in zip(first["nodes"], again["nodes"], strict=True):
        assert (new["position"], new["style"]["color"]) == (old["position"], old["style"]["color"])


@pytest.mark.parametrize("ending", READERS)
def test_odd_graphs_lose_no_node_edge_or_attribute(ending):
    graph = nx.MultiGraph([(1, "1"), (1, "1"), ((0, 1), (0, 1)), ("a\x00", "a\x01"), ("b\nc", 1)])
    graph.add_node(1, size="large", flag=True, mixed=[1], borderWidth=9, count=3)
    graph.add_node("1", mixed="text", flag=False)
    widget = nv.network(graph)
    saved = read_back(widget, ending)
    assert (len(saved), saved.number_of_edges()) == (6, 5)
    first = next(iter(saved.nodes.values()))
    assert first["flag"] is True and first["mixed"] == "[1]" and first["count"] == 3
    assert first["borderWidth_original"] == 9 and "large" in first.values()
    assert "b\nc" in saved
    assert len(json.loads(render(widget.view, ".json"))["nodes"]) == 6


@pytest.mark.parametrize("ending", READERS)
def test_an_empty_network_is_saved(ending):
    assert len(read_back(nv.network(nx.Graph()), ending)) == 0


@pytest.mark.parametrize("make", [chart, network])
def test_no_label_reaches_a_page_as_markup(make):
    page = render(make().view, ".html").decode()
    assert page.count("</script") == 2 and "<!--" not in page and "<b>x" not in page


def test_nothing_saved_holds_a_password_or_a_key(monkeypatch):
    monkeypatch.setitem(os.environ, "OPENAI_API_KEY", "sk-hunter2")
    with sqlite3.connect("shop.db") as connection:
        sales().to_sql("df", connection)
    connection.close()
    widget = nv.chart(source="sqlite:///shop.db?password=hunter2", sql=BY_CITY)
    saved = [render(widget.view, ending) for ending in widget.endings]
    assert not any(b"hunter2" in content for content in [*saved, widget.to_code().encode()])


def test_a_page_holds_nothing_of_hidden_nodes():
    graph = nx.Graph([("Ann", "Bob"), ("Ann", "Cy"), ("Cy", "Bob")])
    graph.add_edge("Bob", "Confidant", label="bribed")
    graph.add_node("Confidant", town="Hideaway")
    widget = nv.network(graph)
    widget.call("filter_nodes", metric="degree", criteria="> 1")
    page = render(widget.view, ".html")
    assert b'"Ann"' in page
    assert [word for word in (b"Confidant", b"bribed", b"Hideaway") if word in page] == []
