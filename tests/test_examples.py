"""The examples and the code in the docs run as written."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
from safetensors.torch import load_file
from tiny import ROOT, SCHEMA, make_document, write_jsonl

from modeling_spare import Schema
from modeling_spare.adapter import ADAPTER_FILE
from modeling_spare.cli import main
from modeling_spare.formats import load_annotations
from modeling_spare.pipeline_spare import load_config
from modeling_spare.training import train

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


@pytest.fixture
def script(capsys, monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name))
        return capsys.readouterr().out

    return run


def test_quick_start(script):
    printed = script("quick_start.py")
    assert printed.count("Detainee=Mara Quill") == printed.count("Victim=guards") == 2


def test_own_schema(script, tmp_path):
    assert "'role': 'Company', 'word': 'Marlow Steel'" in script("own_schema.py", tmp_path)


@pytest.fixture
def gold(tmp_path):
    return write_jsonl(tmp_path / "gold.jsonl", [make_document(seed) for seed in range(4)])


@pytest.mark.parametrize("protocol", ["triggers_given", "end_to_end"])
def test_compare_models(script, gold, checkpoint, protocol):
    *_, first, second = script("compare_models.py", gold, checkpoint, checkpoint, "--protocol", protocol).splitlines()
    assert first == second and second.count("| +0.0 [+0.0, +0.0] |") == 2


def test_recorded_test_scores_join_the_dev_scores_once(script, gold, checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "model")
    config = load_config(folder)
    config.measured_scores = [{"data": "Tiny", "split": "dev", "measure": "Arg-C", "f1": 0.5}]
    config.save_pretrained(folder)
    for _ in range(2):
        script("recipes/record_scores.py", folder, gold)
    dev, *test = load_config(folder).measured_scores
    assert dev["f1"] == 0.5 and {(score["data"], score["split"]) for score in test} == {("Tiny", "test")}
    assert len(test) == len({score["measure"] for score in test}) == 7
    script("recipes/record_scores.py", folder, gold, gold)
    assert load_config(folder).measured_scores == [{**score, "split": "dev"} for score in test] + test


def test_adapters_are_averaged_and_keep_every_runs_history(script, gold, encoder, tmp_path):
    def run(name, start, **options):
        quick = {"num_train_epochs": 3, "batch_tokens": 90, "lora_rank": 2, "bf16": False, "disable_tqdm": True}
        documents = [{**make_document(seed), "syntax": []} for seed in range(10, 14)]
        train(documents, tmp_path / name, [], model=start, as_adapter=True, data_name=name, **quick, **options)
        return tmp_path / name

    start = run("start", encoder, schema=SCHEMA)
    one, two = (run(name, start, schema=SCHEMA, data_seed=seed) for seed, name in enumerate(["one", "two"]))
    script("recipes/average_adapters.py", gold, tmp_path / "mean", one, two)
    first, second, mean = (load_file(folder / ADAPTER_FILE) for folder in (one, two, tmp_path / "mean"))
    assert any(not first[name].equal(second[name]) for name in first)
    assert all(mean[name].equal(((first[name].float() + second[name]) / 2).half()) for name in first)
    config = load_config(tmp_path / "mean")
    shares = [(stage["data"], stage["settings"].get("share_of_average")) for stage in config.training_history]
    assert shares == [("start", None), ("one", 0.5), ("two", 0.5)] and config.measured_scores
    other = run("other", start, schema=Schema(SCHEMA.event_types[::-1]))
    with pytest.raises(SystemExit, match="differ in their schemas"):
        script("recipes/average_adapters.py", gold, tmp_path / "mixed", one, other)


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
