"""An index that was slow to build comes from the cache the next time, and is never stale."""

import logging
import os
import pickle
import shutil
import stat
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from conceptmatch import Annotator, ConceptMatchWarning, annotator, load
from conceptmatch.cli import commands
from conceptmatch.matching import cache

OBO = '[Term]\nid: X:1\nname: mast cell\ndef: "Granular." []\nis_a: X:2\n\n[Term]\nid: X:2\nname: cell\n'


@pytest.fixture(autouse=True)
def builds(tmp_path, monkeypatch):
    """Everything is worth keeping here. The list gets an item for each build."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONCEPTMATCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CONCEPTMATCH_MAX_CACHE_BYTES")
    monkeypatch.setattr(cache, "_LEAST_BYTES", 0)
    monkeypatch.setattr(cache, "_LEAST_SECONDS", 0)
    Path("x.obo").write_text(OBO)
    builds, plan = [], annotator.plan
    monkeypatch.setattr(annotator, "plan", lambda *given: builds.append(1) or plan(*given))
    return builds


def kept():
    return sorted(Path("cache").rglob("*.index"))


def ids(system, text="Mast cells"):
    return [a.id for a in system.annotate(text)]


def test_a_hit_is_the_same_annotator(builds):
    built, found = Annotator("x.obo"), load(Path("x.obo").resolve())
    assert len(builds) == 1
    Path("x.obo").unlink()
    shutil.rmtree("cache")
    found.save("saved")
    for other in found, pickle.loads(pickle.dumps(found)), Annotator.load("saved"):
        assert list(other.annotate("Mast cells")) == list(built.annotate("Mast cells")) != []
        assert (other.settings, other.details("X:1")) == (built.settings, built.details("X:1"))
        assert other.ontology.ancestors("X:1") == {"X:1": 0, "X:2": 1}


def test_no_index_is_stale(builds, monkeypatch):
    assert ids(Annotator("x.obo")) == ["X:1"]
    before = Path("x.obo").stat()
    Path("x.obo").write_text(OBO.replace("X:1", "X:3"))
    os.utime("x.obo", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ids(Annotator("x.obo")) == ["X:3"]
    assert ids(Annotator("x.obo", exclude_ids="X:3")) == ["X:2"]
    for stemmer, found in ("none", []), ("porter", ["X:3"]):
        Path("p.toml").write_text(f'extends = "conceptmapper"\nstemmer = "{stemmer}"\n')
        assert ids(Annotator("x.obo", preset="p.toml")) == found
    monkeypatch.setattr(cache, "_code", lambda: "another release")
    Annotator("x.obo")
    assert len(builds) == 6


def test_the_encoding_counts():
    Path("t.csv").write_bytes("id,name\nX:1,béta cell\n".encode())
    names = [load("t.csv", encoding=how).details("X:1").name for how in ("utf-8", "cp1252", "cp1252")]
    assert names == ["béta cell", "bÃ©ta cell", "bÃ©ta cell"] and len(kept()) == 2


def test_what_building_said_is_said_again(builds, monkeypatch, caplog):
    plan = annotator.plan

    def talkative(*given):
        warnings.warn("x.obo is odd", ConceptMatchWarning, stacklevel=1)
        logging.getLogger("conceptmatch").warning("Using a preset")
        return plan(*given)

    monkeypatch.setattr(annotator, "plan", talkative)
    for path in "x.obo", "./x.obo":
        with pytest.warns(ConceptMatchWarning, match=f"^{path} is odd") as caught:
            Annotator(path)
        assert len(caught) == 1
    assert caplog.messages == ["Using a preset"] * 2 and len(builds) == 1


def test_the_command_says_the_same_twice_and_keeps_no_text(builds):
    Path("t.csv").write_text("id,name\nX:1,mast cell\nX:2,IT\n")
    Path("a.txt").write_text("Zebedee has mast cells.")
    runs = [CliRunner().invoke(commands, ["annotate", "-d", "t.csv", "a.txt"]) for _ in range(2)]
    assert runs[0].output == runs[1].output and "'IT'" in runs[1].stderr and len(builds) == 1
    assert not any(b"Zebedee" in path.read_bytes() for path in Path("cache").rglob("*.*"))
    if os.name == "posix":
        assert [stat.S_IMODE(path.stat().st_mode) for path in (*kept(), kept()[0].parent)] == [0o600, 0o700]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[::-1]])
def test_a_damaged_index_is_built_again(builds, damage):
    Annotator("x.obo")
    kept()[0].write_bytes(damage(kept()[0].read_bytes()))
    assert ids(Annotator("x.obo")) == ids(Annotator("x.obo")) == ["X:1"] and len(builds) == 2


def test_the_least_recently_used_make_room(monkeypatch):
    def used(id):
        before = set(kept())
        Annotator("x.obo", exclude_ids=id)
        return set(kept()) - before

    Path("x.obo").write_text(OBO + "".join(f"\n[Term]\nid: Y:{n}\nname: word{n}\n" for n in range(3)))
    [first], [second] = used("Y:0"), used("Y:1")
    for path in first, second:
        os.utime(path, (1, 1))
    monkeypatch.setenv("CONCEPTMATCH_MAX_CACHE_BYTES", str(first.stat().st_size * 5 // 2))
    assert not used("Y:0")
    assert used("Y:2") | {first} == set(kept())


def test_it_can_be_switched_off_and_may_be_unusable(builds, monkeypatch):
    monkeypatch.setenv("CONCEPTMATCH_MAX_CACHE_BYTES", "0")
    assert ids(Annotator("x.obo")) == ["X:1"] and not Path("cache").exists()
    monkeypatch.delenv("CONCEPTMATCH_MAX_CACHE_BYTES")
    Path("cache").touch()
    assert ids(Annotator("x.obo")) == ["X:1"]


def test_a_function_of_the_user_s_is_not_kept():
    assert ids(Annotator("x.obo", preset="conceptmapper", stemmer=lambda word: word.lower()[:4])) == ["X:1"]
    assert not kept()


def test_runs_may_share_it():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: ids(Annotator("x.obo")), range(8))) == [["X:1"]] * 8
    assert len(list(Path("cache/indexes").iterdir())) == 1
