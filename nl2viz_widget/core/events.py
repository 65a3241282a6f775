"""What a turn tells its listener: stages, text, a preview, the update, then done or error."""

from dataclasses import dataclass
from typing import Any, ClassVar

from nl2viz_widget.core.errors import NL2VizError


@dataclass(frozen=True)
class Stage:
    """A named step began (`seconds` is None), advanced or ended."""

    type: ClassVar[str] = "stage"
    name: str
    seconds: float | None = None
    tokens: int = 0
    detail: str = ""


@dataclass(frozen=True)
class TextDelta:
    type: ClassVar[str] = "text_delta"
    text: str


@dataclass(frozen=True)
class Preview:
    """A drawing that is not checked yet. An error rolls it back."""

    type: ClassVar[str] = "preview"
    view: Any


@dataclass(frozen=True)
class Update:
    """The drawing of the state that was just committed."""

    type: ClassVar[str] = "update"
    view: Any


@dataclass(frozen=True)
class Done:
    type: ClassVar[str] = "done"
    text: str


@dataclass(frozen=True)
class Error:
    """Nothing was committed, and any text sent so far is withdrawn."""

    type: ClassVar[str] = "error"
    error: NL2VizError

    @property
    def text(self) -> str:
        return str(self.error)


Event = Stage | TextDelta | Preview | Update | Done | Error
