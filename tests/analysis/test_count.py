"""Counts, against sets and loops."""

import io
import math
import random
import re
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchError, ConceptMatchWarning, Ontology, count, write_annotations
from conceptmatch.analysis import chunks, counts, tallies
from conceptmatch.cli import commands

TERMS = {
    "X:1": ("thing", ""),
    "X:2": ("cell", "is_a: X:1\nsubset: few"),
    "X:3": ("neuron", "is_a: X:2\nalt_id: X:33"),
    "X:4": ("glial cell", "is_a: X:2"),
    "X:5": ("odd cell", "is_a: X:3\nis_a: X:4"),
    "X:6": ("axon", "is_a: X:1\nrelationship: part_of X:3"),
    "X:7": ("fever", "subset: few"),
}
TEXTS = {"a": "A neuron and a neuron. No fever.", "b": "An axon, an odd cell. Fever.", "c": "Fever if axon."}
HEADER = "document\tid\tnegated\n"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("x.obo").write_text(
        "".join(f"[Term]\nid: {id}\nname: {n}\n{more}\n\n" for id, (n, more) in TERMS.items())
    )


def run(*arguments, stdin=None):
    done = CliRunner().invoke(commands, ["count", *arguments], stdin, catch_exceptions=False)
    return done.stdout, done.stderr


def stands_alone(a, b, mentions):
    """Whether a concept has a mention outside those of another."""
    return any(
        a in own and not any(b in its and text == t and s <= start and end <= e for t, s, e, its in mentions)
        for text, start, end, own in mentions
    )


def random_table(seed):
    rng = random.Random(seed)
    rows = [
        (
            f"d{rng.randrange(8)}",
            rng.choice("uvw"),
            "st"[(start := rng.randrange(-1, 5)) > 2],
            start,
            start + rng.randint(1, 3),
            rng.choice([*TERMS, "X:33"]),
            rng.random() < 0.2,
        )
        for _ in range(rng.randrange(1, 150))
    ]
    return pd.DataFrame(rows, columns=["document", "ward", "sentence", "start", "end", "id", "negated"])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("by", [[], ["ward"], ["document", "ward"]])
@pytest.mark.parametrize(
    "how", [{}, {"roll_up": True}, {"slim": ["X:3", "X:4", "X:7"], "relations": "is_a,part_of"}]
)
def test_counts_and_pairs_equal_those_of_plain_sets(seed, by, how, monkeypatch):
    monkeypatch.setattr(tallies, "BLOCK", [16, 64, 2**19][seed])
    monkeypatch.setattr(counts, "_MOST_SORTED", [5, 10**6, 10**6][seed])
    monkeypatch.setattr(chunks, "_ROWS", 4)
    table, ontology = random_table(seed), Ontology("x.obo", relations=how.get("relations", ()))
    mentions, holders, sentences = Counter(), defaultdict(set), defaultdict(lambda: defaultdict(list))
    seen = set()
    for row in table[~table.negated].to_dict("records"):
        group, id = tuple(row[column] for column in by), ontology.resolve(row["id"])
        targets = set(ontology.ancestors(id) if how else [id]) & set(how.get("slim", TERMS))
        # A row with no offsets lies on no other's words.
        place = (row["document"], row["start"], row["end"]) if row["start"] >= 0 else (object(), 0, 1)
        if (group, row["sentence"], place, row["id"]) in seen:
            continue
        seen.add((group, row["sentence"], place, row["id"]))
        sentences[group][row["document"], row["sentence"]].append((*place, targets))
        for target in targets:
            mentions[*group, target] += 1
            holders[*group, target].add(row["document"])
    found = count(table, "x.obo", by=by, **how)
    assert sorted(found.drop(columns=["name", "sentence"]).itertuples(index=False, name=None)) == sorted(
        (*key, mentions[key], len(holders[key])) for key in mentions
    )
    assert found.attrs["left_out"].get("negated", 0) == table.negated.sum()

    expected = {}
    for group, units in sentences.items():
        for a, b in combinations(TERMS, 2):
            na, nb = (sum(any(t in m[3] for m in held) for held in units.values()) for t in (a, b))
            n = sum(stands_alone(a, b, held) and stands_alone(b, a, held) for held in units.values())
            if n and not (how and (a in ontology.ancestors(b) or b in ontology.ancestors(a))):
                npmi = math.log(n * len(units) / na / nb) / -math.log(n / len(units)) if n < len(units) else 1
                expected[*group, a, b] = n, na, nb, pytest.approx(npmi, abs=1e-4)
    paired = count(table, "x.obo", by=by, pairs="sentence", **how)
    paired = paired.drop(columns=["name_a", "name_b", "sentence"])
    assert {row[:-4]: row[-4:] for row in paired.itertuples(index=False, name=None)} == expected
    assert len(paired) == len(expected)


@pytest.mark.parametrize("name", ["f.tsv", "f.csv", "f.xlsx", "f.jsonl.gz", "f.parquet"])
def test_whatever_annotate_writes_counts_as_its_results_do(name):
    annotator = Annotator("x.obo", assertions=True)
    results = dict(zip(TEXTS, annotator.annotate_many(TEXTS.values()), strict=True))
    write_annotations(results.items(), name)
    assert run(name) == (
        "id\tname\tmentions\tdocuments\twords\nX:7\tfever\t2\t2\tFever (2)\nX:3\tneuron\t2\t1\tneuron (2)\n"
        "X:5\todd cell\t1\t1\todd cell (1)\nX:6\taxon\t1\t1\taxon (1)\n",
        "Counted 6 of 8 annotation(s); left out 2: 1 negated, 1 hypothetical.\n",
    )
    assert count(name).equals(count(results)) and count(name).equals(count(results.values(), annotator))
    assert count(".", leave_out="none").mentions.sum() == 8


def test_a_saved_index_serves_as_the_ontology_and_a_pipe_as_the_table():
    Annotator("x.obo").save("x.index")
    printed, _ = run("-d", "x.index", "--roll-up", "--by", "document", stdin=f"{HEADER}a\tX:5\tfalse\n")
    assert pd.read_csv(io.StringIO(printed), sep="\t").id.tolist() == ["X:1", "X:2", "X:3", "X:4", "X:5"]


def test_a_table_as_a_spreadsheet_saves_it():
    Path("f.csv").write_bytes(
        b"\xef\xbb\xbfMy notes\r\n\r\nID;Document;Negated\r\n X:3 ;a;FALSE\r\n;;\r\nX:3;a ;\r\nX:7;b;TRUE\r\n"
    )
    assert count("f.csv").values.tolist() == [["X:3", "", 2, 1]]


@pytest.mark.parametrize(
    "content",
    [
        "X:2\nX:7\n",
        "# mine\nX:2 ! cell\nX:7 ! fever\n",
        "Name,ID\ncell,X:2\nfever,X:7\n",
        "[Term]\nid: X:2\nname: a\n\n[Term]\nid: X:7\nname: b\n",
    ],
)
@pytest.mark.filterwarnings("error::conceptmatch.ConceptMatchWarning")
def test_a_slim_in_any_form(content):
    Path("slim").write_text(content)
    found = count(pd.DataFrame({"document": 1, "id": ["X:5", "X:6", "X:7"]}), "x.obo", slim="slim")
    assert found.id.tolist() == ["X:2", "X:7"] and found.attrs["left_out"] == {"outside the slim": 1}


def test_a_mention_that_two_sources_give_counts_once():
    results = [Annotator({"a": "x.obo", "b": "x.obo"}, independent=True).annotate("neuron neuron")]
    assert count(results).mentions.tolist() == [2]
    assert count(results, by="source").mentions.tolist() == [2, 2]


def test_patients_in_place_of_documents_and_a_frame_s_own_types():
    frame = pd.DataFrame({"document": ["a", "b", "c"], "patient": [7, 7, 8], "id": "X:3"})
    assert count(frame, document_column="patient").documents.tolist() == [2]
    assert count(frame, by="patient", min_count=2).patient.tolist() == [7]


@pytest.mark.parametrize("more", [[], ["--by", "ward"], ["--by", "document"], ["--pairs", "document"]])
def test_the_chart_shows_names_as_text(more):
    random_table(0).assign(name="$a<b$").to_csv("f.csv", index=False)
    run("f.csv", "--chart", "bars.svg", *more)
    assert "$a&lt;b$" in Path("bars.svg").read_text(encoding="utf-8")


def test_the_chart_has_the_table_s_order():
    frame = pd.DataFrame({"document": "a", "id": ["X:1", "X:2", "X:2", "X:3", "X:3", "X:3"]})
    assert count(frame, chart="bars.svg").id.tolist() == ["X:3", "X:2", "X:1"]
    assert re.findall(r"X:\d", Path("bars.svg").read_text(encoding="utf-8")) == ["X:3", "X:2", "X:1"]


@pytest.mark.parametrize(
    "more", [[], ["--by", "document"], ["--pairs", "document", "-d", "x.obo", "--roll-up"]]
)
def test_an_empty_table(more):
    Path("f.tsv").write_text(HEADER)
    assert run("f.tsv", "--chart", "bars.png", *more)[0].count("\n") == 1


def test_an_unknown_id_is_kept_and_named():
    with pytest.warns(ConceptMatchWarning, match="lacks 1 id.*Y:1"):
        assert count(pd.DataFrame({"document": ["a"], "id": "Y:1"}), "x.obo", roll_up=True).id.tolist() == [
            "Y:1"
        ]


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        ("a\tX:1\tfalse\nb\tX:1\tperhaps\n", [], "line 3: negated is 'perhaps'"),
        ("a\t\tfalse\n", [], "line 2: the id is empty"),
        ("", ["--by", "age"], "--keep-column age"),
        ("", ["--pairs", "sentence"], "--columns sentence"),
        ("", ["--leave-out", "historical"], "--assertions"),
        ("", ["--leave-out", "old"], "Choose from"),
        ("", ["--roll-up"], "needs the ontology"),
        ("", ["-d", "x.obo", "--relations", "part_of"], "only when rolling up"),
        ("", ["-d", "x.obo", "--slim", "missing.txt"], "is no file"),
        ("", ["--chart", "bars.gif"], r"\.png"),
        ("", ["-o", "f.tsv"], "also an input"),
    ],
)
def test_mistakes_are_named(rows, arguments, message):
    Path("f.tsv").write_text(HEADER + rows)
    with pytest.raises(ConceptMatchError, match=message):
        run("f.tsv", *arguments)


def annotated(texts, path, **options):
    found = Annotator("x.obo", assertions=options.pop("assertions", True), **options).annotate_many(
        texts.values()
    )
    write_annotations(zip(texts, found, strict=True), path, columns="sentence")


def test_counts_show_their_words_and_a_sentence():
    annotated({"a": "Neurons grow. A neuron dies.", "b": "No Neuron. One neuron. Fever and axon."}, "f.tsv")
    found = count("f.tsv", "x.obo", roll_up=True).set_index("id")
    assert found.loc["X:3", ["words", "sentence"]].tolist() == ["neuron (2); Neurons (1)", "A neuron dies."]
    assert found.loc["X:1", "words"] == "neuron (2); Neurons (1); axon (1)"
    assert count("f.tsv", by="document").words.tolist()[:2] == ["Neurons (1); neuron (1)", "neuron (1)"]
    paired = count("f.tsv", pairs="document").set_index(["id_a", "id_b"])
    assert paired.loc[("X:6", "X:7"), "words_a":].tolist() == ["axon (1)", "Fever (1)", "Fever and axon."]
    assert paired.loc[("X:3", "X:7"), "sentence"] == "One neuron. [...] Fever and axon."


def test_concepts_on_the_same_or_nested_words_are_no_pair():
    rows = [("a", n, n + 4, id, "cell") for n in (5, 25) for id in ("A", "B")]
    rows += [("a", n, n + 9, "C", "mast cell") for n in (0, 20)]
    rows += [("b", 0, 13, "T", "T ... cells"), ("b", 6, 13, "U", "B cells")]
    frame = pd.DataFrame(rows, columns=["document", "start", "end", "id", "text"]).assign(negated=False)
    assert count(frame, pairs="document")[["id_a", "id_b"]].values.tolist() == [["T", "U"]]


def test_nothing_is_counted_twice_or_after_it_is_gone():
    Path("in").mkdir()
    for name in "abc":
        Path(f"in/{name}.txt").write_text("Fever.")
    for format in "tsv", "jsonl":
        CliRunner().invoke(
            commands, ["annotate", "-d", "x.obo", "in", "-o", "out/", "-f", format, "--assertions"]
        )
    Path("in/c.txt").unlink()
    annotated({"z": "Fever."}, "out/a.incomplete.tsv")
    with pytest.warns(ConceptMatchWarning, match="Left out 5 outdated"):
        assert count("out").mentions.tolist() == [2]
    with pytest.warns(ConceptMatchWarning, match="1 document id.* more than one table"):
        found = count(["out/a.tsv", "out/a.jsonl"])
    assert found.mentions.tolist() == [1] and found.attrs["left_out"] == {"repeated": 1}


def test_a_table_without_assertions_is_named():
    annotated({"a": "No fever."}, "plain.tsv", assertions=False)
    Path("asserted.tsv").write_text(f"{HEADER}b\tX:7\ttrue\nb\tX:3\tfalse\n")
    assert "Negated mentions are counted, since the table has no assertions" in run("plain.tsv")[1]
    assert "Negated" not in run("plain.tsv", "--leave-out", "none")[1] + run("asserted.tsv")[1]
    with pytest.warns(ConceptMatchWarning, match=r"Negated mentions are counted.*1 annotation.*plain\.tsv"):
        assert count(["asserted.tsv", "plain.tsv"]).sentence.tolist() == ["", "No fever."]
