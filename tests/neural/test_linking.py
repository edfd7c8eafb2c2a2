"""The tagger that marks mentions and lets a grounder name them."""

import pickle
import random
import re
from pathlib import Path

import numpy as np
import pytest

from conceptmatch import Annotator, Document, Grounder, Mention, Tagger, train

torch = pytest.importorskip("torch", reason="needs the neural extra")

_ORGANS = "renal hepatic cardiac ocular gastric dermal spinal nasal aortic tibial cranial lingual"
TERMS = {
    f"D:{organ}-{kind}": f"{organ} {kind}" for organ in _ORGANS.split() for kind in ("cyst", "ulcer", "polyp")
}
STORED = Path(__file__).parents[1] / "stored"
TEXT = "We saw lingual polyps in the ward. The nurse left."


def gold():
    rng, documents = random.Random(0), []
    for number in range(20):
        text, mentions = "", []
        for id in rng.sample(list(TERMS)[:-3], 3):
            text += rng.choice(["We saw ", "There was a ", "The nurse left. She had "])
            mentions.append(Mention(id, ((len(text), len(text) + len(TERMS[id])),)))
            text += TERMS[id] + rng.choice([" in the ward. ", " today. ", ". "])
        documents.append(Document(str(number), text, tuple(mentions)))
    return documents


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    threads, folder = torch.get_num_threads(), tmp_path_factory.mktemp("model")
    torch.set_num_threads(1)
    source = Annotator(TERMS, preset="conceptmapper", exclude_ids="D:lingual-cyst")
    train(source, gold(), link=True, units=8, shape=False, epochs=2, output=folder, progress=False)
    torch.set_num_threads(threads)
    return folder


def test_it_names_a_concept_that_it_never_saw(folder):
    tagger = Tagger.load(folder)
    (found,) = tagger.annotate(TEXT)
    assert (found.id, found.name, found.text) == ("D:lingual-polyp", "lingual polyp", "lingual polyps")
    assert 0.5 < found.score <= 1
    assert list(pickle.loads(pickle.dumps(tagger)).annotate(TEXT)) == [found]
    assert "D:lingual-cyst" not in [a.id for a in tagger.annotate("We saw lingual cyst today.")]
    assert [list(tagger.annotate(text)) for text in ("", ".", "\ud800 of")] == [[], [], []]


def test_no_unannotated_word_is_stored_in_clear(folder, tmp_path):
    Tagger.load(STORED / "model-2").save(tmp_path)
    for model in folder, tmp_path:
        with np.load(next(model.glob("*.grounder"))) as arrays:
            stored = (model / "model.json").read_bytes() + b"".join(a.tobytes() for a in arrays.values())
        assert b"renal cyst" in stored and not re.search(rb"\b(nurse|ward|today|rse)\b", stored)
        assert [a.id for a in Tagger.load(model).annotate(TEXT)] == ["D:lingual-polyp"]


def test_a_stored_model_s_keys_are_still_those_of_its_strings():
    from conceptmatch.neural.evidence import by_keys

    [(words, stems, *_)] = by_keys([("gastric ulcer", 0, 0)])
    assert [words, stems] in [row[:2] for row in Tagger.load(STORED / "model-3")._model.evidence.memory]


@pytest.mark.parametrize("name", ["model-2", "model-3"])
def test_a_stored_linking_model_opens(name):
    stored = Tagger.load(STORED / name)
    assert [a.id for a in stored.annotate(TEXT)] == ["D:lingual-polyp"]


def test_in_training_a_document_is_told_only_what_the_others_say():
    from conceptmatch.neural.evidence import Evidence, marks_of

    words = ["a", "bleb", "of", "renal", "cyst"]
    marked = [(name, words, marks_of(5, [range(1, 2)] * (name == "one"))) for name in ("one", "two")]
    entries = Grounder(TERMS)._ranker.entries
    both, other = Evidence(entries, []), Evidence(entries, [])
    both.learn(marked)
    other.learn(marked[1:])
    assert np.array_equal(both.of([words], "one"), other.of([words], "new"))
    assert not np.array_equal(both.of([words], "new"), other.of([words], "new"))
    assert np.array_equal(both.of([words], "new"), Evidence(entries, both.memory).of([words], "new"))
