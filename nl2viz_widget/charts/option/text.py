"""Results that are read, not plotted: tables and single numbers."""

import numpy as np
import pandas as pd

from nl2viz_widget.charts.colors import colors_for
from nl2viz_widget.charts.labels import label, number_text
from nl2viz_widget.charts.option.figure import Figure, Json, format_hint
from nl2viz_widget.charts.order import Array, drawn_order
from nl2viz_widget.charts.reduce.sql import column, ordered, sql
from nl2viz_widget.core.text import tr

MOST_ROWS = 200
MOST_COLUMNS = 50


def draw_table(figure: Figure) -> None:
    spec, rows, most = figure.spec, figure.rows, min(figure.spec.top or MOST_ROWS, MOST_ROWS)
    frame = rows.frame
    key = {"value": spec.y[0] if spec.y else None, "label": spec.x}.get(spec.sort.by)
    if key and not rows.whole:
        order = ordered(column(key), descending=spec.sort.descending)
        frame = rows.fetch(rows.select(sql("*")).order_by(order).limit(most))
    frame = frame.take(drawn_order(frame, rows.variables, spec)[:most])
    variables = [rows[column.name] for column in rows.result.columns[:MOST_COLUMNS]]
    columns, formats = [], []
    for v in variables:
        is_number = v.is_number and not v.step
        texts = (None if pd.isna(value) else label(value, v) for value in frame[v.name])
        columns.append((v.label, frame[v.name] if is_number else list(texts)))
        form = figure.value_format(v) if v.is_measure else format_hint(v)
        if is_number and not {"style", "decimals"} & form.keys():
            form |= _decimals(v.numbers(frame[v.name]))
        formats.append(form if is_number else None)
    figure.add_table(columns)
    figure.hints["columns"] = formats
    figure.caption = tr("{count} rows.", count=f"{rows.count:,}") if rows.count > 1 else ""
    if rows.count > most:
        counts = {"shown": most, "total": f"{rows.count:,}"}
        figure.notes.append(tr("Only the first {shown} of {total} rows are shown here.", **counts))
    if len(rows.variables) > MOST_COLUMNS:
        counts = {"shown": MOST_COLUMNS, "total": f"{len(rows.variables):,}"}
        figure.notes.append(
            tr("Only the first {shown} of {total} columns are shown here.", **counts)
        )


def _decimals(values: Array) -> Json:
    """The same for a whole column, so that its digits line up, unless some would vanish."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not sizes.size or (sizes == np.round(sizes)).all() or sizes.min() < 1e-4:
        return {}
    most = max(
        2, 2 - int(np.floor(np.log10(np.median(sizes)))), -int(np.floor(np.log10(sizes.min())))
    )
    exact = (places for places in range(1, most) if (sizes == np.round(sizes, places)).all())
    return {"decimals": next(exact, most)}


def draw_number(figure: Figure) -> None:
    spec, rows = figure.spec, figure.rows
    form = spec.number_format
    form = form.but(style="full") if form.style == "auto" else form
    cards = []
    for v in list(rows.variables.values())[:12]:
        value = rows.frame[v.name].iloc[0]
        is_number = v.is_measure and not pd.isna(value)
        chosen = spec.number_format if v.percent else form
        if (
            is_number
            and chosen.decimals is None
            and not v.percent
            and abs(value) >= 1
            and value % 1
        ):
            chosen = chosen.but(decimals=None if chosen.style != "full" else 2)
        cards.append(
            {
                "name": v.label,
                "text": number_text(value, v, chosen) if is_number else label(value, v),
            }
        )
    figure.add_table(
        [(v.name, rows.frame[v.name]) for v in rows.measures]
        or [("value", rows.frame.iloc[:, 0].map(str))]
    )
    figure.hints["cards"] = cards
    figure.names += [card["name"] for card in cards]
    figure.option["color"] = colors_for(spec, figure.names, alike=True)
    style = {"text": "\n".join(f"{card['name']}: {card['text']}" for card in cards), "fontSize": 28}
    figure.option["graphic"] = [{"type": "text", "left": "center", "top": "middle", "style": style}]
    figure.caption = " ".join(tr("{name}: {text}.", **card) for card in cards)
