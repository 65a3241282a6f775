"""Words about a chart's look become tool calls.

A message is cut into `pieces` by the lexicon, and these are grouped in `clauses`. Each of the
`rules` then takes a setting, its values and its polarity from a clause, in any word order.
"""

from nl2viz_widget.language.style.instructions import in_order
from nl2viz_widget.language.style.restyling import restyle
from nl2viz_widget.language.style.spans import StyleSpan, find_styles

__all__ = ["StyleSpan", "find_styles", "in_order", "restyle"]
