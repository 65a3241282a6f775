"""Write reference.md from the declarations of the tools and the settings."""

import inspect
import json
from pathlib import Path

import nl2viz_widget as nv
from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.core.settings import FROM_ENVIRONMENT
from nl2viz_widget.magics import NL2VizMagics
from nl2viz_widget.networks.network import Network
from nl2viz_widget.widgets.base import ChatWidget
from nl2viz_widget.widgets.chart import ChartWidget
from nl2viz_widget.widgets.network import NetworkWidget

PAGE = Path(__file__).with_name("reference.md")
SHARED = "say alternatives stream call undo redo stop notes save to_code close"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plain_signature(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(bare))


def functions():
    for name in ("chart", "network", "show", "teach", "configure"):
        function = getattr(nv, name)
        yield f"### `nv.{name}{plain_signature(function)}`\n\n{inspect.getdoc(function)}"


def members(kind, names):
    def row(name):
        member = getattr(kind, name)
        call = plain_signature(member) if callable(member) else ""
        return [f"`.{name}{call}`", " ".join(inspect.getdoc(member).split("\n\n")[0].split())]

    return table(["Member", "Meaning"], map(row, names.split()))


def settings():
    def row(name, trait):
        variable = f"`NL2VIZ_{name.upper()}`" if name in FROM_ENVIRONMENT else ""
        return [f"`{name}`", f"`{trait.default()!r}`", variable, trait.help]

    rows = [row(*item) for item in nv.NL2Viz.class_own_traits().items()]
    return table(["Setting", "Default", "Variable", "Meaning"], rows)


def type_of(schema, named):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        small = name in named and len(json.dumps(named[name])) < 900
        inner = {key: value for key, value in named.items() if key != name}
        return type_of(named[name], inner) if small else "object"
    if options := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return ", ".join(f"`{option}`" for option in options)
    if "anyOf" in schema:
        given = (each for each in schema["anyOf"] if each.get("type") != "null")
        return " or ".join(dict.fromkeys(type_of(each, named) for each in given))
    if fields := schema.get("properties"):
        return f"{{{'; '.join(f'{k}: {type_of(v, named)}' for k, v in fields.items())}}}"
    if items := schema.get("items"):
        return f"list of {type_of(items, named)}"
    return schema.get("type", "any")


def tools(toolbox):
    for tool in toolbox.values():
        schema = tool.arguments.model_json_schema()
        rows = [
            [
                f"`{name}`",
                type_of(argument, schema.get("$defs", {})),
                f"`{argument['default']!r}`" if "default" in argument else "required",
            ]
            for name, argument in schema["properties"].items()
        ]
        private = "" if tool.for_model else " Never offered to a model."
        yield f"### `{tool.name}`\n\n{tool.description}{private}"
        if rows:
            yield table(["Argument", "Type", "Default"], rows)


def reference():
    sections = [
        "# Reference",
        "`make docs` writes this page from the code.",
        "## Magics",
        *(inspect.getdoc(magic) for magic in (NL2VizMagics.nl2chart, NL2VizMagics.nl2graph)),
        "## Functions",
        "Every expected failure is an `nv.NL2VizError`. `nv.NeedsClarification` has `.choices`, "
        "each of which can be asked in place of the message.",
        *functions(),
        "## Widgets",
        "Both have these, and `.selection`: the rows picked in the page, which `.observe` follows.",
        members(ChatWidget, SHARED),
        "A chart also has:",
        members(ChartWidget, "sql data spec option to_pyecharts"),
        "A network also has:",
        members(NetworkWidget, "nodes render_data"),
        "## Settings",
        "Set one with `nv.configure(name=...)`, `%config NL2Viz.name = ...` or its variable.",
        settings(),
        "## Chart tools",
        'Call one with `w.call("name", argument=...)`.',
        *tools(Chart.tools),
        "## Network tools",
        *tools(Network.tools),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
