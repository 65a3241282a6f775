"""Suspended turns and the offer of an earlier chat, as the page shows them."""

from playwright.sync_api import expect

from tests.data import SALES_CODE

CELL = "%%nl2chart sales -o w\nrevenue by region"


def test_a_suspended_turn_is_shown_and_an_earlier_chat_is_offered(notebook):
    notebook.python(f"everything = sales = {SALES_CODE}")
    widget = notebook.widget(CELL)
    expect(notebook.say(widget, "only Americas")).to_contain_text("filter region = Americas.")
    notebook.say(widget, "make it a donut")

    notebook.python("sales = everything.head(3)")
    widget = notebook.widget(CELL)
    expect(widget.locator(".nv-notes")).to_contain_text("“only Americas” is suspended")
    widget.get_by_role("button", name="History").click()
    expect(widget.locator(".nv-history .nv-suspended")).to_contain_text("only Americas")

    widget = notebook.widget(CELL.replace("sales", "everything"))
    assert notebook.value("w.spec.kind") == "bar"
    widget.get_by_role("button", name="Apply the earlier chat").click()
    expect(widget.locator(".nv-reply")).to_contain_text("Applied “only Americas”")
    expect(widget.locator(".nv-kept")).to_be_hidden()
    assert notebook.value("[w.spec.kind, len(w.data)]") == ["pie", 1]
