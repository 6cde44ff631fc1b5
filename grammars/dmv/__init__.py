"""The dependency model with valence (Klein and Manning 2004), and the word classes that it is defined over."""
