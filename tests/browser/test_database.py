from playwright.sync_api import expect

SHOP = """
import sqlite3
db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE sales (region TEXT, product TEXT, amount REAL)")
db.executemany("INSERT INTO sales VALUES (?, ?, ?)", [("North", "Tea", 1), ("South", "Tea", 2)])
"""


def test_a_sqlite_connection_answers_the_chat_box_from_its_own_thread(notebook):
    notebook.python(SHOP)
    widget = notebook.widget("%%nl2chart db -o w\ntotal amount by region")
    notebook.python("db.execute(\"INSERT INTO sales VALUES ('North', 'Cake', 4)\")")
    notebook.say(widget, "by product instead")
    expect(widget.locator(".nv-reply .nv-done")).to_be_visible()
    assert notebook.value("dict(w.data.values.tolist())") == {"Cake": 4, "Tea": 3}
    assert notebook.value("db.in_transaction")


def test_the_page_follows_a_large_result_that_changed_before_it_was_fetched(notebook):
    notebook.python(SHOP)
    notebook.python("db.executemany('INSERT INTO sales (amount) VALUES (?)', zip(range(20_000)))")
    widget = notebook.widget("%%nl2chart db -o w\nhistogram of amount")
    notebook.python(
        "w.sql = 'SELECT amount FROM sales'; db.execute('UPDATE sales SET amount = -amount')"
    )
    assert notebook.value("w.data.amount.min()") == -19_999
    expect(widget).to_contain_text("The data changed after this chart was drawn")
