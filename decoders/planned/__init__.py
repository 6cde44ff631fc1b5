"""Decoding with a plan grammar: the plans that fit an input, as the record level of the published decoder."""
