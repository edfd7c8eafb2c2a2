"""Documents as services export them: archives, citations as text, records, and input past the limit."""

import bz2
import gzip
import io
import json
import lzma
import tarfile

import pytest

from conceptmatch import ConceptMatchError, ConceptMatchWarning, Document, read_documents, write_annotations
from conceptmatch.formats.inputs import BrokenFile
from tests.io.test_spreadsheets import save

TWO = [("1", "Mast cells.\nThey grew well."), ("2", "A neuron.")]
EXPORTS = {
    "pubmed.txt": "\nPMID- 1\nOWN - NLM\nTI  - Mast\n      cells.\nAB  - They grew\n      well.\n"
    "FAU - A, B\n\nPMID- 2\nTI  - A neuron.\nMH  - Mast Cells\n",
    "a.ris": "TY  - JOUR\nAN  - 1\nT1  - Mast cells.\nAB  - They grew well.\nER  -\n\n"
    "TY  - JOUR\nTI  - A neuron.\nAN  - 2\nER  -\n",
    "abstract.txt": "1. Cell. 2020;1:3.\n\nMast cells.\n\nA B(1).\n\nAuthor information:\n(1)Here.\n\n"
    "They grew\nwell.\n\n© 2020.\n\nDOI: 10.1/x\nPMID: 1 [Indexed for MEDLINE]\n\n"
    "Conflict of interest statement: No.\n\n\n"
    "2. Cell. 2021.\n\nA neuron.\n\n[No authors listed]\n\nPMID: 2\n",
    "a.jsonl": '{"pmid": 1, "title": "Mast cells.", "abstractText": "They grew well."}\n'
    '{"pmid": 2, "title": "A neuron.", "note": "It has no abstract."}\n',
}


def tar(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_has_a_document_per_record(read, name, end):
    assert read(name, EXPORTS[name].replace("\n", end)) == TWO


@pytest.mark.parametrize("field", ['"body": "Cells"', '"summary": "The cells were counted."'])
def test_a_title_is_not_taken_for_the_whole_text(read, field):
    with pytest.raises(ConceptMatchError, match=r"--text-column title --text-column (body|summary)"):
        read("a.jsonl", f'{{"title": "T", {field}}}')
    with pytest.warns(ConceptMatchWarning, match="did not read title"):
        assert read("a.jsonl", '{"title": "T", "text": "B"}') == [("a-1", "B")]


@pytest.mark.parametrize("name", ["n.csv", "n.xlsx", "n.parquet"])
def test_a_table_keeps_the_columns_asked_for(tmp_path, name):
    path = save(tmp_path / name, [["ID", "Age", "Text"], [7, 40, "Fever."]])
    assert list(read_documents(path)) == [Document("7", "Fever.")]
    assert next(read_documents(path, keep_column=["age", "ID"])).fields == (("age", "40"), ("ID", "7"))
    with pytest.raises(ConceptMatchError, match="no column 'sex' to keep, only ID, Age, Text"):
        next(read_documents(path, keep_column="sex"))


def test_a_field_that_a_record_lacks_is_empty(tmp_path):
    (tmp_path / "n.jsonl").write_text('{"text": "a", "age": 4.0}\n{"text": "b"}')
    with pytest.warns(ConceptMatchWarning, match="no field 'sex'"):
        documents = list(read_documents(tmp_path, keep_column=["age", "sex"]))
    assert [dict(d.fields) for d in documents] == [{"age": "4", "sex": ""}, {"age": "", "sex": ""}]


@pytest.mark.parametrize(
    ("name", "pack"),
    [("tar", bytes), ("tgz", gzip.compress), ("tar.bz2", bz2.compress), ("tar.xz", lzma.compress)],
)
def test_an_archive_has_a_document_per_member(read, name, pack):
    members = {"x/1.txt": b"a", "x/._1.txt": b"\xff", "x/f.jpg": b"\xff", "2.txt.gz": gzip.compress(b"b")}
    with pytest.warns(ConceptMatchWarning, match=r"Skipped 1 file.*f\.jpg"):
        assert read(f"a.{name}", pack(tar(members))) == [("1", "a"), ("2", "b")]


@pytest.mark.parametrize("beyond", [0, 700, 1300, 1900])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_bad_member_is_one_document_and_half_an_archive_is_a_broken_file(read, pack, beyond):
    members = {"bad.xml": b"<article><", **{f"{n}.txt": str(n).encode() * 999 for n in range(300)}}
    whole, errors = pack(tar(members)), []
    assert (
        0
        < len(
            read(
                "a.tar.gz",
                whole[: len(whole) // 2 + beyond // (1 if pack is bytes else 10)],
                on_error=errors.append,
            )
        )
        < 300
    )
    assert type(errors[0]) is ConceptMatchError
    assert type(errors[-1]) is BrokenFile


@pytest.mark.parametrize("wrap", ["\n".join, lambda lines: f"[{','.join(lines)}]"])
@pytest.mark.parametrize("name", ["b.json", "b.jsonl"])
def test_bioc_documents_without_a_collection(read, name, wrap):
    lines = [json.dumps({"id": id, "passages": [{"offset": 0, "text": text}]}) for id, text in TWO]
    assert read(name, wrap(lines)) == TWO


def test_a_lone_surrogate_reads_back_from_bioc_json(tmp_path):
    write_annotations([(Document("a", "x\ud800 y\udc00"), [])], tmp_path / "a.json")
    assert next(read_documents(tmp_path / "a.json")).text == "x\ud800 y\udc00"


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.jsonl", '{"text": "%s"}'),
        ("a.csv", "text\n%s"),
        ("a.pubtator", "1|t|%s"),
        ("a.json", '{"documents": [{"passages": [{"offset": 0, "text": "%s"}]}]}'),
        ("a.nxml", "<article><body><p>%s</p></body></article>"),
        ("a.xml", "<collection><document><passage><text>%s</text></passage></document></collection>"),
        ("a.xml", "<PubmedArticleSet><PubmedArticle>%s</PubmedArticle></PubmedArticleSet>"),
    ],
)
def test_a_document_past_the_limit_is_refused_before_it_is_read_whole(tmp_path, monkeypatch, name, layout):
    monkeypatch.setenv("CONCEPTMATCH_MAX_DOCUMENT_CHARS", "1000")
    # A reader that went on to the end would find the file cut short.
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress((layout % ("a" * 12_000_000)).encode(), 1)[:-20])
    with pytest.raises(ConceptMatchError, match="CONCEPTMATCH_MAX_DOCUMENT_CHARS"):
        next(read_documents(tmp_path / f"{name}.gz"))


def test_the_line_after_one_past_the_limit_is_read(read, monkeypatch):
    monkeypatch.setenv("CONCEPTMATCH_MAX_DOCUMENT_CHARS", "1000")
    errors = []
    assert read("a.jsonl", f'{{"text": "{"a" * 300_000}"}}\n{{"text": "b"}}', on_error=errors.append) == [
        ("a-2", "b")
    ]
    assert [type(error) for error in errors] == [ConceptMatchError]
