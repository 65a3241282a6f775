"""A chart's state, its tools, and how it is drawn as an ECharts option."""
