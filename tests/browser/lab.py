"""Drive a real JupyterLab, or Notebook 7, in headless Chromium with other hosts unreachable."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

from nl2viz_widget.core.bundles import FOLDER

BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
PANEL = "window.jupyterapp?.shell.currentWidget"
PATIENCE_MS = 60_000
QUIET_SETTINGS = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}

expect.set_options(timeout=PATIENCE_MS // 2)


def browser_on_path():
    return next(filter(None, map(shutil.which, BROWSER_NAMES)), None)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def launch(playwright):
    return playwright.chromium.launch(executable_path=browser_on_path(), args=BROWSER_FLAGS)


class Notebook:
    """One open notebook. `errors` collects what the page throws."""

    def __init__(self, page, path):
        self.page, self.path, self.errors = page, path, []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))

    def wait_for_kernel(self):
        self.page.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def python(self, code):
        """Run code in the kernel, outside any cell, and return what it printed."""
        printed, reply = self.page.evaluate(
            f"""async code => {{
              const future = {PANEL}.sessionContext.session.kernel.requestExecute({{code}});
              let printed = "";
              future.onIOPub = ({{content}}) => {{
                if (content.name === "stdout") printed += content.text;
              }};
              const reply = await future.done;
              return [printed, reply.content];
            }}""",
            code,
        )
        assert reply["status"] == "ok", "\n".join(reply.get("traceback", []))
        return printed.strip()

    def value(self, expression):
        return json.loads(self.python(f"import json; print(json.dumps({expression}, default=str))"))

    def wait_for(self, expression):
        """Until the expression is true in the kernel."""
        deadline = time.monotonic() + PATIENCE_MS / 2000
        while not self.value(f"bool({expression})"):
            assert time.monotonic() < deadline, f"never true: {expression}"
            self.page.wait_for_timeout(100)

    def write(self, code, cell=0):
        self.page.evaluate(
            f"""([index, code]) => {{
              const notebook = {PANEL}.content;
              notebook.activeCellIndex = index;
              notebook.activeCell.model.sharedModel.setSource(code);
            }}""",
            [cell, code],
        )

    def command(self, name, wait=True, **args):
        call = "jupyterapp.commands.execute(name, args)"
        self.page.evaluate(f"async ([name, args]) => {{ {'await ' * wait}{call} }}", [name, args])

    def run(self, code, cell=0, wait=True):
        """Run `code` as that cell, and return the cell's locator."""
        self.write(code, cell)
        self.command("notebook:run-cell", wait)
        return self.cell(cell)

    def cell(self, index):
        return self.page.locator(f'.jp-Notebook .jp-Cell[data-windowed-list-index="{index}"]')

    def widget(self, code, cell=0):
        """Run a cell, and return the locator of its widget once something is drawn."""
        root = self.run(code, cell).locator(".nv-root").first
        failures = [out for out in self.outputs(cell) if out["output_type"] == "error"]
        assert not failures, "\n".join(failures[0]["traceback"])
        expect(root.locator(".nv-stage > *:not(style)").first).to_be_visible()
        return root

    def say(self, widget, message):
        """Type in the chat line, and return the reply's locator once the turn has ended."""
        widget.locator(".nv-input").fill(message)
        widget.locator(".nv-input").press("Enter")
        reply = widget.locator(".nv-reply :is(.nv-done, .nv-error, .nv-question)")
        expect(reply.locator(".nv-said")).to_have_text(message)
        return reply

    def outputs(self, cell=0):
        script = f"index => {PANEL}.content.widgets[index].model.outputs.toJSON()"
        return self.page.evaluate(script, cell)

    def set_theme(self, name):
        """`name` is "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.locator(f'body[data-jp-theme-name="JupyterLab {name}"]').wait_for(
            state="attached"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def save(self):
        self.page.evaluate(f"() => {PANEL}.context.save()")
        return nbformat.read(self.path, as_version=4)

    def reload(self):
        self.page.reload()
        self.wait_for_kernel()

    def reopen(self):
        """Close the notebook's tab in JupyterLab, and open it again on the same kernel."""
        path = self.page.evaluate(f"{PANEL}.context.path")
        self.page.evaluate(f"{PANEL}.dispose()")
        self.command("docmanager:open", path=path)
        self.wait_for_kernel()

    def source(self, cell=0):
        script = f"index => {PANEL}.content.widgets[index].model.sharedModel.getSource()"
        return self.page.evaluate(script, cell)


class Lab(contextlib.ExitStack):
    """A private server on loopback, whose folder is `root`. `app` is jupyterlab or notebook."""

    def __init__(self, app="jupyterlab", settings=None, python=sys.executable, plugin=True):
        super().__init__()
        self.app, self.python, self.plugin = app, python, plugin
        self.settings = QUIET_SETTINGS | (settings or {})

    def __enter__(self):
        folder = tempfile.TemporaryDirectory(prefix="lab-", ignore_cleanup_errors=True)
        self.root, self.token = Path(self.enter_context(folder)), secrets.token_hex(16)
        self._write_settings()
        self._start_server()
        playwright = self.enter_context(sync_playwright())
        self.browser = self.enter_context(launch(playwright))
        self.api = playwright.request.new_context(
            base_url=self.url, extra_http_headers={"Authorization": f"token {self.token}"}
        )
        return self

    def _write_settings(self):
        for plugin, values in self.settings.items():
            name = f"{plugin.replace(':', '/')}.jupyterlab-settings"
            file = self.root / ".config/lab/user-settings" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        page_config = self.root / ".config/labconfig/page_config.json"
        page_config.parent.mkdir(parents=True)
        disabled = {"disabledExtensions": {"nl2viz-widget": not self.plugin}}
        page_config.write_text(json.dumps(disabled))

    def _start_server(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        ours = ("NL2VIZ_", "OPENAI_", "VSCODE_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)} | {
            "IPYTHONDIR": f"{self.root}/.ipython",
            "JUPYTER_CONFIG_DIR": f"{self.root}/.config",
            "JUPYTER_DATA_DIR": f"{self.root}/.data",
            # The plugin as it was built last, which an editable install has only as a copy.
            "JUPYTER_PATH": str(FOLDER / "jupyter"),
            "JUPYTER_TOKEN": self.token,
        }
        options = [
            *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
            "--expose-app-in-browser",
            "--LabApp.extension_manager=readonly",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ]
        log = self.root / ".server.log"
        server = subprocess.Popen(
            [self.python, "-m", self.app, *options],
            cwd=self.root,
            env=environment,
            stdout=self.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
        )
        self.callback(server.wait, 60)
        self.callback(server.terminate)
        # The server says that it is running before it listens.
        while not is_listening(port):
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)

    def end_sessions(self):
        for session in self.api.get("/api/sessions").json():
            self.api.delete(f"/api/sessions/{session['id']}")

    @contextlib.contextmanager
    def notebook(self, content=None, cells=4, width=1280, height=900, scale=1, init_script=""):
        """A new notebook, of empty cells or this content, with its own folder and kernel."""
        content = content or nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell() for _ in range(cells)]
        )
        content.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        name = secrets.token_hex(4)
        path = self.root / name / "notebook.ipynb"
        path.parent.mkdir()
        nbformat.write(content, path)
        route = f"lab/workspaces/{name}/tree" if self.app == "jupyterlab" else "notebooks"
        viewport = {"width": width, "height": height}
        page = self.browser.new_page(viewport=viewport, device_scale_factor=scale)
        try:
            notebook = Notebook(page, path)
            page.add_init_script(init_script or ";")
            page.goto(f"{self.url}/{route}/{name}/{path.name}?token={self.token}")
            notebook.wait_for_kernel()
            if self.app == "jupyterlab":
                page.evaluate("jupyterapp.shell.collapseLeft()")
            yield notebook
        finally:
            page.context.close()
            self.end_sessions()
