"""Konstas and Lapata's generator: the base grammar's forest, searched by cube pruning with an LM, a DMV and a reranker.

`leaves` and `records` list what a field can write and which record can follow which; `forest` makes a hypergraph of
them, `cube` searches it with `hypotheses`, `search` runs the two for each input, and `writer` makes texts of the
results. The reranker is `features`, `oracle` and `perceptron`. `system` trains the whole.
"""
