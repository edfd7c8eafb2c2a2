"""Our own routes give what the library gives."""

import gzip
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from conceptmatch import Annotator, Grounder, count, explain, load, read_gold
from tests.gold import SAMPLE
from tests.service.conftest import refused

TEXTS = [document.text for document in SAMPLE.documents("CL")] + ["", "😀 No chest pain. " * 700]
NOTE = {"id": "../note", "text": "No chest pain. A pain near a nerve-like thing."}


def as_json(found):
    rows = [a._asdict() | {"assertion": a.assertion and a.assertion._asdict()} for a in found]
    return {"annotations": json.loads(json.dumps(rows))}


@pytest.mark.parametrize("assertions", [False, True])
def test_annotate(site, sources, assertions):
    library = Annotator(sources, independent=True, assertions=assertions)
    expected = [as_json(library.annotate(text)) for text in TEXTS]
    assert (
        site.post("/api/annotate", json={"texts": TEXTS, "assertions": assertions}).json()["results"]
        == expected
    )
    with ThreadPoolExecutor(8) as pool:
        bodies = [{"text": text, "assertions": assertions} for text in TEXTS]
        assert list(pool.map(lambda body: site.post("/api/annotate", json=body).json(), bodies)) == expected


def test_ground_explain_and_look_up(site, sources):
    expected = [c._asdict() | {"source": "hp"} for c in Grounder(sources[1]).ground("chest aches")]
    reply = site.post("/api/ground", json={"texts": ["chest aches"], "vocabularies": ["HP"]})
    assert reply.json() == {"results": [{"candidates": expected}]} and expected
    assert site.post("/api/ground", json={"texts": []}).json() == {"results": []}
    reply = site.post("/api/explain", json={"text": "chest pian", "vocabularies": ["hp"]})
    assert reply.json()["explanations"] == {"hp": explain(sources[1], "chest pian")}
    concept = site.get("/api/concepts/HP:3").json()
    assert [(one["id"], one["distance"]) for one in concept["ancestors"]] == [("HP:2", 1), ("HP:1", 2)]
    assert site.get("/api/concepts/mine%2F1").json()["name"] == "widget"
    refused(site.get("/api/concepts/HP:99"), 404, "HP:99")


def test_openapi_describes_the_replies(site):
    described = site.get("/openapi.json").json()
    assert {"/annotator", "/api/annotate", "/api/ground", "/api/explain"} < described["paths"].keys()
    for schema, node in {
        "Annotation": site.post("/api/annotate", json={"text": "pain"}).json()["annotations"][0],
        "Concept": site.get("/api/concepts/HP:2").json(),
    }.items():
        assert described["components"]["schemas"][schema]["properties"].keys() == node.keys()


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("annotate", "{", "JSON"),
        ("annotate", "{}", "text"),
        ("annotate", '{"text": 5}', "text"),
        ("annotate", '{"text": "\\ud800"}', "JSON"),
        ("annotate", '{"text": "a", "asertions": true}', "asertions"),
        ("annotate", '{"text": "a", "vocabularies": ["obo:go"]}', "obo:go"),
        ("ground", '{"text": "a", "top": 0}', "top"),
        ("ground", "{", "JSON"),
        ("explain", '{"text": "a", "id": "GO:1"}', "GO:1"),
        ("review", '{"document": {"text": "\\ud800"}}', "text"),
        ("review", '{"document": {"text": "a", "blocks": [9]}}', "blocks"),
        (
            "corrections",
            '{"verdict": "add", "document": {"text": "a"}, "spans": [[0, 9]], "id": "HP:1"}',
            "spans",
        ),
        (
            "corrections",
            '{"verdict": "add", "document": {"text": "a"}, "spans": [[0, 1]], "id": "X:1"}',
            "X:1",
        ),
    ],
)
def test_bad_input(site, path, body, cause):
    refused(site.post(f"/api/{path}", data=body, headers={"Content-Type": "application/json"}), 400, cause)


def decide(site, verdict, span, id, **more):
    body = {"verdict": verdict, "document": NOTE, "spans": [span], "id": id, **more}
    return site.post("/api/corrections", json=body).json()["decided"]


def test_every_route_and_the_library_obey_decisions(site, sources):
    def ids(text=NOTE["text"]):
        served = [a["id"] for a in site.post("/api/annotate", json={"text": text}).json()["annotations"]]
        assert served == [
            a.id for a in load(sources, independent=True, corrections=site.corrections).annotate(text)
        ]
        return served

    rejected = decide(site, "reject", [17, 21], "HP:2")
    decide(site, "add", [29, 39], "XCL:2", scope="everywhere")
    assert ids() == ["HP:3", "XCL:2"] and ids("Pain is nerve-like") == ["HP:2", "XCL:2"]
    for whole in "true", "false":
        results = site.get("/annotator", params={"text": NOTE["text"], "whole_word_only": whole}).json()
        assert sorted(a["from"] for result in results for a in result["annotations"]) == [4, 10, 30]
    reviewed = site.post("/api/review", json={"document": NOTE}).json()["annotations"]
    assert [(a["verdict"], a["everywhere"]) for a in reviewed] == [
        (None, False),
        ("reject", False),
        ("accept", True),
    ]
    assert site.delete(f"/api/corrections/{rejected}").ok and ids() == ["HP:3", "HP:2", "XCL:2"]
    refused(site.delete(f"/api/corrections/{rejected}"), 404, "no such")


def test_a_change_may_lead_to_another_vocabulary(site):
    site.post(
        "/api/corrections",
        json={"verdict": "change", "scope": "matches", "text": "pain", "id": "HP:2", "new_id": "XCL:2"},
    )
    found = site.post("/api/annotate", json={"text": NOTE["text"], "assertions": True}).json()["annotations"]
    assert [(a["id"], a["source"], a["assertion"]["negated"]) for a in found] == [
        ("HP:3", "hp", True),
        ("XCL:2", "CL", False),
    ]


def test_the_overview_counts_pairs_and_open_mentions(site):
    decide(site, "reject", [17, 21], "HP:2")
    documents = [NOTE, {"id": "b", "text": "Pain, pain."}, {"id": "c", "text": "Nothing."}]
    overview = site.post("/api/overview", json={"documents": documents}).json()
    assert overview["progress"] == [[2, 1], [2, 2], [0, 0]]
    assert [(pair["text"], pair["verdict"], pair["mentions"]) for pair in overview["pairs"]] == [
        ("pain", None, [[0, [[17, 21]], "reject"], [1, [[0, 4]], None], [1, [[6, 10]], None]]),
        ("chest pain", None, [[0, [[3, 13]], None]]),
    ]


def test_files_in_and_out(site, tmp_path):
    table = b"id,text\na,No pain\nb,A neuron\n"
    documents = site.post("/api/read?name=../../x.csv", data=table).json()["documents"]
    assert [(document["id"], document["text"]) for document in documents] == [
        ("a", "No pain"),
        ("b", "A neuron"),
    ]
    assert site.post("/api/read?name=my note.txt", data=b"pain").json()["documents"][0]["id"] == "my note"
    refused(site.post("/api/read?name=x.txt", data=gzip.compress(b"pain")), 400, "compressed")
    refused(site.post("/api/read?name=x.xml", data=b"<a>"), 400, "x.xml")
    refused(site.post("/api/read?name=x.csv", data=b"mrn,visit\n1,pain\n"), 400, "Choose the one")
    refused(site.post("/api/read?name=x.jsonl", data=b'{"visit": "pain"}'), 400, "one field, named text")
    decide(site, "change", [17, 21], "HP:2", new_id="HP:1")
    for format in "brat", "bioc-xml", "bioc-json":
        data = site.post("/api/export", json={"documents": [NOTE], "format": format}).content
        if format == "brat":
            zipfile.ZipFile(io.BytesIO(data)).extractall(path := tmp_path / "brat")
        else:
            (path := tmp_path / f"out.{format[5:]}").write_bytes(data)
        assert [mention.id for mention in read_gold(path)[0].mentions] == ["HP:3", "HP:1"]
    assert b"HP:1" in site.post("/api/export", json={"documents": [NOTE], "format": "csv"}).content
    assert site.get("/api/corrections").content == site.corrections.read_bytes()


def test_a_table_with_a_document_without_mentions_can_be_counted(site, tmp_path):
    path = tmp_path / "found.csv"
    for texts, expected in (["Nothing", "An ache"], ["HP:2"]), (["Nothing"], []):
        documents = [{"id": text, "text": text} for text in texts]
        path.write_bytes(site.post("/api/export", json={"documents": documents, "format": "csv"}).content)
        assert count(path)["id"].tolist() == expected


def test_word_pdf_and_html_can_be_dropped(site):
    letters = pytest.importorskip("tests.formats.test_letters")
    for name, data in {
        "letter.docx": letters.word(f"<w:p>{letters.run('No pain')}</w:p>"),
        "letter.PDF": letters.pdf(letters.lines("No pain")),
        "letter.html": b"<script>ache()</script><p>No pain",
    }.items():
        [document] = site.post(f"/api/read?name={name}", data=data).json()["documents"]
        assert (document["id"], document["text"].strip()) == ("letter", "No pain")


def test_another_system_can_be_served(serving, sources, tmp_path):
    from conceptmatch.service.vocabularies import Vocabularies

    with serving(tmp_path / "c.csv", Vocabularies.open(sources[1:2], system="ncbo")) as site:
        assert len(site.get("/annotator?text=chest+pain+pains").json()) == 2
        assert site.post("/api/ground", json={"text": "pains"}).json()["candidates"][0]["id"] == "HP:2"
        refused(site.post("/api/explain", json={"text": "pain"}), 400, "cannot be explained")


def test_a_language_without_cues_is_served_no_assertions(serving, tmp_path):
    from conceptmatch.service.vocabularies import Vocabularies

    (tmp_path / "de.csv").write_text("id,name\nX:1,Fieber\n")
    with serving(tmp_path / "c.csv", Vocabularies.open([str(tmp_path / "de.csv")], language="de")) as site:
        [found] = site.post("/api/annotate", json={"text": "kein Fieber", "assertions": True}).json()[
            "annotations"
        ]
        assert found["assertion"] is None
