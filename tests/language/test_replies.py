"""Every sentence of the package is translated, in each language that has replies."""

import ast
from functools import cache
from pathlib import Path
from string import Formatter

import pytest

import nl2viz_widget
from nl2viz_widget.text.vocabulary import languages, table

TRANSLATED = [language for language in languages() if language != "en"]


@cache
def templates():
    """The first argument of every call of `tr`."""
    found = {}
    for path in sorted(Path(nl2viz_widget.__file__).parent.rglob("*.py")):
        calls = (n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.Call))
        for call in sorted(calls, key=lambda call: call.lineno):
            if getattr(call.func, "id", None) == "tr":
                template = call.args[0]
                assert isinstance(template, ast.Constant), f"{path}:{call.lineno} is no literal"
                found.setdefault(template.value, path)
    return found


def placeholders(template):
    return {tuple(field) for _, *field in Formatter().parse(template) if field[0] is not None}


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_template_is_translated(language):
    assert sorted(templates().keys() - table(language, "replies").keys()) == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_no_translation_is_stale(language):
    assert sorted(table(language, "replies").keys() - templates().keys()) == []


@pytest.mark.parametrize("language", TRANSLATED)
def test_translations_keep_their_placeholders(language):
    replies = table(language, "replies").items()
    assert [a for a, b in replies if placeholders(a) != placeholders(b)] == []
