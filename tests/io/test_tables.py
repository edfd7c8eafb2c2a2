import csv
import gzip
import io
import json

import numpy as np
import openpyxl
import pytest

from conceptmatch import ConceptMatchError, ConceptMatchWarning
from conceptmatch.io import excel, tables
from conceptmatch.io.spreadsheets import from_text
from conceptmatch.io.tables import write_rows

COLUMNS = {"text": str, "n": int, "score": float, "flag": bool}
TEXTS = ["=1+1", "#N/A", "007", "SEPT2", "-x", "null", ' a\t"b",\r\nc<&> ', "\r", "β😀", "'=a"]
ROWS = [(text, n, n / 4, n % 2 == 0) for n, text in enumerate(TEXTS)] + [("last", None, None, None)]


def read(path):
    if path.suffix == ".parquet":
        return [
            tuple(row.values()) for row in pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist()
        ]
    if path.suffix == ".jsonl":
        return [tuple(json.loads(line).values()) for line in path.read_bytes().splitlines()]
    if path.suffix == ".xlsx":
        return list(openpyxl.load_workbook(path).active.values)[1:]
    with path.open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.reader(lines, "excel" if path.suffix == ".csv" else "excel-tab"))[1:]
    return [
        (from_text(t) if path.suffix == ".csv" else t, *(json.loads(c.lower() or "null") for c in rest))
        for t, *rest in rows
    ]


@pytest.mark.parametrize("format", tables.FORMATS)
@pytest.mark.parametrize("rows", [ROWS, []], ids=["rows", "empty"])
def test_a_table_reads_back(tmp_path, monkeypatch, format, rows):
    if format == "parquet":
        pytest.importorskip("pyarrow", reason="needs the parquet extra")
    monkeypatch.setattr(tables, "_CHUNK_ROWS", 3)
    monkeypatch.setattr(tables, "_ROW_GROUP_BYTES", 150)
    write_rows(tmp_path / f"t.{format}", COLUMNS, iter(rows))
    assert read(tmp_path / f"t.{format}") == rows
    write_rows(tmp_path / f"t.{format}", COLUMNS, [("\ud800", np.int64(1), np.nan, np.True_)])
    assert read(tmp_path / f"t.{format}") == [("\ud800" if format == "jsonl" else "?", 1, None, True)]


def test_a_spreadsheet_runs_nothing(tmp_path):
    write_rows(tmp_path / "t.xlsx", {"=h": str}, [[text] for text in [*TEXTS, "a\x0bb_x0041_"]])
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows]
    assert {(cell.data_type, cell.quotePrefix) for cell in cells} == {("s", True)}
    assert cells[-1].value == "a_x000B_b_x005F_x0041_"
    write_rows(tmp_path / "t.csv", {"=h": str, "n": int}, [["=1+1", -1]])
    assert (tmp_path / "t.csv").read_bytes() == "\ufeff'=h,n\r\n'=1+1,-1\r\n".encode()


@pytest.mark.parametrize(
    ("rows", "message"),
    [([["a"]] * 3, "at most 3 rows"), ([["😀" * 16_384]], "row 2, column text: .* 32,767 characters")],
)
def test_what_excel_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, monkeypatch, rows, message):
    monkeypatch.setattr(excel, "MOST_ROWS", 3)
    write_rows(path := tmp_path / "t.xlsx", {"text": str}, [["a" * 32_767], ["b"]])
    with pytest.raises(ConceptMatchError, match=message):
        write_rows(path, {"text": str}, rows)
    assert read(path) == [("a" * 32_767,), ("b",)] and list(tmp_path.iterdir()) == [path]


def test_the_suffix_decides_and_an_unknown_one_is_named(tmp_path):
    write_rows(tmp_path / "t.NDJSON.gz", {"a": int}, [[1]])
    assert gzip.decompress((tmp_path / "t.NDJSON.gz").read_bytes()) == b'{"a": 1}\n'
    for name in "t.xls", "t.tsv.zip", "t":
        with pytest.warns(ConceptMatchWarning, match=f"{name} is written as TSV"):
            write_rows(tmp_path / name, {"a": int}, [[1]])
        assert (tmp_path / name).read_bytes() == b"a\n1\n"
    with pytest.raises(ConceptMatchError, match="compressed already"):
        tables.table_format("t.xlsx.gz")


def test_unbuffered_standard_output_is_never_cut_short_in_silence(tmp_path, monkeypatch):
    resource = pytest.importorskip("resource", reason="needs POSIX limits")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with io.TextIOWrapper(io.FileIO(tmp_path / "out", "w"), write_through=True) as stdout:
        monkeypatch.setattr("sys.stdout", stdout)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
        try:
            with pytest.raises(OSError, match="too large: 'Standard output'"):
                write_rows("-", {"a": str}, [["a" * 200]])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_parquet_names_its_extra(monkeypatch):
    monkeypatch.setattr(tables, "find_spec", lambda name: None)
    with pytest.raises(ConceptMatchError, match="parquet extra"):
        tables.table_format("t.parquet")
