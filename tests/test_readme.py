"""The README's examples, as typed, through the installed command. tests/service runs its `serve` line."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.gold import lay_out

README = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")
SCRIPTS = sysconfig.get_path("scripts")


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    for code in re.findall(r"```python\n(.*?)```", README, re.DOTALL):
        exec(code, {})
    assert "mast cells" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("conceptmatch", path=SCRIPTS), reason="needs the installed command")
@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_every_command_runs_and_leaves_what_it_names(tmp_path):
    lay_out(tmp_path)
    shutil.copytree(tmp_path / "gold", tmp_path / "articles")
    (tmp_path / "letters/P1").mkdir(parents=True)
    (tmp_path / "letters/P1/clinic.txt").write_text("Fever.")
    (tmp_path / "hp.obo").write_text("[Term]\nid: HP:0001945\nname: Fever\n")
    (tmp_path / "cells.csv").write_text("sample,label\ns1,mast cells\n")
    lines = re.findall(r"(?m)(?:^|^\$ |`)(conceptmatch [a-z]+ -?\w[^`\n]*)", README)
    lines = [line for line in lines if " -" in line and not line.startswith("conceptmatch serve")]
    assert {"annotate", "count", "audit", "map", "tune", "fit"} <= {line.split()[1] for line in lines}
    variables = os.environ | {"PATH": SCRIPTS + os.pathsep + os.environ["PATH"]}
    for line in lines:
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, (line, done.stderr)
        for output in re.findall(r" (?:-o|--out) (\S+)", line):
            assert (tmp_path / output).stat().st_size, line
    assert "HP:0001945" in (tmp_path / "packets/P1.json").read_text(encoding="utf-8")
    assert "mast cell" in (tmp_path / "counts.tsv").read_text(encoding="utf-8")
