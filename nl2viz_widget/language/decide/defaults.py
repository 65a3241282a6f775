"""What a reading leaves unsaid, filled in from what the columns mean."""

from nl2viz_widget.language.decide.oddities import counts_unasked
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.query.reading import Reading
from nl2viz_widget.semantics.series import with_named_apart, with_value_measured


def with_defaults(reading: Reading, question: Question) -> Reading:
    is_kept = question.previous and reading.measures == question.previous.measures
    if not is_kept and counts_unasked(reading, question.message):
        reading = with_value_measured(reading, question.schema)
    return with_named_apart(reading, question.schema)
