"""A file or standard input as numbered lines of text, gzipped or not."""

import codecs
import gzip
import io
import logging
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from c2t.errors import C2TError
from c2t.progress import log
from c2t.readers import limits

Line = tuple[int, str]
"""A line's number, from 1, and its text with the line end."""

_WARNINGS = 100  # about one file


class Source:
    """An open input."""

    def __init__(self, name: str, binary: io.BufferedReader, encoding: str, live: bool, quiet: bool) -> None:
        self.name = name
        self.binary = binary
        self.live = live  # a pipe whose writer may wait for each answer, so that nothing may be read ahead
        self.suffix = Path(name.lower().removesuffix(".gz")).suffix
        self._encoding = encoding
        self._quiet = quiet  # for a second reading of a file
        self._number = 0
        self._ahead: Line | None = None
        self._warned: set[str] = set()
        try:
            codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            self._text = io.TextIOWrapper(binary, codec)
        except LookupError:
            raise C2TError(f"--encoding {encoding}: no such encoding; try cp1252, latin-1 or utf-16") from None

    def first_line(self) -> str:
        """The first line that is not blank, or "". `lines` and `whole` start with it."""
        with self._decoding():
            while not self._ahead and (line := self._text.readline(limits.LINE + 1)):
                self._number += 1
                if line.strip():
                    self._ahead = (self._number, line)
        return self._ahead[1] if self._ahead else ""

    def lines(self) -> Iterator[Line]:
        """The lines not yet read."""
        readline, limit = self._text.readline, limits.LINE
        with self._decoding():
            if self._ahead:
                line, self._ahead = self._ahead[1], None
                self._number -= 1
            else:
                line = readline(limit + 1)
            while line:
                self._number += 1
                if len(line) > limit:
                    raise self.error(self._number, f"the line is longer than the limit of {limit:,} characters")
                yield self._number, line
                line = readline(limit + 1)

    def whole(self) -> Line:
        """Everything from the first line on, with that line's number."""
        number, first = self._ahead or (1, "")
        with self._decoding():
            text = first + "".join(self._chunks(number))
        return number, text

    def _chunks(self, number: int) -> Iterator[str]:
        size = 0
        while chunk := self._text.read(1 << 20):
            size += len(chunk)
            if size > limits.DOCUMENT:
                limit = f"{limits.DOCUMENT:,} characters"
                raise self.error(number, f"the document is longer than the limit of {limit}; use JSON Lines")
            yield chunk

    def at(self, number: int) -> str:
        """How a message names a line."""
        return f"{self.name}:{number}"

    def error(self, number: int, cause: str) -> C2TError:
        """The error to raise for a fault in a line."""
        return C2TError(f"{self.at(number)}: {cause}")

    def warn(self, number: int, message: str, level: int = logging.WARNING) -> None:
        """Warn, the first time that this file gives cause for the message."""
        if not self._quiet and message not in self._warned and len(self._warned) < _WARNINGS:
            self._warned.add(message)
            log.log(level, "%s: %s", self.at(number), message)

    def note(self, number: int, message: str) -> None:
        """Say how the file is understood."""
        self.warn(number, message, logging.INFO)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            before = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            cause = f"this is not {self._encoding} text; name its encoding with --encoding (such as cp1252 or utf-16)"
            raise self.error(self._number + before + 1, cause) from None


@contextmanager
def opened(path: str, encoding: str, quiet: bool = False) -> Iterator[Source]:
    """Open a file, or standard input for "-"."""
    name = "<stdin>" if path == "-" else path
    with ExitStack() as stack:
        file = io.FileIO(sys.stdin.fileno(), closefd=False) if path == "-" else io.FileIO(path)
        binary: io.BufferedReader = stack.enter_context(io.BufferedReader(file, 1 << 16))
        live = not binary.seekable()
        try:
            if binary.peek(2).startswith(b"\x1f\x8b"):
                binary = stack.enter_context(io.BufferedReader(gzip.GzipFile(fileobj=binary), 1 << 16))
            yield Source(name, binary, encoding, live, quiet)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise C2TError(f"{name}: the gzip file is damaged or cut short ({error})") from None
