"""A candidate that means something else is ruled out, however alike its words are."""

import json
import random

import pytest

from conceptmatch import Grounder
from conceptmatch.grounding.meaning import Meaning, differ, marks_of, may_differ
from conceptmatch.grounding.words import Phrases, words_of

DIFFERENT = [
    ("CD16- NK cells", "CD16-positive NK cell"),
    ("CD16− NK cells", "CD16+ NK cell"),
    ("CD16neg NK cells", "CD16 NK cell"),
    ("CD4+CD8- thymocyte", "CD4-CD8+ thymocyte"),
    ("CD4(-) CD8(+) thymocyte", "CD4-positive, CD8-negative thymocyte"),
    ("CD56dim NK cell", "CD56-bright NK cell"),
    ("HIV -ve mother", "HIV positive mother"),
    ("Lin- progenitor", "Lin+ progenitor"),
    ("(-)-carvone", "(+)-carvone"),
    ("(+/-)-carvone", "(+)-carvone"),
    ("(R)-carvone", "(S)-carvone"),
    ("negative regulation of growth", "positive regulation of growth"),
    ("decreased creatine kinase", "Elevated creatine kinase"),
    ("low serum sodium", "high serum sodium"),
    ("normal serum sodium", "abnormal serum sodium"),
    ("hypokalemia", "hyperkalemia"),
    ("high-frequency hearing loss", "low-frequency hearing loss"),
    ("left ventricular hypertrophy", "right ventricular hypertrophy"),
    ("acute pancreatitis", "chronic pancreatitis"),
    ("non-hemolytic anemia", "hemolytic anemia"),
    ("nonhaemolytic anaemia", "hemolytic anemia"),
    ("Hodgkin lymphoma", "non-Hodgkin lymphoma"),
    ("atypical pneumonia", "typical pneumonia"),
    ("conjugated bilirubin", "unconjugated bilirubin"),
    ("migraine without aura", "migraine with aura"),
    ("migraine w/o aura", "migraine with aura"),
    ("no seizures", "seizure"),
    ("denies chest pain", "chest pain"),
    ("negative for chest pain", "chest pain"),
    ("Chest pain: No", "chest pain"),
    ("seizure-free", "seizure"),
    ("seizures absent", "seizure"),
    ("breast disease (not cancer)", "breast cancer"),
    ("type 1 diabetes", "type II diabetes"),
    ("trisomy 18", "trisomy 21"),
    ("hepatitis B", "hepatitis C"),
    ("alpha thalassemia", "β-thalassemia"),
    ("mucolipidosis type IVa", "mucolipidosis type 4B"),
    ("2-chlorochalcone", "2'-chlorochalcone"),
    ("4′-methoxyflavone", "4-methoxyflavone"),
    ("2''-O-acetylrutin", "2'-O-acetylrutin"),
    ("5'-3' exonuclease", "3'-5' exonuclease"),
    ("N,N'-dimethylurea", "N,N-dimethylurea"),
    ("2-chloro-4-nitrophenol", "4-chloro-2-nitrophenol"),
    ("CD8:CD4 ratio", "CD4:CD8 ratio"),
    ("CD8/CD4", "CD4:CD8 ratio"),
    ("ratio of CD8 to CD4", "CD4/CD8 ratio"),
    ("hip-waist ratio", "waist-hip ratio"),
    ("HDL cholesterol/LDL cholesterol ratio", "LDL cholesterol:HDL cholesterol ratio"),
    ("right-to-left shunt", "left-to-right shunt"),
    ("ARD", "ARDS"),
    ("SARS", "SAR"),
    ("hearing aid", "AIDS"),
    ("midget cell", "ON-midget cell"),
]
SAME = [
    ("CD16+ NK cells", "CD16-positive NK cell"),
    ("CD16 + NK cells", "CD16(+) NK cell"),
    ("CD16– NK cells", "CD16-negative NK cell"),
    ("CD8-CD4+ thymocyte", "CD4-positive, CD8-negative thymocyte"),
    ("(±)-carvone", "(+/-)-carvone"),
    ("sulphate", "sulfate"),
    ("non alcoholic steatosis", "nonalcoholic steatosis"),
    ("4′-methoxyflavone", "4'-methoxyflavone"),
    ("5 prime UTR", "5'-UTR"),
    ("'trisomy 21'", "trisomy 21"),
    ("mucolipidosis type iva", "mucolipidosis type 4A"),
    ("mucolipidosis IIIB", "mucolipidosis 3b"),
    ("ratio of CD4 to CD8", "CD4:CD8 ratio"),
    ("T- and B-cell lymphoma", "T and B cell lymphoma"),
    ("B cell negative selection", "negative B cell selection"),
    ("Fracture- left leg", "left leg fracture"),
    ("diabetes + obesity", "diabetes and obesity"),
    ("Oedema, not elsewhere classified", "edema"),
    ("fracture of rib(s)", "rib fracture"),
    ("Forced vital capacity (FVC)", "forced vital capacity"),
    ("No. of children", "number of children"),
    ("Forced vital capacity (FVC)", "forced vital capacity (FVC)"),
    ("EARS", "ear"),
    ("sars", "SARS"),
    ("SNPs", "SNP"),
]
LIKELY = [
    ("infant spasms", "infantile spasm"),
    ("virus pneumonia", "viral pneumonia"),
    ("bacteria meningitis", "bacterial meningitis"),
    ("astma attack", "asthma attack"),
    ("kidney colic", "renal colic"),
    ("raised serum sodium", "elevated serum sodium"),
    ("serum sodium elevtaed", "elevated serum sodium"),
]


def scores(text, synonym):
    terms = {"X:1": ["something", synonym], "X:2": "asthma", "X:3": "gout"}
    return [one.score for one in Grounder(terms).ground(text) if one.id == "X:1"]


@pytest.mark.parametrize(("text", "synonym"), DIFFERENT)
def test_another_meaning_is_ruled_out(text, synonym):
    assert scores(text, synonym) == []


@pytest.mark.parametrize(("text", "synonym"), SAME)
def test_another_notation_is_the_same_words(text, synonym):
    assert scores(text, synonym)[0] >= 0.9


@pytest.mark.parametrize(("text", "name"), LIKELY)
def test_a_close_wording_is_an_answer(text, name):
    assert 0.5 <= Grounder({"X:1": name, "X:2": "asthma", "X:3": "gout"}).ground(text)[0].score < 0.9


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("non-hemolytic anemia", "anemia"),
        ("NO synthase", "nitric oxide synthase"),
        ("no speech", "absent speech"),
        ("cleft lip with or without cleft palate", "cleft palate"),
        ("low HDL", "decreased high density lipoprotein"),
        ("healthy", "metabolically healthy obesity"),
    ],
)
def test_a_broader_or_looser_concept_is_still_a_candidate(text, name):
    terms = {"X:1": [name, "HDL"] if "HDL" in text else name, "X:2": "asthma", "X:3": "gout"}
    assert Grounder(terms).ground(text)[0].id == "X:1"


@pytest.mark.parametrize(
    ("text", "name"), [("healthy", "metabolically healthy obesity"), ("HNSCC", "HNPCC"), ("ileum", "ilium")]
)
def test_a_part_of_a_name_or_a_near_word_is_no_answer(text, name):
    assert all(one.score < 0.5 for one in Grounder({"X:1": name, "X:2": "gout"}).ground(text))


def test_the_name_speaks_where_a_synonym_is_silent():
    grounder = Grounder({"X:1": ["Elevated creatine kinase", "CK finding"], "X:2": "gout"})
    assert grounder.ground("decreased CK finding") == []
    assert grounder.ground("high CK finding")[0].id == "X:1"


def test_the_marks_miss_no_pair_that_differs():
    words = "CD4 CD8+ CD8- non typical atypical low high 2' 2 to ratio cell without absent ARDS ARD left b"
    rng = random.Random(0)
    texts = [" ".join(rng.sample(words.split(), rng.randint(1, 3))) for _ in range(120)]
    phrases = Phrases.of(texts)
    assert phrases.spelled() == list(map(words_of, texts))
    meanings = list(map(Meaning, texts, phrases.spelled()))
    doubts = may_differ(marks_of(texts, phrases, set(phrases.words))[:, None], marks_of(texts, phrases))
    for one, row in zip(meanings, doubts, strict=True):
        assert not differ(one, one)
        assert not any(differ(one, other) for other, doubt in zip(meanings, row, strict=True) if not doubt)


def test_the_shared_cases(shared):
    for case in map(json.loads, (shared / "cases/grounding.jsonl").read_text("utf-8").splitlines()):
        answers = [one.id for one in Grounder(case["terms"]).ground(case["text"], 1) if one.score >= 0.5]
        assert answers == [case["expect"]] * bool(case["expect"]), case
