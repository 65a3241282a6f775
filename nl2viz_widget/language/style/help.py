"""The answer to "What can I say?": examples that fit this chart, and the columns."""

from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.language.style.scene import Scene
from nl2viz_widget.sources.catalog import Table

MOST_TABLES = 6
MOST_COLUMNS = 30


def help_text(scene: Scene) -> str:
    tables, query = scene.chart.source.tables, scene.state.query
    first = [query.reading.table] if query and query.reading else []
    shown = [tables[name] for name in list(dict.fromkeys([*first, *tables]))[:MOST_TABLES]]
    lines = []
    if scene.spec:
        lines.append(tr("Change the look: {examples}", examples=_joined(looks(scene))))
    if shown:
        lines.append(
            tr("Ask about the data: {examples}", examples=_joined(questions(shown[0], scene)))
        )
    for table in shown:
        columns = listing((column.name for column in table.columns), most=MOST_COLUMNS)
        lines.append(tr("Columns of {table}: {columns}", table=table.name, columns=columns))
    if others := [name for name in tables if tables[name] not in shown]:
        lines.append(tr("Other tables: {tables}", tables=listing(others, most=MOST_COLUMNS)))
    return "\n".join(lines)


def looks(scene: Scene) -> list[str]:
    examples = {
        "bar": [tr("make it horizontal"), tr("sort ascending"), tr("add a mean line")],
        "line": [tr("make it smooth"), tr("add a trend line"), tr("log scale")],
        "area": [tr("make it smooth"), tr("as a line chart")],
        "pie": [tr("make it a donut"), tr("as a bar chart")],
        "scatter": [tr("add a trend line"), tr("swap the axes")],
        "histogram": [tr("use 30 bins"), tr("add a median line")],
        "box": [tr("make it horizontal"), tr("log scale")],
        "heatmap": [tr("use the viridis palette"), tr("show the values")],
    }.get(scene.kind or "", [])
    if scene.spec and scene.spec.series and scene.kind in ("bar", "area"):
        examples.append(tr("stack to 100%"))
    if scene.kind in ("bar", "pie", "treemap", "funnel") and (names := scene.names):
        examples.append(tr("highlight {name}", name=names[-1]))
    return [*examples, tr("title it “Overview”"), tr("dark theme")]


def questions(table: Table, scene: Scene) -> list[str]:
    source = scene.chart.source
    columns = table.columns[:MOST_COLUMNS]
    numbers = sorted((c for c in columns if c.is_numeric), key=lambda c: c.kind != "float")
    numbers = [c for c in numbers if not c.name.casefold().endswith(("id", "year"))]
    texts = [column for column in columns if column.kind == "text"][:5]
    groups = sorted(texts, key=lambda c: abs(source.profile(table.name, c.name).distinct - 6))
    examples = [tr("count by {group}", group=group.name) for group in groups[:1]]
    for number in numbers[:1]:
        for group in groups[:1]:
            examples.append(
                tr("average {measure} by {group}", measure=number.name, group=group.name)
            )
        if any(column.is_temporal for column in columns):
            examples.append(tr("total {measure} by month", measure=number.name))
        examples.append(tr("distribution of {measure}", measure=number.name))
    return examples or [tr("how many rows are there")]


def _joined(examples: list[str]) -> str:
    return " · ".join(examples)
