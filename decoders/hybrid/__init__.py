"""The hybrid: a neural planner says what, the phrase grammar says it, and the neural decoder picks the wording."""
