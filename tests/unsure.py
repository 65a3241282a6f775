"""Script which readings a message has, so that no test hangs on what the learned reader prefers."""

from dataclasses import replace

import nl2viz_widget as nv
from nl2viz_widget.core.choices import Choice
from nl2viz_widget.language import charts
from nl2viz_widget.language.parsing import Parser
from nl2viz_widget.language.settling import settled

_interpret = charts.interpret


def interpreter(readings, asks_back=()):
    """Each message of `readings` may mean any of its exact questions, the first most likely."""

    def interpret(turn, chart):
        if turn.message not in readings:
            return _interpret(turn, chart)
        sheet, choices = Parser(turn, chart).parse(turn.message)[0], []
        plans = [_interpret(replace(turn, message=text), chart) for text in readings[turn.message]]
        for plan in plans:
            (query,) = (call.arguments["query"] for call in plan.calls if call.name == "set_query")
            word = settled(sheet, query.reading, follows=plan.calls[0].name != "reset_style")
            choices.append(Choice(query.description, calls=plan.calls, settles=word))
        if turn.message in asks_back:
            raise nv.NeedsClarification("Pick a reading.", choices)
        return replace(plans[0], alternatives=choices[1:])

    return interpret


def script(readings, asks_back=()):
    """For a kernel, which ends with its test."""
    charts.interpret = interpreter(readings, asks_back)
