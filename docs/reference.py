"""Write the tables of commands.md and settings.md from the code: `make docs`."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import typer

from c2t import systems
from c2t.commands.main import application
from c2t.readers.options import Reading

MARK = "<!-- `make docs` writes the rest of this page from the code. -->\n"
READING = {field.name for field in dataclasses.fields(Reading) if field.metadata}


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def leaves(command: Any, context: Any = None, name: str = "c2t") -> Iterator[tuple[Any, Any]]:
    """Each command that is no group, with its context."""
    context = typer.Context(command, context, name)
    if not hasattr(command, "commands"):
        yield command, context
    for child in sorted(getattr(command, "commands", ())):
        yield from leaves(command.commands[child], context, child)


def parameter_table(parameters: Iterable[Any], context: Any) -> str:
    rows = []
    for parameter in parameters:
        usage, meaning = parameter.get_help_record(context)
        rows.append([f"`{usage if usage.startswith('-') else usage.split()[0]}`", " ".join(meaning.split())])
    return table(["Argument or option", "Meaning"], rows)


def commands() -> Iterator[str]:
    for command, context in leaves(typer.main.get_command(application())):
        yield f"## {context.command_path}"
        yield command.help
        yield parameter_table([p for p in command.params if p.name not in READING], context)
        if READING.issubset(p.name for p in command.params):
            reading = parameter_table([p for p in command.params if p.name in READING], context)
            yield "It also takes the [reading options](#reading-options)."
    yield "## Reading options"
    yield reading


def spelt(value: object) -> str:
    return "none" if value in (None, "") else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def setting_row(field: dataclasses.Field, family: dict[str, Any]) -> list[str]:
    """The first system's default, and each system or preset that departs from what it would inherit."""
    others = defaultdict(list)
    for name, system in family.items():
        default = getattr(system.Settings(), field.name)
        if default != field.default:
            others[spelt(default)].append(name)
        for preset, values in system.presets.items():
            if values.get(field.name, default) != default:
                others[spelt(values[field.name])].append(f"{name} {preset}" if len(family) > 1 else preset)
    kind = get_type_hints(next(iter(family.values())).Settings)[field.name]
    choices = f" One of {', '.join(map(spelt, get_args(kind)))}." if get_origin(kind) is Literal else ""
    elsewhere = "; ".join(f"{value} ({', '.join(names)})" for value, names in others.items())
    return [f"`{field.name}`", spelt(field.default), elsewhere, field.metadata["help"] + choices]


def settings() -> Iterator[str]:
    families: dict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
    for name in sorted(entry_points(group="c2t.systems").names, key=lambda name: (name != "ndp", name)):
        system = systems.find(name)
        families[tuple(field.name for field in dataclasses.fields(system.Settings))][name] = system
    for family in sorted(families.values(), key=lambda family: "hypergraph" not in family):
        fields = dataclasses.fields(next(iter(family.values())).Settings)
        yield f"## {', '.join(family)}"
        rows = [setting_row(field, family) for field in fields]
        yield table(["Setting", "Default", "Elsewhere", "Meaning"], rows) if rows else "No settings."


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    folder = Path(__file__).parent
    made = {folder / "commands.md": commands(), folder / "settings.md": settings()}
    return {
        path: path.read_text("utf-8").partition(MARK)[0] + MARK + "".join(f"\n{block}\n" for block in blocks)
        for path, blocks in made.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
