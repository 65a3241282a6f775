"""Cell to pixels in real JupyterLab, beside the peers: `python -m benchmarks.charts [WORD ...]`.

Our time includes reading the question. Theirs is for hand-written code.
"""

import argparse
from dataclasses import dataclass
from statistics import median

from benchmarks.pixels import COUNT_BYTES, GREEN, MAGENTA, time_cell, time_chat
from tests.browser.lab import Lab

PRELUDE = "import numpy as np, pandas as pd\nrandom = np.random.default_rng(0)\n"
SERIES = (
    'pd.DataFrame({"time": pd.date_range("2024-01-01", periods=n, freq="s"),'
    ' "reading": random.normal(size=n).cumsum()})'
)
CLOUD = 'pd.DataFrame({"height": random.normal(170, 9, n), "weight": random.gamma(30, 2.4, n)})'
SALES = (
    'pd.DataFrame({"region": random.choice([f"Region {c}" for c in "ABCDEFGHIJKL"], n),'
    ' "amount": random.gamma(4, 25, n)})'
)

PEERS = {
    "plotly-resampler": "import plotly.graph_objects as go, plotly_resampler",
    "jupyter-scatter": "import jscatter",
    "plotly express": "import plotly.express as px",
    "pandas + ipecharts": "import ipecharts",
}
RESAMPLED_LINE = """figure = plotly_resampler.FigureWidgetResampler(go.Figure())
figure.add_trace(go.Scattergl(line_color=COLOUR), hf_x=df.time, hf_y=df.reading)
figure"""
SCATTER = 'jscatter.plot(data=df, x="height", y="weight", color=COLOUR, height=400)'
HISTOGRAM = 'px.histogram(df, x="amount", nbins=50, color_discrete_sequence=[COLOUR])'
BOX = 'px.box(df, x="region", y="amount", color_discrete_sequence=[COLOUR])'
GROUPED_BARS = """totals = df.groupby("region").amount.sum()
ipecharts.EChartsRawWidget(option={
    "animation": False, "xAxis": {"data": totals.index.tolist()}, "yAxis": {},
    "series": [{"type": "bar", "data": totals.tolist(), "color": COLOUR}]})"""
FIRST_BARS = """import plotly.express as px
totals = df.groupby("region", as_index=False).amount.sum()
px.bar(totals, x="region", y="amount", color_discrete_sequence=[COLOUR])"""


@dataclass
class Race:
    name: str
    frame: str
    rows: int
    question: str
    peer: str
    code: str
    # In a fresh kernel and page, with the imports timed.
    cold: bool = False


RACES = [
    Race("line, 1M", SERIES, 10**6, "line of reading vs time", "plotly-resampler", RESAMPLED_LINE),
    Race("line, 10M", SERIES, 10**7, "line of reading vs time", "plotly-resampler", RESAMPLED_LINE),
    Race("scatter, 200k", CLOUD, 200_000, "weight vs height", "jupyter-scatter", SCATTER),
    Race("scatter, 1M", CLOUD, 10**6, "weight vs height", "jupyter-scatter", SCATTER),
    Race("histogram, 5M", SALES, 5 * 10**6, "histogram of amount", "plotly express", HISTOGRAM),
    Race("box plot, 5M", SALES, 5 * 10**6, "box plot of amount by region", "plotly express", BOX),
    Race("bar, 5M", SALES, 5 * 10**6, "total amount by region", "pandas + ipecharts", GROUPED_BARS),
    Race("first chart", SALES, 1000, "total amount by region", "plotly express", FIRST_BARS, True),
]


def run(lab, race, ours):
    """One side's first paint, and its restyle, in a kernel of its own."""
    with lab.notebook(init_script=COUNT_BYTES, height=1000) as notebook:

        def cell(colour):
            if not ours:
                return race.code.replace("COLOUR", repr(colour))
            if race.cold:
                return f"%load_ext nl2viz_widget\n%nl2chart df {race.question} in {colour}"
            return f"%%nl2chart df --fresh\n{race.question} in {colour}"

        if not race.cold:  # each side has drawn a small chart of this kind already
            imports = "%load_ext nl2viz_widget" if ours else PEERS[race.peer]
            notebook.python(f"{imports}\n{PRELUDE}n = 2000\ndf = {race.frame}")
            time_cell(notebook, cell(GREEN), GREEN)
            notebook.run("")
            notebook.command("notebook:clear-all-cell-outputs")
        notebook.python(f"{PRELUDE}n = {race.rows}\ndf = {race.frame}")
        paint = time_cell(notebook, cell(MAGENTA), timeout=90)
        if race.cold or paint.seconds == float("inf"):
            return paint, paint
        if ours:
            return paint, time_chat(notebook, f"make it {GREEN}")
        return paint, time_cell(notebook, cell(GREEN), GREEN, timeout=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the races whose names hold one")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print("| work | peer | ours, s | peer, s | ratio | sent, kB | restyle, s | redraw, s | ratio |")
    print("|---" * 9 + "|")
    with Lab() as lab:
        for race in RACES:
            if args.words and not any(word in race.name for word in args.words):
                continue
            rounds = [(*run(lab, race, True), *run(lab, race, False)) for _ in range(args.rounds)]
            ours, restyle, peer, redraw = (
                median(paint.seconds for paint in column) for column in zip(*rounds, strict=True)
            )
            sent = median(paints[0].bytes for paints in rounds) / 1000
            again = f"{restyle:.3f} | {redraw:.2f} | {redraw / restyle:.1f}x"
            print(
                f"| {race.name} | {race.peer} | {ours:.2f} | {peer:.2f} | {peer / ours:.1f}x "
                f"| {sent:,.0f} | {' |  | ' if race.cold else again} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
