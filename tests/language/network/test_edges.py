"""Questions over tables whose result is edges."""

import sqlite3

import pandas as pd
import pytest

import nl2viz_widget as nv

AIRPORTS = pd.DataFrame(
    {
        "code": ["AMS", "BER", "CDG", "DUB"],
        "name": ["Schiphol", "Brandenburg", "De Gaulle", "Dublin"],
        "zone": ["north", "north", "south", "west"],
    }
)
FLIGHTS = pd.DataFrame(
    {
        "carrier": ["KL", "KL", "AF", "AF", "KL"],
        "origin": ["AMS", "AMS", "AMS", "CDG", "BER"],
        "destination": ["BER", "BER", "CDG", "AMS", "CDG"],
        "passengers": [100, 50, 80, 70, 10],
        "day": pd.to_datetime(
            ["2024-01-05", "2025-01-05", "2025-02-01", "2025-03-01", "2025-03-02"]
        ),
    }
)
ALL = {"AMS BER": 2, "AMS CDG": 1, "BER CDG": 1, "CDG AMS": 1}


def weights(g):
    ends = (f"{edge['source']} {edge['target']}" for edge in g.render_data()["edges"])
    return dict(zip(ends, g.view.graph.edges["weight"], strict=True))


@pytest.fixture
def database():
    connection = sqlite3.connect(":memory:")
    connection.executescript(
        """
        CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, boss INTEGER REFERENCES people(id));
        CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT);
        CREATE TABLE friends (one INT REFERENCES people(id), other INT REFERENCES people(id));
        CREATE TABLE likes (fan INTEGER REFERENCES people(id), idol INTEGER REFERENCES people(id));
        CREATE TABLE loans (who INTEGER REFERENCES people(id), what INTEGER REFERENCES books(id));
        INSERT INTO people VALUES (1, 'Ann', NULL), (2, 'Bo', 1), (3, 'Cy', 1);
        INSERT INTO books VALUES (1, 'Emma'), (2, 'Kim');
        INSERT INTO friends VALUES (1, 2), (2, 3);
        INSERT INTO likes VALUES (3, 1);
        INSERT INTO loans VALUES (1, 1), (1, 1), (2, 1), (2, 2);
        """
    )
    yield connection
    connection.close()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("network of flights between airports", ALL),
        ("show the flight network, coloured by zone", ALL),
        ("network from origin to destination", ALL),
        ("空港間のフライトのネットワーク", ALL),
        ("机场之间的航班网络，按社区着色", ALL),
        ("network of KL flights between airports", {"AMS BER": 2, "BER CDG": 1}),
        ("network of flights between airports in the north", {"AMS BER": 2}),
        ("network of flights in 2024", {"AMS BER": 1}),
        ("network of flights with passengers over 75", {"AMS BER": 1, "AMS CDG": 1}),
        (
            "network of flights weighted by passengers",
            {"AMS BER": 150, "AMS CDG": 80, "BER CDG": 10, "CDG AMS": 70},
        ),
    ],
)
def test_rows_are_added_up_into_edges(question, expected):
    g = nv.network({"airports": AIRPORTS, "flights": FLIGHTS}, question)
    assert weights(g) == expected
    assert g.view.graph.directed
    assert g.nodes.loc["AMS", "name"] == "Schiphol"


def test_the_rest_of_the_question_styles_the_network():
    g = nv.network(FLIGHTS, "network of flights between airports with edge width by passengers")
    assert weights(g) == ALL
    assert g.view.graph.edges["passengers"].tolist() == [150, 80, 10, 70]
    assert g.view.state.rules["edge_width"].metric == "passengers"


def test_a_table_with_only_an_instruction_keeps_each_row():
    assert len(nv.network(FLIGHTS, "colour the edges by carrier").render_data()["edges"]) == 5


@pytest.mark.parametrize(
    "question",
    [
        "network of delayed flights between airports",
        "network of flights in Narnia",
        "network of flights without KL",
        "network of flights over 5",
        "延误的航班网络",
        "network of flights by carrier",
    ],
)
def test_no_condition_is_dropped(question):
    with pytest.raises(nv.NeedsClarification):
        nv.network({"airports": AIRPORTS, "flights": FLIGHTS}, question)


def test_keys_give_the_ends_and_the_names(database):
    g = nv.network(database, "network of friends, sized by degree")
    assert weights(g) == {"1 2": 1, "2 3": 1}
    assert [node["label"] for node in g.render_data()["nodes"]] == ["Ann", "Bo", "Cy"]
    assert weights(nv.network(database, "network of people and their boss")) == {"2 1": 1, "3 1": 1}


def test_ids_of_two_tables_stay_apart(database):
    g = nv.network(database, "network between people and books")
    assert weights(g) == {"people 1 books 1": 2, "people 2 books 1": 1, "people 2 books 2": 1}
    assert [node["label"] for node in g.render_data()["nodes"]] == ["Ann", "Bo", "Emma", "Kim"]


def test_a_tie_is_a_question_whose_choices_work(database):
    with pytest.raises(nv.NeedsClarification) as asked:
        nv.network(database, "network")
    assert [len(weights(nv.network(database, choice))) for choice in asked.value.choices] == [2, 1]


def test_sql_gives_the_edges_through_the_guard(database):
    g = nv.network(database, "size by degree", sql="SELECT fan, idol, 5 AS weight FROM likes")
    assert weights(g) == {"3 1": 5}
    with pytest.raises(nv.NL2VizError):
        nv.network(database, sql="DELETE FROM likes")
