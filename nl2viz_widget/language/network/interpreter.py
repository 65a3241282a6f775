"""A message to a network becomes a plan, or else a question back."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from nl2viz_widget.core.choices import Choice, call
from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.turn import Plan, Turn
from nl2viz_widget.core.work import check_stop
from nl2viz_widget.language.network.clause import Context, Unclear, matters
from nl2viz_widget.language.network.links import Links
from nl2viz_widget.language.network.mentions import (
    CERTAIN,
    Mention,
    cover,
    in_lexicon,
    literals,
    unknown_runs,
)
from nl2viz_widget.language.network.sentences import read_sentences
from nl2viz_widget.networks import summary
from nl2viz_widget.networks.measures import Measures
from nl2viz_widget.networks.metrics.catalog import METRICS, title
from nl2viz_widget.networks.network import Network
from nl2viz_widget.networks.picks import picked, visible
from nl2viz_widget.networks.state import NetworkState
from nl2viz_widget.text.tokens import Token, tokenize

MOST_TOKENS = 300


def interpret(turn: Turn[NetworkState], network: Network) -> Plan:
    # A new line ends a sentence.
    message, measures = turn.message.strip().replace("\n", ";"), network.measures(turn.state)
    tokens = tokenize(message)
    if len(tokens) > MOST_TOKENS:
        raise NeedsClarification(tr("That is too long to read. Give a few instructions at a time."))
    links, context = Links(message, tokens, measures), _context(measures, network)
    for mentions in _coverings(message, tokens, links, measures):
        check_stop()
        if any(mention.kind == "unknown" for mention in mentions):
            continue
        if answer := _answer(mentions, measures):
            return answer
        try:
            calls = read_sentences(mentions, context)
        except Unclear as unclear:
            span = unclear.mention[:2]
            question = tr("Which {name!r} do you mean?", name=links.typed(*span))
            raise NeedsClarification(
                question, _rewritten(message, tokens, span, unclear.options)
            ) from None
        if calls is not None:
            return Plan(calls or [call("set_display")])
    raise _question_back(message, tokens, mentions, links, measures)


def _context(measures: Measures, network: Network) -> Context:
    """From turn to turn, "it" is the last metric and "them" is what is highlighted."""
    state = measures.state
    them: dict[str, Any] | None = None
    if (lit := state.highlight) and lit.kind == "criteria":
        them = {"metric": lit.metric, "criteria": lit.criteria}
    elif lit and lit.kind != "edges":
        nodes = picked(measures, lit, visible(measures, state.filters)).nodes.nonzero()[0]
        them = {"nodes": [network.names.reference(node) for node in nodes.tolist()]}
    numeric = [name for name in state.metrics if not METRICS[name].categorical]
    return Context(measures, network.selection, next(reversed(numeric), None), them)


def _coverings(
    message: str, tokens: Sequence[Token], links: Links, measures: Measures
) -> Iterator[list[Mention]]:
    """Readings of the words, the cheapest and likeliest first."""
    known = [
        *_with_titles(list(in_lexicon(tokens)), tokens, links),
        *literals(tokens),
        *links.columns(),
    ]
    known = [_as_column(mention, measures) for mention in known]
    plain = cover(tokens, known)
    # A quotation or a capital may be a name, though the sentence could be read without it.
    if not any(token.kind == "quoted" for token in tokens) and not re.search(r"\s[A-Z]", message):
        yield plain
    named = [*known, *links.data(eager=False)]
    yield (linked := cover(tokens, named))
    yield plain
    yield cover(tokens, [*known, *links.data(eager=True)])
    runs = unknown_runs(linked)
    guesses = [_as_column(mention, measures) for mention in links.guesses(runs)] if runs else []
    yield cover(tokens, [*named, *guesses])


def _with_titles(found: list[Mention], tokens: Sequence[Token], links: Links) -> list[Mention]:
    """A title with no quotation marks runs to the end of the message."""
    titles = [m for m in found if m[2:4] == ("channel", "title")]
    if (
        not titles
        or any(t.kind == "quoted" for t in tokens)
        or any(
            m.meaning in ("hide", "not", "reset", "by") and m.start < titles[0].start for m in found
        )
    ):
        return found
    start = titles[0].end
    # Past "to" and "改为", but not past a word that may begin the title.
    while lead := [
        m
        for m in found
        if m.start == start
        and m.kind == "filler"
        and links.typed(*m[:2]).lower() == links.typed(*m[:2])
    ]:
        start = max(m.end for m in lead)
    if start == len(tokens) or any(m.start == start and m.meaning == "hide" for m in found):
        return found
    title = Mention(start, len(tokens), "text", links.typed(start, len(tokens)), CERTAIN + 1)
    return [*(m for m in found if m.end <= start), title]


def _as_column(mention: Mention, measures: Measures) -> Mention:
    """Metrics are columns like any other, and so is "weight" in any language."""
    if mention[2:4] == ("topic", "weighted") and "weight" in measures.graph.edges:
        return mention._replace(kind="column", meaning="weight")
    if mention.kind != "metric":
        return mention
    popularity = "in_degree" if measures.graph.directed else "degree"
    name = popularity if mention.meaning == "popularity" else mention.meaning
    return mention._replace(kind="column", meaning=name)


def _answer(mentions: Sequence[Mention], measures: Measures) -> Plan | None:
    said = {m[2:4] for m in mentions if matters(m)} - {("verb", "ask")}
    if said == {("topic", "help")}:
        return Plan(text=_help(measures))
    if (
        said
        and said <= {("topic", "summary"), ("verb", "count"), ("part", "edge")}
        and said != {("part", "edge")}
    ):
        shown = visible(measures, measures.state.filters)
        text = f"{summary.description(measures, shown)}. {summary.caption(measures, shown)}"
        return Plan(text=text.strip())
    return None


def _help(measures: Measures) -> str:
    examples = tr(
        "Try: “size by PageRank”, “colour by community”, “who are the brokers?”, “label the top "
        "10”, “neighbours of A”, “path from A to B”, “hide nodes with degree below 2”, “only the "
        "largest component”, “circular layout”, “make the edges thinner” or “reset”."
    )
    graph = measures.graph
    lines = [examples, tr("Metrics: {names}.", names=listing(map(title, METRICS), len(METRICS)))]
    if len(graph.nodes.columns):
        lines.append(tr("Node attributes: {names}.", names=listing(graph.nodes.columns, 20)))
    if len(graph.edges.columns):
        lines.append(tr("Edge attributes: {names}.", names=listing(graph.edges.columns, 20)))
    return "\n".join(lines)


def _rewritten(
    message: str, tokens: Sequence[Token], span: tuple[int, int], options: Sequence[str]
) -> list[Choice]:
    before, after = message[: tokens[span[0]].start], message[tokens[span[1] - 1].end :]
    return [Choice(f"{before}{option}{after}", option) for option in options]


def _question_back(
    message: str,
    tokens: Sequence[Token],
    mentions: Sequence[Mention],
    links: Links,
    measures: Measures,
) -> NeedsClarification:
    offers = summary.suggestions(measures)
    runs = unknown_runs(mentions) or [m[:2] for m in mentions if m.kind == "text"]
    if not runs:
        if any(m[2:4] == ("topic", "selection") for m in mentions):
            return NeedsClarification(
                tr("Nothing is selected. Click or lasso some nodes first."), offers
            )
        return NeedsClarification(
            tr("I cannot tell what to change. Try one of these, or ask “what can I say?”."),
            _completions(message, mentions, measures) or offers,
        )
    unknown = [links.typed(*run) for run in runs]
    options = links.nearest(unknown[0])
    if (
        not options
        and len(runs) == 1
        and any(m[2:4] == ("link", "by") and m.end == runs[0][0] for m in mentions)
    ):
        options = _columns(measures)
    # In "which airports are hubs?" the word may name all the nodes, or only some that we lack.
    if any(m[2:4] == ("verb", "ask") and m.end == runs[0][0] for m in mentions):
        options = [*options, "nodes"]
    question = tr(
        "I found no node, attribute or instruction for {words}. Try one of these, or ask "
        "“what can I say?”.",
        words=listing(map(repr, unknown), 3),
    )
    return NeedsClarification(question, _rewritten(message, tokens, runs[0], options) or offers)


def _columns(measures: Measures) -> list[str]:
    own = [
        c.name
        for c in measures.columns()
        if c.of == "node" and not c.is_metric and c.name not in ("id", "label", "x", "y", "color")
    ]
    return [*own[:3], "degree", "PageRank", "community"]


def _completions(message: str, mentions: Sequence[Mention], measures: Measures) -> list[Choice]:
    """For an instruction that lacks only its object."""
    said = [m[2:4] for m in mentions if matters(m)]
    if said == [("channel", "layout")]:
        names = ("force", "circular", "hierarchical", "shell")
        return [Choice(f"{name} layout", name, shareable=True) for name in names]
    if said in ([("channel", "size")], [("channel", "color")]):
        return [Choice(f"{said[0][1]} by {name}", name) for name in _columns(measures)]
    return []
