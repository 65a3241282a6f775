"""Everything that can be done to a network. Importing a module declares its tools."""

from nl2viz_widget.networks.tools import analysis, appearance, focus, placing
from nl2viz_widget.networks.tools.toolbox import tools

__all__ = ["analysis", "appearance", "focus", "placing", "tools"]
