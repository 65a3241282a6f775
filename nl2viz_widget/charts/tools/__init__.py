"""Everything that can be done to a chart. Each docstring is read by models and by people."""

from nl2viz_widget.charts.tools import arrangement, looks, queries, scales
from nl2viz_widget.charts.tools.toolbox import tools

__all__ = ["arrangement", "looks", "queries", "scales", "tools"]
