"""A small semantic parser for data questions.

`link` finds all that each span of the message may mention. `search` picks among those mentions by
parsing each likely choice: the passes in `parser` rewrite a row of mentions into a draft, and
`assemble` makes the draft a typed reading. The cheapest reading wins, by the costs in `weights`.
"""
