"""The learned reader: a small network that turns words into trees of one grammar.

`nodes` lists what a message may be about, and `graph` how each of those relates to its words.
The `network` scores one symbol of the `syntax` at a time, `decode` finds the likeliest trees, and
`meaning` makes each one a draft of a query.
"""
