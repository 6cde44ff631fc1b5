"""The verifier: reads what a text claims, and only then looks at the records to see whether it is so."""
