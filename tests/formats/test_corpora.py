"""Gold as public corpora and other tools lay it out."""

import csv
import tarfile
import zipfile

import pytest

from conceptmatch import (
    Annotator,
    ConceptMatchError,
    ConceptMatchWarning,
    Document,
    Mention,
    read_documents,
    write_annotations,
)
from conceptmatch.formats.ids import split_ids
from conceptmatch.formats.reading import read_gold, read_predictions

TEXT = "Big mast cells grew."
MAST = Mention("CL:97", ((4, 14),))
GOLD = [Document("a", TEXT, (MAST,))]
KNOWTATOR = (
    '<knowtator-project><document id="a" text-file="a.txt"><annotation id="1"><class id="CL:97"/>'
    '<span start="4" end="14">mast cells</span></annotation><graph-space/></document></knowtator-project>'
)
LAYOUTS = {
    "blocks": {"g.tsv": f"a\r\n{TEXT}\r\n4\t14\tmast cells\tCL:97\r\n\r\n"},
    "two folders": {"Text/a": TEXT, "Annotations/a": "4:14\tCL:97\tmast cells"},
    "first GSC": {"Text/a": TEXT, "Annotations/a": "[4::14]\tCL_97 | mast cells\n"},
    "code in a note": {"a.txt": TEXT, "a.ann": "T1\tCELL 4 14\tmast cells\n#1\tAnnotatorNotes T1\tCL:97"},
    "database": {"a.txt": TEXT, "a.ann": "T1\tCell 4 14\tmast cells\nN1\tReference T1 Cells:CL:97\tx"},
    "a1": {"a.txt": TEXT, "a.a1": "T1\tCL:97 4 14\tmast cells"},
    "a1 and a2": {
        "a.txt": TEXT,
        "a.a1": f"T1\tTitle 0 20\t{TEXT}\nT2\tCell 4 14\tmast cells",
        "a.a2": "N1\tCells Annotation:T2 Referent:CL:97\nR1\tIn Arg:T2 Arg2:T2",
    },
    "Knowtator 2": {"Articles/a.txt": TEXT, "Annotations/a.xml": KNOWTATOR},
    "texts in the rows": {"g.tsv": f"StringID\tText\tTerm\tNegated\tSpans\na\t{TEXT}\tCL:97\tNA\t4-14\n"},
    "table and texts": {"texts/a.txt": TEXT, "g.csv": "ID,File Name,Begin,End,Code\n1,a.txt,4,14,CL:97\n"},
    "table and records": {"n.csv": f"id,text\na,{TEXT}\n", "g.csv": "document,start,end,id\na,4,14,CL:97\n"},
}


def packed(root, path):
    files = [file for file in sorted(root.rglob("*")) if file.is_file()]
    with zipfile.ZipFile(path, "w") if path.suffix == ".zip" else tarfile.open(path, "w:gz") as archive:
        for file in files:
            (archive.write if path.suffix == ".zip" else archive.add)(
                file, f"corpus/{file.relative_to(root)}"
            )
    return path


@pytest.mark.filterwarnings("error::conceptmatch.ConceptMatchWarning")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_gold_and_input_as_a_folder_or_an_archive(folder, tmp_path_factory, layout):
    root, out = folder(LAYOUTS[layout]), tmp_path_factory.mktemp("packed")
    for source in root, packed(root, out / "c.tar.gz"), packed(root, out / "c.zip") / "corpus":
        assert read_gold(source) == GOLD
        assert list(read_documents(source)) == [Document("a", TEXT)]


def test_a_message_names_the_place_in_the_archive(folder, tmp_path_factory):
    archive = packed(folder({"a.txt": TEXT, "a.ann": "nonsense"}), tmp_path_factory.mktemp("p") / "c.zip")
    with pytest.raises(ConceptMatchError, match=r"c\.zip.corpus.a\.ann, line 1"):
        read_gold(archive)
    with pytest.raises(ConceptMatchError, match="no such file"):
        read_gold(archive / "other")


@pytest.mark.parametrize(
    ("value", "ids"),
    [
        ("D1|D2", "D1 D2"),
        ("OMIM:1+OMIM:2", "OMIM:1 OMIM:2"),
        ("7157,7158;7159", "7157 7158 7159"),
        ("D1|-1", "D1"),
        ("-1", ""),
        ("MESH:-1", ""),
        ("p|SUB|V|600|E", "p|SUB|V|600|E"),
        ("c|DEL|1314|,c|SUB|A|2|T", "c|DEL|1314| c|SUB|A|2|T"),
        ("c.123+1G>A", "c.123+1G>A"),
        ("8000/6/H", "8000/6/H"),
    ],
)
def test_ids_are_split_only_between_ids(value, ids):
    assert split_ids(value) == tuple(ids.split())


def test_a_placeholder_is_no_id_and_a_relation_no_mention(folder):
    lines = f"a|t|{TEXT}\na\t4\t14\tmast cells\tCell\tCL:97\na\t0\t3\tBig\tSize\t-1\na\tTranslation\tX to Y\n"
    with pytest.warns(ConceptMatchWarning, match="1 mention.*placeholder.*line 3"):
        assert read_gold(folder({"g.pubtator": lines}))[0].mentions == (MAST,)


def test_a_type_is_kept_of_gold_and_of_predictions_that_have_types(folder):
    lines = f"a|t|{TEXT}\na\t4\t14\tmast cells\tCell\tCL:97\na\t15\t19\tgrew\tProcess\tGO:1\n"
    path = (
        folder({"g.pubtator": lines, "p.tsv": "document\tstart\tend\tid\na\t15\t19\tGO:1\n"}) / "g.pubtator"
    )
    assert read_gold(path, type="cell")[0].mentions == (MAST,)
    assert read_predictions(path, type="Cell")[0].mentions == (MAST,)
    assert len(read_gold(path, type=["Cell", "Process"])[0].mentions) == 2
    assert read_predictions(path.with_name("p.tsv"), type="Cell")[0].mentions
    with pytest.raises(ConceptMatchError, match=r"no mention of the type 'Gene'.*Cell, Process"):
        read_gold(path, type="Gene")


def test_negated_rows_are_gold_only_if_asked_for(folder):
    rows = [f"a\t{TEXT}\tCL:97\tNA\t4-14", f"a\t{TEXT}\tX:1\tX\t0-3,9-14", "b\tNothing.\tNA\tNA\tNA"]
    root = folder({"g.tsv": "\n".join(["StringID\tText\tTerm\tNegated\tSpans", *rows])})
    assert read_gold(root) == [*GOLD, Document("b", "Nothing.")]
    assert read_gold(root, type="negated")[0].mentions == (Mention("X:1", ((0, 3), (9, 14))),)


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "parquet", "jsonl", "tsv.gz"])
def test_our_own_output_is_gold(tmp_path, suffix):
    if suffix == "parquet":
        pytest.importorskip("pyarrow", reason="needs the parquet extra")
    document = Document("=1", "A B and T cells")
    found = Annotator({"X:1": "B cell", "none": "T cell"}, coordination=True).annotate(document.text)
    mentions = {Mention.of(a.id, a.spans) for a in found}
    assert sorted(len(mention.spans) for mention in mentions) == [1, 2]
    write_annotations([(document, found)], tmp_path / f"found.{suffix}")
    (gold,) = read_gold(tmp_path / f"found.{suffix}")
    assert (gold.id, gold.text, set(gold.mentions)) == ("=1", "", mentions)
    (tmp_path / "=1.txt").write_text(document.text)
    assert read_gold(tmp_path)[0].text == document.text
    assert list(read_documents(tmp_path)) == [document]


def test_notes_with_a_start_and_an_end_in_time_are_documents(tmp_path):
    with (tmp_path / "n.csv").open("w", newline="") as out:
        csv.writer(out).writerows(
            [["doc_id", "start", "end", "code", "text"], ["a", "2020-01-02", "", "I1", TEXT]]
        )
    assert list(read_documents(tmp_path)) == [Document("a", TEXT)]


def bioc(text, quote, key="identifier"):
    annotation = (
        f'<annotation><infon key="type">Gene</infon><infon key="{key}">7157</infon>'
        f'<location offset="10" length="5"/><text>{quote}</text></annotation>'
    )
    passage = f"<passage><offset>10</offset><text>{text}</text>{annotation}</passage>"
    return {"g.xml": f"<collection><document><id>a</id>{passage}</document></collection>"}


@pytest.mark.parametrize("key", ["NCBI Gene identifier", "MeSH_ID", "Identifier"])
def test_any_infon_for_an_identifier_comes_before_the_type(folder, key):
    assert read_gold(folder(bioc("TGF-β", "TGF-β", key)))[0].mentions == (Mention("7157", ((10, 15),)),)


@pytest.mark.parametrize("quote", ["TGF-b", "TGF-beta", "tgf-β"])
def test_a_quote_in_another_spelling_is_read_with_a_warning(folder, quote):
    with pytest.warns(ConceptMatchWarning, match="spelled otherwise"):
        assert read_gold(folder(bioc("TGF-β rose", quote)))[0].mentions == (Mention("7157", ((10, 15),)),)
    with pytest.raises(ConceptMatchError, match="the text at 10 15 is 'TGF-β', not 'TNF-b'"):
        read_gold(folder(bioc("TGF-β rose", "TNF-b")))


def test_a_large_corpus_may_have_a_slip_but_not_a_shifted_document(folder):
    def corpus(slips):
        good = "".join(f"{n}\n{TEXT}\n4\t14\tmast cells\tCL:97\n\n" for n in range(400))
        return folder({"g.tsv": f"{good}a\n{TEXT}\n" + "5\t15\tmast cells\tCL:97\n" * slips})

    with pytest.warns(ConceptMatchWarning, match="1 mention.*slip.*line 1603.*1 earlier"):
        assert len(read_gold(corpus(1))) == 401
    with pytest.raises(ConceptMatchError, match="line 1603"):
        read_gold(corpus(3))


@pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")
@pytest.mark.parametrize(
    ("pattern", "inside", "documents", "mentions"),
    [
        ("spyysalo/*/*/*/test/*.txt", "", 100, 979),
        ("ncbi-nlp/*/*/data/corpus.zip", "corpus/GSC/GSCplus_test_gold.tsv", 206, 1949),
        ("tudorgroza/*/*/gsc-2024/*.tar.gz", "", 228, 2906),
        ("Ian-Campbell-Lab/*/*/*/*Dev.tsv", "", 454, 607),
        ("kathrynchapman/*/*/*/test-set", "", 300, 3635),
    ],
)
def test_public_corpora_are_read_as_published(shared, pattern, inside, documents, mentions):
    (path,) = shared.glob(f"mirror/{pattern}")
    gold = read_gold(path / inside)
    assert (len(gold), sum(len(d.mentions) for d in gold)) == (documents, mentions)
    assert {(d.id, d.text) for d in read_documents(path / inside)} == {(d.id, d.text) for d in gold}


def test_a_titled_table_of_numbered_documents_is_not_taken_for_blocks(folder):
    root = folder({"p.tsv": "Found\ndocument\tstart\tend\tid\n1\t4\t14\tCL:97\n"})
    assert read_predictions(root / "p.tsv") == [Document("1", "", (MAST,))]
