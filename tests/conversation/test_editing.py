import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.conversation.rewording import reworded
from nl2viz_widget.conversation.script import CellStart, split_cell, write_cell
from nl2viz_widget.widgets.beginning import begin_call
from nl2viz_widget.widgets.making import Ask, chart_widget
from tests.data import as_dict, sales
from tests.language.case_data import tables


def parts(widget):
    return [(part.kind, part.text) for part in widget.conversation.parts]


def request(widget, part, option):
    index = [text for _, text in parts(widget)].index(part)
    edit = {"line": widget.view.description, "part": index, "option": option}
    return widget._request(f"{part} → {option}", edit=edit)


def change(widget, part, option):
    return widget._await(request(widget, part, option))


def test_the_line_is_cut_into_its_parts():
    w = nv.chart("top 2 regions by revenue for Tea in 2024", sales())
    assert parts(w) == [
        ("summary", "sum of"),
        ("measure", "revenue"),
        ("grouping", "region"),
        ("filter", "product = Tea"),
        ("filter", "year of day = 2024"),
        ("top", "top 2"),
    ]
    assert all(w.view.description[p.start :].startswith(p.text) for p in w.conversation.parts)


def test_sql_of_the_users_own_has_a_plain_line():
    assert parts(nv.chart("", sales(), sql="SELECT region, revenue FROM df")) == []


@pytest.mark.parametrize(
    ("question", "part", "option", "same"),
    [
        ("revenue by region", "revenue", "cost", "cost by region"),
        ("median revenue by region", "revenue", "cost", "median cost by region"),
        ("revenue by region", "revenue", "number of orders", "number of orders by region"),
        ("revenue and cost by region", "cost", "Remove", "revenue by region"),
        ("top 2 regions by revenue", "sum of", "average", "top 2 regions by average revenue"),
        ("top 5 customers by revenue", "customer_name", "country", "top 5 countries by revenue"),
        ("top 5 countries by revenue", "country", "customer_name", "top 5 customers by revenue"),
        ("revenue by region and channel", "channel", "Remove", "revenue by region"),
        ("cumulative revenue by month", "month of", "year", "cumulative revenue by year"),
        ("cost by region for Online", "channel = Online", "Retail", "cost by region for Retail"),
        ("cost by region for Online", "channel = Online", "retail", "cost by region for Retail"),
        ("cost by region for Online", "channel = Online", "Remove", "cost by region"),
        ("cost by region in 2025", "year of order_date = 2025", "2024", "cost by region in 2024"),
        (
            "cost by region in Q3 2025",
            "order_date ≥ 2025-07-01, order_date < 2025-10-01",
            "2024 Q4",
            "cost by region in Q4 2024",
        ),
        (
            "cost by region since March 2025",
            "order_date ≥ 2025-03-01",
            "2024-06-01",
            "cost by region since June 2024",
        ),
        (
            "cost by region excluding cancelled and returned orders",
            "status not in (Cancelled, Returned)",
            "Returned",
            "cost by region excluding cancelled orders",
        ),
        (
            "customers with more than 50 orders",
            "number of orders > 50",
            "30",
            "customers with more than 30 orders",
        ),
        ("top 5 customers by revenue", "top 5", "7", "top 7 customers by revenue"),
        ("top 5 customers by revenue", "top 5", "bottom 5", "bottom 5 customers by revenue"),
        ("top 2 regions by revenue", "top 2", "Show all", "revenue by region"),
        ("各地区的收入", "之和", "平均值", "各地区的平均收入"),
    ],
)
def test_a_change_draws_what_asking_for_it_would(question, part, option, same):
    data = tables("sales")
    w = nv.chart(question, data)
    change(w, part, option)
    rows = [sorted(each.data.round(6).values.tolist()) for each in (w, nv.chart(same, data))]
    assert rows[0] == rows[1]


@pytest.mark.parametrize(
    "question",
    [
        "monthly revenue for online orders in 2025",
        "top 2 products by quantity in each category",
        "share of revenue by channel",
        "distribution of revenue",
    ],
)
def test_the_first_and_last_option_of_every_menu_draw(question):
    w = nv.chart(question, tables("sales"))
    line = w.view.description
    assert parts(w)
    for index, (_, text) in enumerate(parts(w)):
        menu = w._on_menu(line, index)
        others = [option["label"] for option in menu["options"] if not option["checked"]]
        for option in dict.fromkeys([*others[:1], *others[-1:], *menu["actions"]]):
            change(w, text, option)
            assert w.view.description != line
            w.undo()


def test_a_change_is_an_ordinary_turn():
    nv.configure(store=".nl2viz")
    w = nv.chart("total revenue by region for Tea as a donut", sales(), key="k")
    assert "Cocoa" in change(w, "product = Tea", "Cocoa").text
    assert "Cocoa" not in w.view.state.query.sql  # it was not typed, so no model sees it
    again = nv.chart("total revenue by region for Tea as a donut", sales().assign(n=1), key="k")
    assert (as_dict(again), again.spec.kind) == ({"Asia": 30, "Europe": 10}, "pie")
    assert ("filter", "product = Cocoa") in parts(again)
    again.undo()
    assert as_dict(again) == {"Asia": 80, "Europe": 120}


def test_a_follow_up_on_the_users_sql_can_be_changed():
    w = nv.chart("", sales(), sql="SELECT region, revenue FROM df WHERE revenue > 20")
    w.say("only Asia")
    change(w, "region = Asia", "Americas")
    assert w.data.revenue.tolist() == [50]


def test_parts_stay_when_a_later_turn_is_in_another_language():
    w = nv.chart("total revenue by region", sales())
    before = parts(w)
    w.say("改成绿色")
    assert parts(w) == before


def test_a_short_name_is_not_found_inside_a_word():
    w = nv.chart("sum of m by y", pd.DataFrame({"y": ["a", "b"], "m": [1.5, 2.5]}))
    assert [part.start for part in w.conversation.parts] == [0, 7, 12]


@pytest.mark.parametrize("typed", ["many", "0", "2.5", "9" * 30])
def test_a_value_that_does_not_fit_is_refused(typed):
    w = nv.chart("top 2 regions by revenue", sales())
    with pytest.raises(nv.NL2VizError, match="Type a whole number"):
        change(w, "top 2", typed)


def test_a_menu_of_an_earlier_chart_changes_nothing():
    w = nv.chart("total revenue by region", sales())
    late = request(w, "sum of", "average")
    w.say("only Tea")
    with pytest.raises(nv.NL2VizError, match="has changed"):
        w._await(late)


def kept_lines(widget):
    """The lines that Keep in cell writes, which must draw the same."""
    talk = widget.conversation
    cell = write_cell(CellStart("%%nl2chart"), reworded(talk.history, talk.subject, talk.start))
    question, follow_ups = split_cell(cell.partition("\n")[2])
    begin_call(again := chart_widget(Ask(question, follow_ups), sales()))
    assert again.option == widget.option
    return [question, *follow_ups]


@pytest.mark.parametrize(
    ("question", "part", "option"),
    [
        ("revenue by region", "sum of", "average"),
        ("revenue by region", "region", "product"),
        ("revenue by region for Tea", "product = Tea", "Remove"),
        ("revenue by month", "month of", "year"),
        ("top 2 regions by revenue", "sum of", "average"),
    ],
)
def test_a_cell_keeps_a_change_as_the_grey_lines_words(question, part, option):
    w = nv.chart(question, sales())
    change(w, part, option)
    assert kept_lines(w) == [question, w.view.description]


def test_a_cell_keeps_the_style_that_the_words_would_reset():
    w = nv.chart("revenue by region as a line", sales())
    change(w, "region", "product")
    assert kept_lines(w)[1:] == ["sum of revenue by product", "set_kind(kind='line')"]


def test_a_cell_keeps_the_query_where_the_words_draw_another():
    w = nv.chart("revenue by region", sales())
    w.call("set_query", query=w.conversation.state.query.but(description="sum of revenue"))
    assert kept_lines(w)[1].startswith("set_query(")


def test_a_cell_keeps_the_query_where_a_value_was_picked():
    w = nv.chart("revenue by region for Tea", sales())
    change(w, "product = Tea", "Cocoa")
    assert kept_lines(w)[1].startswith("set_query(")


def test_a_cell_keeps_the_query_where_a_model_would_read_the_words():
    w = nv.chart("revenue by region for Tea", sales())
    change(w, "sum of", "average")
    nv.configure(model="scripted")
    talk = w.conversation
    assert reworded(talk.history, talk.subject, talk.start) == talk.history.exchanges
