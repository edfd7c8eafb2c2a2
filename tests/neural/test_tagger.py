"""Training, saving and running taggers, on the sample corpus."""

import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import conceptmatch
from benchmarks.corpora import CORPORA
from conceptmatch import ConceptMatchError, ConceptMatchWarning, Document, System, Tagger, evaluate, train

torch = pytest.importorskip("torch", reason="needs the neural extra")

SAMPLE = CORPORA["sample"]
ONTOLOGY = SAMPLE.ontology_path("SO")
TRAIN, DEV, TEST = (SAMPLE.documents("SO", split) for split in ("train", "dev", "test"))
TEXT = "\n\n".join(document.text for document in TEST)
QUICK = {"characters": False, "shape": False, "units": 32, "learning_rate": 0.02, "epochs": 2}
STORED = Path(__file__).parent.parent / "stored"


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    # Networks this small only lose time to more.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def quick(**options):
    return train(ONTOLOGY, TRAIN, dev=DEV, progress=False, **QUICK | options)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return quick(output=folder), folder


@pytest.fixture
def tagger(trained):
    return trained[0]


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained[1], tmp_path / "model")


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A tiny BERT with random weights, which takes few pieces at a time."""
    import transformers
    from tokenizers import BertWordPieceTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    pieces = BertWordPieceTokenizer()
    pieces.train_from_iterator([document.text for document in TRAIN], vocab_size=600, show_progress=False)
    tokenizer = BertWordPieceTokenizer(pieces.get_vocab())._tokenizer
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=600, max_position_embeddings=34, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def assert_learns_and_survives_saving(tagger, folder):
    assert evaluate(TRAIN, tagger).f1 > 0.6
    found = tagger.annotate(TEXT)
    assert found
    assert Tagger.load(folder).annotate(TEXT) == found
    assert pickle.loads(pickle.dumps(tagger)).annotate(TEXT) == found


def test_it_learns_and_predicts_the_same_after_loading(trained):
    assert_learns_and_survives_saving(*trained)
    assert evaluate(TEST, trained[0]).f1 > 0.3
    assert evaluate(DEV, trained[0]).f1 == pytest.approx(trained[0].history["f1"])
    assert sorted(path.suffix for path in trained[1].iterdir()) == [".index", ".json", ".safetensors"]


def test_all_six_inputs_with_static_vectors(tmp_path):
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's en_core_web_sm")
    vectors = tmp_path / "glove.txt"
    vectors.write_text("3 2\ncells 0.5 1\n. . . 1 0\nThe -1 0.25\n")
    inputs = {"characters": True, "shape": True, "pos": True, "lexicons": [SAMPLE.ontology_path("PR")]}
    tagger = quick(output=tmp_path / "model", vectors=vectors, learning_rate=0.01, **inputs)
    vectors.unlink()
    assert_learns_and_survives_saving(tagger, tmp_path / "model")
    assert tagger._model.pretrained([["Cells", "The", "other"]]).tolist() == [[0.5, 1], [-1, 0.25], [0, 0]]


@pytest.mark.parametrize(("kind", "options"), [("encoder", {}), ("transformer", {"epochs": 4})])
def test_a_model_holds_its_hugging_face_encoder(kind, options, encoder, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "encoder")
    tagger = quick(output=tmp_path / "model", **{kind: copy}, **options)
    shutil.rmtree(copy)
    assert_learns_and_survives_saving(tagger, tmp_path / "model")
    odd = "\ud800 \0 \u200b " + "x" * 5000 + " " + TRAIN[0].text.replace(".", ",")
    assert all(odd[a.start : a.end] == a.text for a in tagger.annotate(odd) if len(a.spans) == 1)


def test_it_is_a_system_like_any_other(tagger, folder):
    assert isinstance(conceptmatch.load(folder), System)
    found, names = tagger.annotate(TEXT), SAMPLE.ontology("SO")
    assert all(0 < a.score <= 1 and a.name == names[a.id].name for a in found)
    texts = [document.text for document in TEST]
    assert list(tagger.annotate_many(texts, jobs=2)) == [tagger.annotate(text) for text in texts]
    first = tagger.annotate(TEXT, sentences=[(0, len(texts[0]))])
    assert first
    assert all(a.end <= len(texts[0]) for a in first)


@pytest.mark.parametrize("prefix", ["", "\0\ud800😀 é\n\n", "word " * 20_000 + "\n\n", "So. " * 1500])
def test_what_comes_before_a_sentence_only_moves_its_offsets(tagger, prefix):
    alone = [(a.id, a.start + len(prefix), a.text) for a in tagger.annotate(TEXT)]
    assert [
        (a.id, a.start, a.text) for a in tagger.annotate(prefix + TEXT) if a.start >= len(prefix)
    ] == alone


@pytest.mark.parametrize("text", ["", " \n"])
def test_empty_text_has_no_annotations(tagger, text):
    assert tagger.annotate(text) == []


def test_held_out_documents_reach_neither_vocabulary_nor_tags():
    marked = [
        Document(
            d.id,
            f"{d.text} only{d.id} only{d.id}",
            (*d.mentions, conceptmatch.Mention.of(f"NEW:{d.id}", [(len(d.text) + 1, len(d.text) + 5)])),
        )
        for d in (replace(d, id=str(n)) for n, d in enumerate(TRAIN))
    ]
    with pytest.warns(ConceptMatchWarning, match="not in the ontology|finds nothing"):
        model = train(ONTOLOGY, marked, progress=False, **QUICK)._model
    learned = set(model.history["documents"])
    assert len(learned) == len(marked) - 1
    assert learned.isdisjoint(model.history["held_out"])
    assert {word[4:] for word in model.vocabularies["word"] if word.startswith("only")} - {""} == learned
    assert {id[4:] for id in model.concepts if id.startswith("NEW:")} == learned


def test_it_stops_early_and_keeps_the_best_epoch():
    tagger = quick(epochs=8, patience=1)
    scores = [epoch["f1"] for epoch in tagger.history["epochs"]]
    assert len(scores) == tagger.history["best_epoch"] + 1 < 8
    assert evaluate(DEV, tagger).f1 == pytest.approx(max(scores))


def interrupt(monkeypatch, step):
    from conceptmatch.neural.training import Training

    real = Training._step

    def stop(self, batch):
        if self.history["steps"] == step:
            raise KeyboardInterrupt
        return real(self, batch)

    monkeypatch.setattr(Training, "_step", stop)


def test_an_interrupted_training_resumes_to_the_same_model(tagger, tmp_path, monkeypatch):
    state = torch.get_rng_state()
    interrupt(monkeypatch, tagger.history["steps"] - 1)
    with pytest.raises(KeyboardInterrupt):
        quick(output=tmp_path)
    assert torch.equal(state, torch.get_rng_state())
    with pytest.raises(ConceptMatchError, match="interrupted"):
        Tagger.load(tmp_path)
    monkeypatch.undo()
    interrupt(monkeypatch, 0)  # Only a training that starts afresh takes that step.
    resumed = quick(output=tmp_path)
    assert resumed.history["epochs"] == tagger.history["epochs"]
    assert resumed.annotate(TEXT) == tagger.annotate(TEXT)
    assert not (tmp_path / "checkpoint.safetensors").exists()


def test_an_earlier_model_stays_whole_until_it_is_replaced(tagger, folder, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(json, "dump", full_disk)
    with pytest.raises(OSError, match="No space"):
        quick(output=folder, seed=1)
    monkeypatch.undo()
    assert Tagger.load(folder).annotate(TEXT) == tagger.annotate(TEXT)
    with pytest.warns(ConceptMatchWarning, match="other gold or options"):
        other = quick(output=folder, seed=2)
    assert Tagger.load(folder).annotate(TEXT) == other.annotate(TEXT) != tagger.annotate(TEXT)
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors", "*.index"])
def test_a_damaged_model_is_refused(folder, pattern):
    path = next(folder.glob(pattern))
    path.write_bytes(path.read_bytes()[:-9] + b"\1" * 9)
    with pytest.raises(ConceptMatchError, match=r"damaged.*train it again"):
        Tagger.load(folder)


def test_a_newer_model_is_refused(folder):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    with pytest.raises(ConceptMatchError, match=r"version 99.*Upgrade"):
        Tagger.load(folder)


def test_a_folder_of_other_files_is_no_model_and_is_not_written_to(tagger, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(ConceptMatchError, match="no model"):
        Tagger.load(tmp_path)
    with pytest.raises(ConceptMatchError, match="new or empty folder"):
        tagger.save(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pos": "xx_absent_sm"}, "python -m spacy download xx_absent_sm"),
        ({"vectors": "absent.txt"}, "no such file"),
        ({"vectors": "ragged.txt"}, "ragged.txt, line 2"),
        ({"encoder": "."}, "cannot be opened"),
        ({"device": "abacus"}, "cannot use the device"),
    ],
)
def test_what_cannot_be_had_is_named(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ragged.txt").write_text("a 1 2\nb 1\n")
    with pytest.raises(ConceptMatchError, match=message):
        quick(**options)


def test_gold_of_another_ontology_is_refused():
    with pytest.raises(ConceptMatchError, match="No gold id is in the ontology"):
        train(SAMPLE.ontology_path("CL"), TRAIN)


def test_train_and_annotate_from_the_command_line(run, tmp_path):
    (tmp_path / "gold").mkdir()
    for document in TRAIN + DEV:
        lines = [
            f"T{n}\t{m.id} {m.start} {m.end}\t{document.text[m.start : m.end]}\n"
            for n, m in enumerate(document.mentions, 1)
            if len(m.spans) == 1
        ]
        (tmp_path / "gold" / f"{document.id}.txt").write_text(document.text, encoding="utf-8")
        (tmp_path / "gold" / f"{document.id}.ann").write_text("".join(lines), encoding="utf-8")
    flags = "--no-characters", "--units", 32, "--epochs", 2, "--learning-rate", 0.02
    done = run("train", "-d", ONTOLOGY, "--gold", "gold", "-o", "model", *flags, env={"OMP_NUM_THREADS": "1"})
    assert "Epoch 2" in done.stderr
    done = run("annotate", "-d", "model", f"gold/{TRAIN[0].id}.txt", "--format", "jsonl")
    expected = Tagger.load(tmp_path / "model").annotate(TRAIN[0].text)
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == [a.id for a in expected] != []


def test_a_model_of_format_1_opens_and_predicts_the_same():
    stored = json.loads((STORED / "model-1.json").read_text(encoding="utf-8"))
    found = Tagger.load(STORED / "model-1").annotate(stored["text"])
    assert [[a.id, a.start, a.end] for a in found] == stored["annotations"] != []
    assert [a.score for a in found] == pytest.approx(stored["scores"], abs=1e-3)
