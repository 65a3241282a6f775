"""The base of every immutable value."""

import datetime as dt
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

Scalar = bool | int | float | str | dt.datetime | dt.date | None


class Frozen(BaseModel):
    # Validators are built on first use, which keeps the import quick.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields replaced."""
        return self.model_copy(update=changes)
