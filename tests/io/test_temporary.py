import tempfile
from pathlib import Path

import pytest

from conceptmatch.io import temporary
from conceptmatch.io.files import replacing, write_text


def test_what_a_dead_process_left_is_swept_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with replacing(tmp_path / "live") as part, temporary.scratch_folder() as scratch:
        (tmp_path / "conceptmatch-0123456789abcdef.scratch/0").mkdir(parents=True)
        for name in ".0123456789abcdef.part", "film.part":
            (tmp_path / name).touch()
        temporary._sweep.cache_clear()
        with write_text(tmp_path / "next"):
            pass
        assert {path.name for path in tmp_path.iterdir()} == {part.name, scratch.name, "film.part", "next"}
    assert {path.name for path in tmp_path.iterdir()} == {"live", "film.part", "next"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_failed_write_names_its_file():
    with pytest.raises(OSError) as caught, write_text("/dev/full") as stream:
        stream.write("a")
    assert caught.value.filename == "/dev/full"
