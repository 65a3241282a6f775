"""One small shop, to be loaded into every engine."""

import numpy as np
import pandas as pd

ROWS = 12_000


def tables():
    random = np.random.default_rng(7)
    seconds = random.integers(0, 800 * 86_400, ROWS)
    orders = pd.DataFrame(
        {
            "id": np.arange(ROWS),
            "customer_id": random.integers(0, 40, ROWS),
            "placed": pd.Timestamp("2023-12-25") + pd.to_timedelta(seconds, unit="s"),
            "region": random.choice(["North", "South", "O'Hare", "東京", None], ROWS),
            "quantity": random.integers(0, 9, ROWS),
            "Unit Price": random.gamma(2, 20, ROWS).round(2) - 5,
            "group": random.choice(["a%", "b_", "c\\"], ROWS),
            "paid": random.random(ROWS) < 0.7,
        }
    )
    orders.loc[::17, "Unit Price"] = np.nan
    orders.loc[::50, "placed"] = orders["placed"].dt.floor("D")
    orders.loc[ROWS - 1, "region"] = "Atlantis"
    customers = pd.DataFrame(
        {
            "id": np.arange(40),
            "name": [f"Customer {number}" for number in range(40)],
            "segment": ["Retail", "Trade", "Online", "Retail"] * 10,
            "joined": pd.date_range("2023-01-31", periods=40, freq="9D").date,
        }
    )
    return {"orders": orders, "customers": customers}


def comparable(frame):
    """Rows in one spelling, whichever types an engine chose for them."""
    frame = frame.reset_index(drop=True).set_axis(range(frame.shape[1]), axis=1)
    for place, values in frame.items():
        if values.dtype.kind == "M":
            frame[place] = values.astype("datetime64[us]")
        elif values.dtype.kind in "iufb":
            frame[place] = values.astype(float)
        else:
            frame[place] = values.astype(object).where(values.notna(), None)
    return frame


def assert_same(found, expected):
    pd.testing.assert_frame_equal(comparable(found), comparable(expected), rtol=1e-9, atol=1e-9)
