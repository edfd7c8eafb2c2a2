"""Findings from measurements. After the bar stand the affirmed findings of each text."""

import json
import random
import re
from pathlib import Path

import pytest

from conceptmatch import Annotator, explain

TERMS = {
    "hypokalemia": ["Low blood potassium levels"],
    "hyperkalemia": ["Elevated serum potassium levels"],
    "hyponatremia": ["Low blood sodium levels"],
    "hypernatremia": ["High blood sodium levels"],
    "hyperkaliuria": ["Increased urinary potassium"],
    "high-ck": ["Elevated circulating creatine kinase concentration"],
    "mild-ck": ["Mildly elevated creatine kinase"],
    "high-alt": ["Alanine aminotransferase increased"],
    "anemia": ["Decreased hemoglobin"],
    "leukocytosis": ["Increased blood leukocyte number"],
    "thrombocytopenia": ["Low platelet count"],
    "thrombocytosis": ["Increased platelet count"],
    "hypoglycemia": ["Low blood sugar"],
    "hyperproteinemia": ["Increased circulating protein level"],
    "csf-protein": ["Increased CSF protein"],
    "hyperbilirubinemia": ["High blood bilirubin levels"],
    "total-bilirubin": ["Increased total bilirubin"],
    "high-il6": ["Increased circulating interleukin 6"],
    "direct": ["Direct hyperbilirubinemia"],
    "hyperalaninemia": [],
    "low-b12": ["Vitamin B12 deficiency"],
    "hypertension": ["High blood pressure"],
    "lumbago": ["Low back pain"],
    "Decreased head circumference": [],
    "microcephaly": ["Reduced head circumference"],
    "macrocephaly": ["Large head circumference"],
    "shortness": ["Height less than 3rd percentile"],
    "tallness": ["Increased body height"],
    "underweight": ["Decreased body weight"],
    "small-at-birth": ["Birth weight less than 10th percentile"],
}
CASES = """
Potassium was low and creatine kinase was raised. | hypokalemia high-ck
Raised creatine kinase. | high-ck
Mildly elevated creatine kinase. | mild-ck
Serum potassium levels were found to be markedly elevated. | hyperkalemia
K: low, Na high | hypokalemia hypernatremia
Her haemoglobin (Hb) has been persistently low. | anemia
An increase in the number of platelets. | thrombocytosis
CK elevation was seen. | high-ck
Sodium was above the upper limit of normal. | hypernatremia
Raised CK, ALT and white cell count. | high-ck high-alt leukocytosis
Raised CK (900 U/L) and ALT (80 U/L). | high-ck high-alt
Raised CK, and sodium was 140. | high-ck
Low sodium, normal potassium and platelets. | hyponatremia
Sodium, chloride and potassium were low. | hyponatremia hypokalemia
She was given potassium and platelets were low. | thrombocytopenia
Potassium was not low. |
No elevation of creatine kinase. |
Call if potassium is low. |
Potassium was low normal. |
A low sodium diet. |
Intracellular potassium was low. |
Potassium increased to 4.0 with treatment. |
Potassium was increased from 20 to 40 mEq daily. |
Increased pressure and reduced back pain. |
Reduced height of the vertebra. |
Urinary potassium was high. | hyperkaliuria
Potassium in the urine was high. | hyperkaliuria
CSF showed raised protein and low glucose. | csf-protein
In the pleural fluid, protein was high. |
Total bilirubin was high. | total-bilirubin
Bilirubin was high. | hyperbilirubinemia
Direct bilirubin and alanine were raised. | direct hyperalaninemia
Cobalamin was repeated and was low. | low-b12
Interleukin-6 was raised. | high-il6
Interleukin-10 was raised. |
Sodium was 121 mmol/L (normal 135-145). | hyponatremia
Sodium 150 mmol/l [135–145 mmol/L] | hypernatremia
Sodium: 121, reference range: 135 to 145 | hyponatremia
Potassium 2,9 mmol/L (N 3,5-5,1) | hypokalemia
CK 12,000 IU/L (normal <200 U/L) | high-ck
Glucose <1.1 mmol/L (ref. 3.9-5.6) | hypoglycemia
WBC 21.2×10⁹/L (4.0–11.0×10⁹/L) | leukocytosis
Sodium 121 (L), potassium 6.1 ↑ | hyponatremia hyperkalemia
Sodium was 140 mmol/L (normal 135-145). |
Sodium was 135 mmol/L (normal 135-145). |
Sodium was 121 mmol/L. |
Sodium 121 (day 3-5) |
(sodium 135-145) |
Platelets fell to 20 (normal 150-400). | thrombocytopenia
ALT was 5 times the upper limit of normal. | high-alt
Sodium was as low as 110. | hyponatremia
Elevated aspartate and alanine aminotransferase levels were seen. | high-alt
Increased serum levels of CK and ALT were noted. | high-ck high-alt
Height, weight and head circumference were all below the third centile. | shortness underweight microcephaly
Length 70 cm (<3rd centile) | shortness
Length was reduced. |
Sodium low\\nPotassium 4.0 | hyponatremia
Sodium: low potassium: high | hyponatremia hyperkalemia
Sodium\\t121\\t135-145\\nPotassium  6.1 mmol/L  3.5-5.1 | hyponatremia hyperkalemia
Sodium 121 3-5 days later |
Potassium (low) | hypokalemia
The cerebrospinal fluid had high protein. | csf-protein
At birth, weight was at the 5th centile. | small-at-birth
Hemoglobin 13 g/dL (normal 120-160 g/L) |
Platelets 50,000/µL (150-400) |
Head circumference < 3rd percentile. Height -3.2 SD. | microcephaly shortness
OFC 58 cm (>97th centile) | macrocephaly
Height was 98 cm (−2.6 SDS) and weight 12 kg (z-score: -2.4). | shortness underweight
His height is 3 standard deviations above the mean. | tallness
Weight at the 1st percentile | underweight
Blood pressure 150/95 mmHg (>99th centile) | hypertension
Birth weight 2.5 kg (5th centile) | small-at-birth
Weight 20 kg (5th centile), height at the 3rd centile |
Weight 20 kg (25-50th centile), height above the 1st centile |
Height -1.5 SD, head circumference <10th centile |
Height 170 cm (SD 3.2), weight 70 ± 3 SD |
"""


@pytest.fixture(scope="module")
def annotator():
    terms = {id: [id.replace("-", ""), *names] for id, names in TERMS.items()}
    return Annotator(terms, measurements=True, assertions=True)


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_a_case(annotator, case):
    text, _, expected = case.replace(r"\n", "\n").replace(r"\t", "\t").partition(" |")
    assert [a.id for a in annotator.annotate(text) if a.assertion.affirmed] == expected.split()


def test_the_annotation_names_its_rule_and_quotes_the_evidence(annotator):
    [found] = annotator.annotate("Café: sodium was 121 µmol/L (normal 135–145) today.")
    assert (found.text, found.rule) == ("sodium was 121 µmol/L (normal 135–145)", "measurements")
    assert found.synonym == "Low blood sodium levels"
    assert "measurements" in str(explain(annotator, "Potassium was low."))


def test_batches_and_stored_indexes_give_the_same(annotator, tmp_path):
    texts = [case.partition(" |")[0] for case in CASES.strip().split("\n")] + ["Raised", "CK"]
    annotator.save(tmp_path / "a.index", ontology=False)
    assert list(Annotator.load(tmp_path / "a.index").annotate_many(texts)) == list(
        map(annotator.annotate, texts)
    )


def test_shuffled_words_give_annotations_within_the_text(annotator):
    pieces = re.findall(r"\w+|\W", CASES.replace(r"\n", "\n").replace(r"\t", "\t"))
    rng, found = random.Random(0), 0
    for _ in range(2000):
        starts = rng.choices(range(len(pieces)), k=4)
        text = "".join(piece for start in starts for piece in pieces[start : start + rng.randint(1, 12)])
        for a in annotator.annotate(text):
            offsets = [0, *(offset for span in a.spans for offset in span), len(text)]
            assert offsets == sorted(offsets), text
            found += "measurements" in a.rule
    assert found


def test_the_manual_s_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hp.obo").write_text(
        '[Term]\nid: HP:0002902\nname: Hyponatremia\nsynonym: "Low blood sodium levels" EXACT []\n'
    )
    page = (Path(__file__).parents[2] / "docs" / "measurements.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})


def test_real_names_and_acronyms(shared):
    hpo = Annotator(shared / "stand-ins" / "HP-2025-01-16.obo.gz")
    for line in (shared / "cases" / "notes.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        found = {a.id for a in hpo.annotate(case["text"]) if a.assertion.affirmed}
        assert case["present"].keys() <= found and found.isdisjoint(case["absent"]), case["text"]
    assert [a.text for a in hpo.annotate("VSD, COPD, ASD and normal LFT.")] == ["VSD", "COPD"]
