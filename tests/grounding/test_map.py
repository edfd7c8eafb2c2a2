import csv
import json
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from conceptmatch.cli import commands

OBO = """format-version: 1.2
ontology: hp

[Term]
id: HP:1
name: Urinary retention
synonym: "Urine retention" EXACT []
synonym: "Full bladder" BROAD []

[Term]
id: EFO:2
name: Fluid retention
"""
ROWS = [
    ["id", "Trait name", "n", "note", "note"],
    ["007", "Retention of urine", 12, "=1+1", "a|b"],
    ["008", "Plays golf", 3.5, None, None],
    ["009", None, None, 'say "é"\nmore', None],
]


@pytest.fixture
def mapped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hp.obo").write_text(OBO)
    book = openpyxl.Workbook()
    for row in [["My traits"], *ROWS]:
        book.active.append(row)
    book.active["D3"].data_type = "s"
    book.save("traits.xlsx")

    def mapped(*arguments, source="hp.obo", ok=True):
        done = CliRunner().invoke(commands, ["map", "-d", source, *map(str, arguments)])
        assert (done.exit_code == 0) == ok, (done.exception, done.output)
        return done.stdout if ok else f"{done.stderr}{done.exception}"

    return mapped


def table(text):
    return list(csv.DictReader([line for line in text.splitlines(True) if line[0] != "#"], delimiter="\t"))


def test_every_row_column_and_number_is_kept(mapped):
    mapped("traits.xlsx", "--column", "trait name", "--top", 5, "-o", "mapped.xlsx")
    header, *rows = map(list, openpyxl.load_workbook("mapped.xlsx").active.values)
    assert header[:5] == ["id", "Trait name", "n", "note", "note_2"]
    assert header[5:] == ["mapped_id", "mapped_name", "mapped_synonym", "mapped_score", "mapped_rank"]
    assert [row[:5] for row in rows] == [ROWS[1], ROWS[1], ROWS[2], ROWS[3]]
    assert [(row[5], row[9]) for row in rows] == [("HP:1", 1), ("EFO:2", 2), (None, None), (None, None)]
    assert rows[0][8] > 0.9 > rows[1][8]


@pytest.mark.parametrize("format", ["csv", "tsv.gz", "jsonl", "parquet"])
def test_what_goes_out_comes_in(mapped, format):
    if format == "parquet":
        pytest.importorskip("pyarrow", reason="needs the parquet extra")
    mapped("traits.xlsx", "--column", "Trait name", "-o", f"once.{format}")
    rows = list(
        map(json.loads, mapped(f"once.{format}", "--column", "mapped_name", "-f", "jsonl").splitlines())
    )
    assert [row["note"] for row in rows] == [row[3] for row in ROWS[1:]]
    assert rows[1]["n"] == (3.5 if format in ("jsonl", "parquet") else "3.5")
    assert [row["mapped_id_2"] for row in rows] == ["HP:1", None, None]


def test_a_list_options_and_a_saved_grounder(mapped):
    Path("list.txt").write_text("retention, urinary\n\nretention\nno pee\n")
    Path("known.tsv").write_text("text\tid\nno pee\tHP:1\n")
    shown = mapped("list.txt", "--min-score", 0.9, "--examples", "known.tsv", "--save", "hp.grounder")
    assert [row["mapped_id"] for row in table(shown)] == ["HP:1", "", "HP:1"]
    assert mapped("list.txt", "--min-score", 0.9, source="hp.grounder") == shown
    assert table(mapped("list.txt", "--id-prefix", "EFO"))[0]["mapped_id"] == "EFO:2"
    Path("in.csv").write_text("short,text\nUR,Urinary retention (UR)\n")
    assert table(mapped("in.csv", "--column", "short", "--context-column", "text"))[0]["mapped_id"] == "HP:1"


def test_a_far_fetched_candidate_is_given_only_on_request(mapped):
    Path("list.txt").write_text("Townsend deprivation index of full postcodes at recruitment\n")
    assert table(mapped("list.txt", source="HP=hp.obo"))[0]["mapped_id"] == ""
    assert table(mapped("list.txt", "--min-score", 0))[0]["mapped_id"] == "HP:1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--column", "label"], "label"),
        (["--column", "note"], "wo columns are note"),
        (["--column", "id", "-o", "traits.xlsx"], "also an input"),
        (["--column", "id", "--id-column", "n"], "is for -f sssom"),
        (["--column", "id", "-f", "sssom", "-o", "m.xlsx"], "written as TSV"),
    ],
)
def test_mistakes_are_named(mapped, arguments, message):
    assert message in mapped("traits.xlsx", *arguments, ok=False)


def test_sssom(mapped):
    Path("in.csv").write_text("id,trait,n\nHP:9,Retention of urine,a|b\nx 1,full bladder,\n,golf,2\n")
    shown = mapped("in.csv", "--column", "trait", "--id-column", "id", "--top", 2, "-f", "sssom")
    assert [list(row.values())[:4] for row in table(shown)] == [
        ["HP:9", "Retention of urine", "skos:exactMatch", "HP:1"],
        ["HP:9", "Retention of urine", "skos:closeMatch", "EFO:2"],
        ["input:x%201", "full bladder", "skos:narrowMatch", "HP:1"],
        ["input:row3", "golf", "skos:exactMatch", "sssom:NoTermFound"],
    ]
    assert table(shown)[0]["other"] == "n=a%7Cb"
    assert '#  "EFO": "http://www.ebi.ac.uk/efo/EFO_"\n#  "HP": "http://purl.obolibrary.org/obo/HP_"' in shown
