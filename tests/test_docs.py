"""The manual's examples run, its reference is current and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import conceptmatch
from conceptmatch import Annotator
from tests import generated
from tests.gold import lay_out

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    "page", ["docs/fit.md", "docs/parameters.md", "docs/python.md", "docs/vocabularies.md"]
)
def test_the_examples_run(page, run, tmp_path, monkeypatch):
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    examples = re.findall(
        r"```(sh|python|toml)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )
    assert examples
    for language, code in examples:
        if language == "python":
            exec(code, {})
        elif language == "toml":
            Path("mine.toml").write_text(code, encoding="utf-8")
            assert Annotator("cl.obo", preset="mine.toml").settings["stemmer"] == "lemma"
        else:
            for line in re.findall(r"^conceptmatch (.*)", code, re.MULTILINE):
                run(*shlex.split(line, comments=True))


def test_the_parameter_reference_is_current():
    assert generated.REFERENCE.read_text(encoding="utf-8") == generated.reference(), (
        "Run python -m tests.generated."
    )


def test_the_api_reference_has_every_name_and_the_changelog_this_release():
    listed = re.findall(r"::: conceptmatch\.(\w+)", (ROOT / "docs/api.md").read_text(encoding="utf-8"))
    assert {*listed, "__version__"} == set(conceptmatch.__all__)
    assert f"## {conceptmatch.__version__}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles], anchor
