"""Assertions and sources as optional columns of `Annotations`."""

import pickle

from conceptmatch import Annotation, Annotations
from conceptmatch.annotations import Assertion

DENIED = Assertion(negated=True, negated_cue="no")
FOUND = [
    Annotation(3, 8, "HP:1", "Fever", "fever", ((3, 8),), assertion=DENIED, source="a"),
    Annotation(3, 8, "HP:1", "Fever", "fever", ((3, 8),), assertion=DENIED, source="b"),
    Annotation(10, 15, "HP:2", "Cough", "cough", ((10, 15),), assertion=Assertion(), source="a"),
]


def test_they_survive_reading_slicing_and_pickling():
    found = Annotations.of("No fever. Cough", reversed(FOUND[:2]))
    assert list(found) == FOUND[:2] and found[1:] == FOUND[1:2] and found[0] == FOUND[0]
    assert pickle.loads(pickle.dumps(found)) == found
    assert list(pickle.loads(pickle.dumps(found[:0])).to_pandas()) == list(found.to_pandas())


def test_a_frame_has_them_only_where_they_are():
    frame = Annotations.of("No fever. cough", FOUND).to_pandas()
    assert frame[["source", "negated", "negated_cue"]].values.tolist() == [
        ["a", True, "no"],
        ["b", True, "no"],
        ["a", False, ""],
    ]
    plain = Annotations.of("cough", [Annotation(0, 5, "HP:2", "Cough", "cough", ((0, 5),))])
    assert (plain[0].assertion, plain[0].source) == (None, "")
    assert not {"source", "negated"} & set(plain.to_pandas())
