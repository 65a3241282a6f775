"""A message that is about nothing but the chart's look."""

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.turn import Plan, Turn
from nl2viz_widget.language.style.help import help_text
from nl2viz_widget.language.style.instructions import Instruction, in_order, read
from nl2viz_widget.language.style.pieces import is_glue
from nl2viz_widget.language.style.scene import Scene
from nl2viz_widget.language.style.spans import is_about_data, is_plain
from nl2viz_widget.text.tokens import Token, tokenize


def restyle(turn: Turn[ChartState], chart: Chart) -> Plan | None:
    """A plan if the message is wholly style, or asks what can be said. Otherwise None."""
    scene, tokens = Scene(turn.state, chart), tokenize(turn.message)
    pieces, instructions, is_whole = read(turn.message, tokens, scene)
    telling = [piece for piece in pieces if not is_glue(piece)]
    if turn.message.strip() in ("?", "？") or (
        telling and all(piece.means("setting", "help") for piece in telling)
    ):
        return Plan(text=help_text(scene))
    calls = in_order(call for instruction in instructions for call in instruction.calls)
    if not (is_whole and calls and turn.state.query):
        return None
    if any(piece.guessed and piece.means("name") for piece in pieces):
        return None
    if any(_may_be_column(instruction, tokens, scene) for instruction in instructions):
        return None
    return Plan(calls)


def _may_be_column(instruction: Instruction, tokens: list[Token], scene: Scene) -> bool:
    """ "Area instead" is for the question's parser to weigh, if there is a column `area`."""
    clause, head = instruction.clause, instruction.pieces[0]
    if is_about_data(instruction, scene):
        return True
    if is_plain(instruction) or clause.has("glue", "verb", "a") or clause.has("polarity"):
        return False
    return all(token.text in scene.data_words for token in tokens[head.start : head.end])
