"""Konstas and Lapata's generator: the base grammar's forest, searched by cube pruning with an LM, a DMV and a reranker.

`leaves` and `records` list what a field can write and which record can follow which; `forest` makes a hypergraph of
them, `cube` searches it, and `search` runs the two for each input. `system` trains the whole.
"""
