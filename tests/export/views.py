"""Small charts and networks, with labels that try to be more than text."""

import networkx as nx
import numpy as np
import pandas as pd

import nl2viz_widget as nv

LABELS = ["</script><b>x", "=1+1", "<!--<script>", "\"a\" & 'b'", "東京"]
BY_CITY = "SELECT city, sum(sales) AS sales FROM df GROUP BY 1 ORDER BY 1"
BY_TWO = "SELECT city, kind, sum(sales) AS sales FROM df GROUP BY 1, 2 ORDER BY 1, 2"
BY_MONTH = (
    "SELECT date_trunc('month', day) AS month, sum(sales) AS sales FROM df GROUP BY 1 ORDER BY 1"
)
QUERIES = {
    "bar": BY_CITY,
    "line": BY_MONTH,
    "area": BY_TWO,
    "pie": BY_CITY,
    "scatter": "SELECT x, y, kind FROM df",
    "histogram": "SELECT x FROM df",
    "box": "SELECT city, x FROM df",
    "heatmap": BY_TWO,
    "combo": "SELECT city, sum(sales) AS sales, max(x) AS x FROM df GROUP BY 1 ORDER BY 1",
    "treemap": BY_TWO,
    "sankey": BY_TWO,
    "funnel": BY_CITY,
    "table": BY_TWO,
    "number": "SELECT sum(sales) AS sales FROM df",
}


def sales(rows=120):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "city": random.choice(LABELS, rows),
            "kind": random.choice(["A", "B"], rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 360, rows), "D"),
            "x": random.normal(size=rows),
            "y": random.normal(size=rows),
            "sales": random.integers(1, 9000, rows),
        }
    )


def chart(kind="bar", data=None, sql=None):
    widget = nv.chart(source=sales() if data is None else data, sql=sql or QUERIES[kind])
    widget.call("set_kind", kind=kind)
    return widget


def ring():
    graph = nx.cycle_graph(LABELS, nx.DiGraph)
    nx.set_node_attributes(
        graph, dict(zip(LABELS, ["@a", "@a", "b", "b", "b"], strict=True)), "team"
    )
    nx.set_edge_attributes(graph, 2.5, "weight")
    graph.add_edge(LABELS[0], LABELS[2], label="<i>knows</i>", weight=1.0)
    return graph


def network():
    widget = nv.network(ring())
    widget.call("apply_metric_to_visual", metric="pagerank", visual="node_size")
    widget.call("apply_metric_to_visual", metric="team", visual="node_color")
    return widget
