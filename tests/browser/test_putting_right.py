"""Alternatives, the menus of the grey line and completions, in JupyterLab."""

from playwright.sync_api import expect

from tests.data import SALES_CODE

READINGS = {
    "takings by region": ["total revenue by region", "total cost by region", "count by region"],
    "what sells?": ["total revenue by product", "count by product", "average revenue by product"],
}
PRELUDE = f"""import tests.unsure
tests.unsure.script({READINGS!r}, asks_back=["what sells?"])
sales = {SALES_CODE}.assign(cost=lambda it: it.revenue / 2)"""


def test_a_click_replaces_the_reading_and_survives_another_run(notebook):
    notebook.python(PRELUDE)
    cell = "%%nl2chart sales -o w\ntakings by region"
    widget = notebook.widget(cell)
    others = widget.get_by_role("group", name="Other readings").get_by_role("button")
    expect(others).to_have_text(["sum of cost by region", "number of sales by region"])
    others.first.click()
    expect(widget.locator(".nv-reply")).to_contain_text("“takings” means cost")
    expect(others).to_have_text(["sum of revenue by region", "number of sales by region"])
    widget = notebook.widget(cell)
    expect(widget.locator(".nv-description")).to_have_text("sum of cost by region")

    cell = "%%nl2chart sales\nwhat sells?"
    asked = notebook.run(cell).locator(".nv-root")
    expect(asked.get_by_role("group", name="Choices")).to_be_visible()
    asked.get_by_role("button", name="number of sales by product").click()
    expect(asked.locator(".nv-description")).to_have_text("number of sales by product")
    again = notebook.widget(cell)
    expect(again.locator(".nv-description")).to_have_text("number of sales by product")


def test_the_grey_line_and_the_chat_line_work_from_the_keyboard(notebook):
    notebook.python(PRELUDE)
    widget = notebook.widget("%%nl2chart sales -o w\ntop 2 regions by revenue for Tea")
    line, keys = widget.locator(".nv-description"), notebook.page.keyboard

    def part(name):
        return line.get_by_role("button", name=name, exact=True)

    part("sum of").press("Enter")
    expect(widget.get_by_role("menuitemradio", name="sum", checked=True)).to_be_focused()
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(part("average")).to_be_focused()
    keys.press("ArrowDown")
    expect(widget.get_by_role("menuitemradio", name="average")).to_be_focused()
    keys.press("Escape")
    expect(widget.get_by_role("menu")).to_be_hidden()
    expect(part("average")).to_be_focused()

    part("product = Tea").click()
    expect(widget.get_by_placeholder("Type a value.")).to_be_focused()
    keys.type("cof")
    keys.press("Enter")
    part("top 2").wait_for()
    expect(part("product = Coffee")).to_be_visible()
    part("top 2").click()
    expect(widget.get_by_placeholder("Type a whole number.")).to_be_focused()
    keys.type("1")
    keys.press("Enter")
    expect(part("top 1")).to_be_visible()
    part("product = Coffee").click()
    widget.get_by_role("menuitem", name="Remove").click()
    expect(line).to_have_text("average revenue by region, top 1 by average revenue")
    assert notebook.value("w.data.values.tolist()") == [["Europe", 110]]

    chat = widget.locator(".nv-input")
    chat.press_sequentially("only co")
    expect(widget.get_by_role("option")).to_have_count(3)
    chat.press_sequentially("ff")
    expect(widget.get_by_role("option")).to_have_text(["Coffee"])
    chat.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(chat).to_have_value("only coff")
    chat.press("ArrowDown")
    chat.press("Enter")
    expect(chat).to_have_value("only Coffee ")
    chat.fill("make it h")
    expect(widget.get_by_role("option")).to_have_text(["make it horizontal"])
    chat.press("Enter")
    expect(widget.locator(".nv-said")).to_have_text("make it h")
    assert notebook.page.locator(".jp-Notebook .jp-CodeCell").count() == 4
