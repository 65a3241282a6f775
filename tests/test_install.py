"""The package installs with no Node on the machine, and works outside the checkout."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
USE = """
import json, pathlib, sys, nl2viz_widget as nv, networkx
plugin = pathlib.Path(sys.prefix, "share/jupyter/labextensions/nl2viz-widget")
script = json.loads((plugin / "package.json").read_text())["jupyterlab"]["_build"]["load"]
assert (plugin / script).is_file()
assert "site-packages" in nv.__file__
rows = [{"city": "Oslo", "price": 2}, {"city": "Rome", "price": 3}]
w = nv.chart("price by city as a donut", rows)
assert w.spec.kind == "pie" and w.model_id
g = nv.network(networkx.karate_club_graph(), "size by degree")
for widget in (w, g):
    widget.save("drawn.html")
    widget.save("drawn.png")
"""

pytestmark = pytest.mark.services


def test_a_git_address_and_a_wheel_install_without_node(tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    python, tools = tmp_path / "env/bin/python", tmp_path / "tools"
    tools.mkdir()
    for name in ("git", "sh", "env", "uname"):
        (tools / name).symlink_to(shutil.which(name))

    def run(*command):
        subprocess.run(command, check=True, env=os.environ | {"PATH": str(tools), "PYTHONPATH": ""})

    run(python, "-m", "pip", "install", "--quiet", f"git+{CHECKOUT.as_uri()}")
    run(python, "-c", USE)

    run("git", "clone", "--quiet", CHECKOUT, "clone")
    run(sys.executable, "-m", "build", "clone", "--outdir", "dist")
    (wheel,) = Path("dist").glob("*.whl")
    run(python, "-m", "pip", "install", "--quiet", "--no-deps", "--force-reinstall", wheel)
    run(python, "-c", USE)
