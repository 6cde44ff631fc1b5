"""The manual says what the code does, and its commands run."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import c2t

ROOT = Path(__file__).parents[1]


def blocks(page, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A folder that holds the checkout's data, and a path that finds this `c2t`."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def test_the_command_and_settings_references_are_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "docs" / "reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run `make docs`"


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def run_commands(page):
    lines = "".join(blocks(page, "console", "sh")).replace("\\\n", " ")
    commands = re.findall(r"^(?:\$ )?((?:c2t|head|sed) .*)", lines, re.MULTILINE)
    assert commands
    for command in commands:
        done = subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stderr}"


def test_the_readmes_commands_run(workplace):
    run_commands(ROOT / "README.md")


def test_the_tutorial_ends_with_a_styled_sheet_and_a_page(workplace):
    run_commands(ROOT / "docs" / "tutorial.md")
    homes = c2t.read("review.xlsx")
    assert len(homes) == 20
    for home in homes:
        [text], fields = home.text, home.records[0].fields
        assert f"£{fields['price']:,}" in text and fields["street"] not in text
        assert len(text) <= 300 and not re.search("charming|flat|offers are invited", text, re.IGNORECASE)
    assert "reviewed" in Path("compare.html").read_text("utf-8")


def test_the_python_guides_first_example_runs(workplace, capsys):
    exec(blocks(ROOT / "docs" / "python.md", "python")[0], {})
    assert "BLEU" in capsys.readouterr().out
