"""An open index is safe from whoever overwrites its file."""

import gc
import shutil
import sys
import tempfile

import pytest

from conceptmatch import Annotator, ConceptMatchError
from conceptmatch.io import snapshots

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to overwrite a mapped file")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    Annotator({"X:1": "mast cell"}).save(tmp_path / "index")
    Annotator({"Y:1": "neuron"}).save(tmp_path / "other")
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(snapshots, "SMALLEST_SHARED", 0)
    return folder


@pytest.mark.parametrize("way", ["shared", "small", "no room"])
def test_overwriting_changes_nothing_for_those_who_have_it_open(scratch, tmp_path, monkeypatch, way):
    if way == "small":
        monkeypatch.setattr(snapshots, "SMALLEST_SHARED", 2**30)
    elif way == "no room":
        scratch.rmdir()
    annotator = Annotator.load(tmp_path / "index")
    shutil.copyfile(tmp_path / "other", tmp_path / "index")
    assert [a.id for a in Annotator.load(tmp_path / "index").annotate("mast cell, neuron")] == ["Y:1"]
    (tmp_path / "index").write_bytes(b"")
    assert [a.id for a in annotator.annotate("mast cell, neuron")] == ["X:1"]
    assert annotator.resolve("1") == "X:1"


def test_one_copy_is_shared_and_removed_after_its_last_user(scratch, tmp_path):
    first, second = Annotator.load(tmp_path / "index"), Annotator.load(tmp_path / "index")
    (copy,) = scratch.iterdir()
    del first
    gc.collect()
    assert copy.exists()
    del second
    gc.collect()
    assert not copy.exists()
    copy.write_bytes(b"what a killed process left")
    assert Annotator.load(tmp_path / "index").annotate("mast cell")
    (tmp_path / "other").write_bytes((tmp_path / "other").read_bytes()[:-1])
    with pytest.raises(ConceptMatchError, match="damaged"):
        Annotator.load(tmp_path / "other")
    gc.collect()
    assert not list(scratch.iterdir())
