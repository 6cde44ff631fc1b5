"""The systems that others are measured against: `retrieval`, `template` and `angeli`."""
