"""From a reading to a query: its SQL, and what its columns mean."""

from sqlglot import exp

from nl2viz_widget.query.classes import class_names
from nl2viz_widget.query.conditions import all_hold
from nl2viz_widget.query.describe import Wording
from nl2viz_widget.query.joins import Paths
from nl2viz_widget.query.kinds import is_additive, is_fraction
from nl2viz_widget.query.names import Names
from nl2viz_widget.query.normalize import normalize
from nl2viz_widget.query.query import Field, Query
from nl2viz_widget.query.reading import Bin, Bucket, Quantiles, Ranges, Reading, Term
from nl2viz_widget.query.scope import Context, identifier
from nl2viz_widget.query.selects import nested_select, select_for, whole_select
from nl2viz_widget.query.titles import title_of
from nl2viz_widget.query.unpivot import kinds_as_rows
from nl2viz_widget.sources.source import Source


def build_query(reading: Reading, source: Source) -> Query:
    whole = normalize(reading, source)
    context: Context = Context(
        source,
        Paths(source, whole.via),
        Names(whole),
        subquery=lambda nested: nested_select(nested, context),
        whole_subquery=lambda nested: whole_select(nested, context),
        condition=all_hold,
        params={},
        notes=[],
        steps={},
    )
    wording = Wording(whole, source)
    if whole.by_kind:
        select, fields = kinds_as_rows(whole, context)
    else:
        select = select_for(whole, context)
        fields = [_field(term, wording, context) for term in (*whole.dimensions, *whole.measures)]
    for name, step in context.steps.items():
        select = select.with_(exp.TableAlias(this=identifier(name)), as_=step, copy=False)
    _drop_needless_qualifiers(select)

    used = {placeholder.name for placeholder in select.find_all(exp.Placeholder)}
    return Query(
        sql=source.translate(select),
        params={name: value for name, value in context.params.items() if name in used},
        fields=tuple(fields),
        title=title_of(whole, source),
        description=wording.description(),
        notes=tuple(dict.fromkeys(context.notes)),
        ordered=bool(whole.order),
        reading=reading,
    )


def _field(term: Term, wording: Wording, context: Context) -> Field:
    return Field(
        name=context.names[term],
        role="dimension" if term in wording.reading.dimensions else "measure",
        label=wording.label(term),
        grain=term.grain if isinstance(term, Bucket) else None,
        additive=is_additive(term),
        percent=is_fraction(term, context.source),
        order=tuple(class_names(term, context.source))
        if isinstance(term, Ranges | Quantiles)
        else (),
        step=term.width if isinstance(term, Bin) else None,
    )


def _drop_needless_qualifiers(query: exp.Select) -> None:
    """A column needs its table's name only beside a join, or where EXISTS spans two SELECTs."""
    for column in query.find_all(exp.Column):
        select = column.parent_select
        if select and not select.args.get("joins") and not isinstance(select.parent, exp.Exists):
            aliases = {value.alias.casefold() for value in select.selects}
            if column.name.casefold() not in aliases:
                column.set("table", None)
