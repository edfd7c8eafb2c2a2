"""Tests never reach the network: corpora come from the mirror beside the checkout, or are skipped."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from benchmarks.corpora import CORPORA

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONCEPTMATCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("CONCEPTMATCH_MAX_CACHE_BYTES", "0")  # No test gets another's index.
        patch.setenv("CONCEPTMATCH_MIRROR", str(SHARED / "mirror"))
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs CRAFT and the reference output in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def craft_2012_documents(shared):
    return cache(CORPORA["craft-2012"].documents)


@pytest.fixture
def run(tmp_path):
    """Run `python -m MODULE ...` in `tmp_path`; it must end as `ok` says, and never in a traceback."""

    def run(*arguments, module="conceptmatch", ok=True, stdin=None, env=None):
        done = subprocess.run(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=tmp_path,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        return done

    return run
