import re

import pytest

import nl2viz_widget as nv
from nl2viz_widget.charts.tools import tools
from nl2viz_widget.llm.offer import offer
from nl2viz_widget.llm.prompts import FOLDER
from tests.llm.scripted import BY_STATE, plan, verdict


def test_both_languages_have_the_same_templates_with_the_same_fillings():
    def fillings(language):
        return {
            path.name: set(
                re.findall(r"(?:\{\{|\{% if|\{% for \w+ in) (\w+)", path.read_text("utf-8"))
            )
            - {"language"}
            for path in (FOLDER / language).iterdir()
        }

    assert fillings("en") == fillings("zh")


@pytest.mark.parametrize(
    ("question", "instruction"),
    [
        ("sales by state", "in the language of their message"),
        ("各州的销售额", "一律用中文"),
        ("州ごとの売上を見せて", "in Japanese"),
    ],
)
def test_the_prompt_follows_the_users_language(server, shops, question, instruction):
    server.says(plan("SELECT nothing FROM df"), plan(BY_STATE), verdict())
    nv.chart(question, shops)
    assert instruction in server.prompt(0)
    assert question in server.prompt(0) and question in server.prompt(2)


def test_template_syntax_in_a_message_is_only_text(server, shops):
    server.says(plan(BY_STATE), verdict())
    nv.chart("sales {{ 7 * 7 }} {% raw %} <b>", shops)
    assert "sales {{ 7 * 7 }} {% raw %} <b>" in server.prompt(0)


def test_only_tools_for_models_are_offered():
    offered = offer(tools)
    names = {schema["function"]["name"] for schema in offered.schemas}
    assert "set_axis" in names and not names & {"set_option", "run_sql", "set_query"}
    assert "$ref" not in str(offered.schemas)
    assert any(line.startswith("set_labels(show: boolean): ") for line in offered.lines)
