"""`%%nl2chart` and `%%nl2graph`, and their one-line forms."""

import os
import re
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from IPython.core.completer import (
    CompletionContext,
    SimpleCompletion,
    SimpleMatcherResult,
    context_matcher,
)
from IPython.core.inputtransformer2 import HelpEnd
from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand

from nl2viz_widget.conversation.script import CellStart, split_cell
from nl2viz_widget.core.errors import NL2VizError, quiet_interrupt
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.work import interruptibly
from nl2viz_widget.language.completion import Name, complete, names_in
from nl2viz_widget.networks.reading.recognize import is_networkx
from nl2viz_widget.sources.opening import is_database, is_frame, open_source
from nl2viz_widget.widgets import cells
from nl2viz_widget.widgets.base import ChatWidget
from nl2viz_widget.widgets.beginning import begin_magic
from nl2viz_widget.widgets.chart import ChartWidget
from nl2viz_widget.widgets.magic_line import MagicLine, Named, parse_line
from nl2viz_widget.widgets.making import Ask, as_tables, chart_widget, network_widget
from nl2viz_widget.widgets.notebook import notebook_data, notebook_graph

Widget = ChatWidget[Any, Any]


@magics_class
class NL2VizMagics(Magics):
    @no_var_expand
    @line_cell_magic
    def nl2chart(self, line: str, cell: str | None = None) -> Widget | None:
        """Ask a question, and get a chart that can be restyled by chat.

            %%nl2chart [SOURCE ...] [-o NAME] [--fresh] [--key KEY] [--encoding NAME]
            top 10 customers by revenue
            > make it horizontal

        A source is a name, a dotted name, a quoted path or URL, or {an expression}. With none,
        the notebook's frames are used. On one line, the question follows the sources.
        """
        return self._run("nl2chart", _chart, line, cell)

    @no_var_expand
    @line_cell_magic
    def nl2graph(self, line: str, cell: str | None = None) -> Widget | None:
        """Draw a network that can be restyled by chat.

        %%nl2graph [GRAPH | EDGES [NODES]] [-o NAME] [--fresh] [--key KEY]
        size nodes by degree and colour them by community

        With no source, the graph that was used last is drawn, or edges are found in the frames.
        """
        return self._run("nl2graph", _network, line, cell)

    @quiet_interrupt()
    def _run(
        self, magic: str, make: Callable[[Ask, list[Named]], Widget], line: str, cell: str | None
    ) -> Widget | None:
        assert self.shell
        namespace = self.shell.user_ns
        parsed = parse_line(line, namespace, _is_source if cell is None else None)
        widget = make(_ask(magic, parsed, cell), parsed.sources)
        if parsed.output:
            widget.on_ready = partial(namespace.__setitem__, parsed.output, widget)
        begin_magic(widget, show=cell is not None)
        return widget if cell is None else None


def _ask(magic: str, line: MagicLine, cell: str | None) -> Ask:
    question, follow_ups = (line.question, []) if cell is None else split_cell(cell)
    return Ask(
        question,
        follow_ups,
        key=line.key,
        fresh=line.fresh,
        encoding=line.encoding,
        source_code=_together(line.sources)[1],
        cell_start=CellStart(f"%%{magic} {line.head}".strip()),
        by_magic=True,
    )


def _chart(ask: Ask, sources: list[Named]) -> Widget:
    return chart_widget(ask, _together(sources)[0])


def _network(ask: Ask, sources: list[Named]) -> Widget:
    if not sources:
        return network_widget(ask, notebook_graph())
    if len(sources) == 1:
        return network_widget(ask, sources[0].value)
    return network_widget(ask, _together(sources)[0])


def _together(sources: list[Named]) -> tuple[Any, str]:
    """The sources as one, and Python that gives it. A frame's table has its variable's name."""
    if not sources:
        return None, ""
    if len(sources) == 1:
        only = sources[0]
        if only.name == "df" or not (is_frame(only.value) or isinstance(only.value, list)):
            return only.value, only.code
    names = [source.name for source in sources]
    tables = {
        name if names.count(name) == 1 else f"{name}{number}": source
        for number, (name, source) in enumerate(zip(names, sources, strict=True), start=1)
    }
    code = ", ".join(f"{name!r}: {source.code}" for name, source in tables.items())
    return {name: source.value for name, source in tables.items()}, f"{{{code}}}"


def _is_source(value: Any) -> bool:
    """Whether a word of a one-line magic names data, and does not begin the question."""
    if isinstance(value, str):
        return bool(re.search(r"[/\\*]|\.\w+$", value))
    if isinstance(value, list | dict):
        first = next(iter(value.values() if isinstance(value, dict) else value), None)
        return isinstance(first, dict) or is_frame(first)
    is_data = is_frame(value) or is_database(value) or is_networkx(value)
    return is_data or isinstance(value, os.PathLike | ChartWidget)


class _HelpEndOutsideQuestions(HelpEnd):
    """IPython takes a final `?` as a call for help, but here it ends a question."""

    @classmethod
    def find(cls, tokens_by_line: list[list[Any]]) -> Any:
        asks = re.compile(r"%nl2(chart|graph)\s+[^?\s]")
        lines = [n for n in tokens_by_line if not any(asks.search(token.line) for token in n)]
        return super().find(lines)  # type: ignore[no-untyped-call]


@context_matcher(priority=100)  # type: ignore[untyped-decorator]
def complete_question(context: CompletionContext) -> SimpleMatcherResult:
    """Tab in the body of a `%%nl2chart` cell completes columns, values and phrases."""
    above = "\n".join(context.full_text.split("\n")[: context.cursor_line])
    if not (magic := re.match(r"\s*%%nl2chart\b(.*)", above)):
        return {"completions": []}
    found = complete(context.text_until_cursor, _names_for(magic[1]), "chart", is_asked=True)
    typed = found[0].typed if found else context.token
    # IPython replaces one stretch of text, and offers Python's names unless it is given something.
    completions = [SimpleCompletion(c.text, type=c.kind) for c in found if c.typed == typed]
    return {
        "completions": completions or [SimpleCompletion(typed, type="text")],
        "matched_fragment": typed,
        "suppress": True,
        "ordered": True,
    }


def _names_for(line: str) -> list[Name]:
    """Tab runs none of the user's code, so a source in braces has no names."""
    if "{" in line:
        return []
    try:
        parsed = parse_line(line, cells.shell().user_ns)
        data = _together(parsed.sources)[0] if parsed.sources else notebook_data()
        with closing(open_source(as_tables(data), encoding=parsed.encoding)) as source:
            return interruptibly(names_in, source, [])
    except NL2VizError:  # running the cell will say what is wrong
        return []


def load_ipython_extension(shell: Any) -> None:
    shell.register_magics(NL2VizMagics)
    if complete_question not in shell.Completer.custom_matchers:
        shell.Completer.custom_matchers.append(complete_question)
    manager = shell.input_transformer_manager
    manager.token_transformers = [
        _HelpEndOutsideQuestions if each is HelpEnd else each for each in manager.token_transformers
    ]
    if settings not in shell.configurables:
        settings.update_config(shell.config)
        shell.configurables.append(settings)
