"""How to read a file. Every command that reads data takes these as options."""

from dataclasses import dataclass

from c2t.settings import option


@dataclass(frozen=True)
class Reading:
    """What a file does not say about itself."""

    text_column: str | None = option(None, "The column of a table that holds the texts.")
    encoding: str = option("utf-8", "The encoding of the input files.")
