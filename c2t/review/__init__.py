"""What helps a person to judge data and texts: the report of `c2t data check`, and the review sheet of `c2t decode`."""
