"""A cell's question that is stopped or fails, and a kernel that goes away."""

import threading

import pytest
from playwright.sync_api import expect

from tests.browser.lab import PANEL
from tests.browser.test_saving import download
from tests.browser.test_widget import CELL, press
from tests.data import SALES_CODE
from tests.llm.scripted import ScriptedServer, Stream, plan, refusal, verdict

ENDLESS = "SELECT sum(a.n * b.n % 7) FROM big a JOIN big b ON a.n % 2 = b.n % 2"
FOR_A_MODEL = "which regions lag behind?"


@pytest.fixture
def notebook(notebook):
    notebook.python(f"sales = {SALES_CODE}")
    return notebook


@pytest.fixture
def server(notebook):
    with ScriptedServer() as server:
        notebook.python(f"nv.configure(model='scripted', base_url='{server.url}')")
        yield server


def errors(notebook, cell):
    return [out["traceback"] for out in notebook.outputs(cell) if out["output_type"] == "error"]


def test_stop_ends_a_turn_that_a_cell_waits_for(notebook):
    notebook.python("big = pd.DataFrame({'n': range(300_000)})")
    widget = notebook.cell(0).locator(".nv-root")

    def stop(code, cell):
        notebook.run(code, cell, wait=False)
        expect(widget.locator(".nv-running")).to_be_visible()
        press(widget, "Stop")
        expect(notebook.cell(cell).locator(".jp-RenderedText").last).to_have_text("Stopped.")
        expect(widget.locator(".nv-error")).to_have_text("Stopped.")
        expect(widget.locator(".nv-stop")).to_be_hidden()
        assert errors(notebook, cell) == [["Stopped."]]

    stop(f"%%nl2chart big -o w\nrun_sql(sql={ENDLESS!r})", 0)
    notebook.say(widget, "max of n")
    notebook.wait_for("'w' in globals()")
    stop(f"w.sql = {ENDLESS!r}", 1)
    assert notebook.value("int(w.data.iloc[0, 0])") == 299_999


def test_a_failed_question_keeps_its_steps(notebook, server):
    cells = [f"%%nl2chart sales\n{FOR_A_MODEL}", f"w = nv.chart({FOR_A_MODEL!r}, sales)"]
    for number, code in enumerate(cells):
        server.says(refusal(401))
        cell = notebook.run(code, number)
        assert "refused the API key" in errors(notebook, number)[0][0]
        press(cell, "Steps")
        cell.get_by_role("button", name="Show what the model was sent").click()
        expect(cell.locator("pre.nv-code")).to_contain_text(f"Message: {FOR_A_MODEL}")
    server.says(refusal(401))
    notebook.run(f"try: {cells[1]}\nexcept nv.NL2VizError: pass", 2)
    assert notebook.outputs(2) == []


@pytest.mark.parametrize("reloads", [False, True])
def test_the_error_goes_once_the_chat_has_finished_the_cell(notebook, reloads):
    cell = notebook.run("print('before')\n%nl2chart sales profit by region")
    expect(cell.locator(".nv-question")).to_be_visible()
    notebook.say(cell.locator(".nv-root"), "profit by planet")
    assert len(errors(notebook, 0)) == 1
    if reloads:
        notebook.save()
        notebook.reload()
    notebook.say(cell.locator(".nv-root"), "revenue by region")
    expect(cell.locator("img")).to_be_attached()
    expect(cell.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
    saved = notebook.save().cells[0].outputs
    assert [out.output_type for out in saved] == ["stream", "display_data", "display_data"]


def test_during_a_preview_every_panel_is_of_the_preview(notebook, request):
    widget = notebook.widget(CELL)
    server = request.getfixturevalue("server")
    press(widget, "Data")
    expect(widget.locator("th").first).to_have_text("region")
    may_check = threading.Event()
    by_product = "SELECT product, sum(revenue) AS revenue FROM sales GROUP BY 1"
    server.says(plan(by_product), Stream([may_check, verdict()]))
    press(widget, "Ask the model instead")
    expect(widget.get_by_text("Not checked yet")).to_be_visible()
    expect(widget.locator("th").first).to_have_text("product")
    press(widget, "Share")
    assert download(notebook, widget, "CSV").startswith(b"product,revenue")
    press(widget, "Copy as code")
    expect(widget.locator("pre")).to_contain_text("product")
    press(widget, "Keep in cell")
    expect(widget.locator(".nv-failure")).to_contain_text("not checked yet")
    may_check.set()
    notebook.wait_for("w.spec.x == 'product'")


@pytest.mark.parametrize("how", ["restart", "restart elsewhere", "shut down"])
def test_a_message_for_a_kernel_that_is_gone_stays_in_the_chat_line(lab, notebook, how):
    widget = notebook.widget(CELL)
    if how == "restart elsewhere":
        lab.api.post(f"/api/kernels/{lab.api.get('/api/kernels').json()[0]['id']}/restart")
    else:
        method = "restartKernel" if how == "restart" else "shutdown"
        notebook.page.evaluate(f"{PANEL}.sessionContext.{method}()")
    line = widget.locator(".nv-input")
    line.fill("make it a donut")
    line.press("Enter")
    expect(widget.locator(".nv-reply")).to_contain_text("Run the cell again")
    expect(line).to_have_value("make it a donut")
    expect(widget.locator(".nv-stop")).to_be_hidden()
    press(widget, "Data")
    expect(widget.locator(".nv-panel")).to_contain_text("Run the cell again")
    if how == "restart":
        notebook.wait_for_kernel()
        notebook.python(f"%load_ext nl2viz_widget\nimport pandas as pd\nsales = {SALES_CODE}")
        notebook.widget(CELL)
        expect(line).to_have_value("make it a donut")
        line.press("Enter")
        notebook.wait_for("w.spec.kind == 'pie'")


def test_a_message_comes_back_if_the_kernel_dies_while_it_waits(notebook):
    widget = notebook.widget(CELL)
    dies = "import os,time\nprint(1)\nwhile not os.path.exists('go'): time.sleep(.05)\nos._exit(1)"
    expect(notebook.run(dies, cell=1, wait=False).locator(".jp-OutputArea")).to_contain_text("1")
    line = widget.locator(".nv-input")
    line.fill("make it a donut")
    line.press("Enter")
    expect(widget.locator(".nv-queued")).to_be_visible()
    (notebook.path.parent / "go").touch()
    expect(widget.locator(".nv-reply")).to_contain_text("Run the cell again")
    expect(line).to_have_value("make it a donut")
    notebook.errors.clear()  # JupyterLab throws for the cell that never ended
