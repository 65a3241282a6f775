"""Step 1: recall what the user has taught, and learn an answer that they approve."""

from collections.abc import Sequence
from dataclasses import dataclass

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Exchange
from nl2viz_widget.llm.sharing.policy import typed_messages
from nl2viz_widget.llm.sharing.secrets import Phrases, Secrets
from nl2viz_widget.llm.sharing.sql import masked_sql
from nl2viz_widget.nl2sql.search import best, terms
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.glossary import Example, Glossary, teach
from nl2viz_widget.sources.source import Source

MOST_TERMS = 20
MOST_EXAMPLES = 3
# A follow-up means little without the messages before it.
MESSAGES_REMEMBERED = 3


@dataclass(frozen=True)
class Knowledge:
    terms: dict[str, str]
    examples: list[Example]


def recall_knowledge(glossary: Glossary, asked: str, source: Source) -> Knowledge:
    wanted = terms(asked)
    # A term may be made of words that search passes over, or stand in another's meaning.
    named = [term for term in glossary.terms if term in Phrases([asked])]
    found = list(dict.fromkeys([*named, *best(glossary.terms, wanted, MOST_TERMS)]))
    meanings = Phrases(glossary.terms[term] for term in found)
    found += [term for term in glossary.terms if term in meanings and term not in found]

    examples = {example.question: example for example in glossary.examples}
    alike = (examples[question] for question in best(examples, wanted, 4 * MOST_EXAMPLES))
    about_this_source = [example for example in alike if source.tables_of(example.sql)]
    return Knowledge(
        {term: glossary.terms[term] for term in found[:MOST_TERMS]},
        about_this_source[:MOST_EXAMPLES],
    )


def remember(history: Sequence[Exchange], query: Query, source: Source) -> str:
    """Keep the query as an example, and say so.

    The file is committed and read to models, so values that the user did not type stay out of it
    whatever `share` is: they become parameters.
    """
    messages = typed_messages(e for e in history if e.queries)[-MESSAGES_REMEMBERED:]
    if not messages:
        raise NL2VizError(tr("No typed question led here. Use nv.teach(question, sql=...)."))
    secrets = Secrets(Phrases(messages), shares_values=False)
    # Renamed, so that a model cannot take them for the stand-ins of a later turn.
    sql = masked_sql(query, source, secrets).replace("hidden_", "some_")
    teach(" > ".join(messages), sql=sql)
    return tr("Remembered this answer in {path}.", path=settings.glossary)
