"""The classifier of a fitted dictionary, on invented notes whose findings no table could list."""

import json
import pickle
import random
import shutil
from itertools import accumulate, product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from conceptmatch import (
    Annotator,
    ConceptMatchError,
    ConceptMatchWarning,
    Document,
    Mention,
    evaluate,
    explain,
    fit,
)
from conceptmatch.cli import commands
from conceptmatch.documents import Text
from conceptmatch.fitting import training
from conceptmatch.fitting.classifier import chain, pages, rivals, species, topic
from conceptmatch.fitting.classifier.forest import Scorer
from conceptmatch.fitting.classifier.lookups import CONCEPT
from conceptmatch.grounding.index import Index

PARTS = "ear nose chin thumb toe finger tongue nail neck heel wrist ankle elbow knee palm skull".split()  # noqa: SIM905
KINDS = "broad short long small narrow flat bent swollen pale stiff".split()  # noqa: SIM905
TERMS = {f"X:{kind}-{part}": f"{kind} {part}" for kind, part in product(KINDS, PARTS)} | {"X:rash": "rash"}
STORED = Path(__file__).parents[1] / "stored"


def note(id, random):
    """Lines such as "short left toe", "Toe: quite short" and "there is no short toe", the last no finding."""
    text, mentions = "", []
    for _ in range(5):
        kind, part, at = random.choice(KINDS), random.choice(PARTS), len(text)
        whole = f"{kind} {random.choice(['left', 'right', 'upper', 'lower'])} {part}"
        line, spans = random.choice(
            [
                (f"We saw a {whole} today", [(9, 9 + len(whole))]),
                (f"{part.title()}: quite {kind}", [(0, len(part)), (len(part) + 8, len(part + kind) + 8)]),
                (f"There is no {kind} {part}", []),
                (f"A {kind} {part} was noted", [(2, len(kind + part) + 3)]),
            ]
        )
        text += line + ".\n"
        if spans:
            mentions.append(Mention.of(f"X:{kind}-{part}", [(at + start, at + end) for start, end in spans]))
    return Document(str(id), text, tuple(mentions))


def notes(seed, count):
    source = random.Random(seed)
    return [note(id, source) for id in range(count)]


GOLD, NEW = notes(0, 100), notes(1, 30)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fitted")


@pytest.fixture(scope="module")
def fitted(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(training.TREES, "max_iter", 40)
        return fit(TERMS, GOLD, table=folder / "table.csv", classifier=True)


def found(annotator, text):
    return [(a.text, a.id) for a in annotator.annotate(text)]


def test_it_finds_loose_and_discontinuous_mentions_that_the_table_cannot(fitted):
    assert evaluate(NEW, fitted).f1 > 0.95
    assert evaluate(NEW, fit(TERMS, GOLD, classifier=False)).f1 < 0.7
    (a,) = fitted.annotate("Heel: quite pale.")
    assert (a.id, a.name, a.spans, a.rule) == ("X:pale-heel", "pale heel", ((0, 4), (12, 16)), "classifier")
    assert 0.5 < a.score <= 1


def test_the_reported_score_predicts_the_real_one(fitted):
    scores = fitted.learned.scores
    assert scores["start"] < scores["classifier"] == pytest.approx(evaluate(NEW, fitted).f1, abs=0.04)


def test_concepts_that_the_gold_lacks_are_found(fitted):
    more = Annotator(TERMS | {"X:pale-lip": "pale lip"}, learned=fitted.learned)
    assert [id for _, id in found(more, "A pale lip was noted.\nWe saw a pale upper lip today.")] == [
        "X:pale-lip"
    ] * 2


@pytest.mark.parametrize("between", ["", "Café — naïve β.\n"])
def test_a_long_document_is_read_in_pieces(fitted, monkeypatch, between):
    text = between.join(document.text for document in NEW)
    shifts = accumulate((len(document.text + between) for document in NEW), initial=0)
    gold = [
        Mention.of(id, [(start + shift, end + shift) for start, end in spans])
        for document, shift in zip(NEW, shifts, strict=False)
        for id, spans in document.mentions
    ]
    monkeypatch.setattr(pages, "PIECE", 300)
    assert [Mention(a.id, a.spans) for a in fitted.annotate(text) if a.score > 0.5] == gold
    texts = [text, "é" * 900, "-" * 900, " " * 900, "pale " * 300, "", text[:700]]
    assert list(fitted.annotate_many(texts)) == list(map(fitted.annotate, texts))


def test_any_text_gives_the_same_alone_and_in_a_batch(fitted):
    source = random.Random(0)
    bits = [
        *KINDS[:3],
        *PARTS[:3],
        "Ear",
        "PE",
        "(PE)",
        "(",
        "left",
        ":",
        ".",
        "\n",
        "\r\n",
        "—",
        "é",
        "\0",
        "\xad",
    ]
    texts = [
        "".join(b + source.choice(["", " ", " "]) for b in source.choices(bits, k=n % 40)) for n in range(80)
    ]
    assert list(fitted.annotate_many(texts)) == list(map(fitted.annotate, texts))


def test_the_choice_is_greedy_by_chance():
    source = np.random.default_rng(0)
    rows, chances = np.zeros((200, CONCEPT + 1), np.int64), source.random(200)
    rows[:, 0], rows[:, CONCEPT] = np.sort(source.integers(1, 400, 200)), source.integers(0, 3, 200)
    rows[:, 1] = rows[:, 0] + source.integers(4, 12, 200)
    rows[::3, 3], rows[::3, 4] = rows[::3, 0] + 1, rows[::3, 1] - 1
    covered, wanted = [set(range(a, b)) - set(range(c, d)) for a, b, _, c, d, *_ in rows], []
    for k in sorted(np.flatnonzero(chances >= 0.3), key=lambda k: -chances[k]):
        others = {rows[other, CONCEPT] for other in wanted if covered[k] & covered[other]}
        if not others or (chances[k] >= 0.7 and rows[k, CONCEPT] not in others):
            wanted.append(k)
    assert rivals.choose(rows, chances, 0.3, 0.7).tolist() == sorted(wanted)


def test_every_copy_gives_the_same(fitted, folder):
    texts = ["", " ", "…", *(document.text for document in NEW), Text("NotesA pale ear was noted.", [5])]
    wanted = [fitted.annotate(text) for text in texts]
    assert [a.text for a in wanted[-1]] == ["pale ear"]
    fitted.save(folder / "index")
    loaded = Annotator.load(folder / "index")
    for copy in (
        loaded,
        pickle.loads(pickle.dumps(loaded)),
        Annotator(TERMS, learned=folder / "table.csv", classifier=True),
        Annotator(TERMS, learned=fitted.learned, classifier=True),
    ):
        assert list(copy.annotate_many(texts, jobs=2)) == wanted


def test_worker_processes_give_the_same(fitted, run, tmp_path):
    fitted.save(tmp_path / "index")
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("A pale heel was noted.")
    shown = run("annotate", "-d", "index", "a.txt", "b.txt", "-f", "jsonl", "--jobs", 2).stdout
    [wanted] = fitted.annotate("A pale heel was noted.")
    rows = [(row["id"], row["score"]) for row in map(json.loads, shown.splitlines())]
    assert rows == [("X:pale-heel", pytest.approx(wanted.score, abs=1e-3))] * 2


def test_a_short_line_ends_a_span_and_a_wrapped_one_does_not(fitted):
    assert not found(fitted, "We saw a pale\nleft ear today.")
    wrapped = "The parents came in at nine. We saw a pale left\near today."
    assert found(fitted, wrapped) == [("pale left\near", "X:pale-ear")]


def test_only_the_given_sentences_are_read(fitted):
    text = "Heel: quite pale.\nToe: quite flat."
    assert [a.id for a in fitted.annotate(text, [(18, len(text))])] == ["X:flat-toe"]


def test_a_curators_edit_wins(fitted, folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    dropped = next(lesson for lesson in fitted.learned if lesson.id and "left" in lesson.text)
    text = f"We saw a {dropped.text} today.\n"
    text += "A pale ear was noted.\nThere is no flat toe.\nA bent chin was noted."
    assert [id for _, id in found(fitted, text)] == [dropped.id, "X:pale-ear", "X:bent-chin"]
    rows = (folder / "table.csv").read_text("utf-8-sig").splitlines()
    rows = [
        row for row in rows if not any(s in row for s in (dropped.text, "pale ear", "flat toe", "bent chin"))
    ]
    rows += ["suppress,pale ear,", "add,flat toe,X:flat-toe", "add,bent chin,X:rash"]
    (tmp_path / "edited.csv").write_text("\n".join(rows))
    edited = Annotator(TERMS, learned=tmp_path / "edited.csv", classifier=True)
    assert found(edited, text) == [("flat toe", "X:flat-toe"), ("bent chin", "X:rash")]
    assert found(edited, "Heel: quite pale.") == [("Heel ... pale", "X:pale-heel")]


def test_a_table_without_its_classifier_says_so(fitted, folder, tmp_path):
    table = shutil.copy(folder / "table.csv", tmp_path)
    with pytest.warns(ConceptMatchWarning, match=r"table\.classifier\.npz, which is missing"):
        assert not Annotator(TERMS, learned=table, classifier=True).annotate("Heel: quite pale.")
    with pytest.warns(ConceptMatchWarning, match="classifier=false"):
        assert not Annotator(TERMS, learned=fitted.learned, classifier=False).annotate("Heel: quite pale.")
    (tmp_path / "table.classifier.npz").write_bytes((folder / "table.classifier.npz").read_bytes()[:999])
    with pytest.raises(ConceptMatchError, match="damaged"):
        Annotator(TERMS, learned=table, classifier=True)


def test_a_stored_classifier_gives_the_same_chances():
    annotator = Annotator(TERMS, preset="general-2", learned=STORED / "classifier-1.csv")
    text = "Heel: quite pale.\nThere is no flat toe.\nWe saw a bent inner chin today."
    assert [(a.text, a.id, a.score) for a in annotator.annotate(text)] == [
        ("Heel ... pale", "X:pale-heel", pytest.approx(0.9449, abs=1e-3)),
        ("bent inner chin", "X:bent-chin", pytest.approx(0.9424, abs=1e-3)),
    ]


def test_too_little_gold_or_a_perfect_table_needs_none():
    assert fit(TERMS, GOLD[:20], classifier=True).learned.classifier is None
    rashes = [
        Document(str(n), "rash " * 9, tuple(Mention("X:rash", ((k, k + 4),)) for k in range(0, 45, 5)))
        for n in range(40)
    ]
    assert fit(TERMS, rashes, classifier=True).learned.classifier is None


def test_the_commands_use_it(fitted, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("terms.tsv").write_text("id\tname\n" + "".join(f"{id}\t{name}\n" for id, name in TERMS.items()))
    Path("a.txt").write_text("Heel: quite pale.")
    build = [
        "build",
        "-d",
        "terms.tsv",
        "--classifier",
        "--learned",
        str(folder / "table.csv"),
        "-o",
        "a.index",
    ]
    assert CliRunner().invoke(commands, build).exit_code == 0
    assert "X:pale-heel" in CliRunner().invoke(commands, ["annotate", "-d", "a.index", "a.txt"]).stdout
    assert "classifier" in explain("a.index", "Heel: quite pale.")


def test_the_trees_score_as_scikit_learn_does(monkeypatch):
    from sklearn.ensemble import HistGradientBoostingClassifier

    monkeypatch.setitem(training.TREES, "max_iter", 5)
    rows = np.random.default_rng(0).integers(0, 9, (400, 5)).astype(np.float32)
    right = rows[:, 0] * rows[:, 1] > 20
    model = HistGradientBoostingClassifier(**training.TREES, random_state=0).fit(rows, right)
    chances = Scorer(training._grow(rows, right, np.ones(len(rows)))).chances(rows.T)
    assert chances == pytest.approx(model.predict_proba(rows)[:, 1])


def test_a_spans_chance_is_its_share_of_all_taggings():
    size, source = 5, np.random.default_rng(0)
    weights = source.normal(size=(size, chain.OUTSIDE)).astype(np.float32)
    spans = [(first, stop) for first in range(size) for stop in range(first + 1, size + 1)]

    def taggings(start):
        yield []
        for span in (span for span in spans if span[0] >= start):
            yield from ([span, *rest] for rest in taggings(span[1]))

    def weight(tagging):
        return np.exp(
            sum(weights[k, tag] for k, tag in enumerate(chain.tags_of(size, tagging)) if tag < chain.OUTSIDE)
        )

    total = sum(map(weight, taggings(0)))
    wanted = [sum(weight(tagging) for tagging in taggings(0) if span in tagging) / total for span in spans]
    features = np.arange(size, dtype=np.int32).reshape(-1, 1)
    [chances] = chain.chances_of(features, np.array([0, size]), weights[:, None])
    assert chances.of(*np.array(spans).T) == pytest.approx(wanted, rel=1e-4)
    for least in 0.02, 0.1, 0.3:
        likely = [span for span, chance in zip(spans, wanted, strict=True) if chance >= least]
        assert list(zip(*chances.likely(least)[:2], strict=True)) == likely


def test_the_species_words_round_a_candidate():
    words, bounds = np.array([2, 0, 0, 1, 2, 0, 3, 0], np.uint8), np.array([0, 6, 8])
    tokens, pieces, own = np.array([[1, 1, 7], [0, 0, 1], [2, 0, 2]])
    far = species._FAR
    assert species.spoken(words, bounds, tokens, pieces, own).T.tolist() == [
        [2, 1, 1, far, 3, 2],
        [1, 2, far, 1, 2, 3],
        [0, 1, far, 1, far, far],
    ]


def test_a_concepts_other_name_is_echoed_by_the_rest_of_its_piece_only():
    index = Index(
        ["RAGE", "renal tumor antigen", "RAGE", "glycation receptor"], np.array([0, 0, 1, 1]), np.zeros(4)
    )
    words = np.array([index.numbers.get(w, -1) + 1 for w in ("rage", "receptor", "x", "glycation", "rage")])
    asked = np.array([[0, 1, 0], [0, 1, 1], [4, 5, 1]])
    echo = topic.overlap(index.corpus, index.lexicon.words.weights, words, np.array([0, 4, 5]), asked)
    assert echo[topic.BEST_SHARE] == pytest.approx([0, 1, 0], abs=1e-4)
