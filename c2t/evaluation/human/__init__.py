"""Human evaluation: blinded, shuffled sheets for raters to fill, and the scores of the filled ones."""
