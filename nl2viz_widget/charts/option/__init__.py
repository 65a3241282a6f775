"""A spec and its rows, compiled to an ECharts option.

The option is plain JSON that draws as it stands. Under the key `hints`, which ECharts ignores,
it tells js/chart/dress.ts what needs functions, a theme or a width.
"""
