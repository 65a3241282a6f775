"""A real kernel, driven as JupyterLab or as a headless runner would drive it."""

import json
import os
from dataclasses import dataclass, field

from jupyter_client.manager import start_new_kernel

from tests.data import SALES_CODE

WIDGET = "application/vnd.jupyter.widget-view+json"
PRELUDE = f"""%load_ext nl2viz_widget
import nl2viz_widget as nv, pandas as pd, gc, json, weakref
sales = {SALES_CODE}"""


@dataclass
class Run:
    messages: list = field(default_factory=list)

    def of(self, kind):
        return [message["content"] for message in self.messages if message["msg_type"] == kind]

    @property
    def error(self):
        return "\n".join(line for error in self.of("error") for line in error["traceback"])

    @property
    def widgets(self):
        shown = self.of("display_data")
        return [output["data"][WIDGET]["model_id"] for output in shown if WIDGET in output["data"]]


class Kernel:
    def __init__(self, notebook=None):
        """A Jupyter server, and nbconvert, give the path of the `notebook`."""
        name = {"JPY_SESSION_NAME": str(notebook or "")}
        self.manager, self.client = start_new_kernel(env=os.environ | name)
        self.run(PRELUDE)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def send(self, kind, content, metadata=None):
        message = self.client.session.msg(kind, content, metadata=metadata)
        self.client.shell_channel.send(message)
        return message["header"]["msg_id"]

    def start(self, code, cell=None):
        """`cell` is an id, or a host's own metadata. With none, it is a headless run."""
        content = {"code": code, "silent": False, "allow_stdin": bool(cell), "stop_on_error": False}
        metadata = {"cellId": cell} if isinstance(cell, str) else cell
        return self.send("execute_request", content, metadata)

    def finish(self, request):
        run = Run()
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["content"].get("execution_state") == "idle":
                return run
            run.messages.append(message)

    def attempt(self, code, cell=None):
        return self.finish(self.start(code, cell))

    def run(self, code, cell=None):
        run = self.attempt(code, cell)
        assert not run.error, run.error
        return run

    def value(self, expression):
        run = self.run(f"print(json.dumps({expression}, default=str))")
        return json.loads("".join(stream["text"] for stream in run.of("stream")))

    def complete(self, code):
        """The cell as each completion at its end would leave it."""
        reply = self.client.complete(code, len(code), reply=True, timeout=120)["content"]
        return [code[: reply["cursor_start"]] + match for match in reply["matches"]]

    def chat(self, widget, message, **how):
        """Type in a widget's chat line, or click, and wait for the turn to end."""
        content = {"id": "line", "name": "turn", "args": {"message": message, **how}}
        self.send("comm_msg", {"comm_id": widget, "data": {"method": "custom", "content": content}})
        while True:
            data = self.client.get_iopub_msg(timeout=120)["content"].get("data", {})
            lines = data.get("state", {}).get("_chat", {}).get("lines", [])
            if lines and lines[-1]["message"] == message and lines[-1]["status"] != "running":
                return lines[-1]
