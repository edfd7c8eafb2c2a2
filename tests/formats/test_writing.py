"""Annotations out, read back by our readers and by independent ones."""

import json
import shutil
from html.parser import HTMLParser

import pytest

from conceptmatch import Annotation, Annotations, ConceptMatchError, Document, write_annotations
from conceptmatch.documents import Section, covered_text
from conceptmatch.formats.highlight import to_html
from conceptmatch.formats.reading import read_gold, read_predictions
from conceptmatch.io import spreadsheets
from conceptmatch.io.tables import write_rows

TEXT = '𝛼 and β cells <b>&\nNaïve "T"\tcells; mast\r\ncells'


def found(text, *rows):
    return Annotations.of(
        text,
        [Annotation(s[0][0], s[-1][1], id, name, covered_text(text, s), tuple(s)) for id, name, *s in rows],
    )


FOUND = found(
    TEXT,
    ("CL:1", "alpha cell", (0, 1), (8, 13)),
    ("CL:2", "<script>alert(1)</script>", (6, 13)),
    ("CL:3", 'naive "T" cell', (19, 34)),
    ("CL:4", "=1+1", (25, 34)),
    ("CL:5", "mast cell", (36, 47)),
)
DOCUMENT = Document("d 1", TEXT, sections=(Section("title", 0, 18), Section("abstract", 19, len(TEXT))))
RESULTS = [(DOCUMENT, FOUND), ("none", found("No match."))]
SPANS = [a.spans for a in FOUND]
ENVELOPES = [((a.start, a.end),) for a in FOUND]


@pytest.mark.parametrize(
    "name", ["o.tsv", "o.jsonl", "o.xml", "o.json", "o.pubtator", "o.tsv.gz", "brat", "o.csv", "o.xlsx"]
)
def test_our_readers_get_the_same_mentions(tmp_path, name):
    write_annotations(RESULTS, tmp_path / name, format="brat" if name == "brat" else None)
    document = read_predictions(tmp_path / name)[0]
    assert document.id == "d 1"
    assert [m.id for m in document.mentions] == [a.id for a in FOUND]
    assert [m.spans for m in document.mentions] == (ENVELOPES if name == "o.pubtator" else SPANS)
    assert name == "o.pubtator" or document.text in ("", TEXT)


@pytest.mark.parametrize("name", ["o.tsv", "o.jsonl", "o.xml", "o.json"])
def test_no_documents_make_a_valid_file(tmp_path, name):
    write_annotations([], tmp_path / name)
    assert read_predictions(tmp_path / name) == []


def test_pandas_and_json_read_the_rows(tmp_path):
    import pandas as pd

    write_annotations(RESULTS, tmp_path / "o.tsv")
    write_annotations(RESULTS, tmp_path / "o.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "o.jsonl").read_text(encoding="utf-8").splitlines()]
    assert rows[0].pop("spans") == [[0, 1], [8, 13]]
    assert rows == [
        {"document": "d 1", "start": a.start, "end": a.end, "id": a.id, "name": a.name, "text": a.text}
        for a in FOUND
    ]
    assert pd.read_csv(tmp_path / "o.tsv", sep="\t").drop(columns="spans").to_dict("records") == rows


@pytest.mark.parametrize("name", ["o.xml", "o.json"])
def test_the_bioc_package_reads_bioc(tmp_path, name):
    bioc = pytest.importorskip(f"bioc.bioc{name[2:]}", reason="needs the test extra")
    write_annotations(RESULTS, tmp_path / name)
    with (tmp_path / name).open("rb") as stream:
        document, other = bioc.load(stream).documents
    assert other.passages[0].text == "No match."
    pairs = [(passage, a) for passage in document.passages for a in passage.annotations]
    assert [tuple((place.offset, place.end) for place in a.locations) for _, a in pairs] == SPANS
    assert [a.infons["identifier"] for _, a in pairs] == [a.id for a in FOUND]
    for passage, a in pairs[1:]:
        assert passage.text[a.total_span.offset - passage.offset :].startswith(a.text)


@pytest.mark.parametrize("format", ["bioc_xml", "bioc_json", "pubtator"])
def test_bconv_reads_bioc_and_pubtator(tmp_path, format):
    bconv = pytest.importorskip("bconv", reason="needs the test extra")
    # In BioC, bconv refuses the text of a discontinuous annotation that the bioc package demands.
    results = RESULTS if format == "pubtator" else [(DOCUMENT, FOUND[1:])]
    write_annotations(results, tmp_path / "o", format=format.replace("_", "-"))
    options = {} if format == "pubtator" else {"byte_offsets": False}
    entities = bconv.load(tmp_path / "o", fmt=format, **options).iter_entities()
    assert [tuple(map(tuple, e.spans)) for e in entities] == (
        ENVELOPES if format == "pubtator" else SPANS[1:]
    )


def test_the_bioc_package_reads_brat(tmp_path):
    brat = pytest.importorskip("bioc.brat", reason="needs the test extra")
    write_annotations(RESULTS, tmp_path, format="brat")
    lines = (tmp_path / "d 1.ann").read_text(encoding="utf-8").splitlines()
    entities = brat.loads_ann("\n".join(line for line in lines if line.startswith("T"))).entities
    spans = [tuple(sorted((i.begin, i.end) for i in entity.locations)) for entity in entities]
    assert spans == [*SPANS[:2], ((19, 28), (29, 34)), ((25, 28), (29, 34)), ((36, 40), (42, 47))]
    assert (tmp_path / "d 1.txt").read_bytes().decode() == TEXT


@pytest.mark.parametrize("format", ["tsv", "jsonl", "bioc-xml", "bioc-json", "pubtator", "brat"])
def test_any_string_keeps_its_offsets(tmp_path, format):
    text = "\ufeff\0\x0c\ud800\u2028 a\rb cell"
    annotations = found(text, ("X:1", "a\nb", (6, 9)), ("two words", "\0", (10, 14)))
    write_annotations([("d", annotations)], tmp_path / "o", format=format)
    assert read_predictions(tmp_path / "o")[0].mentions == annotations.mentions()


def test_bioc_joins_passages_that_a_match_runs_across(tmp_path):
    annotations = found(TEXT, ("X:1", "x", (8, 24)))
    write_annotations([(DOCUMENT, annotations)], tmp_path / "o.xml")
    assert read_gold(tmp_path / "o.xml") == [
        Document("d 1", TEXT, annotations.mentions(), (("title", 0, 47),))
    ]


def test_an_id_never_chooses_a_path(tmp_path):
    ids = ["../up", "/root", "..", "C:\\x", "10.1000/a", "a\0b", ".hidden", "50%25"]
    write_annotations([(id, FOUND) for id in [*ids, "β" * 300]], tmp_path / "out", format="brat")
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {tmp_path / "out"}
    assert {d.id for d in read_gold(tmp_path / "out")} > set(ids)
    with pytest.raises(ConceptMatchError, match="both be written"):
        write_annotations([("a", FOUND), ("A", FOUND)], tmp_path / "out", format="brat")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def results():
        yield RESULTS[0]
        raise KeyboardInterrupt

    (tmp_path / "o.tsv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_annotations(results(), tmp_path / "o.tsv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(ConceptMatchError, match="Choose from: tsv, csv"):
        write_annotations(RESULTS, tmp_path / "o", format="pdf")


def test_the_view_shows_the_text_once_and_every_id():
    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append((tag, dict(attributes).get("data-id")))

        def handle_data(self, data):
            texts.append(data)

    tags, texts = [], []
    Reader().feed(to_html(TEXT, FOUND).partition("</style>")[2])
    assert "".join(texts) == TEXT
    assert {tag for tag, _ in tags} == {"div", "mark", "span"}
    assert sorted(id for _, id in tags if id) == [a.id for a in FOUND]


def test_the_page_in_a_browser(tmp_path):
    api = pytest.importorskip("playwright.sync_api", reason="needs the test extra")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    write_annotations([*RESULTS, ("<img src=x>", FOUND)], tmp_path / "o.html")
    events = []
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for kind in "console", "pageerror", "dialog", "request":
            page.on(kind, lambda event: events.append(event))
        page.goto((tmp_path / "o.html").as_uri())
        assert page.locator("h2").last.inner_text().startswith("<img src=x>")
        assert page.locator("mark.several").all_text_contents()[:2] == ["cells", '"T"\tcells']
        assert [event.url for event in events] == [page.url]


def test_formulas_stay_text_and_read_back(tmp_path):
    cells = ["=1+1", "+x", "-OH", "@a", " =b", "'=c", "5'-end", "'quoted'", 'β, "x"\ny']
    write_rows(tmp_path / "t.csv", {"Entry Text": str, "n": int}, [(cell, -1) for cell in cells])
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbfEntry Text,n\r\n'=1+1,-1\r\n'+x,-1")
    rows = list(spreadsheets.read_table(tmp_path / "t.csv", ["entry_text"]))
    assert rows == [(line, {"entry_text": cell.strip(), "n": "-1"}) for line, cell in enumerate(cells, 2)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "needs a header row with the columns id, name"),
        ("id,name,ID\n", "line 1: two columns are id"),
        ('id,name\n1,a\n2,"b\n3,c\n', "line 3: the quotes do not pair up"),
        ("id,name\n1,a, b\n", "line 2: 3 cells under 2 headings"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, message):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(ConceptMatchError, match=message):
        list(spreadsheets.read_table(tmp_path / "t.csv", ["id", "name"]))
