import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from conceptmatch import (
    Annotator,
    ConceptMatchError,
    ConceptMatchWarning,
    Document,
    Grounder,
    Mention,
    Ontology,
)
from conceptmatch.grounding import storage
from conceptmatch.grounding.context import Context
from conceptmatch.grounding.index import Index
from conceptmatch.grounding.words import Phrases
from conceptmatch.ontology.concept import Concept, Release, Synonym

TERMS = {
    "D:1": ["Urinary retention", "Urine retention"],
    "D:2": ["Myotonic dystrophy", "DM"],
    "D:3": ["Diabetes mellitus", "DM"],
    "D:4": "Type 2 diabetes mellitus",
    "D:5": "Type 1 diabetes mellitus",
    "D:6": ["Renal cyst", "Kidney cyst"],
    "D:7": ["Renal failure", "Kidney failure"],
    "D:8": "Renal agenesis",
    "D:9": "Hand and foot syndrome",
    "D:10": "Hypoplastic toenails",
    "D:11": "Esophageal tumor",
    "D:12": "Beta-thalassemia",
    "D:13": "Ménière disease",
    "D:14": "Pulmonary agenesis",
}


@pytest.fixture(scope="module")
def grounder():
    return Grounder(TERMS)


def first(grounder, text, context=None):
    return grounder.ground(text, 1, context)[0].id


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("Retention of urine", "D:1"),
        ("RETENTION OF URINE, NOS", "D:1"),
        ("diabetes mellitus, type II", "D:4"),
        ("kidney cysts", "D:6"),
        ("hypoplastic toe nails", "D:10"),
        ("oesophageal tumours", "D:11"),
        ("β-thalassaemia", "D:12"),
        ("βthalassemia", "D:12"),
        ("Meniere's disease", "D:13"),
    ],
)
def test_the_same_words_score_from_nine_tenths(grounder, text, id):
    best, *rest = grounder.ground(text)
    assert (best.id, best.name) == (id, Ontology(TERMS)[id].name)
    assert 0.9 <= best.score < 1
    assert all(other.score < 0.9 for other in rest)


@pytest.mark.parametrize(
    ("text", "id", "synonym"),
    [
        ("myotonic dystrohpy", "D:2", "Myotonic dystrophy"),
        ("acute retention of urine", "D:1", "Urine retention"),
        ("kidney agenesis", "D:8", "Renal agenesis"),
        ("type 1 diabetes", "D:5", "Type 1 diabetes mellitus"),
        ("toenail hypoplastia", "D:10", "Hypoplastic toenails"),
    ],
)
def test_like_words_score_lower(grounder, text, id, synonym):
    best = grounder.ground(text)[0]
    assert (best.id, best.synonym) == (id, synonym)
    assert 0.2 < best.score < 0.9


def test_a_name_scores_one_and_nothing_alike_gives_nothing(grounder):
    assert grounder.ground("Renal cyst", 1) == [("D:6", "Renal cyst", "Renal cyst", 1.0)]
    assert grounder.ground("D:6") == [("D:6", "Renal cyst", "D:6", 1.0)]
    nothing = ["", " ", "?!", "and", "salt and pepper", "東京", "\ud800", None, float("nan")]
    assert grounder.ground_many(nothing) == [[]] * len(nothing)
    assert [grounder.ground(text) for text in nothing] == [[]] * len(nothing)
    assert grounder.ground_many([]) == []


def test_context_expands_abbreviations_and_breaks_ties(grounder):
    assert first(grounder, "UR", "Urinary retention (UR) is common. UR hurts.") == "D:1"
    assert first(grounder, "type 2 DM", "In diabetes mellitus (DM), we saw") == "D:4"
    assert first(grounder, "DM", "Myotonic dystrophy (DM) and diabetes mellitus") == "D:2"
    assert first(grounder, "DM", "DM is a myotonic kind of dystrophy.") == "D:2"
    assert first(grounder, "DM", "Her diabetes mellitus is old.") == "D:3"


@pytest.mark.parametrize(
    ("document", "definitions"),
    [
        ("We saw ataxia-telangiectasia (A-T).", {"A-T": "ataxia-telangiectasia"}),
        ("FAP (familial adenomatous polyposis) is rare", {"FAP": "familial adenomatous polyposis"}),
        ("Mice lack sonic hedgehog (Shh).", {"Shh": "sonic hedgehog"}),
        ("She has the syndrome of Down (DS).", {"DS": "syndrome of Down"}),
        ("The ninth part of complement (C9) (Smith, 2004) (left)", {}),
    ],
)
def test_definitions(document, definitions):
    assert Context(document).definitions == definitions


def test_examples_in_every_form(tmp_path):
    (tmp_path / "pairs.csv").write_text("Mention;ID\nsugar sickness;D:3\nDM;D:3\n", encoding="utf-8")
    gold = [Document("a", "sugar sickness, DM", (Mention("D:3", ((0, 14),)), Mention("D:3", ((16, 18),))))]
    pairs = {"sugar sickness": "D:3", "DM": "D:3"}
    (tmp_path / "bare.tsv").write_text("sugar sickness\tD:3\nDM\tD:3\n", encoding="utf-8")
    frame = pd.DataFrame({"ID": pairs.values(), "Label": pairs.keys(), "by": "me"})
    for examples in tmp_path / "pairs.csv", tmp_path / "bare.tsv", frame, gold, pairs, list(pairs.items()):
        taught = Grounder(TERMS, examples)
        assert taught.ground("Sugar sicknesses", 1)[0][:3] == ("D:3", "Diabetes mellitus", "sugar sickness")
        assert first(taught, "DM") == "D:3"
    with pytest.warns(ConceptMatchWarning, match="left out: X:1"):
        Grounder(TERMS, pairs | {"other": "X:1"})
    with pytest.raises(ConceptMatchError, match="string first"):
        Grounder(TERMS, [("D:3", "sugar sickness")])


def test_filters_hold_for_an_ontology_an_annotator_and_an_index(tmp_path):
    concepts = [
        Concept("A:1", "organ"),
        Concept("A:2", "kidney", (Synonym("ren", "related"),), parents=("A:1",)),
        Concept("B:1", "kidney bean"),
        Concept("A:3", "kidneys", parents=("A:1",), obsolete=True),
    ]
    ontology = Ontology(Release(concepts))
    annotator = Annotator(ontology, preset="conceptmapper", root="A:1", learned=[("nephros", "A:2")])
    annotator.save(tmp_path / "a.index")
    for one in Grounder(ontology, root="A:1"), Grounder(annotator), Grounder(tmp_path / "a.index"):
        assert [candidate.id for candidate in one.ground("kidney bean")] == ["A:2"]
        assert first(one, "ren") == "A:2"
    assert first(Grounder(annotator), "nephros") == "A:2"
    assert Grounder(ontology, synonyms="exact").ground("ren") == []
    with pytest.raises(ConceptMatchError, match="Unknown filter 'stemmer'"):
        Grounder(ontology, stemmer="porter")


def test_mistakes_are_named(grounder):
    with pytest.raises(ConceptMatchError, match="2 texts but 1 contexts"):
        grounder.ground_many(["a", "b"], contexts=["c"])
    with pytest.raises(ConceptMatchError, match="top must"):
        grounder.ground("a", 0)
    with pytest.raises(TypeError, match="call ground"):
        grounder.ground_many("renal cyst")
    with pytest.raises(ConceptMatchError, match="over the limit"):
        grounder.ground("renal " * 2000)


def _phrases(rng, count):
    words = ["".join(rng.choices("bcdklmo", k=rng.randint(2, 7))) for _ in range(60)]
    return [" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(count)]


def test_a_batch_threads_and_top_change_nothing():
    texts = _phrases(random.Random(0), 500)
    grounder = Grounder({f"X:{n}": texts[3 * n : 3 * n + 3] for n in range(100)})
    found = grounder.ground_many(texts)
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(grounder.ground, texts)) == found
    assert grounder.ground_many(texts, 1) == [some[:1] for some in found]
    assert all(some[0].score > 0.99 for some in found[:300])
    for some in found:
        assert len({one.id for one in some}) == len(some) <= 5
        assert [one.score for one in some] == sorted((one.score for one in some), reverse=True)


def test_the_kernels_measure_as_plain_python_does():
    """Numbers are like nothing but themselves, so each measure is a plain share of weights."""
    rng = random.Random(1)
    texts = [" ".join(map(str, rng.sample(range(100, 130), rng.randint(1, 4)))) for _ in range(90)]
    index = Index(texts[:60], np.arange(60) // 2, np.zeros(60))
    weights = {word: index.lexicon.words.weights[number] for word, number in index.numbers.items()}
    found = index.search(
        Phrases.of(texts[60:]), 30, np.empty((30, 0), int), np.array([0, 1, 1, 0], np.float32)
    )

    def share(words, others):
        weighed = {word: weights.get(word, index.unknown_weight) for word in words.split()}
        return sum(weighed[word] for word in weighed.keys() & others.split()) / sum(weighed.values())

    for text, concepts, entries, measures in zip(texts[60:], *found, strict=True):
        assert {*concepts} - {-1} == {at // 2 for at in range(60) if share(text, texts[at])}
        for concept, entry, row in zip(concepts[concepts >= 0], entries, measures, strict=False):
            own = texts[2 * concept : 2 * concept + 2]
            expected = share(texts[entry], text), share(text, texts[entry]), share(text, " ".join(own))
            assert row[[1, 2, 4]] == pytest.approx(expected, abs=1e-4)
            assert row[1] + row[2] == pytest.approx(
                max(share(o, text) + share(text, o) for o in own), abs=1e-4
            )


def test_it_saves_loads_and_pickles(tmp_path, monkeypatch):
    taught, path = Grounder(TERMS, {"sugar sickness": "D:3"}), tmp_path / "d.grounder"
    taught.save(path)
    texts = ["sugar sick", "kidney agenesis", "DM"]
    for copy in Grounder.load(path), pickle.loads(pickle.dumps(taught)):
        assert copy.ground_many(texts) == taught.ground_many(texts)
    monkeypatch.setattr(storage, "VERSION", 0)
    with pytest.raises(ConceptMatchError, match="Upgrade"):
        Grounder.load(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ConceptMatchError, match="damaged"):
        Grounder.load(path)


def test_a_flipped_byte_is_refused_or_harmless(tmp_path):
    grounder, path = Grounder({"X:1": "mast cell", "X:2": "cone"}), tmp_path / "x.grounder"
    grounder.save(path)
    data, chance = path.read_bytes(), random.Random(0)
    for at in chance.sample(range(len(data)), 150):
        path.write_bytes(data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :])
        with suppress(ConceptMatchError):
            assert Grounder.load(path).ground("mast cels") == grounder.ground("mast cels")


def test_a_file_of_format_1_opens():
    stored = Grounder.load(Path(__file__).parents[1] / "stored/grounder-1.grounder")
    assert [first(stored, text) for text in ("sugar sickness", "kidney agenesis")] == ["D:3", "D:8"]


def test_a_file_of_format_2_opens_with_its_corrections():
    stored = Grounder.load(Path(__file__).parents[1] / "stored/grounder-2.grounder")
    assert [first(stored, text) for text in ("sugar sickness", "kidney agenesis")] == ["D:3", "D:8"]
    assert [one.id for one in stored.ground("DM")] == ["D:2"]


def test_an_encoder_from_a_folder(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    library = pytest.importorskip("sentence_transformers", reason="needs the neural extra")
    from conceptmatch.neural.sentences import SentenceEncoder

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "renal", "cyst", "bleb", "agenesis"]
    (tmp_path / "vocab.txt").write_text("\n".join(pieces))
    tokenizer = transformers.BertTokenizerFast.from_pretrained(tmp_path)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    torch.manual_seed(0)
    layers = transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).eval()
    table = layers.embeddings.word_embeddings.weight.data
    table[pieces.index("bleb")] = table[pieces.index("cyst")]
    for name in "plain", "SapBERT-tiny":
        layers.save_pretrained(tmp_path / name)
        tokenizer.save_pretrained(tmp_path / name)
    states = layers(**tokenizer("renal cyst", return_tensors="pt")).last_hidden_state[0].detach()
    for name, pooled in ("plain", states.mean(0)), ("SapBERT-tiny", states[0]):
        vector = SentenceEncoder(str(tmp_path / name))(["renal cyst", "renal renal renal cyst"])[0]
        assert vector == pytest.approx((pooled / pooled.norm()).numpy(), abs=1e-5)

    terms = {"D:1": "agenesis", "D:2": "cyst"}
    assert Grounder(terms).ground("bleb") == []
    grounder = Grounder(terms, encoder=tmp_path / "plain")
    assert first(grounder, "bleb") == "D:2"
    assert grounder.ground("") == []
    grounder.save(tmp_path / "g")
    assert Grounder.load(tmp_path / "g").ground("bleb") == grounder.ground("bleb")
    with pytest.raises(ConceptMatchError, match="was not made with"):
        Grounder.load(tmp_path / "g", encoder=tmp_path / "SapBERT-tiny")

    parts = library.sentence_transformer.modules
    modules = [parts.Transformer(str(tmp_path / "plain")), parts.Pooling(16, "cls"), parts.Dense(16, 8)]
    (model := library.SentenceTransformer(modules=modules)).save(
        str(tmp_path / "dense"), create_model_card=False
    )
    expected = model.encode(["renal cyst"], normalize_embeddings=True)
    assert SentenceEncoder(str(tmp_path / "dense"))(["renal cyst"]) == pytest.approx(expected, abs=1e-5)
    (tmp_path / "dense/1_Pooling").rename(tmp_path / "plain/1_Pooling")
    vector = SentenceEncoder(str(tmp_path / "plain"))(["renal cyst"])[0]
    assert vector == pytest.approx((states[0] / states[0].norm()).numpy(), abs=1e-5)
    # Format 1 may hold the mean of an encoder that takes [CLS].
    monkeypatch.setattr(storage, "VERSION", 1)
    grounder.save(tmp_path / "g")
    with pytest.warns(ConceptMatchWarning, match="made again"):
        mended = Grounder.load(tmp_path / "g")
    assert mended.ground("bleb") == Grounder(terms, encoder=tmp_path / "plain").ground("bleb")
    with pytest.raises(ConceptMatchError, match="cannot be used"):
        Grounder(terms, encoder=tmp_path)
