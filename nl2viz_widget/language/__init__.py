"""The built-in interpreter: words become tool calls, with no model."""
