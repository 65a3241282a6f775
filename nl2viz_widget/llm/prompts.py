"""Prompts are the Jinja files in `templates/<language>/`, filled with shared text only."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from nl2viz_widget.llm.sharing import Shared

if TYPE_CHECKING:
    from jinja2 import Environment

FOLDER = Path(__file__).parent / "templates"

Filling = Shared | Sequence[Shared] | bool


def render(name: str, language: str, /, **fillings: Filling) -> Shared:
    """A language with no templates of its own gets the English ones, which ask for it by name."""
    template = _templates(language).get_template(f"{name}.jinja")
    return Shared(template.render(language=language, **fillings).strip())


@cache
def _templates(language: str) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader([FOLDER / language, FOLDER / "en"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
