import threading

from playwright.sync_api import expect

from tests.llm.scripted import BY_CITY, ScriptedServer, Stream, plan, refusal, verdict

SHOPS = """
df = pd.DataFrame({"state": ["CA", "CA", "NY"], "city": ["A", "B", "C"], "sales": [1, 2, 4]})
"""


def test_a_models_turn_from_the_button_to_the_remembered_answer(notebook):
    notebook.python(SHOPS)
    widget = notebook.widget("%%nl2chart df -o w\nsales by state")
    with ScriptedServer() as server:
        notebook.python(f"nv.configure(model='scripted', base_url='{server.url}')")
        may_check = threading.Event()
        server.says(plan(BY_CITY, say="Towns it is."), Stream([may_check, verdict()]))
        widget.get_by_role("button", name="Ask the model instead").click()
        expect(widget.get_by_text("Not checked yet")).to_be_visible()
        expect(widget.locator(".nv-reply")).to_contain_text("Towns it is.")
        assert notebook.value("w.spec.x") == "state"
        may_check.set()
        expect(widget.get_by_text("Not checked yet")).to_be_hidden()
        assert notebook.value("w.spec.x") == "city"

        server.says(plan("SELECT state, sales FROM df", say="Back to states."), refusal(401))
        reply = notebook.say(widget, "which regions lag behind?")
        expect(reply).to_contain_text("Back to states. (withdrawn)")
        expect(reply).to_contain_text("refused the API key")
        assert notebook.value("w.spec.x") == "city"

    widget.get_by_text("Steps", exact=True).click()
    widget.get_by_role("button", name="Show what the model was sent").last.click()
    expect(widget.locator("pre")).to_contain_text("Message: sales by state")
    widget.get_by_text("SQL", exact=True).click()
    widget.get_by_role("button", name="Remember this answer").click()
    expect(widget).to_contain_text("Remembered this answer")
    assert "sales by state" in notebook.value("open('nl2viz-glossary.json').read()")
