"""A small frame that many tests ask about."""

import pandas as pd

SALES_CODE = """pd.DataFrame({
    "region": ["Europe", "Asia", "Europe", "Americas", "Asia", "Europe"],
    "product": ["Tea", "Tea", "Coffee", "Coffee", "Cocoa", "Cocoa"],
    "day": pd.to_datetime(
        ["2024-01-05", "2024-02-11", "2024-02-20", "2025-01-03", "2025-03-09", "2025-03-30"]
    ),
    "revenue": [120.0, 80.0, 200.0, 50.0, 30.0, 10.0],
})"""


def sales():
    """Tests in other processes run the same code."""
    return eval(SALES_CODE, {"pd": pd})


def as_dict(widget):
    return dict(widget.data.itertuples(index=False))
