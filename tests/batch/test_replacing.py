"""No command costs anybody's work, and no result outlives what it was made of."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from openpyxl.comments import Comment

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, write_annotations
from conceptmatch.batch.ledger import outdated
from conceptmatch.cli import commands
from conceptmatch.io.spreadsheets import read_table

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
FILES = {
    "terms.csv": "id,name\nHP:1,fever\nHP:2,cough\n",
    "notes.csv": "id,patient,text\nn1,P1,Fever.\nn2,P2,Cough.\n",
    "texts/a.txt": "Fever.",
    "texts/b.txt": "Cough.",
    "gold/a.txt": "Fever.",
    "gold/a.ann": "T1\tHP:1 0 5\tFever\n",
}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONCEPTMATCH_CACHE", str(tmp_path / "cache"))
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def cm(line, status=0):
    name, *rest = line.split()
    result = CliRunner().invoke(commands, [name, "-d", "terms.csv", *rest], catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def refused(line, path):
    before = Path(path).read_bytes()
    with pytest.raises(ConceptMatchError, match="--force"):
        cm(line)
    assert Path(path).read_bytes() == before


def listing(folder):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


@pytest.mark.parametrize(
    ("line", "path"),
    [
        *((f"annotate texts -o o.{end}", f"o.{end}") for end in ("tsv", "csv.gz", "xlsx", "xml", "html")),
        ("annotate texts -o o.pubtator", "o.pubtator"),
        ("annotate texts --review r.csv", "r.csv"),
        ("annotate texts -o out/", "out/b.tsv"),
        ("annotate texts -f brat -o out", "out/b.ann"),
        ("annotate texts -f phenopacket -o out", "out/b.json"),
        ("count found.tsv -o c.tsv", "c.tsv"),
        ("count found.tsv --chart c.svg", "c.svg"),
        ("map notes.csv --column text -o m.csv", "m.csv"),
        ("map notes.csv --column text -o m.sssom.tsv", "m.sssom.tsv"),
        ("map notes.csv --column text --save g", "g"),
        ("export -o d.xml", "d.xml"),
        ("build -o i", "i"),
        ("build -o i --remarks r.tsv", "r.tsv"),
        ("fit --gold gold -o i --table t.csv", "t.csv"),
    ],
)
def test_only_an_empty_file_or_our_own_untouched_output_is_replaced(line, path):
    cm("annotate texts -o found.tsv")
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("A year's work\n")
    refused(line, path)
    cm(f"{line} --force")
    Path(path).write_text("")
    cm(line)
    cm(line)
    if path not in ("i", "g"):
        with Path(path).open("ab") as stream:
            stream.write(b"\n")
        refused(line, path)


def test_a_report_s_edited_preset_stays():
    line = "tune --gold gold --out study --grid stemmer=none -j 1"
    Path("study").mkdir()
    Path("study/report.html").write_text("Mine")
    refused(line, "study/report.html")
    cm(f"{line} --force")
    preset = next(Path("study").rglob("*.toml"))
    preset.write_text(preset.read_text() + "# mine\n")
    refused(line, preset)


@pytest.mark.parametrize(
    "suffix", ["tsv", "csv", "xlsx", "jsonl", "tsv.gz", "xml", "json", "html", "pubtator"]
)
def test_an_output_from_another_machine_is_known_by_its_looks(suffix):
    cm(f"annotate notes.csv -o o.{suffix}")
    shutil.rmtree("cache")
    cm(f"annotate texts -o o.{suffix}")


def test_work_in_a_table_from_another_machine_is_seen():
    for line in "--review r.csv", "-o o.tsv", "-o o.xlsx":
        cm(f"annotate notes.csv {line}")
    shutil.rmtree("cache")
    Path("r.csv").write_bytes(Path("r.csv").read_bytes().replace(b"Cough.,,", b"Cough.,no,"))
    Path("o.tsv").write_text(Path("o.tsv").read_text().replace("\n", "\tcomment\n"))
    book = openpyxl.load_workbook("o.xlsx")
    book.active["A2"].comment = Comment("Ask her", "me")
    book.save("o.xlsx")
    for path in "r.csv", "o.tsv", "o.xlsx":
        refused(f"annotate notes.csv -o {path}", path)


def test_a_damaged_record_is_begun_again():
    cm("annotate texts -o o.tsv")
    next(Path("cache").rglob("*.sqlite")).write_bytes(b"damaged" * 999)
    cm("annotate texts -o o.tsv")
    Path("o.tsv").write_text(Path("o.tsv").read_text().replace("HP:1", "HP:2"))
    refused("annotate texts -o o.tsv", "o.tsv")


def test_hand_made_brat_is_refused_before_anything_is_added_to_it():
    refused("annotate texts -f brat -o gold", "gold/a.ann")
    assert listing("gold") == ["a.ann", "a.txt"]
    Path("gold/n1.ann").write_text("T1\tHP:2 0 5\tFever\n")
    assert "--force" in cm("annotate notes.csv -f brat -o gold", status=1).stderr
    assert "HP:2" in Path("gold/n1.ann").read_text()


def test_python_obeys_the_same_rule():
    results = [("a", Annotator("terms.csv").annotate("fever"))]
    with pytest.raises(ConceptMatchError, match="force=True"):
        write_annotations(results, "notes.csv")
    write_annotations(results, "notes.csv", force=True)
    assert "HP:1" in Path("notes.csv").read_text()


@posix
def test_standard_input_is_an_input_even_with_force():
    with Path("notes.csv").open() as stdin:
        line = [
            sys.executable,
            *["-m", "conceptmatch", "annotate", "-d", "terms.csv", "-o", "notes.csv", "--force"],
        ]
        assert b"also an input" in subprocess.run(line, stdin=stdin, capture_output=True).stderr
    assert Path("notes.csv").read_text() == FILES["notes.csv"]


@posix
@pytest.mark.parametrize("line", ["annotate texts -o f.tsv", "build -o f.tsv", "export -o f.tsv"])
def test_a_file_keeps_its_mode(line):
    Path("f.tsv").touch(0o600)
    cm(line)
    assert stat.S_IMODE(Path("f.tsv").stat().st_mode) == 0o600
    Path("f.tsv").chmod(0o400)
    refused(line, "f.tsv")


@pytest.mark.parametrize("suffix", ["tsv", "csv"])
def test_a_review_sheet_runs_no_formula(suffix):
    Path("n.csv").write_text("id,text\n=1+1,- fever\n")
    cm(f"annotate n.csv --review r.{suffix}")
    assert "'=1+1" in (sheet := Path(f"r.{suffix}").read_text()) and "'- fever" in sheet


def test_a_corrected_patient_leaves_no_old_packet():
    line = "annotate notes.csv -f phenopacket --patient-column patient -o out"
    Path("other.csv").write_text("id,patient,text\nn9,P9,Fever.\n")
    cm(line.replace("notes", "other"))
    cm(line)
    Path("notes.csv").write_text(FILES["notes.csv"].replace("P2", "P3"))
    cm(line)
    assert listing("out") == ["P1.json", "P3.json", "P9.json"]
    Path("out/P3.json").write_text("{}")
    Path("notes.csv").write_text(FILES["notes.csv"])
    with pytest.warns(ConceptMatchWarning, match="P3.json is no result of this run, but stays"):
        cm(line)


@pytest.mark.parametrize(("format", "end"), [("tsv", "tsv"), ("phenopacket", "json")])
def test_the_results_of_an_input_that_left_its_folder_are_set_aside(format, end):
    cm(f"annotate texts -f {format} -o out/")
    Path("texts/b.txt").rename("texts/c.txt")
    with pytest.warns(ConceptMatchWarning, match="Moved 1 result"):
        cm(f"annotate texts -f {format} -o out/")
    assert listing("out") == [f"a.{end}", f"c.{end}"] and listing("out/.conceptmatch-gone") == [f"b.{end}"]


def test_what_is_outdated_in_a_folder():
    def names():
        return sorted(path.name for path in outdated(Path("out")))

    for format in "tsv", "jsonl", "html":
        cm(f"annotate texts -o out/ -f {format}")
    assert names() == ["a.tsv", "b.tsv"]
    assert "2 finished" in cm("annotate texts -o out/").stderr
    assert names() == ["a.jsonl", "b.jsonl"]
    Path("texts/b.txt").unlink()
    Path("out/found.incomplete.tsv").touch()
    assert names() == ["a.jsonl", "b.html", "b.jsonl", "b.tsv", "found.incomplete.tsv"]
    Path("texts/a.txt").unlink()
    assert names() == ["a.jsonl", "b.jsonl", "found.incomplete.tsv"]


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_a_huge_integer_is_written_as_text(suffix):
    pytest.importorskip("pyarrow", reason="needs the parquet extra")
    Path("b.jsonl").write_text(f'{{"s": "fever", "n": {10**23 + 1}}}\n{{"s": "cough", "n": 1}}\n')
    cm(f"map b.jsonl --column s -o o.{suffix}")
    assert [row["n"] for _, row in read_table(f"o.{suffix}", ["n"])] == [str(10**23 + 1), "1"]


def test_an_extra_column_of_cues_is_named():
    Path("cues.csv").write_text("cue,kind,role,remarks\nzero,negated,before,ours\n")
    with pytest.warns(ConceptMatchWarning, match="remarks"):
        assert Annotator("terms.csv", assertions="cues.csv").annotate("zero fever")[0].assertion.negated


@pytest.mark.parametrize(
    ("flags", "output"), [("", "out/notes.tsv"), ("-f phenopacket --patient-column patient", "out/P1.json")]
)
def test_the_results_of_another_input_stay(flags, output):
    for folder, text in ("May", "Fever."), ("June", "Cough and cough."):
        Path(folder).mkdir()
        Path(folder, "notes.csv").write_text(f"patient,text\nP1,{text}\n")
    cm(f"annotate May -o out/ {flags}")
    refused(f"annotate June -o out/ {flags}", output)
    shutil.rmtree("May")
    refused(f"annotate June -o out/ {flags}", output)
    cm(f"annotate June -o out/ {flags} --force")
    cm(f"annotate June -o out/ {flags} --find-all-matches")
    assert "cough" in Path(output).read_text()


def test_inputs_that_have_moved_keep_their_outputs():
    cm("annotate texts -o out/")
    Path("texts").rename("moved")
    assert "2 annotation(s)" in cm("annotate moved -o out/").stderr
