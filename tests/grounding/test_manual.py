"""The examples of docs/ground.md run."""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from conceptmatch.cli import commands
from tests.gold import lay_out


def test_the_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/ground.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(csv|sh|python)\n(.*?)```", page, re.DOTALL)
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("cells.csv").write_text(dict(blocks)["csv"], encoding="utf-8")
    for line in "".join(block for kind, block in blocks if kind == "sh").splitlines():
        done = CliRunner().invoke(commands, shlex.split(line)[1:])
        assert "Of 4 rows, 2 have a concept's very words" in done.stderr
        assert "1 have approximate candidates" in done.stderr or "--top" in line
    exec(dict(blocks)["python"], {})
