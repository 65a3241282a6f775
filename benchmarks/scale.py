"""Large and wide sources, through `nv.chart`: `python -m benchmarks.scale`.

It starts its own PostgreSQL, so it needs what `make test-all` needs. `--shrink 100` is a dry run.
"""

import argparse
import multiprocessing
import resource
import sqlite3
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy

import nl2viz_widget as nv
from tests.sources import servers

ROUNDS = 5
REGIONS = np.array(["North", "South", "East", "West"], object)
QUESTION = "total revenue by region"
random = np.random.default_rng(0)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def interleaved(*works):
    rounds = [[seconds(work) for work in works] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def ask(question, data):
    chart = nv.chart(question, data)
    assert len(chart.data) == len(REGIONS), chart.sql
    chart.close()


def sales(rows):
    return pd.DataFrame({"region": random.choice(REGIONS, rows), "revenue": random.random(rows)})


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure_parquet(path):
    nv.configure(store=":memory:")
    ask(QUESTION, sales(100))
    before = peak_megabytes()
    return seconds(lambda: ask(QUESTION, path)), peak_megabytes() - before


def parquet(rows, folder):
    path, part = folder / "sales.parquet", pa.table(sales(rows // 50))
    with pq.ParquetWriter(path, part.schema) as writer:
        for _ in range(50):
            writer.write_table(part)
    # Only a fresh process shows how far this one question raises its peak.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        took, extra = pool.submit(measure_parquet, path).result()
    yield (
        f"group-by, {rows:,} rows of Parquet",
        f"{took:.2f} s, {extra:.0f} MB more",
        "under 500 MB",
    )


def frames(rows):
    for dtype in ("string[pyarrow]", "object", "category"):
        frame = sales(rows).assign(region=pd.Series(random.choice(REGIONS, rows), dtype=dtype))
        ours, theirs = interleaved(
            lambda frame=frame: ask(QUESTION, frame),
            lambda frame=frame: frame.groupby("region", observed=True)["revenue"].sum(),
        )
        yield (
            f"group-by, {rows:,} rows, `{dtype}`",
            f"{ours:.2f} s",
            f"pandas alone: {theirs:.2f} s",
        )


def postgres_rows(engine, rows):
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql(
            f"""CREATE UNLOGGED TABLE sales AS SELECT random() AS revenue,
            (ARRAY['North', 'South', 'East', 'West'])[1 + mod(n, 4)] AS region
            FROM generate_series(1, {rows}) n"""
        )
        connection.exec_driver_sql("VACUUM ANALYZE sales")
        by_hand = "SELECT region, sum(revenue) FROM sales GROUP BY region"
        ours, theirs = interleaved(
            lambda: ask(QUESTION, engine), lambda: connection.exec_driver_sql(by_hand).all()
        )
        connection.exec_driver_sql("DROP TABLE sales")
    limit = f"{1.3 * theirs + 0.1:.2f} s (1.3 x {theirs:.2f} s by hand + 0.1 s)"
    yield f"group-by, {rows:,} rows in PostgreSQL", f"{ours:.2f} s", limit


def fill(execute, tables):
    names = ["sales", *(f"ledger{number}" for number in range(1, tables))]
    values = ", ".join(
        f"({n}, '{REGIONS[n % 4]}', {n}.5, {n % 7}, '2024-01-05')" for n in range(100)
    )
    for name in names:
        own = ("region", "revenue", "units") if name == "sales" else ("kind", "cost", "weight")
        execute(
            f"CREATE TABLE {name} "
            "(id INT PRIMARY KEY, {} TEXT, {} REAL, {} INT, booked DATE)".format(*own)
        )
        execute(f"INSERT INTO {name} VALUES {values}")


def first_and_next(label, data):
    started = time.perf_counter()
    chart = nv.chart(QUESTION, data)
    first = time.perf_counter() - started
    questions = ["average units by region", "maximum revenue by region", "total units by region"]
    following = statistics.median(seconds(lambda q=q: chart.say(q)) for q in questions)
    assert len(chart.data) == len(REGIONS), chart.sql
    chart.close()
    yield label, f"first {first:.2f} s, next {following:.2f} s", "under 3 s, then under 0.3 s"


def many_tables(engine, folder, tables):
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        fill(connection.exec_driver_sql, tables)
    yield from first_and_next(f"{tables:,} tables in PostgreSQL", engine)
    with closing(sqlite3.connect(folder / "many.sqlite")) as connection, connection:
        connection.execute("BEGIN")
        fill(connection.execute, tables)
    yield from first_and_next(f"{tables:,} tables in SQLite", folder / "many.sqlite")

    with duckdb.connect() as connection:
        fill(connection.execute, tables)
        yield from first_and_next(f"{tables:,} tables in DuckDB", connection)


def many_columns(columns, rows=5000):
    others = {
        f"sensor{n}": random.random(rows) if n % 4 else random.choice(["on", "off"], rows)
        for n in range(columns - 3)
    }
    frame = pd.concat(
        [sales(rows).assign(units=1 + np.arange(rows) % 9), pd.DataFrame(others)], axis=1
    )
    yield from first_and_next(f"{columns:,} columns in a frame", frame)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shrink", type=int, default=1, help="divide the numbers of rows by this")
    shrink = parser.parse_args().shrink
    nv.configure(store=":memory:")
    ask(QUESTION, sales(100))
    print("| work | measured | target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name, servers.postgres() as url:
        engine, folder = sqlalchemy.create_engine(url), Path(name)
        for case in (
            parquet(50_000_000 // shrink, folder),
            frames(5_000_000 // shrink),
            postgres_rows(engine, 10_000_000 // shrink),
            many_tables(engine, folder, 1000),
            many_columns(2000),
        ):
            for row in case:
                print("|", " | ".join(row), "|", flush=True)
        engine.dispose()


if __name__ == "__main__":
    main()
