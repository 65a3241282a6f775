"""The grammar's best parse of a message, on the data of the cases or on any other."""

import datetime as dt
from functools import cache

from nl2viz_widget.language.grammar.search import Search
from nl2viz_widget.language.link.linker import link
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.describe import Wording
from nl2viz_widget.query.normalize import normalize
from nl2viz_widget.sources.opening import open_source
from tests.language.case_data import tables

NOW = dt.datetime(2025, 6, 15)


@cache
def schema_of(data):
    frames = tables(data)
    return Schema(open_source(frames.get("df", frames)))


def best(schema, text, previous=None):
    message = Message(text)
    mentions = link(message, schema, (), {}, [])
    return Search(Question(message, schema, NOW, previous), mentions).ranked()[0]


def grey_line(sheet):
    source = sheet.schema.source
    return Wording(normalize(sheet.reading, source), source).description()
