"""PubMed XML: searching the bytes gives what parsing every record gives."""

import gzip
import io
import random
import re
import threading

import pytest

from conceptmatch import ConceptMatchError, ConceptMatchWarning, read_documents
from conceptmatch.formats import citations, pubmed
from conceptmatch.formats.inputs import BrokenFile, Options
from conceptmatch.formats.sources import read_file
from conceptmatch.io import slices

DOCTYPE = '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">\n'
MATH = (
    '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML">\n <mml:semantics><mml:mi>α</mml:mi>'
    '<mml:annotation encoding="application/x-tex">\\alpha</mml:annotation></mml:semantics></mml:math>'
)
WORDS = [
    "mast",
    " ",
    "cells",
    "β𝛼",
    "\n  ",
    "\t",
    "?!",
    ">",
    "&lt;",
    "&amp;lt;",
    "&#x3b1;",
    "&#150;",
    "&#10;",
]
WORDS += ["<i>in vivo</i>", "<sup>12</sup> ", "\r\n", "&#13;", MATH]
ODD = [
    "<!-- </PubmedArticle><ArticleTitle>no</ArticleTitle> -->",
    "<![CDATA[<Abstract>]]>",
    "<?x </AbstractText> ?>",
    "&alpha;",
    "&unknown;",
    "<AbstractText>inner</AbstractText>",
    "<Abstract><AbstractText>inner</AbstractText></Abstract>",
    "<ArticleTitle>inner</ArticleTitle>",
    '<x:Abstract xmlns:x="x"><x:AbstractText>other</x:AbstractText></x:Abstract>',
    "<PMID>7</PMID>",
]
FAULTS = ["<", "&", "</b>", "<b>", "\x01", "&#0;", "]]>", '<b a="1" a="2"/>', "<x:b/>", "<b a=1/>", "\udcff"]


def article(rng, oddness):
    def maybe(usual, *others):
        return rng.choice(others) if rng.random() < oddness else usual

    def text():
        return "".join(maybe(rng.choice(WORDS), *ODD) for _ in range(rng.randrange(5)))

    def element(tag, content, attributes=""):
        attributes = maybe(attributes, " ", ' xmlns="x"', ' a=">"', " Label='A'", ' Label="a&amp;\tb"')
        return maybe(f"<{tag}{attributes}>{content}</{tag}{maybe('', ' ')}>", f"<{tag}/>", "") + maybe(
            "", "\n "
        )

    def abstract(tag):
        labels = ["", ' Label="AIMS" NlmCategory="OBJECTIVE"', ' N="x" Label="β"', ' Label="UNLABELLED"']
        parts = (element("AbstractText", text(), rng.choice(labels)) for _ in range(rng.randrange(3)))
        return element(tag, "".join(parts) + element("CopyrightInformation", text()))

    pmid = element("PMID", maybe(str(rng.randrange(99)), " 1 ", ""), f' Version="{rng.choice("1112")}"')
    body = element("ArticleTitle", text()) + abstract("Abstract") + element("VernacularTitle", text())
    other = abstract("OtherAbstract") if rng.random() < 0.1 else ""
    citation = element("MedlineCitation", pmid + element("Article", body) + other, ' Status="MEDLINE"')
    record = element(maybe("PubmedArticle", "PubmedBookArticle"), citation + element("PubmedData", text()))
    return maybe(record, "<DeleteCitation><PMID>5</PMID></DeleteCitation>", f"<!--{record}-->") + "\n"


def save(path, records, doctype=""):
    content = f'<?xml version="1.0" ?>\n{doctype}<PubmedArticleSet>\n{records}</PubmedArticleSet>\n'
    path.write_bytes(content.encode(errors="surrogateescape"))
    return path


def record(pmid, inner, version=1):
    citation = f'<MedlineCitation><PMID Version="{version}">{pmid}</PMID>{inner}</MedlineCitation>'
    return f"<PubmedArticle>{citation}</PubmedArticle>\n"


def seen(item):
    if isinstance(item, ConceptMatchError):
        return re.sub(r"\(.*", "", str(item))
    return item, getattr(item.text, "blocks", ()), getattr(item.text, "marks", ())


def both_ways(path):
    searched, parsed = [], []
    searched.extend(read_file(path, Options(format="pubmed")))
    try:
        parsed.extend(citations.read(io.BufferedReader(io.BytesIO(path.read_bytes())), str(path), []))
    except ConceptMatchError as error:
        parsed.append(BrokenFile(error))
    return searched, parsed


@pytest.fixture
def short_slices(monkeypatch):
    monkeypatch.setattr(slices, "FIRST_SIZE", 300)
    monkeypatch.setattr(slices, "FULL_SIZE", 1500)


@pytest.mark.filterwarnings("ignore::conceptmatch.ConceptMatchWarning")
@pytest.mark.parametrize("oddness", [0, 0.01, 0.05])
def test_searching_equals_parsing(tmp_path, short_slices, oddness):
    for seed in range(60):
        rng = random.Random(seed)
        path = save(tmp_path / "p.xml", "".join(article(rng, oddness) for _ in range(12)), DOCTYPE)
        searched, parsed = both_ways(path)
        assert list(map(seen, searched)) == list(map(seen, parsed)), seed


def test_a_fault_anywhere_is_refused_with_its_line(tmp_path, short_slices):
    for seed in range(110):
        rng = random.Random(seed)
        records = "".join(article(rng, 0) for _ in range(8))
        at = rng.choice([tag.start() for tag in re.finditer("<", records)])
        fault = FAULTS[seed % len(FAULTS)]
        searched, parsed = both_ways(save(tmp_path / "p.xml", records[:at] + fault + records[at:]))
        assert isinstance(searched[-1], BrokenFile), seed
        assert seen(searched[-1]) == seen(parsed[-1]), seed


def test_plain_records_are_not_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(citations, "document", None)
    monkeypatch.setattr(pubmed._Search, "_element", None)
    inner = (
        '<ArticleTitle>A &lt; B</ArticleTitle><Abstract><AbstractText Label="AIM">C</AbstractText></Abstract>'
    )
    path = save(tmp_path / "p.xml", record(1, inner) * 2000, DOCTYPE)
    assert [d.text for d in read_documents(path)] == ["A < B\nAIM: C"] * 2000


def test_no_thread_outlives_a_reader_that_is_left(tmp_path):
    before = threading.active_count()
    documents = read_documents(save(tmp_path / "p.xml", record(1, "<ArticleTitle>T</ArticleTitle>") * 5000))
    next(documents)
    documents.close()
    assert threading.active_count() == before


def test_a_file_that_breaks_off_is_told_from_a_bad_document(tmp_path):
    path = save(tmp_path / "p.xml", record("", "") + "".join(record(n, "") for n in range(9000)))
    (tmp_path / "p.xml.gz").write_bytes(gzip.compress(path.read_bytes())[:-100])
    errors = []
    assert list(read_documents(tmp_path / "p.xml.gz", on_error=errors.append))
    assert [type(error) for error in errors] == [ConceptMatchError, BrokenFile]
    assert "truncated" in str(errors[1])


def test_other_abstracts_follow_and_a_formula_is_read_once(tmp_path):
    other = "<OtherAbstract><AbstractText>Too.</AbstractText></OtherAbstract>"
    inner = f"<ArticleTitle>In{MATH} cells<sup>12</sup> Ca<sup>2</sup></ArticleTitle>{other}"
    (document,) = read_documents(save(tmp_path / "p.xml", record(1, inner)))
    # The spaces keep the place of what was once read there.
    assert document.text == "In α       cells12 Ca2\nToo."
    assert (document.text.blocks, document.text.marks) == ((22,), (16, 18))


def test_versions_are_apart_and_deletions_are_reported(tmp_path):
    deleted = '<DeleteCitation><PMID Version="1">8</PMID><PMID Version="3">9</PMID></DeleteCitation>'
    path = save(tmp_path / "p.xml", record(1, "") + record(1, "", version=2) + deleted)
    with pytest.warns(ConceptMatchWarning, match=r"deletes 2 citation.*: 8, 9\.3\."):
        assert [d.id for d in read_documents(path)] == ["1", "1.2"]
