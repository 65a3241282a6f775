"""Links that need a schema of their own."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import nl2viz_widget as nv

LEAGUE = """
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT, coach_id INTEGER);
CREATE TABLE games (
    id INTEGER PRIMARY KEY, home INTEGER REFERENCES teams, away INTEGER REFERENCES teams, goals INT
);
CREATE TABLE staff (
    id INTEGER PRIMARY KEY, team_id INTEGER REFERENCES teams, job_title TEXT, salary REAL,
    coach_id INTEGER, date_hired DATE
);
CREATE TABLE seat_types (seat TEXT PRIMARY KEY, seat_type TEXT, price REAL);
INSERT INTO teams VALUES (1, 'Owls', 7), (2, 'Foxes', 30);
INSERT INTO games VALUES (1, 1, 2, 3), (2, 1, 2, 1), (3, 2, 1, 7);
INSERT INTO staff VALUES (1, 1, 'Medic', 10, 30, '2020-01-05'),
    (2, 2, 'Medic', 20, 7, '2021-03-05'),
    (3, 2, 'Scout', 40, 7, '2022-04-05');
INSERT INTO seat_types VALUES
    ('A', 'Box', 9), ('B', 'Box', 7), ('C', 'Stand', 2), ('D', 'Stand', 4);
"""


def answer(question, data):
    widget = nv.chart(question, data)
    try:
        return sorted(widget.data.to_numpy().tolist()), widget.notes
    finally:
        widget.close()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("total goals for each team on the away side", [["Foxes", 4], ["Owls", 7]]),
        ("total goals by home team", [["Foxes", 7], ["Owls", 4]]),
        ("total salary by job title for all staff as a pie", [["Medic", 30], ["Scout", 40]]),
        ("total salary of staff in teams with a coach whose id is 7", [[10]]),
        ("total salary of staff hired by each team", [["Foxes", 60], ["Owls", 10]]),
        ("average price for each seat type", [["Box", 8], ["Stand", 3]]),
    ],
)
def test_league(tmp_path, question, expected):
    with closing(sqlite3.connect(path := tmp_path / "league.sqlite")) as connection:
        connection.executescript(LEAGUE)
    assert answer(question, str(path))[0] == expected


def test_only_the_stored_unit_is_given():
    birds = pd.DataFrame({"kind": ["a", "a", "b"], "mass_g": [1.5, 2.5, 4], "span": [1.5, 2.5, 9]})
    assert answer("average mass by kind in grams", birds) == ([["a", 2], ["b", 4]], [])
    with pytest.raises(nv.NeedsClarification, match="cannot convert values to kg"):
        answer("average mass by kind in kg", birds)
    with pytest.raises(nv.NeedsClarification, match="cannot convert values to cm"):
        answer("average span by kind in cm", birds)


def test_a_frame_named_like_its_measure_sums_it():
    sales = pd.DataFrame({"Region": ["a", "a", "b"], "Sales": [1, 2, 4]})
    assert answer("sales by region", {"sales": sales})[0] == [["a", 3], ["b", 4]]


def test_a_unit_is_known_by_any_of_its_spellings():
    runs = pd.DataFrame({"team": ["a", "a"], "length_m": [1.5, 2.5], "load_lb": [2.5, 3.5]})
    assert answer("average load by team in pounds", runs) == ([["a", 3]], [])
    with pytest.raises(nv.NeedsClarification, match="cannot convert values to miles"):
        answer("average length by team in miles", runs)
