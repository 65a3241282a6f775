"""A turn that changes the data says what changed, and undo says what it undid."""

import pytest

import nl2viz_widget as nv
from tests.data import sales

BY_REGION = "SELECT region, sum(revenue) AS total FROM df GROUP BY 1"


def said(widget, reply):
    """What the page shows: the caption stands above it."""
    return reply.text.replace(widget.view.caption, "").strip()


@pytest.mark.parametrize(
    ("question", "message", "reply"),
    [
        ("revenue by region", "only Asia", "Added the filter region = Asia."),
        ("revenue by region in Asia", "remove the filter", "Removed the filter region = Asia."),
        ("revenue by region", "by product instead", "Grouped by product instead of region."),
        ("revenue by region", "split by product", "Split by product."),
        ("revenue by region", "top 2", "Kept the top 2."),
        (
            "revenue by region",
            "average instead",
            "Showing average revenue instead of sum of revenue.",
        ),
        (
            "revenue by region in Asia",
            "only Europe as a donut",
            "Removed the filter region = Asia. Added the filter region = Europe. Drew a donut.",
        ),
    ],
)
def test_a_change_of_data_is_said(question, message, reply):
    w = nv.chart(question, sales())
    assert said(w, w.say(message)) == reply


@pytest.mark.parametrize("message", ["remove the split", "by quarter instead", "count by product"])
@pytest.mark.parametrize(
    "question", ["revenue by region and product", "revenue by month and region"]
)
def test_a_top_n_stays_or_is_said_to_be_dropped(question, message):
    w = nv.chart(question, sales())
    w.say("top 2")
    reply = w.say(message).text
    assert ("top 2" in w.view.description) != ("Dropped “top 2" in reply)


def test_a_style_that_the_new_query_has_no_place_for_is_said_to_be_dropped():
    w = nv.chart("revenue by region", sales())
    w.say("add a line at 100")
    assert "Dropped the reference line." in w.say("average instead").text


@pytest.mark.parametrize(
    ("sql", "reply"),
    [
        (
            "SELECT region, sum(revenue) AS total FROM df WHERE product = 'Tea' GROUP BY region",
            "Added the filter product = 'Tea'.",
        ),
        (
            "SELECT product, max(revenue) AS most FROM df GROUP BY ALL ORDER BY most DESC LIMIT 2",
            "Showing MAX(revenue) instead of SUM(revenue). Grouped by product instead of region. "
            "Kept the first 2. Ordered by MAX(revenue), descending.",
        ),
        (BY_REGION.replace("df", "(SELECT * FROM df LIMIT 3)"), "Changed the query."),
    ],
)
def test_a_change_of_sql_is_said(sql, reply):
    w = nv.chart("revenue by region", sales())
    assert said(w, w.call("run_sql", sql=sql)) == reply


def test_a_change_on_top_of_the_users_sql_is_said():
    w = nv.chart("", sales(), sql=BY_REGION)
    assert said(w, w.say("only Asia")) == "Added the filter region = Asia."
    assert w.undo().text == "Undone: “only Asia”. Removed the filter region = Asia."


def test_undo_and_redo_name_the_turn():
    w = nv.chart("revenue by region", sales())
    w.say("only Asia")
    w.call("set_kind", kind="donut")
    assert w.undo().text == "Undone: “Drew a donut”."
    assert w.undo().text == "Undone: “only Asia”. Removed the filter region = Asia."
    assert w.redo().text == "Redone: “only Asia”. Added the filter region = Asia."


def test_the_change_is_said_in_the_language_of_the_message():
    w = nv.chart("revenue by region", sales())
    assert said(w, w.say("只看 Asia")) == "已添加筛选条件 region = Asia。"
