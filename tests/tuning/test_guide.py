import re
import shlex
from pathlib import Path

from tests.gold import lay_out

GUIDE = (Path(__file__).parents[2] / "docs" / "tune.md").read_text(encoding="utf-8")


def test_the_examples_run(run, tmp_path, monkeypatch):
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", GUIDE, re.DOTALL):
        if language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                run(*shlex.split(line)[1:])
    assert {path.parent.name for path in tmp_path.glob("*/report.html")} == {"study", "mine"}
