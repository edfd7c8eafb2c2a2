"""A cached kernel is never stale, and a bad cache never ends a run."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conceptmatch.kernels import cache
from conceptmatch.kernels.compiled import kernel

ROOT = Path(__file__).parents[2]
KERNEL = """
from conceptmatch.kernels.compiled import kernel
from conceptmatch.somewhere.new import (
    middle,
)

@kernel
def answer():
    return middle.VALUE
"""


def test_the_digest_covers_every_module_that_a_kernels_module_imports():
    paths = [path for path in ROOT.glob("conceptmatch/**/*.py") if "@kernel" in path.read_text("utf-8")]
    assert len(paths) > 10
    for path in paths:
        covered = cache.sources(".".join(path.relative_to(ROOT).with_suffix("").parts))
        for module in covered:
            for node in ast.parse(cache._source(module)).body:
                if isinstance(node, ast.ImportFrom) and node.module.startswith("conceptmatch"):
                    names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
                    assert {name for name in names if cache._source(name) is not None} <= covered


def test_a_kernel_outside_the_package_is_refused():
    def outside():
        return 1

    outside.__module__ = "elsewhere"
    with pytest.raises(ImportError, match="source file"):
        kernel(outside)


def test_a_change_far_away_and_a_damaged_cache_both_compile_anew(tmp_path):
    package, store = tmp_path / "conceptmatch", tmp_path / "cache"
    shutil.copytree(ROOT / "conceptmatch/kernels", package / "kernels", ignore=lambda *_: ["__pycache__"])
    (package / "somewhere/new").mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "somewhere/new/middle.py").write_text("from conceptmatch.far import VALUE\n")
    (package / "user.py").write_text(KERNEL)

    def answer(before=""):
        code = before + "from conceptmatch.user import answer as a; print(a(), len(a.stats.cache_hits))"
        env = os.environ | {"NUMBA_CACHE_DIR": str(store), "PYTHONPATH": ""}
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path, env=env).split()

    (package / "far.py").write_text("VALUE = 1\n")
    assert answer() == [b"1", b"0"]
    (package / "far.py").write_text("VALUE = 2\n")
    assert answer() == [b"2", b"0"]
    for pattern, share in ("*.nbi", 0), ("*.nbc", 0.5):
        for path in store.rglob(pattern):
            os.truncate(path, int(path.stat().st_size * share))
        assert answer() == [b"2", b"0"]
    assert answer() == [b"2", b"1"]
    # A filled cache is read where nothing can be written, as in an image.
    assert answer("import tempfile; tempfile.TemporaryFile = lambda **_: open('/no/such'); ") == [b"2", b"1"]


def test_after_the_compile_command_a_run_compiles_nothing(run, tmp_path):
    folder = run("compile").stderr.strip().removesuffix(".").split(" is under ")[1]
    assert list(Path(folder).rglob("*.nbc"))
    (tmp_path / "terms.csv").write_text("id,name\nX:1,fever\n")
    done = run("annotate", "-d", "terms.csv", "--assertions", stdin="No fever.")
    assert "X:1" in done.stdout
    assert "Compiling" not in done.stderr
    assert "no-such" in run("compile", "--preset", "no-such", ok=False).stderr
