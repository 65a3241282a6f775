"""The time to answer a question with no model, on a frame of 10,000 rows and 30 columns.

Times are through `nv.chart`, in milliseconds. The first question of each kind loads what it needs.
"""

import contextlib
import statistics
import time

import numpy as np
import pandas as pd

import nl2viz_widget as nv

ROWS = 10_000
ROUNDS = 5
QUESTIONS = {
    "plain, by the grammar": ["total amount by region", "average delay by carrier"],
    "everyday, by the network": [
        "which airline is the least punctual?",
        "do bigger orders get cancelled more often",
        "how has spending in the north changed since 2023",
        "cancellation rate by channel, leaving out anything over 200 in amount",
    ],
}


def frame() -> pd.DataFrame:
    random = np.random.default_rng(0)
    labels = {
        "region": ["North", "South", "East", "West"],
        "channel": ["Web", "Shop", "Phone"],
        "carrier": [f"Carrier {letter}" for letter in "ABCDEFGH"],
        **{f"tag_{n}": [f"t{n}{k}" for k in range(6)] for n in range(5)},
    }
    numbers = ["amount", "delay", *(f"sensor_{n}" for n in range(18))]
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 999, ROWS), "D"),
            "cancelled": random.random(ROWS) < 0.1,
            **{name: random.choice(values, ROWS) for name, values in labels.items()},
            **{name: random.gamma(4, 25, ROWS).round(2) for name in numbers},
        }
    )


def milliseconds(question: str, data: pd.DataFrame) -> float:
    start = time.perf_counter()
    with contextlib.suppress(nv.NeedsClarification):
        nv.chart(question, data).close()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    nv.configure(store=":memory:")
    data = frame()
    for kind, questions in QUESTIONS.items():
        first = milliseconds(questions[0], data)
        later = statistics.median(milliseconds(q, data) for q in questions * ROUNDS)
        print(f"{kind}: first {first:.0f}, then {later:.0f}")


if __name__ == "__main__":
    main()
