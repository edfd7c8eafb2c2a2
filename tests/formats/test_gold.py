"""Gold and predictions in."""

import re
import warnings

import pytest

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Document, Mention
from conceptmatch.formats import knowtator
from conceptmatch.formats.reading import read_gold, read_predictions

TEXT = "α and β cells\nmast cells"
MAST = Mention("CL:3", ((14, 24),))
KNOWTATOR = """<annotations textSource="a.txt">
<annotation><mention id="m1"/><span start="8" end="13"/><span start="0" end="1"/>
<spannedText>α ... cells</spannedText></annotation>
<annotation><mention id="m2"/></annotation>
<classMention id="m1"><mentionClass id="CL:1">alpha cell</mentionClass></classMention></annotations>"""


def test_brat_ids_come_from_types_or_normalisations(folder):
    lines = [
        "N1\tReference T1 CL:CL:1\talpha cell",
        "T1\tCell 0 1;8 13\tα cells",
        "T2\tCell 6 13\tβ cells",
        "N2\tReference T2 CL:2\tbeta cell",
        "N3\tReference T2 CL:22",
        "",
        "T3\tCL:3 14 24\tmast cells ",
        "R1\tNear Arg1:T1 Arg2:T2",
        "A1\tNegated T1",
        "#1\tAnnotatorNotes T1\tunsure",
    ]
    gold = read_gold(
        folder({"a.txt": TEXT, "a.ann": "\ufeff" + "\r\n".join(lines), "b.txt": "", "b.ann": ""})
    )
    beta = ((6, 13),)
    mentions = Mention("CL:1", ((0, 1), (8, 13))), Mention("CL:2", beta), Mention("CL:22", beta), MAST
    assert gold == [Document("a", TEXT, mentions), Document("b")]


@pytest.mark.parametrize(
    ("text", "offsets"),
    [("a\r\nb\r\nmast", "6 10"), ("a\r\nb\r\nmast", "4 8"), ("𝛼𝛽𝛼𝛽 .mast", "10 14"), ("αβαβ .mast", "10 14")],
    ids=["as saved", "CR LF added later", "UTF-16 units", "bytes"],
)
def test_offsets_in_other_units_are_proved_by_their_quotes(folder, text, offsets):
    (document,) = read_gold(folder({"a.txt": text, "a.ann": f"T1\tX {offsets}\tmast"}))
    assert (document.text, document.mentions) == (text, (Mention("X", ((6, 10),)),))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T2\tX 15 19\tmast", "'ast ', not 'mast', which stands 1 earlier"),
        ("T2\tX 13 17\tmast", "which stands 1 later"),
        ("T2\tX 0 1;7 12\tα cells", "not 'α cells'"),
        ("T2\tX 19 99\tcells", "past the end"),
        ("T2\tX 5 5\t", "must end after it starts"),
        ("T2\tX 14\tmast", "expected 'T1<tab>"),
        ("N1\tReference T9 CL:1\tx", "T9 must be the label"),
    ],
)
def test_bad_gold_names_the_file_and_line(folder, line, message):
    with pytest.raises(ConceptMatchError, match=rf"a\.ann, line 2: .*{re.escape(message)}"):
        read_gold(folder({"a.txt": TEXT, "a.ann": f"T1\tX 0 1\tα\n{line}\n"}))


def test_files_on_one_side_are_reported(folder):
    with pytest.raises(ConceptMatchError, match="holds no gold"):
        read_gold(folder({"lone.txt": TEXT}))
    with pytest.warns(ConceptMatchWarning, match=r"lone\.txt"):
        assert len(read_gold(folder({"a.txt": TEXT, "a.ann": ""}))) == 1
    with pytest.raises(ConceptMatchError, match=r"b\.ann has no text"):
        read_gold(folder({"b.ann": ""}))


def test_a_gold_document_may_not_come_twice(folder):
    with pytest.raises(ConceptMatchError, match="two different documents 'a'"):
        read_gold(folder({"x/a.txt": "cell", "x/a.ann": "", "y/a.txt": "cell", "y/a.ann": "T1\tX 0 4\tcell"}))


@pytest.mark.parametrize("texts", ["c/CL/CL/k", "c/CL/CL/k/texts", "c/CL/CL/texts", "articles/txt"])
def test_knowtator_finds_its_texts(folder, texts):
    root = folder({"c/CL/CL/k/a.txt.knowtator.xml": KNOWTATOR, f"{texts}/a.txt": TEXT}) / "c/CL/CL/k"
    mentions = (Mention("CL:1", ((0, 1), (8, 13))),)
    assert read_gold(root) == [Document("a", TEXT, mentions)]
    assert knowtator.read_mentions(root / "a.txt.knowtator.xml") == mentions


def test_knowtator_is_checked_against_its_text(folder):
    with pytest.raises(ConceptMatchError, match=r"a\.xml, line 2: the text at"):
        read_gold(folder({"a.xml": KNOWTATOR, "a.txt": " " + TEXT}))


def test_pubtator_has_composite_ids_and_relations(folder):
    lines = [
        "1|t|α and β cells",
        "1|a|mast cells",
        "1\t0\t13\tα and β cells\tCell\tCL:1|CL:2\tα cells|β cells",
    ]
    lines += ["1\t14\t18\tmast\tCell", "1\tCID\tCL:1\tCL:2"]
    (document,) = read_gold(folder({"gold.txt": "\r\n".join(lines)}) / "gold.txt")
    assert document.text == TEXT
    assert [(m.id, m.start) for m in document.mentions] == [("CL:1", 0), ("CL:2", 0), ("Cell", 14)]
    with pytest.raises(ConceptMatchError, match="line 4: the text at 14 18"):
        read_gold(folder({"gold.txt": "\n".join(lines).replace("18\tmast", "18\tmust")}))


@pytest.mark.parametrize("format", ["bioc_xml", "bioc_json"])
@pytest.mark.parametrize("byte_offsets", [False, True])
def test_bioc_of_another_writer_in_characters_or_bytes(folder, format, byte_offsets):
    bconv = pytest.importorskip("bconv", reason="needs the test extra")
    root = folder({"p": "1|t|α β\n1|a|γδ mast cells\n1\t2\t3\tβ\tX\tX:1\n1\t7\t11\tmast\tX\tX:2\n"})
    path = root / f"gold.{format[5:]}"
    bconv.dump(bconv.load(root / "p", fmt="pubtator"), path, fmt=format, byte_offsets=byte_offsets)
    (document,) = read_gold(path)
    assert [(m.id, document.text[m.start : m.end]) for m in document.mentions] == [
        ("X:1", "β"),
        ("X:2", "mast"),
    ]


def test_predictions_need_no_text_and_skip_malformed_lines(folder):
    root = folder({"a.bionlp": "T1\tCL:3 14 24;\tmast cells ...\nT2\tCL:1 0\tα\n"})
    with pytest.warns(ConceptMatchWarning, match=r"Skipped 2 malformed.*a\.bionlp, line 2"):
        assert read_predictions(root) == [Document("a", "", (MAST,))]
    with pytest.raises(ConceptMatchError, match="No line is like that"):
        read_predictions(folder({"a.bionlp": "nonsense"}))


def test_predictions_from_a_spreadsheet(folder):
    table = "Run 3\r\nID;End;Start;Document\r\nCL:3;24.0;14;a\r\n;;;\r\nCL:3;24;14;a\r\n"
    assert read_predictions(folder({"p.csv": table}) / "p.csv") == [Document("a", "", (MAST,))]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.tsv", "document\tstart\tend\tid\na\tone\t4\tX", "line 2: an offset must be a whole number"),
        ("p.tsv", "document\tstart\tend\tid\tspans\na\t0\t9\tX\t0 1;3 4", "line 2: spans must run"),
        ("p.tsv", "a\t0\t4\tX", "needs the columns document, start, end, id"),
        ("p.jsonl", '{"document": "a", "start": 0, "end": 4}', "line 1 has no id"),
    ],
)
def test_bad_predictions_are_named(folder, name, content, message):
    with pytest.raises(ConceptMatchError, match=message):
        read_predictions(folder({name: content}) / name)


def test_objects_pass_through():
    documents = [Document("a", TEXT, (MAST,))]
    found = Annotator({"CL:3": "mast cell"}, preset="conceptmapper").annotate(TEXT)
    assert (
        read_gold(iter(documents))
        == read_predictions(documents)
        == read_predictions({"a": found})
        == documents
    )


def test_biobert_has_fifty_malformed_lines(shared):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert all(read_predictions(path) for path in (shared / "reference/biobert").iterdir())
    counts = [re.match(r"Skipped (\d+) malformed", str(warning.message)) for warning in caught]
    assert sum(int(count[1]) for count in counts if count) == 50


def test_craft_is_read_in_its_own_layout(shared):
    (path,) = shared.glob("mirror/*/CRAFT/*/concept-annotation/GO_MF/GO_MF/knowtator")
    gold = read_gold(path)
    assert (len(gold), sum(len(d.mentions) for d in gold)) == (97, 469)


@pytest.mark.parametrize("name", ["BC5CDR-example", "elliptic-coordination"])
def test_public_samples_have_the_same_mentions_in_brat_and_bioc(shared, name):
    paths = f"brat/{name}.ann", f"bioc_xml/{name}.xml", f"bioc_json/{name}.json"
    first, *others = (read_predictions(shared / "samples/bconv" / path)[0].mentions for path in paths)
    assert first
    assert others == [first, first]
