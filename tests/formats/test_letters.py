"""Word, PDF and HTML."""

import io
import json
import sys
import zlib
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, read_documents, write_annotations
from conceptmatch.cli import commands

docx = pytest.importorskip("docx", reason="needs the documents extra")

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
LONG = "She was seen with her parents, who have noticed that she tires easily, and has no"


def pdf(*pages, trailer="", deflate=False):
    """Each page is its drawing, or lines of x, y, text and perhaps a size."""
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        if not isinstance(page, str):
            page = "".join(
                f"BT /F {[*size, 12][0]} Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text, *size in page
            )
        page = zlib.compress(page.encode()).decode("latin-1") if deflate else page
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{font}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}{'/Filter/FlateDecode' * deflate}>>\nstream\n{page}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, own in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{own}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode("latin-1")


def lines(*texts, x=72, y=700):
    return [(x, y - 14 * n, text) for n, text in enumerate(texts)]


def word(*blocks):
    document, saved = docx.Document(), io.BytesIO()
    for at, block in enumerate(blocks):
        document.element.body.insert(
            at, docx.oxml.parse_xml(f"<w:sdt {W}><w:sdtContent>{block}</w:sdtContent></w:sdt>")
        )
    document.save(saved)
    return saved.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.fixture
def blocks(read):
    return lambda name, content, **options: read(name, content, **options)[0][1].split("\n\n")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<style>.fever{}</style><script>rash()</script><p>No rash</p><p>Seizures", ["No rash", "Seizures"]),
        (
            "<title>T</title><h1>A</h1>b<br>c<table><tr><td>d<td>e</table><ul><li>f<li>g",
            [*"TAbcde", "• f", "• g"],
        ),
        (
            "<p>heart\n   <b>fail</b>ure &lpar;B<sub>12</sub>&#146;s) a&shy;b &amp;lt;",
            ["heart failure (B12’s) ab &lt;"],
        ),
        ('<p hidden>a<p>b<span style="display: none">c<br></span><del>d</del><!-- e --><wbr>f', ["bf"]),
        ("<pre>a\n  b</pre></body></html><p>c", ["a\n  b", "c"]),
        ("<font>" * 1000 + "deep", ["deep"]),
        ('<meta charset="iso-8859-1"><p>Crohn’s'.encode("cp1252"), ["Crohn’s"]),
        ('\ufeff<meta charset="cp1252"><p>β', ["β"]),
    ],
    ids=range(8),
)
def test_html_is_read_as_it_is_shown(blocks, source, expected):
    assert blocks("a.html", source) == expected


def test_a_list_stays_under_its_heading(tmp_path):
    letter = docx.Document()
    for line in "He does not have:", "-rash", "-cough", "Family history", "-asthma", "-gout", "Now fever.":
        letter.add_paragraph(line.lstrip("-"), "List Bullet" if line[0] == "-" else None)
    letter.save(tmp_path / "a.docx")
    (tmp_path / "b.html").write_text(
        "<p>He does not have:<ul><li>rash<li><p>cough</p><li></ul>"
        "<h2>Family history</h2><ol><li>asthma<li>gout</ol><p>Now fever."
    )
    drawing = ""
    for n, line in enumerate(p.text for p in letter.paragraphs):
        item, y = line.islower(), 700 - 24 * n
        drawing += f"86 {y + 2} 4 4 re f\n" * item + f"BT /F 12 Tf {72 + 28 * item} {y} Td ({line}) Tj ET\n"
    (tmp_path / "c.pdf").write_bytes(pdf(drawing))
    annotator = Annotator({"rash", "cough", "asthma", "gout", "fever"}, assertions=True)
    for document in read_documents(tmp_path):
        said = [(a.assertion.negated, a.assertion.other_person) for a in annotator.annotate(document.text)]
        assert said == [(True, False)] * 2 + [(False, True)] * 2 + [(False, False)]


def test_a_row_of_laboratory_results_is_a_measurement(tmp_path):
    table = [
        ["Sodium", "128 mmol/L", "135-145"],
        ["Potassium", "4.1", "mmol/L", "3.5 - 5.0"],
        ["Glucose", "1.9", "mmol/L", "(3.5-5.5)"],
        ["Trisomy", "21", "4"],
    ]
    (tmp_path / "a.html").write_text("<table>" + "".join("<tr><td>" + "<td>".join(row) for row in table))
    cells = [(72 + 110 * x, 700 - 20 * y, cell) for y, row in enumerate(table) for x, cell in enumerate(row)]
    (tmp_path / "b.pdf").write_bytes(pdf(cells, lines("Fever.")))
    terms = {name: f"Low blood {name} levels" for name in ("sodium", "potassium", "glucose")}
    annotator = Annotator(terms | {"trisomy": "trisomy 21"}, measurements=True)
    documents = list(read_documents(tmp_path))
    for document in documents:
        assert [a.id for a in annotator.annotate(document.text)] == ["sodium", "glucose"]
    assert documents[1].text[documents[1].pages[1] :] == "Fever."


def test_a_long_page_is_read_whole(blocks):
    unit = '<p title="β > γ">β &amp; <b>γ</b></p><script>if (a<b) x("</p>")</script><!-- a > b -->'
    assert blocks("a.html", unit * 6000) == ["β & γ"] * 6000


def test_html_is_known_by_its_start(blocks):
    assert blocks("piped", "<p>a</p><p>b") == blocks("a.doc", "<!DOCTYPE html><p>a<p>b") == ["a", "b"]
    assert blocks("a.csv", "text\n<p>a</p><p>b</p>\n") == ["a\nb"]
    assert blocks("a.txt", "<p>a") == ["<p>a"]


@pytest.mark.parametrize(
    ("abstract", "expected"),
    [
        ("<h4>Aims</h4><i>E. coli</i> and CO<sub>2</sub>, p<n and >5", "Aims\nE. coli and CO2, p<n and >5"),
        ("<jats:title>Aims</jats:title><jats:p>B<jats:sub>12</jats:sub></jats:p>", "Aims\nB12"),
        ("Crohn&#x27;s &lt;i&gt;gut&lt;/i&gt;", "Crohn's gut"),
        ("R&D  at a<b and c>d", "R&D  at a<b and c>d"),
    ],
)
def test_markup_in_an_abstract(read, abstract, expected):
    assert read("a.jsonl", json.dumps({"id": 1, "title": "T", "abstractText": abstract})) == [
        ("1", f"T\n{expected}")
    ]


def test_a_bare_citation_and_a_vernacular_title(read):
    titles = "<ArticleTitle>[Not Available].</ArticleTitle><VernacularTitle>Asthma.</VernacularTitle>"
    citation = f"<MedlineCitation><PMID>1</PMID><Article>{titles}</Article></MedlineCitation>"
    for around in (
        "{}",
        "<MedlineCitationSet>{}</MedlineCitationSet>",
        "<PubmedArticleSet><PubmedArticle>{}</PubmedArticle></PubmedArticleSet>",
    ):
        assert read("a.xml", around.format(citation)) == [("1", "Asthma.")]
    assert read("a.nbib", "PMID- 1\nTI  - [Not Available].\nTT  - Asthma.\n") == [("1", "Asthma.")]


def test_word_is_read_with_its_changes_accepted(blocks):
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('boxed')}</w:p></w:txbxContent></w:pict></w:r>"
    changes = f"<w:ins>{run('fail')}</w:ins><w:del><w:r><w:delText>x</w:delText></w:r></w:del>"
    unseen = run("y", "<w:vanish/>") + run("z", "<w:strike/>") + run("ure", '<w:strike w:val="0"/>')
    greek = '<w:r><w:sym w:font="Symbol" w:char="F062"/><w:noBreakHyphen/>'
    greek += "<w:t>cell</w:t><w:br/><w:t>a</w:t></w:r>"
    cells = "".join(f"<w:tc><w:p>{run(text)}</w:p></w:tc>" for text in "bc")
    content = word(
        f"<w:p>{run('heart ')}{box}{changes}{unseen}</w:p>",
        f"<w:p>{greek}</w:p>",
        f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>",
    )
    assert (
        blocks("a.docx", content) == blocks("piped", content) == ["heart failure", "boxed", "β-cell", *"abc"]
    )


def test_word_s_headings_headers_and_marks(tmp_path):
    letter = docx.Document()
    letter.sections[0].header.paragraphs[0].text = "Clinic"
    letter.add_heading("No rash")
    letter.add_paragraph("Seizures").add_run("12").font.superscript = True
    letter.save(tmp_path / "a.docx")
    (document,) = read_documents(tmp_path)
    assert [section.kind for section in document.sections] == ["heading", "paragraph", "header"]
    (found,) = Annotator({"X:1": "seizures"}, assertions=True).annotate(document.text)
    assert (found.text, found.assertion.negated) == ("Seizures", False)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (lines(LONG, "heart failure."), [f"{LONG} heart failure."]),
        (lines(LONG, "Marfan syndrome."), [f"{LONG} Marfan syndrome."]),
        (lines("No history of recurrent rash", "Seizures"), ["No history of recurrent rash", "Seizures"]),
        (lines(f"{LONG} rash.", "No fever", "seizures"), [f"{LONG} rash. No fever", "seizures"]),
        (lines(LONG, "- seizures"), [LONG, "- seizures"]),
        ([(72, 700, LONG), (72, 660, "seizures")], [LONG, "seizures"]),
        ([(72, 700, "No rash", 16), (72, 684, "seizures")], ["No rash", "seizures"]),
        (lines("no heart", "murmur") + lines("seizures", x=150), ["no heart murmur", "seizures"]),
        ([(72, 700, "no heart"), (200, 700, "failure")], ["no heart", "failure"]),
        (lines(f"{LONG} hypo-", "tonia"), [f"{LONG} hypotonia"]),
        (lines(f"{LONG} X-", "linked"), [f"{LONG} X-linked"]),
        (lines(f"{LONG} long-", "term"), [f"{LONG} long-term"]),
        (
            lines("There has never been any heart", y=100) + lines("failure.", x=320),
            ["There has never been any heart failure."],
        ),
    ],
    ids=range(13),
)
def test_a_wrapped_line_is_no_edge(blocks, page, expected):
    assert blocks("a.pdf", pdf(page)) == expected


def test_a_sentence_runs_past_a_footer_and_each_mention_has_its_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    pages = [*lines("Fever.", LONG, y=100), (280, 40, "Page 1")], [*lines("asthma."), (280, 40, "Page 2")]
    Path("in/a.pdf").write_bytes(pdf(*pages, [], lines("Fever.", y=500)))
    Path("in/b.txt").write_text("Fever.")
    Path("terms.csv").write_text("id,name\nX:1,fever\nX:2,asthma\n")
    readers = {"f.csv": pd.read_csv, "f.parquet": pd.read_parquet, "f.xlsx": pd.read_excel}
    for name, reader in (readers | {"f.jsonl": lambda path: pd.read_json(path, lines=True)}).items():
        CliRunner().invoke(commands, ["annotate", "-d", "terms.csv", "in", "--assertions", "-o", name])
        found = reader(name)
        assert (found.page.fillna(-1).tolist(), found.negated.tolist()) == (
            [1, 2, 4, -1],
            [False, True, False, False],
        )
    assert CliRunner().invoke(commands, ["text", "in", "-o", "texts"]).exit_code == 0
    for row in found.itertuples():
        assert Path(f"texts/{row.document}.txt").read_text()[row.start : row.end] == row.text
    Path("texts/b.txt").write_text("Edited.")
    with pytest.raises(ConceptMatchError, match="--force"):
        CliRunner().invoke(commands, ["text", "in", "-o", "texts"], catch_exceptions=False)
    annotator = Annotator("terms.csv")
    write_annotations(((d, annotator.annotate(d.text)) for d in read_documents("in")), "in/found.html")
    write_annotations(((d, annotator.annotate(d.text)) for d in read_documents("in")), "python.csv")
    assert pd.read_csv("python.csv").page.fillna(-1).tolist() == [1, 2, 4, -1]


def test_a_page_without_text_is_named(blocks):
    with pytest.warns(ConceptMatchWarning, match="page 2"):
        assert blocks("a.pdf", pdf(lines("Fever."), "0 0 9 9 re f")) == ["Fever."]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", pdf("0 0 9 9 re f"), "no text.*OCR"),
        ("a.pdf", pdf(lines("Fever"), trailer=LOCK), "encrypted.*password"),
        ("a.pdf", pdf(lines("Fever"))[:60], "damaged"),
        ("a.docx", b"Fever", "no Word document"),
        ("a.html", b"<script>show()</script>", "shows no text"),
        ("a.html", b"<div>a" * 6000, "nested"),
        ("a.png", b"\x89PNG\r\n\x1a\n", "image.*OCR"),
        ("a.txt", b"\xff\xd8\xff\xe0", "image"),
        ("a.doc", b"{\\rtf1 Fever}", r"is RTF.*\.docx"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", r"old format \(\.doc\).*\.docx"),
    ],
    ids=range(10),
)
def test_what_is_not_read_is_refused_by_name(read, name, content, message):
    with pytest.raises(ConceptMatchError, match=f"{name} .*{message}"):
        read(name, content)


def test_the_extra_is_named(read, monkeypatch):
    files = {"a.docx": word(), "a.pdf": pdf([])}
    for module in "docx", "pypdfium2":
        monkeypatch.setitem(sys.modules, module, None)
    for name, content in files.items():
        with pytest.raises(ConceptMatchError, match="needs the documents extra"):
            read(name, content)


@pytest.mark.parametrize("limit", ["CONCEPTMATCH_MAX_DOCUMENT_CHARS", "CONCEPTMATCH_MAX_FILE_BYTES"])
def test_the_limits_hold_for_what_a_file_unpacks_to(read, monkeypatch, limit):
    monkeypatch.setenv(limit, "100000")
    for name, content in ("a.docx", word("<w:p/>" * 300_000)), ("a.pdf", pdf(" " * 2**21, deflate=True)):
        with pytest.raises(ConceptMatchError, match=f"unpacked.*{limit}"):
            read(name, content)
