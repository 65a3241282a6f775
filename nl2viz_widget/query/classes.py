"""Groupings that are numbered from 1 in SQL, so that they sort, and named when they are shown."""

from itertools import pairwise

from nl2viz_widget.core.text import tr
from nl2viz_widget.query.dates import calendar_names
from nl2viz_widget.query.describe import Wording, capital
from nl2viz_widget.query.kinds import is_temporal, is_weekend, kind_of
from nl2viz_widget.query.reading import Bucket, Quantiles, Ranges, Reading, Split, Term
from nl2viz_widget.sources.source import Source


def class_names(term: Term, source: Source) -> list[str]:
    match term:
        case Bucket() if is_temporal(term.of, source):
            return calendar_names(term.grain)
        case Ranges():
            return _range_names(term, is_whole=kind_of(term.ranged, source) == "integer")
        case Quantiles(groups=groups):
            ends = [round(100 * place / groups) for place in range(groups + 1)]
            return [f"{low}–{high}%" for low, high in pairwise(ends)]
        case Split() if is_weekend(term):
            return [tr("Weekend"), tr("Weekday")]
        case Split():
            wording = Wording(Reading(table=next(iter(source.tables))), source, plain=True)
            return [capital(wording.brief(term.split)), tr("The rest")]
    return []


def _range_names(term: Ranges, is_whole: bool) -> list[str]:
    edges = term.edges
    is_whole = is_whole and all(edge == int(edge) for edge in edges)
    between = [f"{low:.15g}–{high - is_whole:.15g}" for low, high in pairwise(edges)]
    return [f"< {edges[0]:.15g}", *between, f"{edges[-1]:.15g}+"]
