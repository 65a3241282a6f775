import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from nl2viz_widget.export.files import render
from nl2viz_widget.export.foreign import ForeignChart
from tests.export import views

HOSTILE = "</script><img src=x onerror=alert(1)><b>x"
PIE = {"animation": False, "series": [{"type": "pie", "data": [{"name": HOSTILE, "value": 1}]}]}
FRAME = f"df = pd.DataFrame({{'city': {views.LABELS!r}, 'sales': [5, 4, 3, 2, -1]}})\n"


@pytest.fixture
def opened(lab, tmp_path):
    """Opens a saved file with no network, and checks that it asked for none and threw nothing."""
    context, faults = lab.browser.new_context(offline=True), []

    def open_page(content):
        file = tmp_path / "saved.html"
        file.write_bytes(content)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url == file.as_uri() or faults.append(request))
        page.goto(file.as_uri())
        return page

    yield open_page
    context.close()
    assert not faults


def hover_middle(page, locator):
    box = locator.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2 + 20, box["y"] + box["height"] / 2 + 20, steps=3)


def test_a_saved_chart_is_interactive_and_its_labels_are_text(opened):
    widget = views.chart(data=views.sales().assign(city=HOSTILE))
    widget.call("set_title", title=HOSTILE)
    page = opened(render(widget.view, ".html"))
    assert page.title() == HOSTILE
    hover_middle(page, page.locator(".nv-plot"))
    expect(page.locator(".nv-stage div:not(:has(svg))", has_text=HOSTILE).last).to_be_visible()
    assert page.locator("img, b:text-is('x')").count() == 0


def test_a_saved_chart_has_its_notes_and_its_long_columns(opened):
    widget = views.chart("scatter", views.sales(12_000))
    page = opened(render(widget.view, ".html"))
    for note in widget.notes:
        expect(page.locator(".nv-about")).to_contain_text(note)
    shot = Image.open(io.BytesIO(page.locator(".nv-plot").screenshot())).convert("RGB")
    assert widget.notes and shot.getpixel((shot.width // 2, shot.height // 2)) != (255, 255, 255)


def test_a_saved_table_is_text(opened):
    page = opened(render(views.chart("table").view, ".html"))
    assert set(views.LABELS) <= set(page.locator("td").all_inner_texts())


def test_a_saved_network_can_be_searched(opened):
    page = opened(render(views.network().view, ".html"))
    expect(page.locator(".nv-keys")).to_contain_text("@a")
    page.locator(".nv-stage input").fill("</script>")
    page.locator(".nv-stage input").press("Enter")
    expect(page.get_by_role("status").first).to_contain_text(views.LABELS[0])


@pytest.mark.parametrize("tooltip", [{}, {"formatter": "{b}<br>{c}"}])
def test_a_shown_charts_tooltip_is_text(opened, tooltip):
    page = opened(render(ForeignChart(PIE | {"tooltip": tooltip}), ".html"))
    hover_middle(page, page.locator(".nv-shown"))
    expect(page.locator(".nv-shown")).to_contain_text(HOSTILE)
    assert page.locator("img, b").count() == 0


@pytest.mark.parametrize(
    "code",
    [
        FRAME + "w = nv.chart('sales by city', df)\nw",
        "import networkx as nx\nclub = nx.karate_club_graph()\nw = nv.network(club)\nw",
    ],
    ids=["chart", "network"],
)
def test_the_share_panel_gives_the_same_files_and_code(notebook, code):
    widget = notebook.widget(code)
    widget.get_by_role("button", name="Share").click()
    for ending in notebook.value("w.endings"):
        with notebook.page.expect_download() as waiting:
            widget.get_by_role("button", name=ending[1:].upper(), exact=True).click()
        notebook.python(f"w.save('a{ending}')")
        content, same = waiting.value.path().read_bytes(), notebook.path.with_name(f"a{ending}")
        assert waiting.value.suggested_filename.endswith(ending)
        assert content == same.read_bytes()
    widget.get_by_role("button", name="Copy as code").click()
    notebook.python("first = w")
    again = notebook.widget(widget.locator("pre.nv-code").inner_text(), cell=1)
    expect(again.locator(".nv-description")).to_have_text(notebook.value("first.view.description"))


def test_show_follows_its_host_and_leaves_a_picture(notebook):
    option = PIE | {
        "title": {"text": "Shown"},
        "geo": {},
        "series": [*PIE["series"], {"type": "map"}],
    }
    widget = notebook.widget(f"nv.show({option!r})")
    expect(widget.locator(".nv-about")).to_contain_text("map (needs map assets)")
    assert widget.locator(".nv-input").count() == 0
    picture = notebook.cell(0).locator("img")
    expect(picture).to_be_attached()
    expect(picture).to_be_hidden()
    notebook.page.set_viewport_size({"width": 700, "height": 900})
    notebook.page.wait_for_function("document.querySelector('.nv-shown canvas').clientWidth < 700")
    notebook.set_theme("Dark")
    expect(notebook.page.locator(".nv-root.nv-dark")).to_be_visible()
    shot = Image.open(io.BytesIO(widget.screenshot())).convert("L")
    assert shot.getpixel((5, shot.height // 2)) < 60
