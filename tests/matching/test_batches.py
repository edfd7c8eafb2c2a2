"""Many texts at once give what each gives alone, and a text's marked edges count as white space."""

import pickle
import random

import pytest

from conceptmatch import Annotation, Annotator, Document, Mention, MetaMapAnnotator, NcboAnnotator
from conceptmatch.documents import Text
from conceptmatch.kernels.layout import laid_out
from tests.matching.test_kernels import RICH

TERMS = {
    "X:1": "rod cell",
    "X:2": "embryonic stem cell",
    "X:3": "Ca2+",
    "X:4": "cone",
    "X:5": "A rod",
    "X:6": "cell",
}


@pytest.mark.parametrize("preset", ["conceptmapper", "high-recall", None])
def test_a_batch_equals_its_texts_alone(preset, monkeypatch):
    rng = random.Random(0)
    annotator = Annotator(TERMS, preset=preset, learned=[("stem", "X:2", "cell"), ("cone", "", "", "rod")])
    words = [*RICH, "A.", "Rod", "embryonic stem (ES) cells", "rod and cone cells", "-", "\n-"]
    texts = [" ".join(rng.choices(words, k=rng.randrange(12))) for _ in range(3000)]
    texts[::3] = [
        Text(text, *(sorted(rng.choices(range(len(text) + 1), k=2)) for _ in range(2))) for text in texts[::3]
    ]
    monkeypatch.setattr("conceptmatch.systems.system._BATCH_CHARS", 5000)
    alone = [list(annotator.annotate(text)) for text in texts]
    assert sum(map(len, alone)) > 1000
    assert list(map(list, annotator.annotate_many(texts))) == alone
    assert list(map(list, annotator.annotate_many(texts, jobs=2))) == alone


def test_a_bad_text_fails_after_those_before_it():
    results = Annotator(TERMS).annotate_many(["a cone", 5])
    assert len(next(results)) == 1
    with pytest.raises(TypeError, match="must be a str"):
        next(results)


@pytest.mark.parametrize("system", [Annotator, NcboAnnotator, MetaMapAnnotator])
def test_an_edge_ends_a_word_and_a_block_a_sentence(system):
    text = Text("é rodcone12 rod cell", blocks=[5, 15], marks=[9, 11])
    expected = [(5, 9, "cone"), (16, 20, "cell")]
    assert [(a.start, a.end, a.text) for a in system(TERMS).annotate(text)] == expected
    assert [(a.start, a.end, a.text) for a in system(TERMS).annotate(text, [(5, 9), (15, 20)])] == expected
    assert pickle.loads(pickle.dumps(text)).blocks == (5, 15)


def test_gold_moves_with_its_text():
    document = laid_out(
        Document("1", Text("rodcone", [3]), (Mention("X", ((0, 3),)), Mention("Y", ((3, 7),))))
    )
    assert [document.text[m.start : m.end] for m in document.mentions] == ["rod", "cone"]


def test_a_result_is_a_true_frozen_annotation():
    [a] = Annotator(TERMS).annotate("cone")
    assert a == Annotation(0, 4, "X:4", "cone", "cone", ((0, 4),), "cone", "name")
    with pytest.raises(AttributeError):
        a.start = 1
