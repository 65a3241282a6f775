import re
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.core.turn import Turn
from nl2viz_widget.language.network import interpret
from nl2viz_widget.language.network.mentions import phrases
from nl2viz_widget.networks.network import Network
from nl2viz_widget.networks.reading.opening import open_graph
from nl2viz_widget.text.vocabulary import lexicon

LINES = Path(__file__).with_name("instructions.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" => ") for line in LINES if " => " in line]


def novel():
    graph = nx.les_miserables_graph()
    for n, (_, its) in enumerate(graph.nodes(data=True)):
        its |= {"region": ["Europe", "Asia", "South America"][n % 3], "age": 15 + n}
        its |= {"longitude": n * 1.5, "latitude": n * 7 % 50, "retired": n > 60}
    for n, (*_, its) in enumerate(graph.edges(data=True)):
        its["kind"] = ["family", "work"][n % 2]
    return graph


NETWORK = Network(open_graph(novel()))


def spelled(value, name=""):
    """Calls in short: their values in order, and the names of the flags that are set."""
    if isinstance(value, dict):
        return " ".join(filter(None, (spelled(each, key) for key, each in value.items())))
    if isinstance(value, list):
        return ",".join(map(spelled, value))
    if isinstance(value, bool):
        return name if value else "" if name == "only" else f"{name}=False"
    return f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)


def meaning(message, network=NETWORK):
    try:
        plan = interpret(Turn(message, network.blank()), network)
    except nv.NeedsClarification:
        return "?"
    network.draw(network.apply(network.blank(), plan.calls).state)
    calls = "; ".join(f"{call.name} {spelled(call.arguments)}".strip() for call in plan.calls)
    return calls.replace("apply_metric_to_visual", "map")


@pytest.mark.parametrize(("message", "expected"), CASES, ids=range(len(CASES)))
def test_instruction(message, expected):
    assert meaning(message) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("path from 0 to 33", "shortest_path 0 33"),
        ("neighbours of node 5 within 2 steps", "show_neighbors 5 2"),
        ("highlight nodes 1, 2 and 3", "show_neighbors 1,2,3 0"),
        ("make node 5 red", "set_style node_color red 5"),
        ("highlight the top 5", "highlight_nodes degree top 5"),
        ("highlight Mr. Hi's club", "highlight_nodes club = Mr. Hi"),
        ("0から33への経路", "shortest_path 0 33"),
    ],
)
def test_numbers_name_nodes_only_where_a_node_is_needed(message, expected):
    assert meaning(message, Network(open_graph(nx.karate_club_graph()))) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("path from A to B", "shortest_path A B"),
        ("path from a to red", "shortest_path A Red"),
        ("make Red blue", "set_style node_color blue Red"),
        ("size by size", "map size node_size"),
        ("colour by size", "map size node_color"),
        ("colour the groups", "map group node_color"),
        ("neighbours of Atlanta", "show_neighbors Atlanta Intl 1"),
        ("张三的邻居", "show_neighbors 张三 1"),
    ],
)
def test_names_that_are_also_words(message, expected):
    graph = nx.path_graph(["A", "B", "Red", "Atlanta Intl", "张三"])
    for n, its in enumerate(graph.nodes.values()):
        its |= {"size": n, "group": n % 2}
    assert meaning(message, Network(open_graph(graph))) == expected


def test_every_choice_of_a_question_back_works():
    graph = novel()
    graph.add_edges_from([("Paris North", "Valjean"), ("Paris South", "Valjean")])
    g = nv.network(graph)
    for message in (
        "neighbours of Paris",
        "path from Valjan to Cosette",
        "size by xyzzy",
        "which harbours are the hubs?",
        "layout",
    ):
        with pytest.raises(nv.NeedsClarification) as asked:
            g.say(message)
        assert asked.value.choices
        for choice in asked.value.choices[:2]:
            assert g.say(str(choice)).text


def test_later_turns_build_on_earlier_ones():
    g = nv.network(novel(), "size by pagerank")
    g.say("log scale")
    assert g.view.state.rules["node_size"].metric == "pagerank_centrality"
    assert g.view.state.rules["node_size"].mapping.scale == "log"
    g.say("highlight the top 2")
    g.say("make them green")
    green = {n["id"] for n in g.render_data()["nodes"] if n["style"]["color"] == "#008000"}
    assert green == {"Valjean", "Marius"}


@pytest.mark.parametrize("message", ["what can I say?", "help", "我能说什么？", "何ができますか"])
def test_help_lists_the_attributes_and_examples_that_work(message):
    reply = nv.network(novel()).say(message).text
    assert "region" in reply
    examples = re.findall("[“「](.*?)[”」]", reply)
    named = [example.replace("A", "Valjean").replace("B", "Javert") for example in examples]
    assert len(named) > 5
    assert [example for example in named if meaning(example) == "?"] == []


def test_suggestions_mean_what_they_say():
    for choice in NETWORK.draw(NETWORK.blank()).suggestions:
        said = interpret(Turn(str(choice), NETWORK.blank()), NETWORK).calls
        states = [NETWORK.apply(NETWORK.blank(), calls).state for calls in (said, choice.calls)]
        assert states[0] == states[1]


def test_no_phrase_has_two_meanings():
    for phrase, entries in lexicon("network").phrases.items():
        assert len({entry[:2] for entry in entries}) == 1, phrase


WORDS = [
    " ".join(phrase) for phrase, found in phrases().items() if found[0] not in ("color", "filler")
]
EXTRAS = [
    "Valjean",
    "Europe",
    "age",
    "kind",
    "retired",
    "red",
    "0",
    "5",
    "-1.5",
    "1e99",
    '"x"',
    "by",
    "and",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS) | st.sampled_from(EXTRAS) | st.text(max_size=3), max_size=7))
def test_only_our_own_errors_come_out(words):
    try:
        assert isinstance(meaning(" ".join(words)), str)
    except nv.NL2VizError as error:
        assert str(error)


def test_the_examples_in_the_docs_are_understood():
    page = (Path(__file__).parents[3] / "docs/networks.md").read_text(encoding="utf-8")
    table = page.partition("| For | Say |")[2].partition("\n\n")[0]
    examples = re.findall('"(.*?)"', table)
    assert len(examples) > 25
    assert [example for example in examples if meaning(example) == "?"] == []
