"""Each chart type, source, network tool and export, at a usual size and at ten times that.

Times are from the request to a real kernel until it has sent the drawing, in milliseconds.
"""

import argparse
import contextlib
import os
import tempfile
import time
from pathlib import Path

from tests.kernel import Kernel

SALES = """
import numpy as np
random = np.random.default_rng(0)
df = pd.DataFrame({
    "region": random.choice([f"Region {c}" for c in "ABCDEFGH"], n),
    "channel": random.choice(["Web", "Shop", "Phone", "Partner"], n),
    "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 730, n), unit="D"),
    "amount": random.gamma(4, 25, n).round(2),
    "cost": random.gamma(4, 15, n).round(2),
    "units": random.integers(1, 20, n),
})"""
CHARTS = {
    "stacked bar": "total amount by region and channel as stacked bars",
    "donut": "total amount by channel as a donut",
    "area": "total amount by month and channel as an area chart",
    "bar and line": "total amount and average cost by month as a combo chart",
    "bubble": "bubble chart of amount vs cost sized by units",
    "heatmap": "heatmap of average amount by region and channel",
    "correlation": "correlation matrix of amount, cost and units",
    "small multiples": "total amount by month and region as small multiples",
    "treemap": "treemap of total amount by region and channel",
    "sankey": "sankey of total amount by region and channel",
    "funnel": "funnel of total amount by channel",
    "table": "table of region, day and amount",
    "number": "total amount",
}
# Each source's name, the code that makes it, and how many times fewer rows it usually has.
SOURCES = {
    "polars": ("import polars; source = polars.from_pandas(df)", 1),
    "Parquet": ("df.to_parquet(source := f'{n}.parquet')", 1),
    "CSV": ("df.to_csv(source := f'{n}.csv', index=False)", 1),
    "JSON Lines": (
        "df.to_json(source := f'{n}.jsonl', orient='records', lines=True, date_format='iso')",
        10,
    ),
    "xlsx": ("df.to_excel(source := f'{n}.xlsx', index=False)", 50),
    "SQLite": ("import sqlite3; df.to_sql('sales', sqlite3.connect(source := f'{n}.db'))", 1),
    "DuckDB": ("import duckdb; (source := duckdb.connect()).sql('CREATE TABLE t AS FROM df')", 1),
}
GRAPH = """
from benchmarks.networks import planted
G, pos = planted(n, 4 * n)
for node, place in pos.items():
    G.nodes[node]["pos"] = place"""
NETWORK_TOOLS = [
    "size by degree",
    "colour by pagerank",
    "colour by eigenvector centrality",
    "colour by clustering",
    "colour by core number",
    "colour by community",
    "size by closeness",
    "who are the brokers?",
    "path from 1 to 4000",
    "only the largest component",
    "circular layout",
    "spectral layout",
    "hierarchical layout",
    "force layout",
]


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return round(1000 * (time.perf_counter() - started))


def three_ways(kernel, magic, call, start, words):
    """Every way runs in one cell, which lets go of the widget before it."""

    def chat(widget):
        line = kernel.chat(widget, words)
        assert line["status"] == "done", line["reply"]

    by_magic = timed(kernel.run, f"{magic}\n{words}", "cell")
    by_call = timed(kernel.run, f"display({call.format(repr(words))})", "cell")
    return [by_magic, by_call, timed(chat, *kernel.run(f"{magic}\n{start}", "cell").widgets)]


def ask(kernel, source, question):
    call = f"nv.chart({{}}, {source})"
    return three_ways(kernel, f"%%nl2chart {source}", call, "average units by channel", question)


def charts(kernel, times):
    kernel.run(f"n = {100_000 * times}{SALES}")
    return {name: ask(kernel, "df", question) for name, question in CHARTS.items()}


def sources(kernel, times):
    found = {}
    for name, (code, fewer) in SOURCES.items():
        kernel.run(f"n = {100_000 * times // fewer}{SALES}\n{code}", "setup")
        found[f"{name}, {100 // fewer}k rows"] = ask(kernel, "source", "total amount by region")
    return found


def networks(kernel, times):
    kernel.run(f"n = {5000 * times}{GRAPH}")
    ways = ("%%nl2graph G", "nv.network(G, {})", "no labels")
    return {words: three_ways(kernel, *ways, words) for words in NETWORK_TOOLS}


def exports(kernel, times):
    kernel.run(f"n = {100_000 * times}{SALES}\nscatter = nv.chart('amount vs cost', df)")
    kernel.run(f"n = {5000 * times}{GRAPH}\nnetwork = nv.network(G)")
    endings = ["html", "svg", "png", "csv", "json"]
    files = [("scatter", e) for e in endings] + [
        ("network", e) for e in [*endings, "graphml", "gexf"]
    ]
    return {
        f"{widget} to .{ending}": ["", timed(kernel.run, f"{widget}.save('out.{ending}')"), ""]
        for widget, ending in files
    }


def main():
    groups = {group.__name__: group for group in (charts, sources, networks, exports)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=list(groups))
    names = parser.parse_args().groups
    os.environ |= {"NL2VIZ_STORE": ":memory:", "PYTHONPATH": str(Path(__file__).parents[1])}
    print("| work | magic | API | chat | 10x: magic | API | chat |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), Kernel() as kernel:
        kernel.run("%%nl2chart sales\nrevenue by region", "cell")
        for name in names:
            usual, large = groups[name](kernel, 1), groups[name](kernel, 10)
            for work, times in usual.items():
                print("|", " | ".join(map(str, [work, *times, *large[work]])), "|", flush=True)


if __name__ == "__main__":
    main()
