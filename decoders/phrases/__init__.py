"""The default generator: search over the phrase grammar, and the choice among the texts that it finds."""
