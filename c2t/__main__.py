"""`python -m c2t` is the `c2t` command."""

from c2t.commands.main import run

run()
