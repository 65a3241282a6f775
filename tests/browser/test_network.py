"""The network stage in JupyterLab. Nodes are found by their colours, as a user finds them."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

COLORS = {"ann": (255, 0, 255), "bo": (0, 255, 0), "cy": (255, 255, 0)}
SQUARE = """
import networkx as nx
G = nx.DiGraph([("ann", "bo"), ("bo", "cy"), ("cy", "di"), ("di", "ann")])
nx.set_node_attributes(G, {"ann": "magenta", "bo": "lime", "cy": "yellow"}, "color")
G.nodes["ann"]["note"] = "<img src=x onerror=alert(1)>"
g = nv.network(G, pos={"ann": (0, 1), "bo": (1, 1), "cy": (1, 0), "di": (0, 0)})
g
"""
AXE = Path(__file__).parents[2] / "js/node_modules/axe-core/axe.min.js"


class Stage:
    def __init__(self, notebook, code=SQUARE):
        self.notebook, self.page, self.mouse = notebook, notebook.page, notebook.page.mouse
        self.root = notebook.widget(code)
        self.surface = self.root.locator(".nv-surface")
        self.surface.scroll_into_view_if_needed()

    def find(self, color):
        """The middle of this colour on the page, once it has come to rest."""
        seen = None
        for _ in range(40):
            box = self.surface.bounding_box()
            picture = Image.open(io.BytesIO(self.page.screenshot(clip=box))).convert("RGB")
            rows, columns = np.nonzero((np.asarray(picture) == color).all(axis=2))
            ends = [np.min, np.max] if len(rows) else []
            before, seen = seen, [(int(end(columns)), int(end(rows))) for end in ends]
            if seen and seen == before:
                return np.mean(seen, axis=0) + np.array([box["x"], box["y"]])
        raise AssertionError(f"{color} never came to rest")

    def __getitem__(self, node):
        return self.find(COLORS[node])

    def drag(self, *points):
        self.mouse.move(*points[0])
        self.mouse.down()
        for point in points[1:]:
            self.mouse.move(*point, steps=3)
        self.mouse.up()
        self.mouse.move(0, 0)

    def selects(self, nodes):
        self.notebook.wait_for(f"list(g.selection.index) == {nodes}")


def near(point):
    return pytest.approx(point, abs=2.5)


@pytest.fixture
def stage(notebook):
    return Stage(notebook)


def test_pan_zoom_and_a_restyle_that_keeps_positions_and_camera(stage):
    ann, cy = stage["ann"], stage["cy"]
    middle = (ann + cy) / 2
    stage.drag(middle, middle + np.array([60, 20]))
    assert stage["ann"] == near(ann + np.array([60, 20]))
    stage.root.get_by_role("button", name="Zoom out").click()
    assert stage["cy"] - stage["ann"] == near((cy - ann) / 1.5)

    moved, offset = stage["cy"], stage["cy"] - stage["bo"]
    stage.notebook.python("sent = []; g.observe(lambda change: sent.append(change.name))")
    stage.notebook.say(stage.root, "make cy #00ffff")
    assert stage.find((0, 255, 255)) - stage["bo"] == near(offset)
    assert stage.find((0, 255, 255))[0] == near(moved[0])
    parts = {name for name in stage.notebook.value("sent") if name.startswith("_part_")}
    assert parts == {"_part_node_color", "_part_legends"}

    stage.root.get_by_role("button", name="Fit to view").click()
    assert stage["bo"][0] - stage["ann"][0] == near(cy[0] - ann[0])


def test_the_wheel_scrolls_the_page_until_the_network_is_clicked(stage):
    ann, cy = stage["ann"], stage["cy"]
    stage.page.evaluate("addEventListener('wheel', event => window.free = !event.defaultPrevented)")
    stage.mouse.move(*(ann + cy) / 2)
    stage.mouse.wheel(0, 10)
    stage.page.wait_for_function("window.free")
    assert stage["cy"] - stage["ann"] == near(cy - ann)
    stage.mouse.click(*(stage["ann"] + stage["cy"]) / 2)
    stage.mouse.wheel(0, 100)
    stage.page.wait_for_timeout(200)
    assert (stage["cy"] - stage["ann"])[0] < 0.9 * (cy - ann)[0]


def test_a_drag_is_committed_and_can_be_undone(stage):
    ann, cy = stage["ann"], stage["cy"]
    stage.drag(ann, (ann + cy) / 2)
    stage.notebook.wait_for("g.view.state.moved")
    position = stage.notebook.value("g.render_data()['nodes'][0]['position']")
    assert position == pytest.approx({"x": 0.5, "y": 0.5}, abs=0.02)
    assert stage["cy"] - stage["ann"] == near((cy - ann) / 2)
    stage.notebook.say(stage.root, "undo")
    assert stage["cy"] - stage["ann"] == near(cy - ann)


def test_hover_search_click_and_lasso(stage):
    ann, bo, cy = (stage[node] for node in COLORS)
    tip = stage.root.locator(".nv-node-tip")
    stage.mouse.move(*ann)
    expect(tip).to_contain_text("<img src=x onerror=alert(1)>")
    expect(tip).to_contain_text("bo, di")

    stage.mouse.click(*cy)
    stage.selects(["cy"])
    stage.root.get_by_role("button", name="Lasso selection").click()
    corners = np.array([[-30, -25], [30, -25], [30, 30], [-30, 30]])
    stage.drag(*np.array([ann, bo, bo, ann]) + corners)
    stage.selects(["ann", "bo"])
    stage.notebook.say(stage.root, "only these")
    assert stage.notebook.value("len(g.render_data()['nodes'])") == 2

    search = stage.root.get_by_role("combobox", name="Find a node")
    search.fill("B")
    expect(stage.root.get_by_role("option", name="bo")).to_be_visible()
    search.press("Enter")
    stage.selects(["bo"])
    box = stage.surface.bounding_box()
    assert stage["bo"][0] == near(box["x"] + box["width"] / 2)


def test_the_keyboard_does_it_too_and_controls_have_names(stage):
    ann = stage["ann"]
    stage.surface.press("ArrowLeft")
    assert stage["ann"] == near(ann + np.array([50, 0]))
    for key in ("n", "n", "Enter", "Shift+ArrowUp"):
        stage.surface.press(key)
    stage.selects(["bo"])
    stage.notebook.wait_for("g.render_data()['nodes'][1]['position']['y'] > 1")
    stage.page.add_script_tag(path=AXE)
    found = stage.page.evaluate("axe.run('.nv-stage').then(result => result.violations)")
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []


def test_a_new_layout_glides_into_place(stage):
    ann = stage["ann"]
    stage.page.evaluate(
        """() => {
          window.places = new Set();
          const arc = CanvasRenderingContext2D.prototype.arc;
          CanvasRenderingContext2D.prototype.arc = function (x, ...rest) {
            if (this.fillStyle === "#ff00ff") places.add(x);
            arc.call(this, x, ...rest);
          };
        }"""
    )
    stage.notebook.say(stage.root, "circular layout")
    stage.page.wait_for_function("places.size > 1")
    assert stage["ann"] != near(ann)


def test_a_large_network_is_sharp_and_asks_for_its_attributes(lab):
    code = """
import networkx as nx, nl2viz_widget as nv
G = nx.path_graph(30_000)
nx.set_node_attributes(G, {n: dict.fromkeys("abcd", f"value {n}") for n in G})
g = nv.network(G, "label node 7", pos={n: divmod(n, 150) for n in G})
g
"""
    with lab.notebook(scale=2) as notebook:
        stage = Stage(notebook, code)
        canvas = stage.surface.locator("canvas").first
        assert canvas.evaluate("it => it.width / it.clientWidth") == pytest.approx(2, abs=0.01)
        search = stage.root.get_by_role("combobox", name="Find a node")
        search.fill("12345")
        search.press("Enter")
        expect(stage.root.locator(".nv-node-tip")).to_contain_text("value 12345")
        assert not notebook.errors
