"""The edges of blocks, citation marks, and the parts of an article."""

import json
import pickle
import random

import pytest

from conceptmatch import Annotator, ConceptMatchError, Document, Mention, read_documents
from conceptmatch.documents import Text
from conceptmatch.formats.prose import Prose, flowed

TERMS = ["liver", "SMAD", "SMAD3", "heart", "heart failure", "Ca2+"]


def jats(body, back=""):
    front = "<front><article-meta><abstract><p>Aim.</p></abstract></article-meta></front>"
    return f"<article>{front}<body>{body}</body><back>{back}</back></article>"


def bioc(*passages):
    return json.dumps({"id": 1, "passages": [{"offset": at, "text": text} for at, text in passages]})


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_text(content, encoding="utf-8")
        (document,) = read_documents(tmp_path / name)
        return document

    return read


@pytest.fixture(scope="module")
def annotator():
    return Annotator({f"X:{n}": term for n, term in enumerate(TERMS)})


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        ("a.nxml", jats("<p>SMAD<sup><xref>3</xref></sup> too</p>"), ["SMAD"]),
        ("a.nxml", jats('<p>the\n  liver<xref ref-type="fn"><sup>a</sup></xref></p>'), ["liver"]),
        (
            "a.nxml",
            jats("<p>liver<sup>1,2</sup>, Ca<sup>2+</sup>, SMAD<sub>3</sub></p>"),
            ["liver", "Ca2+", "SMAD3"],
        ),
        ("a.nxml", jats("<table><tr><td>liver<sup>a</sup></td></tr></table>"), ["liver"]),
        ("a.nxml", jats("<sec><title>The heart</title><p>Failure was rare.</p></sec>"), ["heart"]),
        ("a.nxml", jats("<table><tr><td>heart</td><td>failure</td></tr></table>"), ["heart"]),
        (
            "a.nxml",
            jats("<fig><alt-text>heart</alt-text><long-desc>liver</long-desc></fig>"),
            ["heart", "liver"],
        ),
        ("a.jsonl", '{"title": "The heart", "abstract": "failure"}', ["heart"]),
        ("a.csv", "title,abstract\nThe heart,failure", ["heart"]),
        ("a.pubtator", "1|t|The heart\n1|a|failure", ["heart"]),
        ("a.nbib", "PMID- 1\nTI  - The heart\nAB  - failure", ["heart"]),
        ("a.json", bioc((0, "The heart"), (9, "liver")), ["heart", "liver"]),
        ("a.json", bioc((0, "The heart"), (10, "failure")), ["heart"]),
    ],
)
def test_no_word_or_match_runs_over_an_edge(read, annotator, name, content, found):
    text = read(name, content).text
    assert [text[a.start : a.end] for a in annotator.annotate(text)] == found


def test_edges_keep_their_place_when_lines_are_flowed():
    for seed in range(500):
        rng = random.Random(seed)
        before, after = ("".join(rng.choices("ab \t\n", k=rng.randrange(8))) for _ in "12")
        prose = Prose()
        prose.add(f"{before}x")
        prose.marks += (prose.size, prose.size + 2), (prose.size, prose.size + 1)
        prose.add(f"12y{after}")
        text = prose.text()
        assert text == flowed(f"{before}x12y{after}")
        assert text.marks == (text.index("1"), text.index("y"))


def test_the_parts_of_an_article_have_their_kind_and_new_text_comes_last(read):
    body = (
        '<sec sec-type="materials|methods"><title>Mice</title><sec><title>Results</title><p>A</p></sec></sec>'
        "<sec><title>3. Results and Discussion</title><p>B</p></sec><sec><title>Other</title></sec>"
    )
    back = "<sec><title>Methods</title></sec><app-group><p>C</p></app-group><ref-list><p>No</p></ref-list>"
    document = read("a.nxml", jats(body, back))
    assert [(kind, document.text[start:end]) for kind, start, end in document.parts] == [
        ("abstract", "Aim."),
        ("methods", "Mice\nResults\nA"),
        ("results", "3. Results and Discussion\nB"),
        ("appendix", "C"),
        ("methods", "Methods"),
    ]
    assert [document.section_at(document.text.index(word)) for word in ("B", "Other")] == [
        "results",
        "heading",
    ]


@pytest.mark.parametrize("root", ["articles", "response"])
def test_articles_are_found_in_a_wrapper(read, root):
    assert read("a.xml", f"<{root}>{jats('<p>Text.</p>')}</{root}>").text == "Aim.\nText."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<article><fm>Title</fm><bdy><p>Text</p></bdy></article>", "is not JATS.*<fm> <bdy>"),
        ("<pmc-articleset><error>Not available</error></pmc-articleset>", "has no <article>"),
    ],
)
def test_xml_without_an_article_is_refused(read, content, message):
    with pytest.raises(ConceptMatchError, match=message):
        read("a.xml", content)


def test_edges_reach_another_process_and_an_earlier_pickle_loads():
    text = pickle.loads(pickle.dumps(Document("a", Text("abc", [1], [2])))).text
    assert (text, text.blocks, text.marks) == ("abc", (1,), (2,))
    earlier = Document("a", "b", (Mention("X", ((0, 1),)),))
    del earlier.__dict__["parts"], earlier.__dict__["fields"]
    loaded = pickle.loads(pickle.dumps(earlier))
    assert (loaded, loaded.parts, loaded.fields) == (Document("a", "b", earlier.mentions), (), ())
