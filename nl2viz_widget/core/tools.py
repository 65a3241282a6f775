"""A tool is one typed function from state to state. Its schema and validation come from it."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr

S = TypeVar("S")
F = TypeVar("F", bound=Callable[..., Any])


class Change(NamedTuple, Generic[S]):
    """The next state, and a sentence that tells the user what was done."""

    state: S
    text: str = ""


@dataclass
class Tool(Generic[S]):
    """`function(state, subject, **arguments)`; its docstring is its description."""

    function: Callable[..., Change[S]]
    for_model: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def arguments(self) -> type[BaseModel]:
        parameters = list(inspect.signature(self.function).parameters.values())[2:]
        fields: dict[str, Any] = {
            p.name: (self._annotation(p), ... if p.default is p.empty else p.default)
            for p in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def _annotation(self, parameter: inspect.Parameter) -> Any:
        # One at a time: the subject's own type is often imported for type checkers alone.
        holder = type("Holder", (), {"__annotations__": {"it": parameter.annotation}})
        return get_type_hints(holder, self.function.__globals__, include_extras=True)["it"]

    def apply(self, state: S, subject: object, arguments: dict[str, Any]) -> Change[S]:
        try:
            checked = self.arguments.model_validate(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            message = tr(
                "Bad arguments for {tool}. {faults}", tool=self.name, faults=listing(faults)
            )
            raise ToolError(message) from None
        return self.function(state, subject, **dict(checked))


class Toolbox(dict[str, Tool[S]]):
    def tool(self, function: F) -> F:
        """Declare a tool that people, the built-in interpreter and models may call."""
        self[function.__name__] = Tool(function, for_model=True)
        return function

    def private_tool(self, function: F) -> F:
        """Declare a tool that is never offered to a model."""
        self[function.__name__] = Tool(function, for_model=False)
        return function

    def apply(self, state: S, subject: object, calls: Iterable[ToolCall]) -> Change[S]:
        """Apply calls in order. If one fails, none has had any effect."""
        said = []
        for call in calls:
            if call.name not in self:
                message = tr(
                    "There is no tool {name!r}. The tools are: {tools}.",
                    name=call.name,
                    tools=listing(self, most=len(self)),
                )
                raise ToolError(message)
            state, text = self[call.name].apply(state, subject, call.arguments)
            said.append(text)
        return Change(state, " ".join(filter(None, said)))
