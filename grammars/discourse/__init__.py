"""Rhetorical Structure Theory: trees, readers for other parsers' output, and a small parser for given units."""
