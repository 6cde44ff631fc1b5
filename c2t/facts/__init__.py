"""What ties words to values, for every system and the evaluator.

`cells` lists an input's values and derived facts, `forms` writes them by rule, `wordings` learns what rules cannot
give, `matching` finds them in a text, and `lexicon` joins these. `english` is all that is known of any one language.
"""
