"""The parts of the tagger that need no torch."""

import subprocess
import sys

import pytest

from conceptmatch import ConceptMatchError, Document, Mention
from conceptmatch.neural.features import flags_of, shape_of
from conceptmatch.neural.gold import split
from conceptmatch.neural.recipe import DEFAULT_TRANSFORMER, Recipe
from conceptmatch.neural.tagger import as_lexicon
from conceptmatch.neural.tags import WINDOW, from_tags, sentences_of, to_tags, with_mentions

TEXT = "Both rod and cone cells die. Vesicle formation stops, and cell cell fusion."


def mention(id, *fragments):
    return Mention.of(id, [(at := TEXT.index(words), at + len(words)) for words in fragments])


def round_trip(*mentions):
    found = set()
    for sentence, some in with_mentions(Document("d", TEXT, mentions)):
        tags, ids = to_tags(sentence, some)
        found |= {Mention(ids[parts[0][0]], sentence.offsets(parts)) for parts in from_tags(tags)}
    return found


def test_tags_keep_adjacent_and_discontinuous_mentions():
    mentions = mention("A", "rod", "cells"), mention("B", "Vesicle"), mention("B", "formation stops")
    assert round_trip(*mentions) == set(mentions)


def test_of_overlapping_mentions_the_unbroken_and_longest_is_learned():
    kept = mention("A", "cone cells"), mention("B", "Vesicle formation")
    assert round_trip(mention("C", "rod", "cells"), mention("D", "Vesicle"), *kept) == set(kept)


def test_text_with_no_sentence_end_is_read_in_windows():
    sizes = [len(sentence.words) for sentence in sentences_of("cell " * (2 * WINDOW + 1))]
    assert sizes == [WINDOW, WINDOW, 1]


@pytest.mark.parametrize(
    ("word", "shape"), [("syndrome", "ccc"), ("is", "cc"), ("DHCR7", "CCCN"), ("270400", "N"), ("(", "(")]
)
def test_shapes_are_those_of_the_paper(word, shape):
    assert shape_of(word) == shape


def test_flags_cover_matches_within_a_sentence():
    lexicons = [as_lexicon({"A:1": "mast cell"}), as_lexicon({"B:1": "cell"})]
    flags = flags_of(lexicons, [["α", "Mast", "-", "cells", "mast"], ["cell"]])
    assert flags.T.tolist() == [[0, 1, 1, 1, 0, 0], [0, 0, 0, 1, 0, 1]]


def documents(count, mentions=12):
    spans = tuple(Mention.of("A:1", [(at, at + 1)]) for at in range(mentions))
    return [Document(str(n), f"{'a' * mentions} {n}", spans) for n in range(count)]


def test_a_seeded_tenth_is_held_out():
    gold = documents(20)
    rest, held = split(gold, None, 0)
    assert len(held) == 2
    assert sorted(rest + held, key=gold.index) == gold
    assert split(gold, None, 0)[1] == held != split(gold, None, 1)[1]


def test_a_dev_document_is_never_learned_from():
    gold = documents(3)
    assert split(gold, gold[:1], 0) == (gold[1:], gold[:1])


@pytest.mark.parametrize(
    ("gold", "dev", "message"),
    [
        (documents(1), None, "Too little gold.*2 annotated documents"),
        (documents(3, 2), None, "Too little gold.*has 4"),
        (documents(3), [Document("d", "text")], "dev documents have no annotations"),
        ([Document("d", "", documents(1)[0].mentions)], None, "past its text"),
    ],
)
def test_unusable_gold_is_refused(gold, dev, message):
    with pytest.raises(ConceptMatchError, match=message):
        split(gold, dev, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epoch": 3}, "Choose from.*epochs"),
        ({"epochs": 0}, "at least 1"),
        ({"learning_rate": float("nan")}, "at least 0"),
        ({"units": "many"}, "type int"),
        ({"vectors": "a", "encoder": "b"}, "Choose one"),
        ({"transformer": "a", "pos": True}, "belongs to the Bi-GRU"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ConceptMatchError, match=message):
        Recipe.of(options)


def test_an_option_that_is_switched_on_gets_its_usual_model():
    assert Recipe.of({"transformer": True}).transformer == DEFAULT_TRANSFORMER
    assert Recipe.of({"pos": True}).pos == "en_core_web_sm"


@pytest.mark.parametrize(
    "use",
    [
        "from conceptmatch import train; train({'A:1': 'cell'}, [])",
        "import conceptmatch; conceptmatch.load('.')",
        "from conceptmatch.cli import main; sys.argv[1:] = 'train -d a --gold b -o c'.split(); main()",
    ],
)
def test_a_missing_extra_names_its_install_command(use, tmp_path):
    code = f"import sys; sys.modules['torch'] = None; {use}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path)
    assert done.stderr.strip().endswith('pip install ".[neural]"')
