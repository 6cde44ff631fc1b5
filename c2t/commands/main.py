"""`c2t`: gathers the commands, and turns faults into one plain message."""

import gc
import logging
import os
import pkgutil
import sys
from importlib import import_module
from importlib.metadata import entry_points, version
from typing import Annotated

import typer

from c2t import commands
from c2t.errors import C2TError
from c2t.progress import log


class _Messages(logging.Handler):
    """Looks standard error up for each message, since a progress bar replaces it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"c2t {version('c2t')}")
        raise typer.Exit


def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")] = False,
) -> None:
    """Learn to write text from records. Start with `c2t demo`."""


def application() -> typer.Typer:
    """The `app` of each module of this package, and those of the `c2t.commands` entry points."""
    root = typer.Typer(
        callback=_root,
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for found in pkgutil.iter_modules(commands.__path__):
        if app := getattr(import_module(f"{commands.__name__}.{found.name}"), "app", None):
            root.add_typer(app)
    for entry in entry_points(group="c2t.commands"):
        root.add_typer(entry.load(), name=entry.name)
    return root


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python reports it again as it exits
        raise


def run() -> None:
    """The entry point of the `c2t` command."""
    log.addHandler(_Messages())
    log.setLevel(logging.INFO)
    gc.set_threshold(200_000, 50, 100)  # a corpus is millions of small objects without cycles
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        try:
            application()(prog_name="c2t")
        finally:
            gc.freeze()  # spares Python a last search of Numba's or torch's objects as it exits
            _flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        sys.exit(1)
    except MemoryError:
        sys.exit("error: out of memory: use fewer examples or smaller settings")
    except C2TError as error:
        sys.exit(f"error: {error}")
    except RuntimeError as error:
        if not str(error).startswith("cannot cache function"):  # Numba's words, when even the home folder is read-only
            raise
        sys.exit("error: compiled code has nowhere to be kept: set NUMBA_CACHE_DIR to a folder that you can write to")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")
