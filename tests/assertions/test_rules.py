"""What the cues make of clinical English. A finding is {in braces}, with its kinds after a bar."""

import json
import re

import pytest

from conceptmatch import detect_assertions

LETTERS = "nuhyo"  # Negated, uncertain, historical, hypothetical, other person.
CASES = r"""
No {fever|n}, {chills|n} or {night sweats|n}.  {Cough} for a week.
She denies {chest pain|n} but has {dyspnea}.
Denies {fever|n}, reports {cough}.
No {fever|n}, mild {cough}.
No {fever|n} and she has a {cough}.
Patient doesn’t have {fever|n} or {rash|n}.
He has {cough} and denied {fever|n}.
{Cough} present, {fever|n} denied.
{Fever|n}, {chills|n} and {rash|n} are absent.
Admitted with {chest pain} and {infarction|n} was ruled out.
{Pneumothorax|n} is not seen.
{Pneumonia|u} cannot be ruled out.
We cannot exclude {pneumonia|u}.
Rule out {sepsis|u}.
CT was negative for {bleeding|n} and showed {atrophy}.
She was ruled out for {infarction|n}.
He has denied {pain|n}.
He was not found to have {anemia|n}.
No {masses|n} and the {liver is enlarged}.
Possible {pneumonia|u} or {atelectasis|u}, with {fever}.
{Pneumonia|u} vs. {atelectasis|u}.
?{Pneumonia|u}
{Anemia} is likely due to {bleeding}.
No change in {tremor}.
Not only {fever} but also {rash}.
Gram-negative {sepsis}.
Relative {bradycardia}.
A first-degree relative has {gout|o}.
{Stroke|y} Unit, Level 3
Department of {Epilepsy|y}
The {epilepsy|y} nurse saw him for {tremor}.
No definite cause of her {anemia}.
{Pain} not relieved by rest, with {nausea}.
A non-{smoker|n} with {asthma}.
Non-{tender|n} {swelling}.
Non-productive {cough}.
He is {seizure|n}-free, with {headache}.
{Seizure|n} free since May.
{HIV|n}-negative {lymphoma}.
{Abdominal pain} and free air.
{Absent speech} and {seizures}.
No {absent speech|n}.
{Migraine without aura} and {nausea}.
No {pain when walking|n} or {fever|n}.
{Lack of appetite}, {fatigue}.
{Asthma} (no {wheeze|n}), {eczema}.
No {fever|n} (it was 37.2), {rash|n} or {cough|n}.
No E. coli {sepsis|n}.
no {fever|n}. {cough} since monday
No {fever|n}.{Cough} since Monday
{Fever|n}: no. {Cough}: yes.
{fever|n}: no, {cough}: yes, {rash|n}: none
{Fever|n}: No {Cough}: Yes {Rash|n}: No
{Fever|n}: no\n{Cough}: mild\n{Rash|n} - absent\n{Edema|u}: unknown
{Fever|n}\tno\r\n{Cough}\tyes
{Fever|n}? No. {Cough}? Yes.
{Nausea|n}, {vomiting|n}: denied
{Cough}: mild, {fever|n}: no
{Cough}: no {sputum|n}.
{Cough} (+), {fever|n} (-)
No {distress|n} Skin: {rash}
Denies: {fever|n}, {chills|n}.
Negative for the following: {fever|n}, {chills|n}.
Denies:\n- {fever|n}\n- {chills|n}\nHas a {cough}.
Negative for:\n{Fever|n}\n{Chills|n}\n\n{Cough} for a week.
Denies:\n1. {fever|n}\n2. {chills|n}\nReports:\n1. {cough}
- no {fever|n}\n- {cough}
No {fever|n}\n{Cough}
no {fever|n}\n{cough}
On questioning the patient denies having had any recent\n{fever|n},\n{Raynaud phenomenon|n} or\n{rash|n}.
History of {asthma|h}, presents with {fever}.
A 3-day history of {fever}.
{Stroke|h} in 2009 and {cough} today.
{Pneumonia|h} 3 years ago.
s/p {appendectomy|h}, now {vomiting}
No history of {seizures|nh}.
Return if {fever|y} or {vomiting|y} develops.
Tylenol as needed for {pain|y}.
She is at risk of {falls|y}.
Mother has {asthma|o}, and the patient has {eczema}.
His brother had {seizures|o}.
{Epilepsy|o} in his maternal aunt.
Mother reports {fever} and {cough}.
Mother denies {fever|n}.
Brought in by her mother for {fever}.
Lives with his wife and has {diabetes}.
No family history of {cancer|nho}.
Family history of {cancer|ho}, personal history of {polyps|h}.
Family history: {diabetes|ho}, {stroke|ho}. {Asthma|ho} too.\n{Fever} since Monday.
Family history: none. {Seizures} began at two.
Family History:\n{Diabetes|ho}\nMother: {asthma|ho}\n{Stroke|ho}\nAssessment:\n{Fever}
FAMILY HISTORY\n\n- {Diabetes|ho}\n\n- {Stroke|ho}\n\nShe came with {fever}.
## Family history\n{Diabetes|ho}\n## Exam\n{Fever}
**Family history:** {diabetes|ho}\n**Exam:** {fever}
FH: {diabetes|ho}. NEUROLOGIC: {ataxia}.
Family history:\n{Diabetes|ho}\nSomething else:\n{Fever}
PAST MEDICAL HISTORY: {Asthma|h}. {Gout|h}. HISTORY OF PRESENT ILLNESS: {Fever}.
PMH:\n1. {Asthma|h}\n2. {Gout|h}\nPlan: treat {fever}
Pertinent negatives: {fever|n}, {rash|n}
😀 naïve – no {fever|n}; {café-au-lait spots}
No {seizures|n}, mother has {asthma|o}.
No {seizures|n}, father with {gout|o}.
No {seizures|n}, and {ataxia} was present.
No {fever|n} or {rash|n}, and {ataxia} was present.
No {fever|n}, {chills|n}, and {rash|n} were noted.
No {fever|n}, {chills|n}, {night sweats|n} were reported.
No {wheeze|n}, {rhonchi|n} or {rales|n} were heard.
No {fever|n}, {cough} is worse.
There was no {fever|n} and {cough} persisted.
She denies {fever|n}, {chills|n} and {cough} is better.
She denies {fever|n}, {chills|n} and she is well.
denies {fever|n}, {chills|n}, bad {nausea|n} she has {cough}
He denies {pain|n}, {swelling|n} that is new, or {fever|n}.
He has no {fever|n}, {nausea} and {vomiting} are present.
{ANA} was positive, {anti-Ro|n} and {anti-La|n} were negative.
Markers, including {ANA|n}, {ANCA|n} and {AMA|n}, were negative.
Possible {pneumonia|u}, and {fever} was recorded.
History of {asthma|h}, and {fever} was recorded.
A boy with no family history presented with {fever}.
A boy with a family history of {epilepsy|ho} presented with {fever}.
A man without {diabetes|n} or {gout|n} developed {fever}.
A girl whose mother has {asthma|o} developed {fever}.
A woman who does not have {diabetes|n} has {gout}.
A sister with a history of {asthma|ho} has {gout|o}.
No patient with a stent had {fever|n}.
If he does not have a {fever|ny}, give {ibuprofen}.
If there is no {bleeding|ny}, titrate {warfarin|y}.
If no {fever|ny}, {chills|ny} or {rash|ny}, reinstate {aspirin|y}.
Although she has no {fever|n}, {cough} troubles her.
Return if {fever|y} develops, {cough|y} worsens or {rash|y} appears.
This does not allow us to exclude {appendicitis|u}.
It is not possible to exclude {osteomyelitis|u}.
We were not able to rule out {sepsis|u}.
There is not enough to confidently rule out {sepsis|u}.
{Fracture|u} is difficult to exclude.
{Fracture|u} was not ruled out.
Imaging has not excluded {fracture|u}.
I dont have a {rash|n}.
she hasnt had {fever|n} or {cough|n}
he isnt {jaundiced|n}
No {fever|n}, 4 episodes of {vomiting}, no {rash|n}.
No {tobacco|n}, occasional {alcohol}.
{Chest pain|n}: patient denies
{Chest pain|n}: denied by the patient
{Chest pain|n}: mother denies any
{Asthma|n}: none known
{Asthma|n}: she has no history of this
{Asthma|n} - never had it
{Seizures|n}: not at this time
{Pneumonia}: cultures negative
{Edema|n}: no pitting {edema|n}
{Pain}: no change in {pain}
{Asthma|u}: not known
{Asthma|o}: mother
{Asthma}: mother reports
{Gout|h} (hx)
{Gout|h} - h/o
{Pancreatitis|h}: past history
{Fever|n}\nNo\n{Cough}\nYes
{Fever|n}\n\nAbsent\n\n{Cough}\n\nPresent
Present\n{Fever}\nAbsent\n{Cough|n}
{ALLERGIES|n}: No known {drug allergies|nh}.
{Allergies|y}: penicillin
Her father had {gout|o} and she has {asthma}.
Her mother has {gout|o} and she has {asthma}.
His mother has {gout|o} and she also has {asthma|o}.
Father had {gout|o} and he has {asthma|o}.
My mother has {gout|o} and I have {asthma}.
Like her brother, she has {epilepsy}.
As with his sister, the boy has {epilepsy}.
His brother had {seizures|o} and has {ataxia|o}.
His brother had {seizures|o} noted at birth.
The parents have noted {exotropia}.
The parents of the child first noticed {tremor}.
Her mother has not noticed {fever|n}.
Her mother is concerned about {fever}.
Her mother was noted to have {asthma|o}.
She lives with her mother, who has {asthma|o}.
Born to healthy Danish parents, presented with {hypotonia}.
Family history: denies {cancer|nho}.
A friend of his has {tuberculosis|o}.
Her neighbour found her with {confusion}.
{fever|n}(-) {cough}(+)
{fever|n} (-) {cough} (+) {rash|n} (-)
(+) {cough} (-) {fever|n}, {chills|n} (+) {rash}
{cough}+ {rash|n}- {wheeze}+
+{cough} -{fever|n} +{rash}
{jaundice|n}(-), {pallor}(+)
{Fever}- 3 days, {pallor}+
{Rash}- itchy
-{fever}\n-{cough}
She has non-{bloody diarrhea|n}.
{Pain|n} is 0/10.
{Pain|n}: 0/10, {nausea} 3/10
0/10 {pain|n}
{Pain} is 10/10.
{Mass} of 0.5/1 cm
We discussed the symptoms of {retinal detachment|y}.
We discussed her {asthma}.
He had the {hepatitis|y} A vaccine.
He had the {hepatitis A|y} vaccine.
{Pax6|n} was not detected in {hepatocytes}.
There was no {staining|n} in {hepatocytes}, {neurons} or {glia}.
{Staining|n} in {hepatocytes} was absent.
{Lipid|n} is absent from {hepatocytes}.
It is in {neurons} but not in {hepatocytes}.
No {mass|n} in the liver or {ascites|n}.
She is not in {pain|n}.
He is in no {distress|n}.
{Cough|n} and {fever|n} absent
{Cough} present and {fever|n} absent
{Anemia} and {Coombs|n} negative
{Fever|h} resolved
{Fever} has not resolved
? {pneumonia|u}
{Fever}, a rash without {itch|n}, and {cough}.
No {fever|n}, {itch|n}, and {cough|n}.
It is {gout} but not {arthritis|n} (RA) or {lupus|n}.
"""


def parsed(case):
    text, spans, kinds = "", [], []
    for k, part in enumerate(
        re.split(r"[{}]", case.replace(r"\n", "\n").replace(r"\r", "\r").replace(r"\t", "\t"))
    ):
        if k % 2:
            part, _, letters = part.partition("|")
            spans.append((len(text), len(text) + len(part)))
            kinds.append(letters)
        text += part
    return text, spans, kinds


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_a_case(case):
    text, spans, kinds = parsed(case)
    found = detect_assertions(text, spans)
    assert ["".join(c for c, holds in zip(LETTERS, a, strict=False) if holds) for a in found] == kinds


def test_a_cue_in_a_name_bears_on_what_is_nested_in_it():
    whole, aura, nausea = detect_assertions("migraine without aura, nausea", [(0, 21), (17, 21), (23, 29)])
    assert (whole.negated, aura.negated_cue, nausea.negated) == (False, "without", False)


def test_a_cue_that_is_itself_a_finding_still_works():
    assert [a.negated for a in detect_assertions("NO fever", [(3, 8), (0, 2)])] == [True, False]


def test_the_shared_cases(shared):
    for case in map(
        json.loads, (shared / "cases" / "assertions.jsonl").read_text(encoding="utf-8").splitlines()
    ):
        [found] = detect_assertions(case["text"], [(case["start"], case["end"])])
        assert case["expect"].items() <= found._asdict().items(), case["text"]
