"""Document plans (Konstas and Lapata 2013): grammars over what each sentence of a text mentions.

`documents` reads plans off alignments, `trees` gives them the structure of G_RSE or G_RST, `induction` counts the
trees' rules into a `grammar.PlanGrammar`, and `search` finds the plans that fit a new input.
"""
