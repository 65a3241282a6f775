"""The one extra call on a wide schema: other words for the question, to search with."""

from nl2viz_widget.llm.sharing import Shared
from nl2viz_widget.nl2sql.inquiry import Inquiry
from nl2viz_widget.nl2sql.reply import Unusable, json_objects

MOST_REPHRASINGS = 3
MOST_KEYWORDS = 30
LONGEST = 500

_TEXTS = {"type": "array", "items": {"type": "string"}}
_SCHEMA = {
    "type": "object",
    "properties": {"rephrasings": _TEXTS, "keywords": _TEXTS},
    "required": ["rephrasings", "keywords"],
    "additionalProperties": False,
}


async def rephrase(inquiry: Inquiry) -> list[Shared]:
    """Rephrasings and a line of keywords. Search can do without, so a bad reply gives none."""
    with inquiry.turn.step("rephrase") as step:
        messages = inquiry.opening("rephraser", "rephrase")
        completion = await inquiry.model.complete(step, messages, schema=_SCHEMA)
        try:
            found = json_objects(completion.text)[-1]
        except (Unusable, IndexError):
            return []
        step.detail = ", ".join(_texts(found.get("keywords"))[:MOST_KEYWORDS])
        lines = [*_texts(found.get("rephrasings"))[:MOST_REPHRASINGS], step.detail]
        return [inquiry.policy.echo(line[:LONGEST]) for line in lines if line.strip()]


def _texts(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []
