"""A grammar of plain data questions, which reads them exactly.

`search` picks among the mentions that the linker found, by parsing each likely choice: the passes
in `parser` rewrite a row of mentions, and `assemble` makes the result a typed reading. The cheapest
reading wins.
"""
