"""Choose who reads a message: the built-in interpreter, or the model that the user named."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.conversation.editing import Edit, plan_for
from nl2viz_widget.core.choices import Choice, call
from nl2viz_widget.core.errors import ModelError, NeedsClarification, NL2VizError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.subject import Subject
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Plan, Turn
from nl2viz_widget.core.work import blocking
from nl2viz_widget.language import charts, style
from nl2viz_widget.language.moves import read_move
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.names import quoting
from nl2viz_widget.text.tokens import tokenize, words

LONGEST_MESSAGE = 10_000

Author = Literal["built-in", "model", "call"]


@dataclass(frozen=True)
class Request:
    """What starts a turn: words, or a plan that needs no reading."""

    message: str = ""
    plan: Plan | None = None
    from_code: bool = False
    # Skip the built-in interpreter. If it answered this message last, replace its answer.
    ask_model: bool = False
    # The user's own query, which the message describes or restyles.
    sql: str | None = None
    # A part of the grey line to change, which the message only describes.
    edit: Edit | None = None
    # The message is another reading of the last one, and takes its place.
    replaces: bool = False

    @property
    def typed(self) -> bool:
        """The words are the user's own, so a model may see them."""
        return not isinstance(self.message, Choice) or self.message.shareable


async def screened(request: Request, subject: Subject[Any, Any], last: Turn[Any] | None) -> Request:
    """A choice of ours is not for a model if it has a name that is a value, and was not typed."""
    choice = request.message
    if not (isinstance(choice, Choice) and choice.shareable):
        return request
    private = await blocking(subject.named_by_data)
    typed = [last.message] if last and Request(last.message).typed else []
    if not quoting([choice], (name for name in private if not quoting(typed, [name]))):
        return request
    unshared = Choice(choice, choice.label, choice.calls, settles=choice.settles)
    return replace(request, message=unshared)


async def interpret(
    request: Request, turn: Turn[Any], subject: Subject[Any, Any]
) -> tuple[Plan, Author]:
    if request.plan:
        return request.plan, "call"
    if isinstance(request.message, Choice) and request.message.calls:
        return Plan(request.message.calls), "call"
    if request.edit:
        return await blocking(plan_for, request.edit, turn.state, subject), "call"
    if request.sql is not None:
        return await blocking(_own_query, request.sql, turn, subject), "call"
    if not turn.message.strip():
        raise NL2VizError(tr("The message is empty. Ask a question, such as “sales by region”."))
    if request.ask_model and not settings.model:
        raise ModelError(tr("No model is named. Name one with nv.configure(model=...)."))
    if not request.ask_model:
        has_model = bool(settings.model) and request.typed
        with turn.step("read"):
            if plan := await blocking(_built_in, turn, subject, has_model):
                return plan, "built-in"

    from nl2viz_widget.nl2sql.pipeline import answer

    return await answer(turn, subject), "model"


def check_message(message: object) -> None:
    if not isinstance(message, str):
        kind = type(message).__name__
        raise NL2VizError(tr("A question is text, not {kind}. It comes first.", kind=kind))
    if len(message) > LONGEST_MESSAGE:
        raise NL2VizError(
            tr("A message can be {most:,} characters long. Shorten it.", most=LONGEST_MESSAGE)
        )


def _built_in(turn: Turn[Any], subject: Any, has_model: bool) -> Plan | None:
    """None leaves the message to the model."""
    if move := read_move(turn.message):
        return Plan(move=move)
    if isinstance(subject, Chart):
        if not has_model:
            return charts.interpret(turn, subject)
        return style.restyle(turn, subject) if turn.state.query else None

    from nl2viz_widget.language import network

    try:
        return network.interpret(turn, subject)
    except NeedsClarification:
        if has_model:
            return None
        raise


def _own_query(sql: str, turn: Turn[Any], chart: Any) -> Plan:
    run = call("set_query", query=Query(sql=sql))
    if not turn.message.strip():
        return Plan([run])
    after = replace(turn, state=chart.apply(turn.state, [run]).state)
    if charts.is_follow_up(after, chart):
        return Plan([run, *charts.interpret(after, chart).calls])
    tokens, in_sql = tokenize(turn.message), set(words(sql))
    spans = [
        span
        for span in style.find_styles(turn.message, tokens, after.state, chart)
        # "area" is a style, unless the query has an area.
        if span.sure or not in_sql & {token.text for token in tokens[span.start : span.end]}
    ]
    note = tr("The data comes from your SQL alone. Only style words were read from the question.")
    run = call("set_query", query=Query(sql=sql, notes=(note,)))
    return Plan([run, *(each for span in spans for each in span.calls)])
