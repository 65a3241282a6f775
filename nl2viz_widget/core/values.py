"""The base of every immutable value."""

import datetime as dt
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer


def _tag(value: object) -> object:
    """JSON has no dates, and a date must not come back as text."""
    if isinstance(value, dt.date):
        return {"datetime" if isinstance(value, dt.datetime) else "date": value.isoformat()}
    return value


def _untag(value: object) -> object:
    match value:
        case {"datetime": str(text)}:
            return dt.datetime.fromisoformat(text)
        case {"date": str(text)}:
            return dt.date.fromisoformat(text)
    return value


Scalar = Annotated[
    bool | int | float | str | dt.datetime | dt.date | None,
    BeforeValidator(_untag),
    PlainSerializer(_tag, when_used="json"),
]


class Frozen(BaseModel):
    # Validators are built on first use, which keeps the import quick.
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="constants"
    )

    def but(self, **changes: Any) -> Self:
        """A copy with some fields replaced."""
        return self.model_copy(update=changes)
