"""Ask your data a question in a notebook, and change the chart by talking to it."""
