"""What the cues make of clinical English. A finding is {in braces}, with its kinds after a bar."""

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
