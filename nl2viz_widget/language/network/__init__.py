"""What is said to a network becomes tool calls."""

from nl2viz_widget.language.network.interpreter import interpret

__all__ = ["interpret"]
