"""What to say when no reading is sure enough to draw."""

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.decide.clarify import complaint, no_match
from nl2viz_widget.language.decide.verdict import Verdict
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.sources.codes import is_amount_name

# A refusal that is this likely is given as the reason.
LIKELY = 0.3


def reason(verdict: Verdict) -> str:
    pool = verdict.pool
    sheet, refusals = pool.parsed, pool.refusals
    likeliest = max(refusals, key=lambda name: refusals[name].probability, default=None)
    doubt = sheet.doubts[0] if sheet.doubts else None
    if not likeliest or refusals[likeliest].probability < LIKELY:
        is_lacking = not verdict.candidates or verdict.rests_on_a_guess
        if doubt and (is_lacking or doubt.trouble in ("no value", "conversion")):
            return complaint(sheet, doubt)
        return tr("I am not sure how to read that. Pick a reading, or put it another way.")
    if likeliest == "looks":
        return tr("I cannot change the look in that way. Ask “what can I say?” for what I can.")
    if likeliest == "cannot":
        return tr(
            "“{words}” is more than a query can answer. Ask about the data as it is.",
            words=verdict.account.blamed(likeliest),
        )
    if doubt and doubt.trouble in ("no value", "no time", "unrelated", "conversion"):
        return complaint(sheet, doubt)
    return no_match(sheet, verdict.account.blamed(likeliest))


def flaw_in_the_data(sheet: Sheet) -> str:
    """The cell or the duplicate that stands in the way of this question, if one does."""
    source, troubles = sheet.schema.source, {doubt.trouble for doubt in sheet.doubts}
    if "unrelated" in troubles:
        return source.why_not_joined(sheet.tables)
    for mention in sheet.mentions:
        if isinstance(mention, Thing) and isinstance(term := mention.term, ColumnRef):
            is_text = source.tables[term.table].column[term.column].kind == "text"
            wants_numbers = troubles - {"unknown", "no value"} or is_amount_name(term.column)
            if (
                is_text
                and wants_numbers
                and (cause := source.why_not_numbers(term.table, term.column))
            ):
                return cause
    return ""
