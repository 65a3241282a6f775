"""Forks and exits, each in a Python process of its own."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from tests.kernel import Kernel
from tests.sources.conftest import mariadb, postgres, server  # noqa: F401

START = """
import multiprocessing, os, sqlite3, sys, threading, time
import duckdb, networkx as nx, numpy as np, pandas as pd
import nl2viz_widget as nv
from nl2viz_widget.core import work

sales = pd.DataFrame({"shop": ["a", "b"] * 200_000, "amount": 1})
ENDLESS = '''SELECT count(*) FROM sales a, sales b
    WHERE a.amount > 0 AND (a.amount + b.amount) % 7 = length(a.shop || b.shop)'''


def total(data):
    return int(nv.chart("amount by shop", data).data.iloc[:, 1].sum())


def start_endless(chart):
    job = work.Job(work.blocking(chart._chart.source.run, ENDLESS))
    while not any(signal.interrupts for signal in list(work._signals)):
        time.sleep(0.01)
    return job
"""


def output_of(script, *arguments):
    code = START + textwrap.dedent(script)
    command = [sys.executable, "-W", "ignore", "-c", code, *arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, process_group=0) as python:
        try:
            output, errors = python.communicate(timeout=180)
        except subprocess.TimeoutExpired:
            os.killpg(python.pid, signal.SIGKILL)
            pytest.fail(f"It hangs: {python.communicate()}")
    assert (python.returncode, errors) == (0, "")
    return output.split()


def test_a_forked_child_draws_and_exits():
    script = """
        sales.to_parquet("sales.parquet")
        sales.to_csv("sales.csv", index=False)
        sales.to_sql("sales", sqlite3.connect("sales.sqlite"), index=False)
        duckdb.connect("sales.duckdb").execute("CREATE TABLE sales AS FROM sales").close()
        sources = [sales, "sales.parquet", "sales.csv", "sales.sqlite", "sales.duckdb"]
        charts = [nv.chart("amount by shop", data) for data in sources]
        charts[0].save("parent.svg")
        job = start_endless(nv.chart("amount by shop", {"sales": sales}))
        if not (child := os.fork()):
            print(*map(total, sources))
            for chart in charts:
                chart.say("average amount by shop")
                print(chart.data.iloc[0, 1])
                chart.save("child.svg")
                chart.close()
            print(len(nv.network(nx.path_graph(3)).view.labels))
            sys.exit()
        job.stop()
        print(os.waitpid(child, 0)[1], total(sales))
    """
    assert output_of(script) == [*["400000"] * 5, *["1.0"] * 5, "3", "0", "400000"]


def test_a_pool_in_a_kernel_draws():
    with Kernel() as kernel:
        kernel.run('nv.chart("revenue by region", sales)', cell="first")
        kernel.run('def rows(by): return len(nv.chart(f"revenue by {by}", sales).data)')
        kernel.run('import multiprocessing; pool = multiprocessing.get_context("fork").Pool(2)')
        drawn = kernel.value('pool.map_async(rows, ["region", "product"]).get(60)')
        kernel.run("pool.terminate()")
        assert drawn == kernel.value('sales[["region", "product"]].nunique().tolist()')


def test_the_children_of_a_pool_share_no_connection(server):  # noqa: F811
    script = """
        import sqlalchemy
        engine = sqlalchemy.create_engine(sys.argv[1])

        def count(_):
            return nv.chart("number of customers by segment", engine).data.iloc[:, 1].sum()

        count(None)
        with multiprocessing.get_context("fork").Pool(3) as pool:
            print(*pool.map(count, range(12)), count(None))
    """
    assert output_of(script, server.url.render_as_string(hide_password=False)) == ["40"] * 13


@pytest.mark.parametrize("data", ['{"sales": sales}', '"sales.sqlite"'])
def test_exit_stops_a_running_query(data):
    script = f"""
        sales.to_sql("sales", sqlite3.connect("sales.sqlite"), index=False)
        nv.configure(query_timeout=None)
        job = start_endless(nv.chart("amount by shop", {data}))
        job.outcome.add_done_callback(lambda done: print(type(done.exception()).__name__))
    """
    assert output_of(script) == ["Stopped"]


def test_exit_leaves_behind_work_that_cannot_stop():
    script = """
        begun = threading.Event()
        work.Job(work.blocking(lambda: begun.set() or threading.Event().wait()))
        print(begun.wait())
    """
    assert output_of(script) == ["True"]


def test_exit_waits_for_a_thread_of_the_user():
    script = """
        main = threading.main_thread()
        threading.Thread(target=lambda: main.join() or print(total(sales))).start()
    """
    assert output_of(script) == ["400000"]
