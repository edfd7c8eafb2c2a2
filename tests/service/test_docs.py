"""The examples of the pages on serving and corrections run."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from conceptmatch.cli import commands
from tests.gold import lay_out


@pytest.mark.parametrize("page", ["serve.md", "bioportal.md", "corrections.md"])
def test_the_examples_run(page, site, tmp_path, monkeypatch):
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    examples = re.findall(
        r"```(sh|python)\n(.*?)```", text.replace("http://127.0.0.1:8080", site.url), re.DOTALL
    )
    assert examples
    for language, code in examples:
        if language == "python":
            exec(code, {})
        for line in re.findall(r"^conceptmatch (.*)", code, re.MULTILINE):
            done = CliRunner().invoke(commands, shlex.split(line, comments=True), catch_exceptions=False)
            assert done.exit_code == 0, done.output
