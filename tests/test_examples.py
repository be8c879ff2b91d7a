"""The examples and the code in the docs run as written."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
from tiny import ROOT, make_document, write_jsonl

from modeling_spare.cli import main
from modeling_spare.formats import load_annotations

README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_readmes_command_prints_its_events(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "120")
    assert main([*shlex.split(blocks(README, "sh")[0].split("spare ")[-1]), "--precision", "fp32"]) == 0
    printed = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)

    def without_scores(text):
        return re.sub(r"\b[01]\.\d\d\b|─", "", text).split()

    assert without_scores(printed) == without_scores(blocks(README, "text")[0])


def test_the_readmes_python_runs():
    names = {}
    exec(blocks(README, "python")[0], names)
    assert names["events"][0]["trigger"] == {"word": "killed", "start": 6, "end": 12}


def test_quick_start(capsys):
    runpy.run_path(str(ROOT / "examples" / "quick_start.py"))
    printed = capsys.readouterr().out
    assert printed.count("Detainee=Mara Quill") == printed.count("Victim=guards") == 2


def test_own_schema(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["own_schema.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples" / "own_schema.py"))
    assert "'role': 'Company', 'word': 'Marlow Steel'" in capsys.readouterr().out


def test_compare_models(capsys, monkeypatch, tmp_path, checkpoint):
    write_jsonl(tmp_path / "gold.jsonl", [make_document(seed) for seed in range(4)])
    monkeypatch.setattr(sys, "argv", ["compare_models.py", str(tmp_path / "gold.jsonl"), *[str(checkpoint)] * 2])
    runpy.run_path(str(ROOT / "examples" / "compare_models.py"))
    *_, first, second = capsys.readouterr().out.splitlines()
    assert first == second and second.endswith("| +0.0 [+0.0, +0.0] |")


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for line in "".join(blocks((ROOT / "docs" / "tutorial.md").read_text("utf-8"), "sh")).splitlines():
        if line.startswith("spare "):
            assert main(shlex.split(line)[1:]) == 0
        else:
            subprocess.run(line, shell=True, check=True)
    [event] = load_annotations("to-review.jsonl")[0]["events"]
    assert [(a["role"], a["word"]) for a in event["arguments"]] == [("Buyer", "Tessel"), ("Bought", "Marlow Steel")]


@pytest.mark.parametrize("recipe", sorted((ROOT / "examples" / "recipes").glob("*.sh")), ids=lambda path: path.name)
def test_recipes_ask_for_their_folders(recipe):
    done = subprocess.run(["bash", recipe], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 1 and "give the folder of the releases" in done.stderr


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        page.parent / link for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links and [link for link in links if not link.exists()] == []
