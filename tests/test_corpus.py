"""Reading an analyst's files."""

import csv
import io
import random

import datasets
import pytest

from modeling_spare import InputError
from modeling_spare.formats import Columns, Corpus

CLEAN = [("007", 'One, "two"; three\nfour'), ("1e5", "null"), ("NA", "Café 東京")]


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    items = list(Corpus([path], **options))
    return [
        str(item) if isinstance(item, InputError) else (item.document["id"], item.document["text"]) for item in items
    ]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("before", ["", "\ufeff", "\r\n\r\n", "Articles, March\r\n;;\r\n", "sep=;\r\n"])
@pytest.mark.parametrize("header", [("id", "text"), (" ID", "Text "), ("Article ID", "Body", "")])
def test_a_table_as_spreadsheets_save_it(delimiter, before, header, tmp_path):
    rows = [header, CLEAN[0], (), ("", ""), *CLEAN[1:]]
    assert read(tmp_path / "a.csv", before + table(rows, delimiter=delimiter)) == CLEAN


@pytest.mark.parametrize("seed", range(20))
def test_any_cell_comes_back_as_written(seed, tmp_path):
    rng = random.Random(seed)
    rows = [(f"r{n}", "".join(rng.choices(['"', ",", ";", "\t", "\n", "\r\n", "a", " ", "|"], k=9))) for n in range(40)]
    assert read(tmp_path / "a.csv", table([("id", "text"), *rows], delimiter=rng.choice(",;\t"))) == rows


def test_one_column_needs_no_quotes_and_long_cells_fit(tmp_path):
    texts = ["Yes, he left; twice.", "x" * 300_000]
    assert [text for _, text in read(tmp_path / "a.csv", "text\n" + "\n".join(texts))] == texts


def test_bad_rows_are_named_and_the_others_are_read(tmp_path):
    content = b'id,text\n1,a\n2,b, c\n3,caf\xe9\n4,"d" e\n5,f\n6\n7,"open\n8,g\n'
    first, cells, encoding, quote, fifth, short, unclosed = read(tmp_path / "a.csv", content)
    assert (first, fifth) == (("1", "a"), ("5", "f"))
    assert "line 3: the row has 3 cells" in cells and "line 7: the row has 1 cells" in short
    assert "line 4: this is not UTF-8" in encoding
    assert "line 5: a quotation mark" in quote and "lines 8 to 9" in unclosed


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name,story\n1,a", "--text-column"),
        ("a.csv", "body,content\n1,a", "could each be meant"),
        ("a.csv", "text,Text \n1,a", "could each be meant"),
        ("a.csv", "id,text".encode("utf-16"), "UTF-16"),
        ("a.json", '[\n{"text": "a"}\n]', "one whole document on each line"),
        ("a.jsonl", '{"text": null}', 'line 1: "text" must be a string'),
    ],
)
def test_an_ambiguous_file_gets_a_message(name, content, message, tmp_path):
    [error] = read(tmp_path / name, content)
    assert message in error


def test_a_short_row_is_read_only_if_its_text_is_whole(tmp_path):
    whole, cut = read(tmp_path / "a.csv", "id,text,source,note\n1,Tam left.,wire\n2,Tam\n")
    assert whole == ("1", "Tam left.") and "line 3: the row has 2 cells" in cut


def test_columns_can_be_named_and_kept(tmp_path):
    (tmp_path / "a.csv").write_text("Key,text,Story,Date,events\n7,no,yes,2020-01-02,many\n")
    [(document, kept, _)] = Corpus([tmp_path / "a.csv"], Columns("story", "key", ("date",)))
    assert (document, kept) == ({"id": "7", "text": "yes"}, {"date": "2020-01-02"})


def test_json_ids_keep_their_spelling(tmp_path):
    content = "".join(f'{{"id": {name}, "text": "null"}}\n' for name in ('"007"', "1e5", "1.10", "12"))
    assert [name for name, _ in read(tmp_path / "a.jsonl", content)] == ["007", "1e5", "1.10", "12"]


def test_a_folder_is_read_in_name_order_and_nothing_is_passed_over_silently(tmp_path):
    for name in ("b.txt", "a/z.TXT", ".hidden", "c.pdf", "out.csv.unfinished/0-ab"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    first, second, error = read(tmp_path)
    assert (first[1], second[1]) == ("a/z.TXT", "b.txt")
    assert "cannot read .pdf" in error


def test_parquet_and_saved_datasets(tmp_path):
    rows = datasets.Dataset.from_dict({"id": [name for name, _ in CLEAN], "content": [text for _, text in CLEAN]})
    rows.to_parquet(tmp_path / "a.parquet")
    datasets.DatasetDict({"train": rows, "test": rows.select([0])}).save_to_disk(tmp_path / "saved")
    assert read(tmp_path / "a.parquet") == read(tmp_path / "saved", split="train") == CLEAN
    assert "--split" in read(tmp_path / "saved")[0]
