"""The n-gram language model: Kneser-Ney estimation, ARPA files, and tables that kernels can query."""
