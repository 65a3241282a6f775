import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.conversation.words import remembered
from nl2viz_widget.core.turn import Turn
from nl2viz_widget.language import charts
from nl2viz_widget.language.parsing import Parser
from tests.data import as_dict
from tests.unsure import interpreter

ASKED = "total zorbs by season"
READINGS = {
    ASKED: ["total cnt by season", "total km by season", "cnt and km by season"],
    "各season的租车量": ["各season的cnt"],
    "total cnt by season for uptown": [
        "total cnt by season for North",
        "total cnt by season excluding South",
    ],
    "average blips by season": ["average cnt by season", "average km by season"],
    "zorbs by frobs": ["total cnt by season"],
    "total km by season please": ["total cnt by season"],
    "total km by season of the drenched": ["total km by season where dry is false"],
}


def bikes():
    return pd.DataFrame(
        {
            "season": ["spring", "summer", "spring", "summer"],
            "zone": ["North", "North", "South", "South"],
            "dry": [True, False, True, True],
            "cnt": [10, 200, 30, 400],
            "km": [1.5, 2.5, 3.5, 4.5],
        }
    )


@pytest.fixture(autouse=True, params=[":memory:", ".nl2viz"])
def unsure(monkeypatch, request):
    nv.configure(store=request.param)
    asks_back = READINGS.keys() - {"average blips by season"}
    monkeypatch.setattr(charts, "interpret", interpreter(READINGS, asks_back))


def choices(question, ask=lambda question: nv.chart(question, bikes())):
    with pytest.raises(nv.NeedsClarification) as asked:
        ask(question)
    return asked.value.choices


def knows(word, source):
    """Whether it is linked before the learned reader has a say."""
    chart = nv.chart("count by zone", source).conversation.subject
    turn = Turn(f"maximum {word} by zone", chart.blank(), words=remembered())
    sheet = Parser(turn, chart).parse(turn.message)[0]
    return not sheet.doubts and sheet.reading.measures[0].of.column == "cnt"


def test_an_answer_is_remembered_said_and_undone():
    w = nv.chart("count by zone", bikes())
    reply = w.say(str(choices(ASKED, w.say)[0]))
    assert "“zorbs” means cnt" in reply.text
    other = nv.chart("maximum zorbs by zone", bikes())
    assert (as_dict(other), other.alternatives) == ({"North": 200, "South": 400}, [])
    assert "“zorbs” no longer means cnt" in w.undo().text
    assert not knows("zorbs", bikes())
    w.redo()
    assert knows("zorb", bikes())


def test_the_answer_to_a_first_question_is_undone_and_the_chart_stays():
    w = nv.chart(choices(ASKED)[0], bikes())
    assert knows("zorbs", bikes())
    assert w.undo().text == "“zorbs” no longer means cnt."
    assert not knows("zorbs", bikes())
    assert (as_dict(w), w.undo().text) == ({"spring": 40, "summer": 600}, "Nothing to undo.")


def test_it_holds_for_that_table_alone():
    w = nv.chart("count by zone", {"bikes": bikes()})
    w.say(choices(ASKED, w.say)[0])
    assert knows("zorbs", bikes())
    assert knows("zorbs", {"bikes": bikes().assign(more=1)})
    assert not knows("zorbs", {"cars": bikes()})
    assert not knows("zorbs", {"bikes": bikes().drop(columns="dry")})


def test_a_value_is_remembered_and_kept_from_models(tmp_path):
    kept, excluded = choices("total cnt by season for uptown")
    assert excluded.settles is None
    nv.chart(kept, bikes())
    w = nv.chart("total km for uptown by season", bikes())
    assert as_dict(w) == {"spring": 1.5, "summer": 2.5}
    assert "North" not in w.view.state.query.sql
    assert not (tmp_path / "nl2viz-glossary.json").exists()


def test_a_chinese_word_is_remembered():
    (choice,) = choices("各season的租车量")
    nv.chart(choice, bikes())
    w = nv.chart(f"各zone的最大{choice.settles.word}", bikes())
    assert as_dict(w) == {"North": 200, "South": 400}


def test_going_back_to_the_first_reading_forgets_the_word():
    w = nv.chart("average blips by season", bikes())
    assert "“blips” means km" in w.say(w.alternatives[0]).text
    assert "“blips” no longer means km" in w.say(w.alternatives[0]).text


def test_nothing_is_remembered_unless_one_word_is_plainly_settled():
    assert choices(ASKED)[2].settles is None
    for question in list(READINGS)[-3:]:
        assert choices(question)[0].settles is None


def test_teaching_the_word_replaces_it():
    nv.chart(choices(ASKED)[0], bikes())
    nv.teach("zorbs", forget=True)
    assert not knows("zorbs", bikes())
