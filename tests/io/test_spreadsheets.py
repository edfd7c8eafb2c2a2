"""One table gives the same rows in every format."""

import csv
import gzip
import io
import random

import openpyxl
import pytest

from conceptmatch.errors import ConceptMatchError, ConceptMatchWarning
from conceptmatch.io.spreadsheets import Table, open_table, read_table

ROWS = [["Concept ID", "Name", "Age"], ["X:1", "mast cell", 3], ["X:2", 'a "b",\nc', None]]
EXPECTED = [{"id": "X:1", "name": "mast cell", "age": "3"}, {"id": "X:2", "name": 'a "b",\nc', "age": ""}]
COLUMNS = [("id", "concept_id"), "name"]


def save(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".parquet":
        pytest.importorskip("pyarrow", reason="needs the parquet extra")
        import pandas as pd

        pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(path)
    else:
        with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="") as out:
            csv.writer(out, delimiter="\t" if ".tsv" in path.name else ",").writerows(rows)
    return path


def cells(text, **how):
    found = Table(io.BytesIO(text.encode()), "t").cells(**how)
    return [row if isinstance(row, ConceptMatchError) else row[1] for row in found]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.tsv.gz", "t.xlsx", "t.parquet"])
def test_every_format_gives_the_same_rows_and_headings(tmp_path, name):
    with open_table(save(tmp_path / name, ROWS)) as table:
        assert table.has(COLUMNS) and not table.has(["synonym"])
        assert table.top()[:2] == [ROWS[0], ["X:1", "mast cell", "3"]]
        assert [row for _, row in table.rows(COLUMNS)] == EXPECTED
        assert table.headings == {"id": "Concept ID", "name": "Name", "age": "Age"}


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx"])
def test_a_title_above_the_header_or_no_header(tmp_path, name):
    titled = save(tmp_path / name, [["My terms"], [], *ROWS])
    assert list(read_table(titled, COLUMNS)) == list(zip((4, 5), EXPECTED, strict=True))
    with open_table(save(tmp_path / name, ROWS[1:2])) as table:
        assert list(table.rows(header=["id", "name", "age"])) == [(1, EXPECTED[0])]


def test_other_sheets_are_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Terms")
    for row in ROWS:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.warns(ConceptMatchWarning, match="read the sheet 'Terms', and not 'Sheet'"):
        assert [row for _, row in read_table(tmp_path / "t.xlsx", COLUMNS)] == EXPECTED


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_half_a_file_is_refused(tmp_path, name):
    path = save(tmp_path / name, ROWS)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(ConceptMatchError, match="damaged"):
        list(read_table(path, COLUMNS))


@pytest.mark.parametrize("names", [['"Bird-like" face', "b"], ['"open', "b"], ['"open', '5"'], ['5" x', '"']])
def test_quotes_that_enclose_no_cell_are_text(names):
    rows = [[str(n), name] for n, name in enumerate([*names, "last"])]
    assert cells("id\tname\n" + "".join("\t".join(row) + "\n" for row in rows)) == rows


def test_a_quoted_word_may_start_a_cell_between_commas():
    assert cells('id,name\n1,"Bird-like" face\n') == [["1", '"Bird-like" face']]


@pytest.mark.parametrize("separator", ",\t;")
def test_whatever_csv_writes_reads_back(separator):
    rng = random.Random(1)
    rows = [["x" + "".join(rng.choices('a "\n\r,;', k=rng.randrange(6))) for _ in "abc"] for _ in range(500)]
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([list("abc"), *rows])
    assert cells(out.getvalue()) == rows


def test_lines_that_each_reopen_a_quote_are_not_searched_again():
    """Each search would run to the end of the file, and all of them together for minutes."""
    found = cells("a\tb\n" + '5"\t"b\n' * 30_000 + '"c"\t"d\ne"\n')
    assert found == [['5"', '"b']] * 30_000 + [["c", "d\ne"]]


@pytest.mark.parametrize(
    ("value", "format", "shown"),
    [
        (7, "000", "007"),
        (123, "00000000", "00000123"),
        (12345, "000", "12345"),
        (1234567, r"000\-00\-0000", "001-23-4567"),
        (7, '"P0-"000', "P0-007"),
        (8.4, "000.00", "008.40"),
        (8.456, "000.00", "8.456"),
        (7, "0.00", "7"),
        (1234, "#,##0", "1234"),
    ],
)
def test_a_padded_number_is_read_as_excel_shows_it(tmp_path, value, format, shown):
    book = openpyxl.Workbook()
    book.active.append(["mrn"])
    book.active.cell(2, 1, value).number_format = format
    book.save(tmp_path / "t.xlsx")
    assert list(read_table(tmp_path / "t.xlsx", ["mrn"])) == [(2, {"mrn": shown})]


def test_a_bad_cell_of_parquet_names_its_row(tmp_path):
    pa, pq = (
        pytest.importorskip(m, reason="needs the parquet extra") for m in ("pyarrow", "pyarrow.parquet")
    )
    pq.write_table(pa.table({"day": pa.array([1, 2, 2**31 - 1, 4], pa.date32())}), tmp_path / "t.parquet")
    with pytest.raises(ConceptMatchError, match="line 4: a cell"):
        list(read_table(tmp_path / "t.parquet", ["day"]))
