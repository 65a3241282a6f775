"""The base of the chart and network widgets: what the chat in the page may ask of the kernel."""

from functools import partial
from typing import Any, ClassVar

import pandas as pd

from nl2viz_widget.conversation.interpreters import Request
from nl2viz_widget.conversation.script import write_cell
from nl2viz_widget.core.choices import Choice, ToolCall
from nl2viz_widget.core.subject import S, V
from nl2viz_widget.core.turn import Plan
from nl2viz_widget.widgets.conversing import ConversingWidget
from nl2viz_widget.widgets.pages import page_of


class ChatWidget(ConversingWidget[S, V]):
    # The file endings that the toolbar offers.
    endings: ClassVar[tuple[str, ...]] = (".png", ".svg", ".html", ".csv", ".json")

    def _describe(self, view: V) -> dict[str, Any]:
        return super()._describe(view) | {"endings": list(self.endings)}

    def _receive(self, content: dict[str, Any], buffers: object) -> None:
        """Turns and Stop are taken here, not on a pool thread, so that they keep their order."""
        match content["name"], content.get("args", {}):
            case "stop", _:
                self.stop()
            case "turn", args:
                self._take(self._request(**args), content["id"])
            case _:
                super()._receive(content, buffers)

    def _request(
        self, message: str = "", picked: bool = False, ask_model: bool = False, **plan: Any
    ) -> Request:
        if "move" in plan:
            return Request(plan=Plan(move=plan["move"]))
        if "tool" in plan:
            return Request(plan=Plan([ToolCall(name=plan["tool"], arguments=plan["arguments"])]))
        if picked:  # even one that is no longer on offer may quote the data
            return Request(self._offered(Choice(message)))
        return Request(message, ask_model=ask_model)

    def _take(self, request: Request, line_id: str) -> None:
        opening = self.opening
        if not opening.requests or self._jobs:
            self._start(request, line_id)
            return
        # The cell stopped at a question back, and this answers it.
        opening.requests[0] = request
        self._job(self._open(opening.ask(partial(self._listener, line_id=line_id))))

    def _on_requests(self, line: int) -> list[dict[str, Any]]:
        return self._transcript[line].requests

    def _on_rows(self, start: int, count: int) -> dict[str, Any]:
        return page_of(self._table(), start, count)

    def _on_words(self) -> list[str]:
        """What the chat line can complete."""
        return []

    def _on_code(self) -> str:
        return self.to_code()

    def _on_cell(self) -> str:
        history = self.conversation.history
        return write_cell(self._cell_start, history.exchanges if history else [])

    def _on_file(self, ending: str) -> bytes:
        from nl2viz_widget.export.files import render

        return render(self.view, ending)

    def _table(self) -> pd.DataFrame:
        """What the data panel pages through."""
        raise NotImplementedError
