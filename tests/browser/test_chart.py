"""Zoom, detail, selection and escaping on the chart itself."""

import json
import re

from playwright.sync_api import expect

BARS = "pd.DataFrame({'name': list('abcd'), 'n': [40, 30, 20, 10]})"
WALK = (
    "pd.DataFrame({'time': pd.date_range('2025-01-01', periods=500_000, freq='s'),"
    " 'level': np.random.default_rng(0).normal(size=500_000).cumsum()})"
)
CROSSING = (
    "pd.DataFrame({'day': [*pd.date_range('2025-07-01', periods=6, freq='MS')] * 2,"
    " 'plan': [*'AAAAAABBBBBB'], 'amount': [50, 90, 10, 80, 70, 60, 20, 55, 30, 5, 40, 15]})"
)
MARKUP = "<img src=x onerror=window.ran=1>{a}{b|c}"


def chart(notebook, frame, kind):
    notebook.python(f"import numpy as np\ndf = {frame}")
    widget = notebook.widget(f"w = nv.chart('{kind}', df, sql='SELECT * FROM df')\nw")
    return widget, widget.locator(".nv-plot")


def point(plot, across, down):
    box = plot.bounding_box()
    return box["x"] + box["width"] * across, box["y"] + box["height"] * down


def drag(plot, start, end):
    mouse = plot.page.mouse
    mouse.move(*point(plot, *start))
    mouse.down()
    mouse.move(*point(plot, *end), steps=4)
    mouse.up()


def zoom_of(plot):
    return json.loads(plot.get_attribute("data-zoom"))


def test_clicks_brushes_and_keys_select_bars(notebook):
    widget, plot = chart(notebook, BARS, "as a bar chart")
    plot.page.mouse.click(*point(plot, 0.41, 0.75))
    notebook.wait_for("list(w.selection.get('name', [])) == ['b']")
    drag(plot, (0.6, 0.3), (0.9, 0.4))
    notebook.wait_for("list(w.selection['name']) == ['c', 'd']")
    expect(widget.locator(".nv-brush")).to_be_visible()
    widget.get_by_role("button", name="Clear selection").click()
    notebook.wait_for("w.selection.empty")
    notebook.say(widget, "make it a pie")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        plot.press(key)
    notebook.wait_for("list(w.selection['name']) == ['b']")


def symbols(plot):
    """The middles of the points of a chart's lines, series by series."""
    dots = plot.locator('svg path[d^="M1 0A1 1"]').all()
    boxes = [dot.bounding_box() for dot in dots]
    return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]


def between(a, b, share):
    return tuple(start + (end - start) * share for start, end in zip(a, b, strict=True))


def test_a_selection_on_lines_is_what_is_seen(notebook):
    notebook.python(f"df = {CROSSING}")
    widget = notebook.widget("w = nv.chart('total amount by month and plan as lines', df)\nw")
    plot, mouse = widget.locator(".nv-plot"), notebook.page.mouse
    picked = "[f'{m:%b}{p}' for m, p, _ in w.selection.values]"
    a, b = symbols(plot)[:6], symbols(plot)[6:]
    mouse.click(*between(a[1], a[2], 0.45))
    notebook.wait_for(f"{picked} == ['AugA']")
    expect(widget.locator(".nv-ring")).to_be_visible()
    mouse.click(*between(b[3], b[4], 0.7))
    notebook.wait_for(f"{picked} == ['NovB']")

    notebook.say(widget, "make it red and green")
    expect(widget.locator(".nv-ring")).to_be_visible()
    assert notebook.value(picked) == ["NovB"]
    notebook.say(widget, "make it a bar chart")
    notebook.wait_for("w.selection.empty")
    expect(widget.get_by_role("button", name="Clear selection")).to_be_hidden()

    notebook.say(widget, "make it a line chart")
    a = symbols(plot)[:6]
    mouse.move(between(a[0], a[1], 0.3)[0], a[1][1] + 20)
    mouse.down()
    mouse.move(between(a[3], a[4], 0.7)[0], a[1][1] + 40, steps=4)
    mouse.up()
    notebook.wait_for("len(w.selection) == 6")
    plot.locator("svg text", has_text=re.compile("^B$")).click(force=True)
    notebook.wait_for(f"{picked} == ['AugA', 'SepA', 'OctA']")
    notebook.say(widget, "only these")
    assert notebook.value(picked.replace("selection", "data")) == ["AugA", "SepA", "OctA"]


def test_a_brush_on_a_dense_scatter_selects_every_row_under_it(notebook):
    cloud = "pd.DataFrame(np.random.default_rng(0).normal(size=(50_000, 2)), columns=['x', 'y'])"
    _, plot = chart(notebook, cloud, "as a scatter plot")
    drag(plot, (0.5, 0.3), (0.7, 0.5))
    notebook.wait_for("len(w.selection) > 1000")
    within = "(df.ge(w.selection.min()) & df.le(w.selection.max())).all(axis=1)"
    assert notebook.value(f"int(({within}).sum()) == len(w.selection) < len(df) / 2")


def test_a_zoom_brings_detail_and_survives_a_restyle(notebook):
    widget, plot = chart(notebook, WALK, "as a line chart")
    notebook.python(
        "asked, answer = [], w._on_detail\n"
        "w._on_detail = lambda **window: (asked.append(window), answer(**window))[1]"
    )
    drag(plot, (0.5, 0.4), (0.51, 0.5))
    widget.get_by_role("button", name="Zoom in").click()
    zoom = zoom_of(plot)
    assert zoom["x"][1] - zoom["x"][0] < 10_000_000
    notebook.wait_for(f"asked == [{zoom}]")

    def hover_shows_neighbouring_pixels_as_different_rows():
        x, y = point(plot, 0.5, 0.5)
        seen = set()
        for step in range(6):
            plot.page.mouse.move(x + step, y)
            plot.page.wait_for_timeout(120)
            seen.update(widget.locator(".nv-tooltip caption").all_inner_texts())
        return len(seen) > 3

    assert any(hover_shows_neighbouring_pixels_as_different_rows() for _ in range(10))
    notebook.say(widget, "make it red")
    notebook.wait_for("len(asked) == 2")
    assert zoom_of(plot) == zoom
    widget.get_by_role("button", name="Reset zoom").click()
    assert zoom_of(plot) == {}


def test_the_wheel_scrolls_the_page_and_zooms_only_with_control(notebook):
    _, plot = chart(notebook, WALK, "as a line chart")
    page = plot.page
    page.mouse.move(*point(plot, 0.5, 0.5))
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(plot).to_have_attribute("data-zoom", re.compile("x"))
    zoom, top = zoom_of(plot), plot.bounding_box()["y"]
    page.mouse.wheel(0, 60)
    page.wait_for_function(
        "top => document.querySelector('.nv-plot').getBoundingClientRect().y < top", arg=top
    )
    assert zoom_of(plot) == zoom


def test_labels_stay_text(notebook):
    widget, plot = chart(notebook, f"pd.DataFrame({{'name': [{MARKUP!r}], 'n': [4]}})", "bar chart")
    for kind in ("bar", "pie", "funnel", "treemap", "table"):
        notebook.python(f"w.call('set_kind', kind={kind!r})")
        if kind != "table":
            expect(plot.locator("svg")).to_contain_text("{b|c}")
            plot.hover() if kind == "treemap" else plot.press("ArrowRight")
        expect(widget.locator(".nv-stage table")).to_contain_text(MARKUP)
        assert widget.locator(".nv-stage img").count() == 0
    assert notebook.page.evaluate("window.ran") is None


def test_times_do_not_follow_the_browsers_zone(notebook):
    session = notebook.page.context.new_cdp_session(notebook.page)
    session.send("Emulation.setTimezoneOverride", {"timezoneId": "America/Los_Angeles"})
    times = "pd.date_range('2025-03-09 02:30', periods=5, freq='h', tz='Asia/Tokyo')"
    widget, plot = chart(
        notebook, f"pd.DataFrame({{'time': {times}, 'n': range(5)}})", "line chart"
    )
    plot.press("ArrowRight")
    expect(widget.locator(".nv-tooltip caption")).to_have_text("2025-03-09 02:30")
    expect(plot.locator("svg")).to_contain_text("03:00")
