"""Order and cancellation, held by barriers that the test and the server pass to each other."""

import _thread
import sqlite3
import threading

import pytest

import nl2viz_widget as nv
from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.core import work
from nl2viz_widget.core.errors import SourceError, Stopped
from tests.llm.scripted import (
    BY_CITY,
    PATIENCE,
    STATE_TOTALS,
    Hang,
    Stream,
    plan,
    refusal,
    totals,
    verdict,
)

FOLLOW_UP = "and the top 3 towns?"
CHANGE = "Grouped by city instead of state."
JSON = plan(BY_CITY).rpartition("\n")[2]


def until(events, kind):
    return next(event for event in events if event.type == kind)


def kinds(events):
    return [event.type for event in events if event.type != "stage"]


def test_the_sentence_and_the_preview_come_while_the_rest_still_runs(server, drawn):
    sentence_seen, preview_seen = threading.Event(), threading.Event()
    server.says(Stream(["anal", "ysis\nI will ", "add up the towns.", sentence_seen, "\n", JSON]))
    server.says(Stream([preview_seen, verdict()]))
    events = drawn.stream(FOLLOW_UP)
    assert until(events, "text_delta").text == "I will add up the towns."
    sentence_seen.set()
    assert "Houston" in until(events, "preview").view.data.city.tolist()
    assert totals(drawn) == STATE_TOTALS
    preview_seen.set()
    rest = list(events)
    assert kinds(rest) == ["update", "done"]
    assert rest[-1].text == f"I will add up the towns. {CHANGE} {drawn.view.caption}"


@pytest.mark.parametrize("size", [1, 4, 1000])
@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        (f"analysis\nTowns next.\n{JSON}", "Towns next."),
        (f"**Analysis**\r\n\r\nTowns next {JSON}", "Towns next"),
        (f"analysis: Towns next.\nMore words.\n```json\n{JSON}\n```", "Towns next."),
        (f"<think>chat\nSecret. {{}}</think>analysis\n按城市汇总。\n{JSON}", "按城市汇总。"),
        (f"analysis\n<think>Secret.</think>Towns next.\n{JSON}", "Towns next."),
        (f"analysis\n{JSON}", ""),
        (f"analysis\n{BY_CITY}.\n{JSON}", ""),
        (f"analysis of towns. Here.\n{JSON}", ""),
        (f"analysis\nForty towns. 共有三百个。One bar each.\n{JSON}", "One bar each."),
        (f"analysis\nTowns \ud800 next.\n{JSON}", "Towns ? next."),
        (f"chatter\nTowns next.\n{JSON}", ""),
        (f"analysis\nThe top 3 towns. Fresno sold 3.5 million.\n{JSON}", "The top 3 towns."),
    ],
)
def test_only_the_sentence_is_shown(server, drawn, reply, shown, size):
    server.says(Stream([reply[at : at + size] for at in range(0, len(reply), size)]), verdict())
    events = list(drawn.stream(FOLLOW_UP))
    assert "".join(event.text for event in events if event.type == "text_delta") == shown
    assert events[-1].text == f"{shown} {CHANGE} {drawn.view.caption}".strip()


def test_a_models_numbers_stay_out_of_small_talk_and_titles(server, drawn):
    server.says("chat\nThe total is 42.", plan(BY_CITY, title="Up 12%"), verdict())
    assert "42" not in drawn.say("what is your guess?").text
    drawn.say(FOLLOW_UP)
    assert "12" not in drawn.spec.title


def test_a_failed_check_branch_ends_in_error_after_the_preview(server, drawn):
    preview_seen = threading.Event()
    server.says(plan(BY_CITY), lambda body: preview_seen.wait(PATIENCE) and refusal(401))
    events = drawn.stream(FOLLOW_UP)
    until(events, "preview")
    preview_seen.set()
    assert kinds(events) == ["error"]
    assert totals(drawn) == STATE_TOTALS


def test_a_failed_drawing_branch_cancels_the_check(server, drawn, monkeypatch):
    server.says(plan(BY_CITY), Stream([hang := Hang()]))

    def fail(chart, state):
        assert hang.reached.wait(PATIENCE)
        raise SourceError("The connection dropped.")

    monkeypatch.setattr(Chart, "draw", fail)
    events = list(drawn.stream(FOLLOW_UP))
    assert kinds(events) == ["text_delta", "error"] and "dropped" in events[-1].text
    assert hang.dropped.wait(PATIENCE)


def test_stop_waits_for_every_branch_before_the_next_turn(server, drawn, monkeypatch):
    drawing, told_to_stop, may_end = threading.Event(), threading.Event(), threading.Event()
    draw, order = Chart.draw, []

    def slow(chart, state):
        if not drawing.is_set():
            with work.on_stop(told_to_stop.set):
                drawing.set()
                assert may_end.wait(PATIENCE)
            order.append("branch ended")
        return draw(chart, state)

    monkeypatch.setattr(Chart, "draw", slow)
    server.says(plan(BY_CITY), Stream([hang := Hang()]))
    server.says(lambda body: order.append("next turn") or "chat\nHello.")
    stopped = drawn.stream(FOLLOW_UP)
    assert drawing.wait(PATIENCE) and hang.reached.wait(PATIENCE)
    drawn.stop()
    assert hang.dropped.wait(PATIENCE) and told_to_stop.wait(PATIENCE)
    following = drawn.stream("good morning")
    may_end.set()
    assert isinstance(list(stopped)[-1].error, Stopped)
    assert list(following)[-1].text == "Hello."
    assert order == ["branch ended", "next turn"] and totals(drawn) == STATE_TOTALS


def test_a_kernel_interrupt_cancels_the_request(server, drawn):
    server.says(Stream(["analysis\n", hang := Hang()]))
    threading.Thread(
        target=lambda: hang.reached.wait(PATIENCE) and _thread.interrupt_main()
    ).start()
    with pytest.raises(KeyboardInterrupt):
        drawn.say(FOLLOW_UP)
    assert hang.dropped.wait(PATIENCE) and totals(drawn) == STATE_TOTALS


def test_stop_cancels_the_models_sql(server):
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.executescript("CREATE TABLE t (x INT); INSERT INTO t VALUES (1);")
    chart = nv.chart("as a table", database, sql="SELECT x FROM t")
    database.set_trace_callback(lambda sql: "endless" in sql and chart.stop())
    endless = "WITH RECURSIVE endless(n) AS (SELECT x FROM t UNION ALL SELECT n FROM endless)"
    server.says(plan(f"{endless} SELECT COUNT(*) FROM endless"))
    with pytest.raises(Stopped):
        chart.say("count for ever")
    assert len(server.requests) == 1
