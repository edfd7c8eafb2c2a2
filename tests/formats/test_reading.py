"""Documents in."""

import gzip
import json
import zipfile

import pytest

from conceptmatch import ConceptMatchError, ConceptMatchWarning, read_documents

PUBMED = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">11</PMID><Article>
  <ArticleTitle>Ca<sup>2+</sup> in <i>β</i> cells</ArticleTitle>
  <Abstract>
    <AbstractText Label="AIMS">Mast
        cells &amp; &alpha; cells.</AbstractText>
    <AbstractText Label="UNLABELLED"><b>No<i>ne</i></b>.</AbstractText>
    <CopyrightInformation>Ours.</CopyrightInformation>
  </Abstract></Article>
  <CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections>
  </CommentsCorrectionsList>
</MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>12</PMID><Book><BookTitle>Neurons</BookTitle></Book></BookDocument>
</PubmedBookArticle>
</PubmedArticleSet>
"""
JATS = """<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front><article-meta>
<article-id pub-id-type="pmid">5</article-id><article-id pub-id-type="pmc">7</article-id>
<title-group><article-title>On <italic>T</italic> cells</article-title></title-group>
<abstract><sec><title>Aims</title><p>To see.</p></sec></abstract></article-meta></front>
<body><sec><title>Results</title><p>CD4<sup>+</sup> cells<!-- no --> [<xref>1</xref>]
<fig><label>Figure 1</label><caption><p>A neuron.</p></caption></fig> grew
<tex-math>\\frac</tex-math>well.</p>
<table-wrap><table><tr><td>mast</td><td>cell</td></tr></table></table-wrap></sec></body>
<back><ref-list><ref><article-title>Other cells</article-title></ref></ref-list></back></article>"""


def test_text_keeps_its_line_ends_and_drops_a_byte_order_mark(read):
    assert read("v1.2.TXT", "\ufeffα\r\nβ\r\n") == [("v1.2", "α\r\nβ\r\n")]
    assert read("empty.txt", "") == [("empty", "")]
    assert read("notes.md", "<b>cell</b>") == [("notes.md", "<b>cell</b>")]


def test_another_encoding_is_named_not_guessed(read):
    with pytest.raises(ConceptMatchError, match=r"a\.txt is not UTF-8.*--encoding"):
        read("a.txt", "naïve".encode("cp1252"))
    assert read("a.txt", "naïve".encode("cp1252"), encoding="cp1252") == [("a", "naïve")]


def test_pubmed_keeps_inline_markup_and_labels(read):
    assert read("p.xml.gz", gzip.compress(PUBMED.encode())) == [
        ("11", "Ca2+ in β cells\nAIMS: Mast cells & α cells.\nNone."),
        ("12", "Neurons"),
    ]


def test_jats_has_a_section_per_block(tmp_path):
    (tmp_path / "a.nxml").write_text(JATS)
    (document,) = read_documents(tmp_path / "a.nxml")
    assert document.id == "PMC7"
    assert [(kind, document.text[start:end]) for kind, start, end in document.sections] == [
        ("title", "On T cells"),
        ("abstract", "Aims"),
        ("abstract", "To see."),
        ("heading", "Results"),
        ("paragraph", "CD4+ cells [1]"),
        ("paragraph", "Figure 1"),
        ("caption", "A neuron."),
        ("paragraph", "grew well."),
        ("table", "mast"),
        ("table", "cell"),
    ]


def test_records_by_default_and_named_fields(read):
    lines = '{"PMID": 3.0, "Title": "T", "Abstract": "A"}\n\n{"text": " b "}\n{"id": 0, "text": null}'
    assert read("d.jsonl", lines) == [("3", "T\nA"), ("d-2", " b "), ("0", "")]
    assert read("piped", lines)[0] == ("3", "T\nA")
    table = 'Export of today\r\n\r\nKey;Body Text\r\n007;"a; ""b""\r\nc"\r\n;\r\n'
    assert read("d.csv", table, text_column="body text", id_column="key") == [("007", 'a; "b"\r\nc')]
    assert read("one.csv", "text\nmast cells, and more\n") == [("one-1", "mast cells, and more")]
    with pytest.raises(ConceptMatchError, match="--text-column"):
        read("d.csv", table)


def test_a_long_cell_and_a_long_passage(read):
    text = "cell " * 2_100_000
    assert read("d.tsv", f"id\ttext\n1\t{text}\n") == [("1", text)]
    passage = f"<passage><offset>0</offset><text>{text}</text></passage>"
    assert read("d.xml", f"<collection><document><id>1</id>{passage}</document></collection>") == [
        ("1", text)
    ]


@pytest.mark.parametrize(
    "wrap", [lambda d: {"documents": d}, lambda d: [{"documents": d}], lambda d: {"PubTator3": d}]
)
def test_bioc_json_passages_lie_at_their_offsets(read, wrap):
    passages = [
        {"offset": 0, "text": "Title"},
        {"offset": 8, "sentences": [{"offset": 8, "text": "A."}, {"offset": 11, "text": "B."}]},
    ]
    assert read("b.json", "\ufeff" + json.dumps(wrap([{"id": 1, "passages": passages}]))) == [
        ("1", "Title\n  A. B.")
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.jsonl", '{"id":1,"text":"a"}\n{"id":2,"te\n{"id":3,"text":"c"}', r"d\.jsonl, line 2"),
        ("d.jsonl", '{"id":1,"text":"a"}\n{"id":2,"text":5}\n{"id":3,"text":"c"}', "line 2.*string"),
        ("d.jsonl", '{"id":1,"text":"a"}\n{"body":""}\n{"id":3,"text":"c"}', "line 2.*body.*--text-column"),
        ("d.csv", "id,text\n1,a\n2,b,b\n3,c\n", "line 3: 3 cells"),
        ("d.txt", "1|t|a\n\n2|a|b\n\n3|t|c\n", r"line 3: expected 'ID\|t\|title'"),
        ("d.txt", "1|t|a\n2|t|" + "b" * 30 + "\n3|t|c\n", "document 2 is over the limit.*MAX_DOCUMENT_CHARS"),
    ],
)
def test_a_bad_document_is_named_and_the_rest_are_kept(read, monkeypatch, name, content, message):
    monkeypatch.setenv("CONCEPTMATCH_MAX_DOCUMENT_CHARS", "20")
    errors = []
    assert read(name, content, on_error=errors.append) == [("1", "a"), ("3", "c")]
    assert len(errors) == 1
    with pytest.raises(ConceptMatchError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.xml", PUBMED[:600], r"p\.xml, line \d+: this is not well-formed"),
        ("p.xml.gz", gzip.compress(PUBMED.encode())[:-30], "truncated"),
        ("p.xml", "", r"p\.xml, line 1"),
        ("p.xml", "<rss/>", "not BioC, PubMed, JATS.*<rss>"),
        ("b.json", '{"documents": [{"id": "1", "passages": [{"off', "not valid JSON after 0 documents"),
        ("b.json", '{\n"text": "a"\n}', "line 1: expected one JSON object"),
        ("b.json", '[{"text": "a"}]', "Convert a JSON array"),
        ("b.json", '{"documents": [{"passages": ' + "[" * 200, "nested too deeply"),
        ("b.json", '{"documents": [{"text": "a"}]}', "not the shape of a BioC document.*passages"),
        ("a.ann", "T1\tX 0 1\ta", "holds annotations"),
    ],
)
def test_a_bad_file_is_named(read, name, content, message):
    with pytest.raises(ConceptMatchError, match=message):
        read(name, content)


def test_the_unpacked_size_is_limited(read, monkeypatch):
    monkeypatch.setenv("CONCEPTMATCH_MAX_FILE_BYTES", "1000")
    with pytest.raises(ConceptMatchError, match="CONCEPTMATCH_MAX_FILE_BYTES"):
        read("a.txt.gz", gzip.compress(b"a" * 5000))


def test_entities_are_neither_fetched_nor_expanded(read, tmp_path):
    (tmp_path / "other").write_text("private")
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities, title in [
        (f'<!ENTITY e9 SYSTEM "{(tmp_path / "other").as_uri()}">', "<ArticleTitle>&e9;</ArticleTitle>"),
        (f'<!ENTITY e0 "ha">{nested}', "<ArticleTitle>&e9;</ArticleTitle>"),
        (f'<!ENTITY e0 "ha">{nested}', '<Abstract><AbstractText Label="&e9;"/></Abstract>'),
    ]:
        article = f"<PubmedArticle><M><PMID>1</PMID>{title}</M></PubmedArticle>"
        with pytest.raises(ConceptMatchError, match="entity") as caught:
            read("p.xml", f"<!DOCTYPE x [{entities}]><PubmedArticleSet>{article}</PubmedArticleSet>")
        assert "private" not in str(caught.value)


def test_a_folder_is_read_in_order_without_its_clutter(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in "b.txt", "a.txt", "a.ann", ".DS_Store", "._a.txt", "annotation.conf", "paper.png":
        (tmp_path / name).write_text("x")
    with zipfile.ZipFile(tmp_path / "sub/c.txt.zip", "w") as archive:
        archive.writestr("c.txt", "x")
    with pytest.warns(ConceptMatchWarning, match=r"Skipped 1 file.*paper\.png"):
        assert [d.id for d in read_documents(tmp_path)] == ["a", "b", "c"]


def test_documents_come_before_the_file_ends(tmp_path):
    article = "<PubmedArticle><M><PMID>1</PMID></M></PubmedArticle>"
    (tmp_path / "p.xml").write_text("<PubmedArticleSet>" + article * 5000 + "<<<")
    assert next(read_documents(tmp_path / "p.xml")).id == "1"


@pytest.mark.parametrize("name", ["BC5CDR-example", "tutorial-example"])
def test_public_samples_have_one_text_in_every_format(shared, name):
    paths = [f"pxml/{name}.pxml", f"pubtator/{name}.txt", f"bioc_xml/{name}.xml", f"bioc_json/{name}.json"]
    documents = list(read_documents(shared / "samples/bconv" / path for path in paths))
    assert len(documents) == 4
    assert len({(d.id, d.text.rstrip()) for d in documents}) == 1


def test_the_public_jats_sample_has_the_paragraphs_of_its_plain_text(shared):
    (document,) = read_documents(shared / "samples/bconv/nxml")
    lines = (shared / "samples/bconv/txt/CRAFT-example.txt").read_text().splitlines()
    missing = [
        line
        for line in lines
        if len(line) > 400 and " ".join(line.split()) not in " ".join(document.text.split())
    ]
    assert not missing
