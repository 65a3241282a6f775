import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import networkx as nx
import pytest

import nl2viz_widget as nv
from nl2viz_widget.conversation import store
from tests.data import SALES_CODE, as_dict, sales

QUESTION = "total revenue by region"
FILE = Path(".nl2viz/store.sqlite")


@pytest.fixture(autouse=True)
def default_store(monkeypatch):
    monkeypatch.delenv("NL2VIZ_STORE")
    nv.configure(store=None)


def kept(data=None, question=QUESTION, **options):
    return nv.chart(question, sales() if data is None else data, key="sales", **options)


def test_a_key_brings_back_the_chat_on_the_current_data():
    first = kept()
    first.say("make it a donut")
    again = kept(sales().assign(revenue=1.0))
    assert (again.spec.kind, as_dict(again)["Europe"]) == ("pie", 3)
    again.undo()
    assert kept().spec.kind == "bar"


def test_with_no_key_and_no_cell_nothing_is_kept():
    nv.chart(QUESTION, sales()).say("make it a donut")
    assert not FILE.exists()


def test_another_question_or_fresh_asks_again():
    kept().say("make it a donut")
    assert kept(question="average revenue by region").spec.kind == "bar"
    assert kept().spec.kind == "pie"
    assert kept(fresh=True).spec.kind == "bar"
    assert kept().spec.kind == "bar"


def test_code_that_runs_again_does_not_take_its_turns_twice():
    for _ in range(3):
        w = kept()
        w.say("only Asia")
        assert w.spec.kind != "pie"
        w.say("make it a donut")
    assert len(w.conversation.history.entries) == 3


def test_a_changed_schema_asks_again_and_keeps_the_chat():
    w = kept()
    w.say("make it a donut")
    w.say("only Asia and Europe")
    changed = kept(sales().rename(columns={"revenue": "Revenue"}))
    assert (changed.spec.kind, len(changed.data)) == ("pie", 2)
    assert not changed.notes


def test_a_frame_that_the_query_does_not_read_changes_nothing():
    kept({"sales": sales()}).say("only Asia and Europe")
    assert len(kept({"sales": sales(), "other": sales()[["day"]]}).data) == 2


def test_failures_are_never_stored():
    with pytest.raises(nv.NL2VizError):
        kept(question="profit by planet")
    with closing(sqlite3.connect(FILE)) as database:
        assert database.execute("SELECT count(*) FROM conversations").fetchone() == (0,)


def test_the_store_is_private_ignored_by_git_and_holds_no_rows():
    subprocess.run(["git", "init", "-q"], check=True)
    w = kept(sales().replace({"Europe": "Marker-7f3a", 200.0: 987_654_321.0}))
    w.say("make it a donut")
    assert b"Marker-7f3a" not in FILE.read_bytes()
    assert b"987" not in stored_history().encode()
    assert (FILE.parent.stat().st_mode & 0o777, FILE.stat().st_mode & 0o777) == (0o700, 0o600)
    assert not subprocess.check_output(["git", "status", "--porcelain"])


def stored_history():
    with closing(sqlite3.connect(FILE)) as database:
        return database.execute("SELECT history FROM conversations").fetchone()[0]


def run_on_store(statement):
    with closing(sqlite3.connect(FILE)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: FILE.write_bytes(b"not a database" * 100), "not a database"),
        (lambda: FILE.write_bytes(FILE.read_bytes()[:5000]), "malformed"),
        (lambda: run_on_store("PRAGMA user_version = 99"), "newer version"),
        (lambda: run_on_store("PRAGMA user_version = 0"), "another program"),
        (lambda: run_on_store("UPDATE conversations SET history = '{'"), "damaged"),
    ],
)
def test_a_store_that_cannot_be_used_gives_a_notice_and_is_left_alone(spoil, cause):
    kept()
    spoil()
    before = FILE.read_bytes()
    w = kept()
    w.say("make it a donut")
    assert w.spec.kind == "pie"
    assert any(cause in note for note in w.notes)
    assert FILE.read_bytes() == before


def test_a_folder_that_cannot_be_written_gives_a_notice():
    Path("taken").write_text("a file, where root too cannot make a folder")
    nv.configure(store="taken/store")
    assert any("not being kept" in note for note in kept().notes)


def test_a_failed_commit_is_an_error_and_the_next_turn_works(monkeypatch):
    monkeypatch.setattr(store, "LOCK_WAIT_SECONDS", 0)
    w = kept()
    with closing(sqlite3.connect(FILE)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert [event.type for event in w.stream("make it a donut")][-1] == "error"
        assert w.spec.kind == "bar"
        w.say("as a line")
    assert w.spec.kind == "line"


def test_a_network_comes_back_and_a_changed_one_gets_new_metrics():
    graph = nx.karate_club_graph()
    g = nv.network(graph, key="club")
    g.say("size by betweenness")
    assert nv.network(graph, key="club").render_data() == g.render_data()
    graph.add_edge(5, 30)
    changed = nv.network(graph, key="club").nodes.betweenness_centrality.to_dict()
    assert changed == pytest.approx(nx.betweenness_centrality(graph))


def test_format_1_opens_whole():
    FILE.parent.mkdir()
    shutil.copy(Path(__file__).parent / "store-v1.sqlite", FILE)
    w = kept()
    assert (w.spec.kind, as_dict(w)) == ("pie", {"Europe": 10, "Asia": 30})
    assert "My title" in json.dumps(w.option)
    assert not w.conversation.notices
    while w.undo().text != "Nothing to undo.":
        pass
    assert (w.spec.kind, len(w.data)) == ("bar", 3)
    g = nv.network(nx.path_graph(5), key="path")
    sizes = [node["style"]["size"] for node in g.render_data()["nodes"]]
    assert (sizes[0], sizes[2]) == (8, 32)
    assert not g.conversation.notices


TITLE_FOREVER = f"""
import itertools, os, sys
import pandas as pd
import nl2viz_widget as nv

df = {SALES_CODE}
nv.chart  # imported once, before any thread is started
for key in sys.stdin:
    if os.fork():
        os.wait()
        print("ended", flush=True)
        continue
    w = nv.chart({QUESTION!r}, df, key=key.strip(), fresh=True)
    print(os.getpid(), flush=True)
    for number in itertools.count(1):
        w.say(f'title "Turn {{number}}"')
        os.write(1, b"%d\\n" % number)
"""


def start_writer():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    return subprocess.Popen([sys.executable, "-W", "ignore", "-c", TITLE_FOREVER], **pipes)


def begin(writer, key):
    print(key, file=writer.stdin)
    return int(writer.stdout.readline())


def kill(writer, pid, done=0):
    """The last turn that the process had reported as done."""
    os.kill(pid, signal.SIGKILL)
    return max([done, *map(int, iter(writer.stdout.readline, "ended\n"))])


def stored_turn(key):
    w = nv.chart(QUESTION, sales(), key=key)
    assert not w.conversation.notices
    return int((w.conversation.state.chosen.title or "Turn 0").split()[1])


def test_a_kernel_killed_at_any_point_leaves_the_last_committed_state():
    moments = random.Random(0)
    with start_writer() as writer:
        for _ in range(100):
            pid = begin(writer, "sales")
            time.sleep(moments.uniform(0, 0.05))
            done = kill(writer, pid)
            assert stored_turn("sales") in (done, done + 1)


def test_two_kernels_share_one_store():
    with start_writer() as one, start_writer() as other:
        writers = {"one": one, "other": other}
        pids = {key: begin(writer, key) for key, writer in writers.items()}
        for writer in writers.values():
            assert [int(writer.stdout.readline()) for _ in range(20)] == list(range(1, 21))
        done = {key: kill(writer, pids[key], 20) for key, writer in writers.items()}
    assert all(stored_turn(key) in (done[key], done[key] + 1) for key in done)
