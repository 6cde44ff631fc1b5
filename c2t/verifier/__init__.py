"""The verifier: reads what a text claims, and only then looks at the records to see whether it is so.

`glossary` and `names` know the words, `sites` finds them in a text, `features` describes their surroundings, and
`network` says from those alone which field of which record each one is about. `holdings` says what the records bear
out: `evidence` and `fitting` train the network on that, and `system` judges claims by it.
"""
