"""A widget's link to the page. It opens when the widget is first shown."""

import threading
from typing import Any, ClassVar

from IPython.display import DisplayHandle
from traitlets import Any as AnyTrait
from traitlets import Dict, List

from nl2viz_widget.core.bundles import built
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.transport import lift_buffers, pack
from nl2viz_widget.core.work import Job, blocking
from nl2viz_widget.widgets import cells
from nl2viz_widget.widgets.library import Loader, library
from nl2viz_widget.widgets.picture import Picture


class LinkedWidget(Loader):
    """The page's `host.request(name, args)` is answered by the method `_on_<name>(**args)`."""

    # The bundle in js/entries that draws it.
    entry: ClassVar[str]

    _about = Dict().tag(sync=True)
    _parts = List[str]().tag(sync=True)

    def __init__(self) -> None:
        self._publishing = threading.RLock()
        self._answering: dict[str, Job[None]] = {}
        self._output, self._picture = DisplayHandle(), Picture()
        super().__init__()
        self.on_msg(type(self)._receive)

    def open(self) -> None:
        """A widget that is never shown costs no messages, and is collected like any object."""

    @property
    def model_id(self) -> str:
        if self.comm is None:
            self._connect()
        return str(self.comm.comm_id)

    def _connect(self) -> None:
        with self._publishing:
            self.set_traits(library(self.entry) | self._page_state())
            self._model_id = None
            self.layout.open()
            super().open()

    def disconnect(self) -> None:
        """Leave the page. Python can go on using the widget, and can show it again."""
        self._picture.cancel()
        for job in self._answering.values():
            job.stop()
        self._answering.clear()
        if self.comm is not None:
            self.layout.close()
            super().close()
            del self._repr_mimebundle_  # which closing has set to None

    def close(self) -> None:
        self._picture.finish()
        self.disconnect()

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_() or ({}, {})
        has_page = hasattr(cells.shell(), "kernel")
        # Where the widget cannot run, the picture speaks for it.
        text = {"text/plain": ""} if has_page else {}
        self._output.display(data | text, metadata=metadata, raw=True)
        if has_page:
            self._picture.show()
            self._follow()

    def _follow(self) -> None:
        """Have the picture follow what is drawn now."""
        raise NotImplementedError

    def __del__(self) -> None:
        """Only a widget with no link is ever collected, and others may still use its data."""

    def _page_state(self) -> dict[str, Any]:
        """The traits' values as they should be now."""
        raise NotImplementedError

    def _part_traits(self, parts: dict[str, Any]) -> dict[str, Any]:
        """A trait for each part, so that only those that changed are sent."""
        traits = {f"_part_{name}": pack(value) for name, value in parts.items()}
        if missing := [name for name in traits if not self.has_trait(name)]:
            self.add_traits(**{name: AnyTrait().tag(sync=True) for name in missing})
            self.set_trait("keys", self.trait_names(sync=True))
        return traits | {"_parts": list(parts)}

    def set_traits(self, values: dict[str, Any]) -> None:
        with self.hold_sync():
            for name, value in values.items():
                setattr(self, name, value)

    def _publish(self) -> None:
        with self._publishing:
            if self.comm is not None:
                self.set_traits(self._page_state())

    def _receive(self, content: dict[str, Any], buffers: object) -> None:
        name = content["name"]
        if name == "bundle":
            self._bundle = built(f"{self.entry}.js.gz")
            return
        if name == "picture":
            self._picture.send()
            return
        # Of two zooms, only the later matters.
        if name == "detail" and name in self._answering:
            self._answering[name].stop()
        self._answering[name] = Job(self._answer(content["id"], name, content["args"]))

    async def _answer(self, request_id: str, name: str, args: dict[str, Any]) -> None:
        answer: dict[str, Any] = {"error": "Stopped."}
        try:
            answer = {"result": pack(await blocking(getattr(self, f"_on_{name}"), **args))}
        except Exception as error:
            answer = {"error": str(error) if isinstance(error, NL2VizError) else repr(error)}
        finally:
            buffers: list[bytes] = []
            self.send(lift_buffers({"id": request_id, **answer}, buffers), buffers)
