"""The path that every job takes: plan, blocks, tallies, conclusion, results.

`context` leads a job along it. The blocks run on an executor (`certify.execution`), one of `stores`
keeps what they give, and `conclusion` turns the totals into results.
"""
