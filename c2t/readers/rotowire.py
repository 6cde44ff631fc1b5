"""ROTOWIRE games (Wiseman, Shieber and Rush 2017): a record for each player and team, and one for the game."""

from datetime import datetime
from functools import lru_cache
from typing import Any

import msgspec

from c2t.records import Example, Record, Scalar, Value

KEYS = frozenset({"box_score", "home_line", "vis_line"})
_PLAYER = (
    *("FIRST_NAME", "SECOND_NAME", "START_POSITION", "MIN", "PTS", "FGM", "FGA", "FG_PCT", "FG3M", "FG3A", "FG3_PCT"),
    *("FTM", "FTA", "FT_PCT", "OREB", "DREB", "REB", "AST", "TO", "STL", "BLK", "PF"),
)
_TEAM = tuple(
    f"TEAM-{name}"
    for name in (
        *("NAME", "CITY", "PTS", "PTS_QTR1", "PTS_QTR2", "PTS_QTR3", "PTS_QTR4"),
        *("FG_PCT", "FG3_PCT", "FT_PCT", "REB", "AST", "TOV", "WINS", "LOSSES"),
    )
)
_SQUAD = 13


class _Game(msgspec.Struct):
    home_name: str
    home_city: str
    vis_name: str
    vis_city: str
    home_line: dict[str, str | int]
    vis_line: dict[str, str | int]
    box_score: dict[str, dict[str, str | int]]
    day: str = ""
    summary: list[str] | str | None = None


def example(item: dict[str, Any], example_id: str, origin: str) -> Example:
    """Players in the order of their rows, then the home team, the visitors and the game."""
    game = msgspec.convert(item, _Game)
    try:
        records = _players(game)
    except KeyError as error:
        raise ValueError(f"the box score lacks the column or row {error.args[0]!r}") from None
    for side, name, line in (("home", game.home_name, game.home_line), ("away", game.vis_name, game.vis_line)):
        records.append(Record("team", _fields({column: line.get(column) for column in _TEAM}, side), name))
    if game.day:
        records.append(Record("game", {"date": datetime.strptime(game.day, "%m_%d_%y").date().isoformat()}))
    text = " ".join(game.summary) if isinstance(game.summary, list) else game.summary or ""
    return Example(example_id, records, [text] if text.strip() else [], origin=origin)


def _players(game: _Game) -> list[Record]:
    names, cities = game.box_score["PLAYER_NAME"], game.box_score["TEAM_CITY"]
    columns = [(name, game.box_score[name]) for name in _PLAYER if name in game.box_score]
    records = []
    for position, row in enumerate(sorted(names, key=int)):
        # Where both teams are from one city, only the order tells them apart: visitors come first.
        home = position >= _SQUAD if game.home_city == game.vis_city else cities[row] == game.home_city
        cells = {name: column.get(row) for name, column in columns}
        records.append(Record("player", _fields(cells, "home" if home else "away"), str(names[row])))
    return records


def _fields(cells: dict[str, str | int | None], side: str) -> dict[str, Value]:
    fields: dict[str, Value] = {name: value for name, cell in cells.items() if (value := _value(cell)) is not None}
    fields["side"] = side
    return fields


@lru_cache(maxsize=1 << 13)
def _value(cell: str | int | None) -> Scalar | None:
    if not isinstance(cell, str):
        return cell
    if cell in ("N/A", ""):
        return None
    return int(cell) if cell.removeprefix("-").isdecimal() else cell
