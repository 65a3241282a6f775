"""Which other readings of a message are kept with its turn, and when they are on offer."""

from typing import Any

from nl2viz_widget.conversation.history import History
from nl2viz_widget.core.choices import Alternative, Choice
from nl2viz_widget.core.subject import View
from nl2viz_widget.core.turn import Plan


def readings_of(plan: Plan, view: View) -> tuple[Alternative, ...]:
    """The reading that was drawn and then the others, or none if there are no others."""
    others = [
        Alternative(text=str(choice), calls=choice.calls, settles=choice.settles)
        for choice in plan.alternatives
        if choice != view.description
    ]
    return (Alternative(text=view.description, calls=tuple(plan.calls)), *others) if others else ()


def last_alternatives(history: History[Any]) -> list[Choice]:
    """Those of a kept chat's last turn, unless it is suspended or a later one was undone."""
    last = next(entry for entry in reversed(history.done) if not entry.waiting)
    return [] if last.obstacle or history.can_move(1) else last.today[0].alternatives


def awaited_alternatives(history: History[Any]) -> list[Choice]:
    """Code that picked an alternative is offered the same ones when it runs again."""
    for index in history.waiting[:1]:
        if history.entries[index].exchange.replaces:
            return history.entries[index - 1].exchange.alternatives
    return []
