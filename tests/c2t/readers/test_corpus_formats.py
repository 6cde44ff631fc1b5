import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import c2t
from c2t import C2TError, Record

EVENTS = ".id:3\t.type:temp\t@time:06-21\t#min:-4\t@mode:--\n.id:7\t.type:act\t$name:start menu\t:key:F1\n"
NUMBERED = f"Example_1\nlow of -4 .\npress F1\n{EVENTS}0 3\n1 7 -1\n"
MARKED = f"$NAME\nExample_1\n$TEXT\nlow of -4 .\npress F1\n$EVENTS\n{EVENTS}$ALIGN\n0 3\n1 7 -1\n"
RECORDS = [
    Record("temp", {"time": "06-21", "min": -4}, kinds={"time": "category", "min": "number"}),
    Record("act", {"name": "start menu", "key": "F1"}, kinds={"name": "string", "key": "symbol"}),
]
ROBOCUP = """<?xml version="1.0"?>
<examples>
<example id="5"><nl>Pink3 passes</nl><mrl>pass ( pink3 , pink4 )</mrl></example>
<example id="6"><nl>It stops</nl><semid>2 1</semid></example>
<sem id="1">ballstopped</sem><sem id="2">kick ( pink4 )</sem>
</examples>"""
MEANINGS = 'mr,ref\n"name[Zizzi], area[city centre]",One.\nname[Aromi],Two.\n"name[Zizzi], area[city centre]",Three.\n'
GAME = {
    **{"home_name": "Heat", "home_city": "Miami", "vis_name": "Jazz", "vis_city": "Utah", "day": "11_02_15"},
    "home_line": {"TEAM-PTS": "101"},
    "vis_line": {"TEAM-PTS": "99"},
    "box_score": {
        "PLAYER_NAME": {"10": "Al Bo", "2": "Cy Do"},
        "TEAM_CITY": {"10": "Miami", "2": "Utah"},
        "PTS": {"10": "20", "2": "N/A"},
    },
    "summary": ["Heat", "won", "."],
}
SAMPLES = {"a.txt": NUMBERED, "b.txt": MARKED, "c.xml": ROBOCUP, "d.csv": MEANINGS, "e.json": json.dumps([GAME])}


@pytest.mark.parametrize(
    "content", [NUMBERED, MARKED, MARKED.replace("\n", "\r\n"), gzip.compress(MARKED.encode(), mtime=0)]
)
def test_both_event_forms_give_the_same_example(read, content):
    [example] = read("events", content)
    assert (example.id, example.records, example.text) == ("Example_1", RECORDS, ["low of -4 . press F1"])
    assert example.alignment == [[0], [1]]


def test_a_folder_of_scenarios_is_read_at_any_depth(tmp_path):
    (tmp_path / "state").mkdir()
    for suffix, content in (("events", EVENTS), ("text", "low of -4 .\npress F1\n"), ("align", "1 7\n")):
        (tmp_path / "state" / f"day.{suffix}").write_text(content)
    [example] = c2t.read(tmp_path)
    assert (example.id, example.records, example.alignment) == ("state/day", RECORDS, [[], [1]])


def test_tags_are_taken_off_the_text(read):
    [example] = read("tagged", f"Example_1\nlow/JJ 1/2/CD ./.\n{EVENTS}")
    assert (example.text, example.tags) == (["low 1/2 ."], ["JJ", "CD", "."])


words = st.text("abcxyz019-", min_size=1, max_size=5).filter(lambda word: word != "--")
fields = st.dictionaries(st.text("abc", min_size=1, max_size=3), st.integers(-999, 999) | words, max_size=4)


@given(st.lists(st.lists(st.tuples(words, fields), min_size=1, max_size=3), min_size=1, max_size=3))
def test_written_events_read_back(read, scenarios):
    lines = []
    for number, records in enumerate(scenarios):
        lines += [f"Example_{number}", "some words"]
        for index, (record_type, values) in enumerate(records, 5):
            cells = [f"{'#' if isinstance(value, int) else '@'}{name}:{value}" for name, value in values.items()]
            lines.append("\t".join([f".id:{index}", f".type:{record_type}", *cells]))
    examples = read("events", "\n".join(lines))
    assert [[(record.type, record.fields) for record in example.records] for example in examples] == scenarios


def test_robocup_has_gold_events_and_candidates(read):
    gold, ambiguous = read("game", ROBOCUP)
    assert (gold.id, gold.records) == ("5", [Record("pass", {"arg1": "pink3", "arg2": "pink4"})])
    assert ambiguous.records == [Record("kick", {"arg1": "pink4"}), Record("ballstopped", {})]


def test_rows_with_one_meaning_are_one_example(read):
    zizzi, aromi = read("e2e.csv", MEANINGS)
    assert zizzi.records == [Record("inform", {"name": "Zizzi", "area": "city centre"})]
    assert (zizzi.text, aromi.text) == (["One.", "Three."], ["Two."])


def test_a_game_has_a_record_for_each_player_and_team(read):
    [game] = read("games.json", json.dumps([GAME]))
    assert game.text == ["Heat won ."]
    assert game.records == [
        Record("player", {"side": "away"}, "Cy Do"),
        Record("player", {"PTS": 20, "side": "home"}, "Al Bo"),
        Record("team", {"TEAM-PTS": 101, "side": "home"}, "Heat"),
        Record("team", {"TEAM-PTS": 99, "side": "away"}, "Jazz"),
        Record("game", {"date": "2015-11-02"}),
    ]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.txt", "#min:-4", "#min:cold", "a.txt:4: the field #min must be an integer"),
        ("a.txt", ".id:7", ".id:3", "a.txt:5: a second record has the id 3"),
        ("a.txt", "@time:06-21", "time", "a.txt:4: 'time' is no field"),
        ("a.txt", "0 3", "0 9", "a.txt:6: the alignment names the id 9"),
        ("b.txt", "$EVENTS\n", "", r"b.txt:6: a record stands before \$EVENTS"),
        ("c.xml", "2 1", "2 8", "c.xml:4: no <sem> has the id 8"),
        ("c.xml", "</nl><mrl>", "<mrl>", "c.xml:3: malformed XML"),
        ("c.xml", "<examples>", '<!DOCTYPE a [<!ENTITY a "b">]><examples>', "c.xml:2: XML entity declarations"),
        ("d.csv", "name[Aromi]", "name[Aromi", r"d.csv:3: expected slot\[value\]"),
        ("e.json", "TEAM_CITY", "CITY", "e.json:1: the box score lacks the column or row 'TEAM_CITY'"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, name, old, new, message):
    with pytest.raises(C2TError, match=message):
        read(name, SAMPLES[name].replace(old, new))


@pytest.mark.parametrize("name", SAMPLES)
@given(start=st.integers(0, 400), cut=st.integers(0, 30), junk=st.text('\t\n :.#@$<>/[]{}",0-²', max_size=4))
def test_a_damaged_file_is_read_or_refused_plainly(read, name, start, cut, junk):
    content = SAMPLES[name]
    start %= len(content)
    with suppress(C2TError):
        assert all(name in example.origin for example in read(name, content[:start] + junk + content[start + cut :]))


@pytest.mark.parametrize(
    ("path", "examples", "texts"),
    [
        ("atis/test.txt", 448, 448),
        ("atis/train.tagged.txt", 4962, 4962),
        ("weathergov/dev.txt.gz", 1000, 1000),
        ("robocup/gold", 1539, 1539),
        ("winhelp/documents.txt", 153, 153),
        ("rotowire/test.json.gz", 728, 728),
        ("e2e/testset_w_refs.csv", 630, 4693),
    ],
)
def test_the_public_corpora_have_their_published_sizes(corpora, path, examples, texts):
    read = c2t.read(corpora / path)
    assert (len(read), sum(len(example.text) for example in read)) == (examples, texts)
