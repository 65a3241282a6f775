"""Parse one choice of mentions: the passes, in their order."""

from collections.abc import Sequence

from nl2viz_widget.language.grammar.aggregates import read_abouts, read_aggregates
from nl2viz_widget.language.grammar.arithmetic import read_arithmetic
from nl2viz_widget.language.grammar.assemble import assemble
from nl2viz_widget.language.grammar.compounds import (
    join_comparatives,
    read_compounds,
    read_contrasts,
    read_key_roles,
    read_verbs,
)
from nl2viz_widget.language.grammar.conditions import read_conditions
from nl2viz_widget.language.grammar.followup import follow
from nl2viz_widget.language.grammar.grains import read_grains
from nl2viz_widget.language.grammar.implied import read_spelled_times
from nl2viz_widget.language.grammar.predicates import (
    read_alternatives,
    read_negations,
    read_predicates,
)
from nl2viz_widget.language.grammar.ranking import read_ranking
from nl2viz_widget.language.grammar.roles import collect, read_roles
from nl2viz_widget.language.grammar.shares import read_shares
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.grammar.sorting import read_sorting
from nl2viz_widget.language.grammar.tidy import front_postpositions, take_styles
from nl2viz_widget.language.grammar.units import read_units
from nl2viz_widget.language.grammar.unknowns import doubt_passed_over, excuse_unknowns
from nl2viz_widget.language.grammar.windows import read_windows
from nl2viz_widget.language.link.mentions import Mention
from nl2viz_widget.language.link.numbers import read_numbers, read_periods
from nl2viz_widget.language.link.row import Question, drop_filler

PASSES = (
    take_styles,
    excuse_unknowns,
    drop_filler,
    read_numbers,
    read_periods,
    front_postpositions,
    read_units,
    read_spelled_times,
    join_comparatives,
    read_abouts,
    read_verbs,
    read_key_roles,
    read_contrasts,
    read_compounds,
    read_windows,
    read_grains,
    read_arithmetic,
    read_aggregates,
    read_arithmetic,
    read_sorting,
    read_ranking,
    read_conditions,
    read_predicates,
    read_negations,
    read_alternatives,
    read_shares,
    read_roles,
    doubt_passed_over,
    collect,
    follow,
    assemble,
)


def parse(question: Question, mentions: Sequence[Mention], home: str) -> Sheet:
    sheet = Sheet(question, list(mentions), home, cost=sum(mention.cost for mention in mentions))
    for read in PASSES:
        read(sheet)
    return sheet
