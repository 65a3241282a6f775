"""Ask your data a question in a notebook, and change the chart by talking to it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nl2viz_widget.core.errors import NeedsClarification, NL2VizError
from nl2viz_widget.core.settings import NL2Viz, configure

if TYPE_CHECKING:
    from nl2viz_widget.api import chart, network, show
    from nl2viz_widget.conversation.words import teach
    from nl2viz_widget.magics import load_ipython_extension

__all__ = [
    "NL2Viz",
    "NL2VizError",
    "NeedsClarification",
    "chart",
    "configure",
    "load_ipython_extension",
    "network",
    "show",
    "teach",
]

# These bring in pandas and DuckDB, so they load on first use.
_MODULES = {
    "chart": "api",
    "network": "api",
    "show": "api",
    "load_ipython_extension": "magics",
    "teach": "conversation.words",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
