"""Bytes that are not UTF-8 are drawn with escapes."""

import sqlite3

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sqlalchemy
from sqlglot import exp

import nl2viz_widget as nv
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.opening import open_source

VALUES = [b"\xff\xfe", b"caf\xe9", "東京".encode(), b"ok"]
LABELS = ["\\xff\\xfe", "caf\\xe9", "東京", "ok"]
FRAME = pd.DataFrame({"tag": VALUES, "amount": [4, 3, 2, 1]})


def in_sqlite(frame, tag="tag"):
    connection = sqlite3.connect(":memory:")
    frame.to_sql("df", connection, index=False)
    connection.execute(f"UPDATE df SET tag = {tag}")
    return connection


def in_duckdb(frame):
    return duckdb.connect().register("df", frame)


@pytest.mark.parametrize(
    "stored",
    [
        lambda frame: frame,
        lambda frame: frame.astype({"tag": "category"}),
        lambda frame: frame.assign(tag=np.array(VALUES)),
        lambda frame: frame.assign(tag=[*VALUES[:3], "ok"]),
        lambda frame: frame.to_parquet("df.parquet") or "df.parquet",
        lambda frame: in_sqlite(frame, "CAST(tag AS TEXT)"),
        in_sqlite,
        in_duckdb,
    ],
)
def test_a_column(stored):
    chart = nv.chart("amount by tag", stored(FRAME))
    assert set(LABELS) <= set(chart.view.names)
    assert chart.data.iloc[:, 1].tolist() == [4, 3, 2, 1]


def test_a_connection_keeps_its_text_factory():
    connection = in_sqlite(FRAME)
    connection.text_factory = bytes
    assert len(nv.chart("amount by tag", connection).data) == 4
    assert connection.text_factory is bytes


def count_of_labels(data):
    rows = Rows.run(Query(sql="SELECT tag, amount FROM df"), open_source(data))
    return rows.one(exp.Count(this=exp.Star()), where=rows.is_in("tag", LABELS[:3]))[0]


def test_a_label_finds_its_rows_in_a_large_result():
    large = pd.concat([FRAME] * 3000)
    assert count_of_labels(large) == count_of_labels(in_sqlite(large)) == 9000


def test_a_label_finds_its_rows_on_a_server(server):
    pd.concat([FRAME] * 3000).to_sql("df", server, dtype={"tag": sqlalchemy.LargeBinary})
    try:
        assert count_of_labels(server) == 9000
    finally:
        sqlalchemy.Table("df", sqlalchemy.MetaData()).drop(server)


@pytest.mark.parametrize("attribute", ["tag", "name"])
def test_attributes_of_a_network(attribute):
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, dict(enumerate(VALUES)), attribute)
    nx.set_edge_attributes(graph, b"\xff", "type")
    network = nv.network(graph, f"color by {attribute}")
    network.say(f"label by {attribute}")
    assert list(network.view.labels) == LABELS
    assert graph.nodes[0][attribute] == VALUES[0]


def test_a_table_of_edges():
    edges = pd.DataFrame({"source": VALUES, "target": VALUES[::-1], "type": VALUES})
    assert len(nv.network(edges).view.labels) == 4
