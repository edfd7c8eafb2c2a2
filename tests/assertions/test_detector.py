"""Properties of the kernels, users' cues, and assertions on every kind of system."""

import pickle
import random
import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, Assertion, ConceptMatchError, ConceptMatchWarning, detect_assertions, load
from conceptmatch.assertions.cues import cue_tables
from conceptmatch.assertions.detector import Detector
from conceptmatch.cli import commands
from conceptmatch.documents import Text

TERMS = {"HP:1": "fever", "HP:2": "cough", "HP:3": "absent speech"}
STORED = Path(__file__).parents[1] / "stored"
FILLERS = [
    "fever",
    "Cough",
    "NEUROLOGIC",
    "é",
    "Élan",
    "E",
    "37.5",
    "1",
    "2009",
    "x" * 50,
    "😀",
    "Family history",
    "no",
]
GAPS = [" "] * 14 + [
    ", ",
    ". ",
    ".",
    ": ",
    ":\n",
    "\n",
    "\r\n",
    "\n\n",
    "\n- ",
    "\n  ",
    "-",
    " - ",
    " (",
    ") ",
    "? ",
    "\t",
    "/",
    "; ",
    "\f",
    "\n• ",
    " and ",
]


@pytest.fixture(scope="module")
def jumbles():
    """Texts of cues, fillers and punctuation, each with some of its words as findings."""
    [cues], rng = cue_tables(True), random.Random(0)
    phrases = [list(cue.phrases()) for cue in cues]
    cases = []
    for _ in range(1500):
        words = [
            rng.choice(FILLERS) if rng.random() < 0.5 else rng.choice(rng.choice(phrases)).replace("#", "2")
            for _ in range(rng.randrange(1, 20))
        ]
        text = "".join(rng.choice([word, word, word.upper()]) + rng.choice(GAPS) for word in words)
        cases.append((text, [match.span() for match in re.finditer(r"\w+", text) if rng.random() < 0.3]))
    return [case for case in cases if case[1]]


def codes(text, spans):
    return Detector.of(True).codes([text], np.array(spans), [0, len(spans)]).tolist()


def test_a_text_is_read_in_a_batch_as_it_is_alone(jumbles):
    texts, spans = zip(*jumbles, strict=True)
    bounds = np.cumsum([0, *map(len, spans)]).tolist()
    together = Detector.of(True).codes(texts, np.concatenate(spans), bounds)
    for (text, own), low in zip(jumbles, bounds, strict=False):
        assert together[low : low + len(own)].tolist() == codes(text, own), text
    assert (together != 0).mean(axis=0).min() > 0.01 and together.min() == 0


def test_the_sentences_that_are_passed_over_change_nothing(jumbles):
    idle = "Zzz went on à bit. Zzz is not here. Zzz was seen. "
    for text, own in jumbles:
        spans = [(start + len(idle), end + len(idle)) for start, end in own]
        every = [match.span() for match in re.finditer("Zzz", idle)]
        assert codes(idle + text, every + spans)[len(every) :] == codes(idle + text, spans), text


def negated(system, text, **arguments):
    return [a.assertion.negated for a in system.annotate(text, **arguments)]


def test_an_assertion_names_its_cues():
    [found] = detect_assertions("No evidence of fever in his mother", [(15, 20)])
    assert found == Assertion(
        True, other_person=True, negated_cue="no evidence of", other_person_cue="in his mother"
    )
    assert not found.affirmed and Assertion(historical=True).affirmed
    assert detect_assertions("", []) == []


@pytest.mark.parametrize("span", [(3, 99), (-1, 2), (4, 2), (1.5, 2), "ab", (1, 2, 3)])
def test_a_bad_span_is_refused(span):
    with pytest.raises(ConceptMatchError, match="span"):
        detect_assertions("no fever", [span])


def test_edges_and_the_caller_s_sentences_end_a_scope():
    annotator = Annotator(TERMS, assertions=True)
    assert negated(annotator, "no fever cough") == [True, True]
    assert negated(annotator, Text("no fevercough", blocks=[8])) == [True, False]
    assert negated(annotator, Text("Denies12 fever", marks=[6, 8])) == [True]
    assert negated(annotator, "no fever cough", sentences=iter([(0, 8), (9, 14)])) == [True, False]
    titled = annotator.annotate(Text("Family historyFever.Cough.", blocks=[14, 20]))
    assert [a.assertion.other_person for a in titled] == [True, False]


@pytest.mark.parametrize("system", ["conceptmapper", "ncbo", "metamap"])
def test_any_system_gets_them_in_batches_and_when_pickled(system):
    asserting = pickle.loads(pickle.dumps(load(TERMS, system=system, assertions=True)))
    texts = [
        "no",
        "fever",
        "",
        Text("é no fever cough", [10]),
        "absent speech, no cough",
        "cough",
        "absent",
    ] * 3
    results = list(asserting.annotate_many(texts, jobs=2))
    assert results == [asserting.annotate(text) for text in texts]
    assert [a.assertion.negated for found in results[:7] for a in found] == [
        False,
        True,
        False,
        False,
        True,
        False,
    ]
    assert [a.assertion for a in results[4]] == detect_assertions(texts[4], results[4])
    assert asserting.assertions and asserting.settings == load(TERMS, system=system).settings


def test_a_vocabulary_of_findings_has_them_unasked(tmp_path):
    for terms in TERMS, {"MONDO:1": "fever"}, {"SNOMEDCT:1": "fever"}:
        assert negated(Annotator(terms), "no fever") == negated(load(terms), "no fever") == [True]
        assert not (Annotator(terms, assertions=False).assertions or load(terms, assertions=False).assertions)
    assert not Annotator({"X:1": "fever"}).assertions and not Annotator(TERMS, preset="general").assertions
    both = {"a": TERMS, "b": {"X:1": "fever"}}
    assert negated(Annotator(both, independent=True), "no fever") == [True, True]
    assert Annotator(both, independent=True, assertions=False).annotate("fever")[0].assertion is None
    (tmp_path / "terms.csv").write_text("id,name\nHP:1,fever\n")
    for flag, expected in ("", True), ("--no-assertions", False):
        done = CliRunner().invoke(commands, f"annotate -d {tmp_path}/terms.csv {flag}", input="No fever.")
        assert ("negated" in done.stdout) == expected and "HP:1" in done.stdout


def test_a_language_without_cues_gets_no_assertions():
    with pytest.warns(ConceptMatchWarning, match="mentions, and not findings"):
        german = Annotator({"HP:1": "Fieber"}, language="de")
    assert german.annotate("kein Fieber")[0].assertion is None
    for ask in (
        lambda: load(german, assertions=True),
        lambda: Annotator(TERMS, language="de", assertions=True),
    ):
        with pytest.raises(ConceptMatchError, match="no cues"):
            ask()
    assert negated(
        Annotator({"HP:1": "Fieber"}, language="de", assertions=[("kein", "negated")]), "kein Fieber"
    ) == [True]


def test_lookup_s_scan_gives_what_a_scan_of_their_own_does(jumbles):
    texts = [Text(text, [len(text) // 2]) if k % 3 else text for k, (text, _) in enumerate(jumbles[:400])]
    shared, own = Annotator(TERMS), load(Annotator(TERMS, assertions=False), assertions=True)
    assert (
        list(shared.annotate_many(texts))
        == list(own.annotate_many(texts))
        == list(map(shared.annotate, texts))
    )


def test_an_index_keeps_its_cues(tmp_path):
    Annotator(TERMS, assertions=False).save(tmp_path / "plain.index")
    assert load(tmp_path / "plain.index").annotate("no fever")[0].assertion is None
    assert negated(load(tmp_path / "plain.index", assertions=True), "no fever") == [True]
    Annotator(TERMS, assertions=[("ØV", "negated")]).save(tmp_path / "own.index")
    assert negated(load(tmp_path / "own.index"), "øv fever. no cough") == [True, True]
    assert not load(tmp_path / "own.index", assertions=False).assertions
    assert negated(load(STORED / "assertions-1.index"), "kein fever. no cough") == [True, False]


def test_a_table_extends_ours_overrules_it_or_replaces_it(tmp_path):
    path, text = tmp_path / "cues.csv", "Zéro fever. Denies cough. No fever. Cough: nope"
    rows = "\ufeffCue;Kind;Role\r\nZÉRO;Negated;\r\n;;\r\ndenies;;off\r\n(nope|nah);negated;Answer\r\n"
    path.write_text(rows, encoding="utf-8")
    assert negated(Annotator(TERMS, assertions=path), text) == [True, False, True, True]
    path.write_text(rows + "*;;off\r\n", encoding="utf-8")
    assert negated(Annotator(TERMS, assertions=path), text) == [True, False, False, True]
    assert detect_assertions("no fever", [(3, 8)], cues=[("*", "", "off")]) == [Assertion()]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("cue,kind\nnil,negative", "line 2: Unknown kind 'negative'"),
        ("cue,kind,role\nnil,negated,left", "line 2: Unknown role"),
        ("cue,kind,reach\nnil,negated,5", "Unknown reach"),
        ("cue,kind\nnil,", "needs a kind"),
        ("cue,kind\nnil|none,negated", "put choices in brackets"),
        ("cue,kind\n~,negated", "holds no word"),
        ("cue,kind,direction\nnil,negated,after", "Unknown column 'direction'"),
        ("cue,kind\n" + "(a|b) " * 40 + ",negated", "Split it"),
        ("nil,negated", "needs a header row"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, table, message):
    (tmp_path / "cues.csv").write_text(table)
    with pytest.raises(ConceptMatchError, match=message):
        Annotator(TERMS, assertions=tmp_path / "cues.csv")
