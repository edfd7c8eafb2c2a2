"""Seeded property tests of the kernels against plain Python."""

import random
import re
import unicodedata
from itertools import groupby, product

import numpy as np
import pytest

from conceptmatch import Annotator, Document, Mention, Ontology, evaluate, load
from conceptmatch.kernels.strings import Strings
from conceptmatch.matching import matcher
from conceptmatch.settings import SYSTEMS, AnnotatorSettings, presets
from conceptmatch.text import porter
from conceptmatch.text.sentences import split_sentences
from conceptmatch.text.tokens import tokenize
from conceptmatch.text.wordtable import Interner, find
from conceptmatch.tuning.sweep import sweep
from tests import plain

WORDS = str.split(
    "cell Cells CELL of the This binding bind a1 A1 é🧬 x\0y \ud800 photoreceptorcell photoreceptorcells"
)
GAPS = [" "] * 6 + ["-", ", ", "\r\n", ". ", "("]
CHARACTERS = "ab Z9_-.(\n\0é\u0301β–\u00a0🧬\ud800\U000e0100中²"
# What abbreviations, coordination and signs need in order to happen.
RICH = str.split(
    "rod cone and or cells cell stem embryonic (ES) ES ESs (RC) RC Ca2+ CD4- (+)- β , . \n\n é of A", " "
)


def phrase(rng, most, words=WORDS):
    return "".join(rng.choice(words) + rng.choice(GAPS) for _ in range(rng.randint(1, most))).strip()


@pytest.mark.parametrize("seed", range(8))
def test_lookup_equals_the_plain_version(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(60):
        words = rng.sample(WORDS, 6)
        terms = {f"X:{n}": [phrase(rng, 4, words) for _ in range(2)] for n in rng.sample(range(30), 8)}
        terms["X:99"] = ["anchor"]
        settings = {name: rng.choice(values) for name, values in AnnotatorSettings.grid().items()}
        settings["stemmer"] = rng.choice(["none", "porter"])
        lookahead = rng.choice([3, 7, 1000])
        monkeypatch.setenv("CONCEPTMATCH_MAX_LOOKAHEAD_TOKENS", str(lookahead))
        annotator = Annotator(terms, preset="conceptmapper", **settings)
        for _ in range(3):
            text = phrase(rng, 30, words)
            sentences = [tuple(sorted(rng.choices(range(len(text) + 1), k=2))) for _ in range(3)]
            for spans in sentences, [(0, len(text))]:
                found = [(a.start, a.end, a.id) for a in annotator.annotate(text, spans)]
                assert found == plain.annotate(terms, text, spans, settings, lookahead), (settings, text)


def test_tokens_equal_their_definitions():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices(CHARACTERS, k=rng.choice([0, 1, 63, 64, 65, 200])))
        assert tokenize(text, "conceptmapper").tolist() == [
            list(m.span()) for m in plain.TOKEN.finditer(text)
        ]
        runs = groupby(range(len(text)), lambda k, text=text: unicodedata.category(text[k])[0] in "LMN")
        words = [list(run) for is_word, run in runs if is_word]
        assert tokenize(text).tolist() == [[word[0], word[-1] + 1] for word in words]


def test_sentences_hold_all_the_text_in_order():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices([*CHARACTERS, ". ", "\n\n", "? ", "al", "E"], k=rng.randrange(90)))
        pieces = [text[start:end] for start, end in split_sentences(text)]
        assert all(piece and piece == piece.strip() for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join(text.split())


def test_the_word_table_numbers_words_as_a_dict_does():
    rng, interner, numbers = random.Random(0), Interner(1), {}
    for _ in range(30):
        words = [
            "a" * rng.choice([0, 6, 14, 30]) + "".join(rng.choices("a\0é\n", k=rng.randrange(5)))
            for _ in range(99)
        ]
        assert find(interner.table(), words).tolist() == [numbers.get(word, 0) for word in words]
        assert interner.add_words(words).tolist() == [numbers.setdefault(w, len(numbers) + 1) for w in words]
        assert Strings.of(words).tolist() == words
    assert interner.words(1).tolist() == list(numbers)


def test_porter_equals_nltk_on_made_up_words():
    rng = random.Random(0)
    endings = str.split(
        "s ies sses eed ed ing y at bl iz ational bli logi alli icate ful ion ement ous e ll er"
    )
    words = [
        "".join(
            rng.choices("abeilostywxzYé🧬", k=rng.randrange(6)) + rng.choices(endings, k=rng.randrange(3))
        )
        for _ in range(30_000)
    ]
    assert porter.stem_all(words) == [plain.PORTER.stem(word, to_lowercase=False) for word in words]


def test_a_forgetful_word_cache_changes_nothing(monkeypatch):
    rng = random.Random(0)
    terms, texts = {"X:1": "cell binding", "X:2": "A1 cell"}, [phrase(rng, 40) for _ in range(20)]
    expected = [list(Annotator(terms).annotate(text)) for text in texts]
    monkeypatch.setattr(matcher, "MOST_WORDS", 3)
    assert list(map(list, Annotator(terms).annotate_many(texts))) == expected
    assert any(expected)


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_gives_ordered_spans_that_a_sweep_counts_alike(system):
    rng = random.Random(1)
    terms = {f"X:{n}": [phrase(rng, 3, RICH), phrase(rng, 2, RICH)] for n in range(40)}
    ontology = Ontology(terms | {"Y:1": "embryonic stem cell", "Y:2": "rod cell", "Y:3": ["other", "RC"]})
    texts = ["", "embryonic stem (ES) cells, rod and cone cells", *(phrase(rng, 80, RICH) for _ in range(30))]
    texts += [" ".join(rng.choices([*RICH, "rod cone (RC)", "embryonic stem (ES)"], k=600)) for _ in range(3)]
    base = presets.resolve(SYSTEMS[system], None, {})
    reference = load(ontology, system=system)
    gold = [
        Document(str(n), t, (*reference.annotate(t).mentions()[::2], Mention("Z", ((0, 1),))))
        for n, t in enumerate(texts[1:])
    ]
    gold.insert(0, Document("empty"))
    grid = {name: values[:2] for name, values in base.grid().items()}
    if system == "conceptmapper":
        grid["case_match"], grid["stemmer"] = ("per_entry", "sensitive"), ("plural", "porter")
    swept = sweep(ontology, gold, base, grid, jobs=2)
    assert len(swept.settings) == len(list(product(*grid.values())))
    for row in rng.sample(range(len(swept.settings)), 24):
        alone = load(ontology, system=system, **swept.settings[row].to_dict())
        results = dict(zip((d.id for d in gold), alone.annotate_many(texts), strict=True))
        for text, found in zip(texts, results.values(), strict=True):
            keys = [(a.start, a.end, a.id, a.spans) for a in found]
            assert keys == sorted(set(keys))
            assert all(0 <= start < end <= len(text) for a in found for start, end in a.spans)
        counts = evaluate(gold, results).by_document.loc[list(results), ["tp", "fp", "fn"]].to_numpy()
        assert np.array_equal(swept.counts[row], counts), swept.settings[row]


def test_ncbo_style_equals_a_plain_search():
    rng = random.Random(2)
    for _ in range(100):
        terms = {
            f"X:{n}": "".join(rng.choices("aAé- \0\ud800", k=3)) + "a" * rng.randrange(2) for n in range(20)
        }
        text, whole = "".join(rng.choices("aAé- \0\ud800", k=200)), rng.random() < 0.5
        left, right = ("(?<![aA\x80-\U0010ffff])", "(?![aA\x80-\U0010ffff])") if whole else ("", "")
        expected = sorted(
            (*match.span(1), id)
            for id, term in terms.items()
            for match in re.finditer(f"{left}(?=({re.escape(term.lower())}){right})", text.lower())
        )
        found = load(terms, system="ncbo", whole_word_only=whole).annotate(text)
        assert [(a.start, a.end, a.id) for a in found] == expected
