"""What holds for every command."""

import re

import pytest
from click.testing import CliRunner

from conceptmatch.cli import commands


def run(*arguments):
    return CliRunner().invoke(commands, arguments, terminal_width=80)


@pytest.mark.parametrize("name", commands.list_commands(None))
def test_help_is_short_and_names_every_flag(name):
    shown = run(name, "--help").stdout
    assert len(shown.splitlines()) < 100
    flags = {option.opts[-1] for option in commands.get_command(None, name).params}
    assert {flag for flag in flags if flag[0] == "-"} <= set(re.findall(r"--[\w-]+", shown))


def test_common_flags_come_first_and_parameters_are_described_on_request():
    shown, whole = run("annotate", "--help").stdout, run("annotate", "--help-all").stdout
    common = shown.partition("Further options:")[0]
    assert all(flag in common for flag in ("--output", "--preset", "--assertions", "--language"))
    assert "--umls-source" not in common and "--stemmer" not in common
    assert "porter cuts suffixes" in whole and "porter cuts suffixes" not in shown


def test_no_summary_of_a_command_is_cut():
    assert "..." not in run("--help").stdout.partition("Commands:")[2]


def test_a_named_dictionary_is_taken_or_asks_for_independent(tmp_path):
    (terms := tmp_path / "terms.csv").write_text("id,name\nX:1,mast cell\n")
    assert 'variant base="mast cell"' in run("export", "-d", f"CL={terms}").stdout
    assert "Add --independent" in run("annotate", "-d", f"CL={terms}", str(terms)).stderr
