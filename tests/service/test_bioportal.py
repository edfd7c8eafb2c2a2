"""BioPortal's protocol, as its own clients use it."""

from urllib.parse import quote

import pytest

from tests.service.conftest import refused

TEXT = "😀 Chest pain, an ache and motor neurons in 1234 widgets."
PAIN = "http://purl.obolibrary.org/obo/HP_2"


def found(site, text=TEXT, **parameters):
    results = site.get("/annotator", params={"text": text, "include": "notation", **parameters}).json()
    every = [(r["annotatedClass"]["notation"], a) for r in results for a in r["annotations"]]
    assert all(text[a["from"] - 1 : a["to"]].upper() == a["text"] for _, a in every)
    return [f"{id} {a['text']} {a['matchType']}" for id, a in sorted(every, key=lambda pair: pair[1]["from"])]


def test_a_real_client(site, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    client = pytest.importorskip("ontoportal_client").OntoPortalClient("any key", site.url)
    assert [ontology["acronym"] for ontology in client.get_ontologies()] == ["CL", "HP", "Own"]
    [result] = client.annotate("An ache.", "HP")
    assert result["annotations"] == [{"from": 4, "to": 7, "matchType": "SYN", "text": "ACHE"}]
    assert [result["annotatedClass"][key] for key in ("@id", "prefLabel", "cui")] == [
        PAIN,
        "pain",
        ["C0030193"],
    ]
    assert [above["prefLabel"] for above in client.get_ancestors("HP", PAIN)] == ["abnormality"]
    assert client.get_ontology_versions("HP") == {"2025"}
    assert len(client.get_ontologies(summary_only=True, notes=False)) == 3
    assert client.get_latest_submission("HP", display="all")["version"] == "2025"
    assert [found["prefLabel"] for found in client.search("pains", "HP")] == ["pain", "chest pain"]


def test_the_calls_of_oak(site):
    """As oaklib 0.7.5 makes them. It is too large to install for the tests."""

    def get(path, **parameters):
        answer = site.get(path, params=parameters | {"apikey": "x"})
        assert answer.status_code == 200, answer.text
        return answer.json()

    pain = f"/ontologies/HP/classes/{quote(PAIN, safe='')}"
    assert len(get("/ontologies", include="")) == 3
    assert get(get("/ontologies/HP/latest_submission")["@id"] + "/metrics") == {"classes": 4}
    related = get(pain, display_context="false", include="properties,children")
    assert [child["prefLabel"] for child in related["children"]] == ["chest pain"]
    assert related["properties"]["http://www.w3.org/2000/01/rdf-schema#subClassOf"] == [PAIN[:-1] + "1"]
    node = get(pain, display_context="false", include="prefLabel,synonym,definition,obsolete,properties")
    assert (node["synonym"], node["obsolete"]) == (["ache"], False)
    [result] = get("/annotator", text="An ache.", include="properties")
    assert result["annotatedClass"]["properties"] == node["properties"]
    assert get("/search", q="ache", include=["prefLabel"], ontologies="HP")["collection"][0]["@id"] == PAIN


def test_search(site):
    def labels(**parameters):
        page = site.get("/search", params=parameters).json()
        return [(one["prefLabel"], one["matchType"]) for one in page["collection"]]

    assert labels(q="aches")[0] == ("pain", "synonym")
    assert labels(q="Pain", require_exact_match="true") == labels(q="pain", require_definitions="true")
    assert labels(q="HP:3") == labels(q=PAIN[:-1] + "3") == [("chest pain", "id")]
    assert labels(q="widget", ontologies="HP") == labels(q="no pain", ontologies="HP") == []
    first = site.post("/search", data={"q": "pain", "ontologies": "HP", "pagesize": 1}).json()
    second = site.get(first["links"]["nextPage"]).json()
    assert (first["totalCount"], second["collection"][0]["prefLabel"], second["nextPage"]) == (
        2,
        "chest pain",
        None,
    )
    refused(site.get("/search"), 400, "q")
    refused(site.get("/search?q=pa&suggest=true"), 400, "suggest")


def test_mesh_has_the_iris_of_bioportal(serving, tmp_path):
    from conceptmatch.service.vocabularies import Vocabularies

    (tmp_path / "mesh.csv").write_text("id,name\nMESH:D1,pebble fever\nLOINC:1-1,pollen count\n")
    with serving(tmp_path / "c.csv", Vocabularies.open([str(tmp_path / "mesh.csv")])) as site:
        results = site.get("/annotator?text=pebble fever, pollen count").json()
        home = "http://purl.bioontology.org/ontology"
        assert [one["annotatedClass"]["@id"] for one in results] == [f"{home}/MESH/D1", f"{home}/LNC/1-1"]
        assert all(site.get(one["annotatedClass"]["links"]["self"]).ok for one in results)


def test_every_link_resolves(site):
    results = site.get("/annotator", params={"text": TEXT, "max_level": 3}).json()
    assert {tuple(result) for result in results} == {
        ("annotatedClass", "hierarchy", "annotations", "mappings")
    }
    for concept in [one["annotatedClass"] for result in results for one in (result, *result["hierarchy"])]:
        links = {name: site.get(url) for name, url in concept["links"].items() if name != "@context"}
        assert {reply.status_code for reply in links.values()} == {200}
        assert links["self"].json()["@id"] == concept["@id"] and links["self"].json()["prefLabel"]
        assert links["ontology"].json()["@id"] == concept["links"]["ontology"]
    home = site.get("/", headers={"Authorization": "apikey token="}).json()
    links = site.get(home["links"]["ontologies"]).json()[1]["links"]
    assert [root["prefLabel"] for root in site.get(links["roots"]).json()] == ["abnormality"]
    url, labels = links["classes"] + "?pagesize=3", []
    while url:
        page = site.get(url).json()
        url, labels = page["links"]["nextPage"], labels + [one["prefLabel"] for one in page["collection"]]
    assert labels[:3] == ["abnormality", "pain", "chest pain"] and len(labels) == 4
    refused(site.get("/ontologies/HP/classes/HP%3A99"), 404, "HP:99")
    refused(site.get("/ontologies/GO"), 404, "GO")


def test_each_filter(site):
    chest, pain, ache = "HP:3 CHEST PAIN PREF", "HP:2 PAIN PREF", "HP:2 ACHE SYN"
    assert found(site, ontologies="HP") == [chest, pain, ache]
    assert found(site, ontologies=f"{site.url}/ontologies/hp", longest_only="true") == [chest, ache]
    assert found(site, ontologies="HP", exclude_synonyms=True) == [chest, pain]
    assert found(site, ontologies="HP", minimum_match_length=5) == [chest]
    assert found(site, ontologies="HP", stop_words="Chest pain, ACHE", longest_only="true") == [pain]
    assert found(site, ontologies="Own") == ["mine/2 1234 PREF", "mine/1 WIDGETS PREF"]
    assert found(site, ontologies="Own", exclude_numbers="true") == ["mine/1 WIDGETS PREF"]
    assert found(site, "Spain") == [] and found(site, "Spain", whole_word_only="false") == [pain]
    assert len(found(site)) == 7


def test_hierarchy_and_attributes(site):
    def chest(**parameters):
        return site.get("/annotator", params={"text": "chest pain", **parameters}).json()[0]

    assert chest()["hierarchy"] == [] and "prefLabel" not in chest()["annotatedClass"]
    assert [one["distance"] for one in chest(expand_class_hierarchy="true")["hierarchy"]] == [1, 2]
    bare = {"display_links": "false", "display_context": "false", "include": "synonym,prefLabel"}
    [parent] = chest(expand_class_hierarchy="true", class_hierarchy_max_level=1, **bare)["hierarchy"]
    kind = "http://www.w3.org/2002/07/owl#Class"
    assert parent["annotatedClass"] == {"prefLabel": "pain", "synonym": ["ache"], "@id": PAIN, "@type": kind}


def test_get_and_each_kind_of_post_agree(site):
    given = {"text": TEXT + "\r\n+ & pain\n", "ontologies": "HP,CL", "longest_only": "true", "apikey": "x"}
    expected = site.get("/annotator", params=given).json()
    assert len(expected) == 3
    for how in (
        {"data": given},
        {"params": given},
        {"json": given | {"ontologies": ["HP", "CL"], "longest_only": True}},
        {"files": {name: (None, value) for name, value in given.items()}},
    ):
        assert site.post("/annotator", **how).json() == expected
    long = site.post("/annotator/", data={"text": "An ache. " * 2000}).json()
    assert len(long[0]["annotations"]) == 2000


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "text"),
        ("text=a&semantic_types=T047", "semantic_types"),
        ("text=a&expand_mappings=true", "expand_mappings"),
        ("text=a&negation=true", "negation"),
        ("text=a&format=xml", "format"),
        ("text=a&include=reviews", "reviews"),
        ("text=a&ontologies=SNOMEDCT", "SNOMEDCT"),
        ("text=a&longest_only=maybe", "longest_only"),
        ("text=a&minimum_match_length=-1", "minimum_match_length"),
        ("text=a&text=b", "twice"),
        ("text=%E9", "UTF-8"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(site, query, cause):
    refused(site.get(f"/annotator?{query}"), 400, cause)
    assert site.get("/annotator?text=a&semantic_types=&expand_mappings=false&format=json").json() == []
