"""One page of a frame, as text for the data panel."""

from typing import Any

import pandas as pd

LONGEST_CELL = 200


def page_of(frame: pd.DataFrame, start: int, count: int) -> dict[str, Any]:
    page = frame.iloc[start : start + count]
    return {
        "total": len(frame),
        "columns": [str(name) for name in frame.columns],
        "numeric": [dtype.kind in "iuf" for dtype in frame.dtypes],
        "rows": [[_text(value) for value in row] for row in page.itertuples(index=False)],
    }


def _text(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).removesuffix(" 00:00:00")[:LONGEST_CELL]
