"""Other spellings and wordings, typing errors and other languages, one kind at a time."""

import json
import random
import re

import pytest

from conceptmatch import Annotator, ConceptMatchError, Ontology, explain
from conceptmatch.ontology.concept import Concept, Release
from conceptmatch.runtime import resources
from conceptmatch.settings import LANGUAGES
from conceptmatch.text.rewriting import rewrite
from conceptmatch.text.typos import one_edit_apart

LITERAL = dict.fromkeys(
    (
        "spelling_variants",
        "hyphens",
        "capitals",
        "drop_qualifiers",
        "any_order",
        "adjective_forms",
        "word_synonyms",
    ),
    False,
)


def found(terms, text, **parameters):
    terms = dict(enumerate([terms] if isinstance(terms, str) else terms))
    return [a.text for a in Annotator({f"X:{n}": t for n, t in terms.items()}, **parameters).annotate(text)]


@pytest.mark.parametrize(
    ("option", "entry", "text"),
    [
        ("spelling_variants", "esophageal edema", "oesophageal oedema"),
        ("spelling_variants", "leukaemia", "Leukemias"),
        ("spelling_variants", "muscle fiber", "muscle fibres"),
        ("spelling_variants", "ionized calcium", "ionised calcium"),
        ("spelling_variants", "fetal diarrhea", "fœtal diarrhoea"),
        ("spelling_variants", "Parkinson disease", "Parkinson’s disease"),
        ("spelling_variants", "Cooper's ligament", "Cooper ligament"),
        ("spelling_variants", "factor VIII", "factor 8"),
        ("spelling_variants", "angiotensin 2", "angiotensin II"),
        ("spelling_variants", "photosystem I", "photosystem 1"),
        ("spelling_variants", "type 5 collagen", "type V collagen"),
        ("spelling_variants", "stage IIIb", "stage 3b"),
        ("spelling_variants", "IL-1beta", "IL-1ß"),
        ("spelling_variants", "TGFbeta", "TGFß"),
        ("spelling_variants", "beta2 microglobulin", "ß2 microglobulin"),
        ("hyphens", "preeclampsia", "pre-eclampsia"),
        ("hyphens", "non-invasive ventilation", "noninvasive ventilation"),
        ("hyphens", "hepatosplenomegaly", "hepato-splenomegaly"),
        ("hyphens", "heartbeat", "heart-beat"),
        ("capitals", "METFORMIN", "metformin"),
        ("capitals", "HEMOLYTIC ANEMIA", "hemolytic anemias"),
        ("capitals", "low set ear", "LOW SET EARS"),
        ("drop_qualifiers", "Carcinoma, NOS", "carcinoma"),
        ("drop_qualifiers", "Asthma, unspecified", "asthma"),
        ("drop_qualifiers", "High thyroid-stimulating hormone (TSH) level", "high TSH level"),
        ("any_order", "Leukemia, Myeloid, Acute", "acute myeloid leukemia"),
        ("any_order", "Type 2 diabetes", "diabetes type 2"),
        ("any_order", "Neurofibromatosis, Type 1", "type 1 neurofibromatosis"),
        ("adjective_forms", "hypotonia", "hypotonic"),
        ("adjective_forms", "development delay", "developmental delay"),
    ],
)
def test_an_option_finds_a_spelling(option, entry, text):
    assert found(entry, text) == [text]
    assert text not in found(entry, text, **LITERAL)
    assert text in found(entry, text, **LITERAL | {option: True})


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        (["Alzheimer's"], "early Alzheimer's, then", ["Alzheimer's"]),
        (["neuron"], "the neuron's axon", ["neuron"]),
        (["chromosome X"], "chromosome 10", []),
        ([["a gene", "III"]], "3 of them", []),
        (["vitamin A"], "vitamin a day, vitamin a and d, or vitamin A drops", ["vitamin a", "vitamin A"]),
        (["skin", "rash", "cat"], "SKIN: clear\nNO RASH\nThe CAT gene", ["SKIN", "RASH"]),
        (["WAS"], "THE CHILD WAS ILL. The WAS gene", ["WAS"]),
        (["MDA", "SHH", "GLI1"], "MDA-MB-231 cells and SHH-GLI1", ["SHH", "GLI1"]),
        (["heart failure"], "* big heart\r\n  * failure to walk • heart • failure", []),
        (["heart failure"], "wrapped heart\nfailure", ["heart\nfailure"]),
        (["type 2"], "1. blood type\n2. age\n\nof type\n2. Next", ["type\n2"]),
        (
            ["renal cell carcinoma"],
            "a (renal cell carcinoma, RCC) and RCC",
            ["renal cell carcinoma", "RCC", "RCC"],
        ),
        (["myotonic dystrophy"], "myotonic dystrophy (DM)", ["myotonic dystrophy", "DM"]),
        (["retinal cyst"], "cyst of the retina (CR). CR grows", ["cyst of the retina", "CR", "CR"]),
        (["retinal cyst"], "a cyst, retina; no cyst but retina", []),
        (["heart failure", "liver failure"], "in heart failure liver cells", ["heart failure"]),
        (["malignant melanoma"], "Melanoma is a malignant tumor", []),
        (["control of sleep by light"], "control of light by sleep", []),
        ([["myocardial infarction", "MI"]], "Born in MI.", []),
        ([["myocardial infarction", "MI"]], "MI? A myocardial infarction.", ["MI", "myocardial infarction"]),
    ],
)
def test_context_decides(entries, text, expected):
    assert found(entries, text) == expected


def test_the_reported_spellings(shared):
    for line in (shared / "cases/spellings.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        annotations = Annotator(case["terms"], **case["params"]).annotate(case["text"])
        assert [[a.start, a.end, a.id] for a in annotations] == case["expect"], case["text"]


def test_word_synonyms_come_from_the_ontology_and_contrasts_do_not():
    parts = ["ears", "hands", "teeth", "nose"]
    terms = {f"X:{part}": [f"large {part}", f"big {part}"] for part in parts}
    terms |= {f"Y:{part}": f"small {part}" for part in parts} | {"X:1": "large tongue"}
    [a] = Annotator(terms).annotate("a big tongue, not a small tongue")
    assert (a.text, a.id, a.rule) == ("big tongue", "X:1", "word_synonyms")
    assert not Annotator(terms, word_synonyms=False).annotate("a big tongue")


def test_every_acronym_can_need_support():
    terms = [["cystic kidney", "CKD", "CKD1", "HFE"], "CADASIL"]
    assert found(terms, "CKD and CADASIL", acronym_support="all") == ["CADASIL"]
    assert found(terms, "CKD, CKD1, HFE, a cystic kidney", acronym_support="all") == ["CKD", "cystic kidney"]
    assert [found(terms, text, acronym_support="three-letter") for text in ("CKD", "CKD1")] == [[], ["CKD1"]]


def test_other_links_than_of_need_asking_for():
    assert found("high palate", "the palate is high") == []
    assert found("high palate", "the palate is high", loose_wording=True) == ["palate is high"]
    assert found("response to cells", "the response of cells, a cell response") == ["cell response"]


def test_explain_names_the_option():
    assert "spelling_variants=true" in explain({"X:1": "tumor"}, "tumour", "X:1", **LITERAL)
    assert "match with: typos=1." in explain({"X:1": "microcephaly"}, "microcephally", "X:1")
    assert "by any_order and adjective_forms" in explain({"X:1": "retinal cyst"}, "cyst of the retina")


TYPED = [
    "microcephaly",
    "febrile seizure",
    "ileum",
    "hypertension",
    "BRCA1gene",
    "colitis",
    "lactose",
    "diabetes",
]


def test_typing_errors_are_read_and_marked():
    annotator = Annotator({f"X:{n}": term for n, term in enumerate(TYPED)}, typos=1)
    text = "é Microcephally, febrile siezures, diabetis and colitis"
    assert [(a.text, a.rule) for a in annotator.annotate(text)] == [
        *(("Microcephally", "typos"), ("febrile siezures", "typos"), ("diabetis", "typos"), ("colitis", ""))
    ]
    assert found(TYPED, text) == ["colitis"]


def test_a_word_or_symbol_is_never_altered():
    assert not found(
        TYPED, "ilium ileun hypotension macrocephaly BRCA2gene COLITUS lactase macrocephally", typos=1
    )
    assert not found(["microglossia", "mannosidose"], "macroglossia mannosidase", typos=1)
    with pytest.raises(ConceptMatchError, match="at most 1"):
        found(TYPED, "", typos=2)


def test_one_edit_equals_its_definition():
    rng = random.Random(0)
    for _ in range(2000):
        one, other = ("".join(rng.choices("ab", k=rng.randint(3, 4))) for _ in range(2))
        cuts = [(one[:k], one[k:]) for k in range(len(one) + 1)]
        edits = {a + c + b[drop:] for a, b in cuts for c in ("", "a", "b") for drop in (0, 1)}
        edits |= {a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1}
        assert one_edit_apart(one, other) == (other in edits - {one})


@pytest.mark.parametrize("name", ["spellings", "word-endings"])
def test_rewriting_equals_a_regular_expression(name):
    rules = {row[0]: "".join(row[1:]) for row in resources.rows(name)}
    ordered = sorted(rules, key=lambda pattern: -len(pattern.lstrip("^.")))
    regex = re.compile("|".join(f"(?<={'.' * p.count('.')})({p.lstrip('.')})" for p in ordered))
    rng, pieces = random.Random(0), [*(pattern.strip("^.$") for pattern in rules), *"abZ-9", "", "xyz"]
    words = ["".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(5000)]
    assert rewrite(name, words) == [
        regex.sub(lambda m: rules[ordered[m.lastindex - 1]], word) for word in words
    ]


@pytest.mark.parametrize(
    ("language", "entry", "text"),
    [
        ("de", "Gefäßentzündung", "Gefaessentzuendungen"),
        ("German", "chronische Übelkeit", "CHRONISCHER UEBELKEIT"),
        ("de", "Entzündung der Niere", "Entzu\u0308ndungen der Nieren"),
        ("de", "Magen-Darm-Infekt", "Magendarminfekte"),
        ("es", "Neoplasia metastásica, SAI", "neoplasias metastasicas"),
        ("es", "carcinoma de pulmón", "carcinoma del pulmón"),
        ("fr", "œdème rénal", "oedèmes rénaux"),
        ("ru", "острый инфаркт", "острого инфаркта"),
        ("sv", "hjärtinfarkt", "hjärtinfarkter"),
    ],
)
def test_a_language_has_its_own_forms(language, entry, text, tmp_path):
    Annotator({"X:1": entry}, language=language).save(tmp_path / "index")
    assert [a.text for a in Annotator.load(tmp_path / "index").annotate(f"{text} \ud800")] == [text]


def test_another_language_turns_english_rules_off_unless_asked():
    assert found(["die", "Herz"], "die Herzen", language="de") == ["Herzen"]
    settings = Annotator({"X:1": "Herz"}, language="de", coordination=True).settings
    assert (settings["stemmer"], settings["derivations"], settings["coordination"]) == (
        "language",
        "none",
        True,
    )
    assert all(found("cortisol", "Cortisol", language=code) for code in LANGUAGES)


def test_english_cues_are_not_silently_applied_to_another_language():
    with pytest.raises(ConceptMatchError, match="no cues for assertions"):
        Annotator({"X:1": "Fieber"}, language="de", assertions=True)


def test_a_loose_match_keeps_the_head_of_its_term():
    assert (
        found(
            ["protein binding", "lining cell", "folded ears"],
            "binding protein, cell line, ears with folded rims",
        )
        == []
    )
    assert found(["thumb hypoplasia", "undescended testis"], "hypoplastic thumbs, testes undescended") == [
        *("hypoplastic thumbs", "testes undescended")
    ]
    assert found(["short thumb", "fat cell"], "shortening of the thumbs, cell fate") == [
        "shortening of the thumbs"
    ]
    assert found([["nitric oxide synthase", "neuronal NOS"]], "neuronal") == []


def test_a_taxonomy_can_prefer_the_genus_and_knows_its_english_names():
    species = [("Mus", "Mus musculus"), ("Lens", "Lens culinaris"), ("Ficus", "Ficus carica")]
    concepts = [Concept(name, name, (), "", (genus,)) for genus, name in species]
    concepts += [Concept(name, name) for name in ("Lens", "Bacteria")] + [
        Concept("Ficus", "Ficus", (("fig", "exact"),))
    ]
    concepts += [
        Concept("Mus", "Mus", (("mice", "exact"),)),
        Concept("Mus musculus", "", (("mouse", "exact"),)),
    ]
    annotator = Annotator(Ontology(Release(concepts)), preset="ncbitaxon", prefer_general=True)
    assert [a.id for a in annotator.annotate("A mouse lens (Fig. 1)")] == ["Mus"]


@pytest.mark.parametrize(
    ("entry", "text", "expected"),
    [
        ("Abnormality of the ear", "otic, anal and renal anomalies", ["otic ... anomalies"]),
        ("Neoplasm of the breast", "breast or skin tumors", ["breast ... tumors"]),
        ("Renal cyst", "cysts of the liver, kidney and spleen", ["cysts of the ... kidney"]),
        ("Toe syndactyly", "syndactyly of the fingers and the toes.", ["syndactyly of the ... toes"]),
        ("Hearing anomaly", "anomalies of the ear and hearing loss", []),
        ("oxidative phosphorylation", "oxidation and protein phosphorylation", []),
        ("embryonic cell", "embryos and stem cells", []),
    ],
)
def test_a_conjunct_is_matched_loosely_too(entry, text, expected):
    assert found(entry, text, loose_wording=True) == expected
    assert found(entry, text, **LITERAL) == []


def test_a_finding_needs_its_noun():
    entries = ["Poor concentration", "Abnormality of the heart"]
    text = "poor feeding, cardiac involvement, a gene involved in the heart"
    assert found(entries, text, preset="hpo") == ["cardiac involvement"]


def test_gaps_can_be_filled():
    text = "rod and cone cells in the bone marrow (BM) niche"
    assert found(["rod cell", "bone marrow niche", "marrow"], text, fill_gaps=True) == [
        *("rod and cone cells", "bone marrow (BM) niche")
    ]


def test_the_presets_for_phenotypes_and_diseases():
    scar = Concept("HP:2", "Atrophic scars", parents=("HP:1",))
    concepts = [Concept("HP:0000118", "Phenotypic abnormality"), scar, Concept("HP:0012823", "Modifier")]
    concepts.append(Concept("HP:9", "Severe", parents=("HP:0012823",)))
    concepts.append(Concept("HP:1", "Scarring", parents=("HP:0000118",)))
    assert [a.id for a in Annotator(Ontology(Release(concepts)), preset="hpo").annotate("a severe scar")] == [
        "HP:1"
    ]
    assert found(["Disease", "Wilson Disease"], "this disease, Wilson's disease", preset="disease") == [
        "Wilson's disease"
    ]


def test_a_former_name_finds_the_replacement(tmp_path):
    old = "[Term]\nid: X:2\nname: obsolete Worn joints\nis_obsolete: true\nreplaced_by: X:1\n"
    (tmp_path / "x.obo").write_text(f"[Term]\nid: X:1\nname: Arthrosis\n\n{old}")
    assert not Annotator(tmp_path / "x.obo").annotate("a worn joint")
    [a] = Annotator(tmp_path / "x.obo", former_names=True).annotate("a worn joint")
    assert (a.id, a.rule) == ("X:1", "former_names")
