"""Hypergraphs as flat arrays, and inside, outside, Viterbi and k-best over them."""
