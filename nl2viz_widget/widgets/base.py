"""The base of the chart and network widgets: what the chat in the page may ask of the kernel."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import pandas as pd
from traitlets import Bool, observe

from nl2viz_widget.conversation.editing import Edit
from nl2viz_widget.conversation.interpreters import Request
from nl2viz_widget.conversation.rewording import reworded
from nl2viz_widget.core.choices import Choice, ToolCall
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.subject import S, V
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Plan
from nl2viz_widget.language.completion import Name, complete
from nl2viz_widget.widgets.conversing import ConversingWidget
from nl2viz_widget.widgets.keeping import has_magics
from nl2viz_widget.widgets.pages import page_of


class ChatWidget(ConversingWidget[S, V]):
    # The file endings that the toolbar offers.
    endings: ClassVar[tuple[str, ...]] = (".png", ".svg", ".html", ".csv", ".json")

    _is_selected = Bool().tag(sync=True)

    @observe("selection")
    def _note_selection(self, change: object) -> None:
        self._is_selected = not self.selection.empty

    def _describe(self, view: V) -> dict[str, Any]:
        return super()._describe(view) | {"endings": list(self.endings)}

    def _receive(self, content: dict[str, Any], buffers: object) -> None:
        """Turns and Stop are taken here, not on a pool thread, so that they keep their order."""
        receipt = {"id": content.get("id")}  # which a restarted kernel does not give
        match content["name"], content.get("args", {}):
            case "stop", _:
                self.send(receipt)
                self.stop()
            case "turn", args:
                self.send(receipt)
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
        if "edit" in plan:
            return Request(Choice(message), edit=Edit(**plan["edit"]))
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
        return page_of(self._table(self._seen), start, count)

    def _on_complete(self, text: str) -> list[dict[str, str]]:
        return [vars(each) for each in complete(text, self._names(), self.entry)]

    def _names(self) -> Sequence[Name]:
        """The columns and values that the chat line can complete."""
        raise NotImplementedError

    def _on_code(self) -> dict[str, Any]:
        from nl2viz_widget.export.code import to_code

        text = to_code(self._seen, self.source_code)
        return {"text": text, "standIns": [n for n in self._source.stand_ins() if n in text]}

    def _on_keep(self) -> dict[str, Any]:
        self._refuse_during_preview()
        return {
            "text": self._on_cell(),
            "standIns": self._keeper.stand_ins,
            "over": self._keeper.replaceable(),
            "hasMagics": has_magics(),
        }

    def _on_cell(self) -> str:
        talk, history = self.conversation, self.conversation.history
        return self._keeper.write(reworded(history, talk.subject, talk.start) if history else [])

    def _on_file(self, ending: str, viewpoint: dict[str, Any] | None = None) -> bytes:
        from nl2viz_widget.export.files import render

        return render(self._seen, ending, viewpoint, self.conversation.suspensions)

    def _refuse_during_preview(self) -> None:
        if self._preview:
            raise NL2VizError(tr("This answer is not checked yet. Try again when it is."))

    def _table(self, view: V) -> pd.DataFrame:
        """What the data panel pages through."""
        raise NotImplementedError
