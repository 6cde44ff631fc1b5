"""The command line: one module for each command, thin over the Python interface.

Every module here is imported for `c2t --help`, so each imports what is slow inside its functions.
"""
