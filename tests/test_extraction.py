"""Long runs: outputs, bad rows, resuming and several processes."""

import csv
import errno
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet
import pytest
from tiny import ON_CPU, ROOT, TWO_PROCESSES, make_document, run_python, write_jsonl

from modeling_spare.extraction import chunks, run
from modeling_spare.formats import tables

ROWS = [{"id": f"{number:03}", "text": make_document(number, 1)["text"], "day": number} for number in range(12)]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 3)
    return write_jsonl(tmp_path / "in.jsonl", ROWS)


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_csv(file):
    return list(csv.DictReader(io.StringIO(file.decode("utf-8-sig"), newline="")))


def interrupt(spare, monkeypatch, *arguments):
    real, calls = run.run_chunk, []

    def stop_at_third(*values):
        if len(calls) == 2:
            raise KeyboardInterrupt
        calls.append(1)
        return real(*values)

    with monkeypatch.context() as patch:
        patch.setattr(run, "run_chunk", stop_at_third)
        spare("extract", *arguments, status=130)


def test_every_format_holds_the_same_results(spare, corpus, tmp_path):
    for suffix in ("jsonl", "csv", "parquet"):
        spare("extract", corpus, "--keep", "day", "-o", tmp_path / f"out.{suffix}")
    results = read_lines(tmp_path / "out.jsonl")
    assert [{**result, "events": 0} for result in results] == [{**row, "events": 0} for row in ROWS]
    expected = [
        (r["id"], event["trigger"]["start"], item.get("role"), item.get("start"), item.get("score"), str(r["day"]))
        for r in results
        for event in r["events"]
        for item in event["arguments"] or [{}]
    ]
    typed = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    names = ("document_id", "trigger_start", "role", "argument_start", "argument_score", "day")
    assert [tuple(row[name] for name in names) for row in typed] == expected != []
    as_text = [{name: "" if value is None else str(value) for name, value in row.items()} for row in typed]
    assert read_csv((tmp_path / "out.csv").read_bytes()) == as_text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.csv", "out.jsonl", "out.parquet"]


def test_a_table_gives_the_evidence_and_runs_no_formula():
    text = "Calm day. =SUM(A1) was\nthere. She left. The end."
    trigger = {"word": "left", "start": 34, "end": 38}
    argument = {"role": "Who", "word": "=SUM(A1)", "start": 10, "end": 18, "score": 0.5}
    events = [{"event_type": "Go", "score": 0.9, "trigger": trigger, "arguments": found} for found in ([argument], [])]
    file = io.BytesIO()
    tables.write_csv([{"id": "-7", "text": text, "events": events, "@note": "+cmd"}], file, ["@note"])
    first, second = read_csv(file.getvalue())
    assert (first["argument"], first["sentence"]) == ("'=SUM(A1)", "'=SUM(A1) was there. She left.")
    assert (first["document_id"], first["'@note"]) == ("-7", "'+cmd")
    assert (second["event"], second["role"], second["sentence"]) == ("2", "", "She left.")


def test_bad_rows_are_reported_and_the_others_done(spare, corpus, tmp_path):
    lines = corpus.read_text().splitlines()
    lines[4:4] = ["{broken", json.dumps({"text": "a", "events": [{"event_type": "Nope"}]})]
    corpus.write_text("\n".join(lines))
    errors = spare("extract", corpus, "-o", tmp_path / "out.jsonl", status=1)
    assert all(
        errors.count(part) == 1 for part in ("line 5: this is not valid JSON", "no event type 'Nope'", "left out: 2")
    )
    assert [result["id"] for result in read_lines(tmp_path / "out.jsonl")] == [row["id"] for row in ROWS]


def test_columns_that_only_look_like_annotations_are_ignored(spare, tmp_path):
    path = write_jsonl(tmp_path / "in.jsonl", [{"text": "Tam left.", "entities": {"urls": []}, "events": 3}])
    assert json.loads(spare("extract", path, "--detect"))["text"] == "Tam left."


@pytest.mark.parametrize("to_file", [False, True])
def test_standard_input(spare, to_file, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"id;text\n007;Tam left.\n")))
    printed = spare("extract", "-", "--input-format", "csv", *["-o", tmp_path / "out.jsonl"] * to_file)
    assert json.loads((tmp_path / "out.jsonl").read_text() if to_file else printed)["id"] == "007"


def test_an_interrupted_run_resumes_without_repeating_work(spare, corpus, tmp_path, monkeypatch):
    output = tmp_path / "out.jsonl"
    interrupt(spare, monkeypatch, corpus, "-o", output)
    assert not output.exists()
    real, resumed = run.run_chunk, []
    monkeypatch.setattr(run, "run_chunk", lambda extract, chunk: resumed.extend(chunk) or real(extract, chunk))
    spare("extract", corpus, "-o", output)
    assert len(resumed) == 6
    assert output.read_text() == spare("extract", corpus)


def test_another_job_may_not_resume(spare, corpus, make_model, tmp_path, monkeypatch):
    command = (corpus, "-o", tmp_path / "out.jsonl")
    interrupt(spare, monkeypatch, *command)
    assert "differs in its options" in spare("extract", *command, "--threshold", 0.5, status=1)
    other = make_model()
    other.role_attention.gate.data[0] = 0.5
    other.save_pretrained(tmp_path / "other")
    assert "differs in its model" in spare("extract", *command, "--model", tmp_path / "other", status=1)
    write_jsonl(corpus, [*ROWS[:-1], {**ROWS[-1], "text": "Changed."}])
    assert "differs in its input" in spare("extract", *command, status=1)


@pytest.mark.parametrize("writes_that_fit", [0, 2, 5])
def test_a_full_disk_loses_nothing(spare, corpus, writes_that_fit, tmp_path, monkeypatch):
    room = iter(range(writes_that_fit))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left" in spare("extract", corpus, "-o", tmp_path / "out.jsonl", status=1)
    assert not (tmp_path / "out.jsonl").exists()
    spare("extract", corpus, "-o", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == spare("extract", corpus)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers through /proc")
def test_two_processes_one_killed_give_the_one_process_result(spare, extract, make_model, tmp_path):
    texts = [make_document(number, 1)["text"] for number in range(6000)]
    rare = sorted(event["score"] for events in extract(texts[:30]) for event in events)[-10]
    make_model(event_threshold=rare, argument_threshold=0.6).save_pretrained(tmp_path / "model")
    corpus = write_jsonl(tmp_path / "in.jsonl", [{"id": number, "text": text} for number, text in enumerate(texts)])
    options = [corpus, "--model", tmp_path / "model", "--precision", "fp32"]
    command = [*TWO_PROCESSES, "-m", "modeling_spare", "extract", *map(str, options), "-o", str(tmp_path / "out.jsonl")]
    launcher = subprocess.Popen([sys.executable, *command], cwd=ROOT, env={**os.environ, **ON_CPU})
    while not list(tmp_path.glob("out.jsonl.unfinished/1-*")):
        assert launcher.poll() is None
        time.sleep(0.01)
    workers = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
    os.kill(int(workers[-1]), signal.SIGKILL)
    assert launcher.wait(60) != 0 and not (tmp_path / "out.jsonl").exists()
    run_python(*command, **ON_CPU)
    assert (tmp_path / "out.jsonl").read_text() == spare("extract", *options)
    assert any(result["events"] for result in read_lines(tmp_path / "out.jsonl"))


def test_a_page_is_the_same_under_any_locale(spare, checkpoint, tmp_path):
    corpus = write_jsonl(tmp_path / "in.jsonl", [{"id": "é", "text": "Then 東京 attacked Tam 😀."}])
    spare("extract", corpus, "-o", tmp_path / "a.html")
    command = ["extract", corpus, "-o", tmp_path / "b.html", "--model", checkpoint, "--precision", "fp32"]
    run_python(
        "-m", "modeling_spare", *command, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0", OMP_NUM_THREADS="1"
    )
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
