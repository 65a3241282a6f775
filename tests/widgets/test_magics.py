import os
import time
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.widgets.magic_line import parse_line
from tests.data import sales
from tests.kernel import PRELUDE, Kernel


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with mock.patch.dict(os.environ, NL2VIZ_STORE=":memory:"), Kernel() as kernel:
        kernel.run(f"%cd {tmp_path_factory.mktemp('notebook')}")
        yield kernel


@pytest.fixture
def kernel(running):
    running.run(f"%reset -f\n{PRELUDE}")
    return running


def totals(kernel, name="w"):
    return dict(kernel.value(f"{name}.data.values.tolist()"))


@pytest.mark.parametrize(
    "source",
    [
        "",
        "sales",
        "box.frame",
        "'my sales.csv'",
        '{sales[sales.region.isin({"Europe", "Asia", "Americas", "}"})]}',
        "rows",
    ],
)
def test_each_way_to_name_a_source(kernel, source):
    kernel.run(
        "import types; box = types.SimpleNamespace(frame=sales)\n"
        "sales.to_csv('my sales.csv', index=False); rows = sales.to_dict('records')"
    )
    run = kernel.run(f"%%nl2chart {source} -o w\ntotal revenue\nby region")
    assert len(run.widgets) == 1
    assert totals(kernel) == {"Europe": 330, "Asia": 110, "Americas": 50}


def test_follow_up_lines(kernel):
    kernel.run("%%nl2chart sales -o w\nrevenue by region\n> make it a donut\n\n> only 2025")
    assert kernel.value("w.spec.kind") == "pie"
    assert totals(kernel) == {"Americas": 50, "Asia": 30, "Europe": 10}


@pytest.mark.parametrize(
    "cell",
    [
        "%%nl2chart -o w\n{question}",
        "%nl2chart -o w {question}",
        "if True:\n    w = %nl2chart shop {question}",
    ],
)
def test_the_question_is_literal_text(kernel, cell):
    kernel.run(
        "VIP = 'expanded'\n"
        "shop = pd.DataFrame({'tier': ['{VIP}', '{VIP}', 'basic'], 'price': [40, 60, 70],"
        " 'city': ['Oslo', 'Rome', 'Oslo']})"
    )
    question = "what's the total price by city for tier {VIP} with price over $50?"
    kernel.run(cell.replace("{question}", question))
    assert kernel.value("w.conversation.history.exchanges[0].message") == question
    assert totals(kernel) == {"Rome": 60}


def test_help_still_works(kernel):
    assert "run_line_magic('pinfo'" in kernel.value("get_ipython().transform_cell('%nl2chart?')")


def test_a_frame_named_like_its_column_stays_in_the_question(kernel):
    kernel.run("revenue = sales\n%nl2chart revenue by region -o w")
    assert totals(kernel)["Europe"] == 330


def test_the_frame_that_fits_is_picked_and_on_a_tie_the_last_used(kernel):
    kernel.run(
        "doubled = sales.assign(revenue=sales.revenue * 2); pets = pd.DataFrame({'legs': [4]})"
    )
    for last, europe in [("doubled", 660), ("sales", 330)]:
        kernel.run(f"{last}.head(); pets")
        kernel.run("%%nl2chart -o w\nrevenue by region")
        assert totals(kernel)["Europe"] == europe


def test_an_instruction_starts_from_the_chart_above_it_on_every_run(kernel):
    kernel.run("%%nl2chart sales -o first\nrevenue by product", cell="a")
    for _ in range(2):
        kernel.run("%%nl2chart -o w\nnow as a pie", cell="b")
        assert kernel.value("[first.spec.kind, w.spec.kind, w.spec.x]") == ["bar", "pie", "product"]
        kernel.run("%%nl2chart sales\nrevenue by region", cell="c")


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("%%nl2chart slaes\nrevenue by region", "no variable slaes"),
        ("%%nl2chart sales --frsh\nrevenue by region", "No option --frsh"),
        ("%%nl2chart sales -o 1x\nrevenue by region", "variable's name"),
        ("%%nl2chart {sales[}\nrevenue by region", "not a Python expression"),
        ("%%nl2chart {sales.nope}\nrevenue by region", "nope"),
        ("%%nl2chart 'missing.csv'\nrevenue by region", "missing.csv"),
        ("%%nl2chart sales\nprofit by region", "profit"),
    ],
)
def test_a_failure_is_a_short_message(kernel, cell, cause):
    error = kernel.attempt(cell).error
    assert cause in error
    assert "Traceback" not in error
    assert len(error.splitlines()) < 9


def test_a_picture_that_cannot_be_drawn_does_not_leave_the_old_one(kernel):
    kernel.run("%%nl2chart sales -o w\nrevenue by region")
    run = kernel.run(
        "from unittest import mock\n"
        "with mock.patch('nl2viz_widget.export.studio.MOST_SECONDS', 0):\n"
        "    w.say('only 2025'); w._picture.finish()"
    )
    assert set(run.of("update_display_data")[-1]["data"]) == {"text/plain", "text/html"}


def test_config_changes_a_setting(kernel):
    kernel.run("%config NL2Viz.share = 'samples'")
    assert kernel.value("nv.core.settings.settings.share") == "samples"


def test_an_interrupt_stops_the_query_and_the_next_one_works(kernel):
    kernel.run("big = pd.DataFrame({'n': range(300_000)})\nw = nv.chart('sum of n', big)")
    endless = "SELECT sum(a.n * b.n % 7) FROM df a JOIN df b ON a.n % 2 = b.n % 2"
    request = kernel.start(f"print(flush=True); w.sql = {endless!r}")
    while kernel.client.get_iopub_msg(timeout=60)["msg_type"] != "stream":
        pass
    time.sleep(0.3)
    kernel.manager.interrupt_kernel()
    (error,) = kernel.finish(request).of("error")
    assert (error["ename"], error["traceback"]) == ("KeyboardInterrupt", ["Stopped."])
    kernel.run("w.sql = 'SELECT max(n) FROM df'")
    assert kernel.value("int(w.data.iloc[0, 0])") == 299_999


@pytest.mark.parametrize(
    "cell", ["%%nl2chart df\nrevenue by region", "nv.chart('revenue by region', df)"]
)
def test_running_a_cell_again_lets_go_of_its_widgets_and_frames(kernel, cell):
    kernel.run("from ipywidgets.widgets.widget import _instances; frames = []")
    counts = []
    for _ in range(100):
        kernel.run("df = sales.copy(); frames.append(weakref.ref(df))")
        kernel.run(cell, cell="again")
        counts.append(kernel.value("len(_instances)"))
    assert counts[-1] == counts[0]
    # IPython's `_`, `__` and `___` hold the last three.
    assert kernel.value("[gc.collect(), sum(frame() is not None for frame in frames)]")[1] <= 4


@given(st.lists(st.sampled_from([*"{}'\" -.,", "sales", "-o", "--key", "x", "é", "\0", "1"])))
def test_any_line_is_read_or_refused(pieces):
    for is_source in (None, bool):
        try:
            line = parse_line("".join(pieces), {"sales": sales()}, is_source)
        except nv.NL2VizError as error:
            assert str(error)
        else:
            assert all(source.code for source in line.sources)
